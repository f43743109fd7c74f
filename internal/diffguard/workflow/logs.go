package workflow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/policy"
)

func (w *workflow) checkDebugLogs(f *findings) {
	holders := []*node{w.node}
	for _, j := range w.jobs {
		for _, s := range j.steps {
			if len(s.agents) > 0 {
				holders = append(holders, j.node, s.node)
			}
		}
	}
	for _, holder := range holders {
		if debug := holder.get("env", "ACTIONS_STEP_DEBUG"); debug.is("true") {
			f.refuse(AgentLog, debug.line, "ACTIONS_STEP_DEBUG puts all that the agent reads and says in the log", "remove it")
		}
	}
}

// What agents and their users call a record of a whole session.
var transcriptNames = []string{
	"execution_file", "execution-output", "transcript", "gemini-artifacts", "copilot-session",
	".claude", ".codex", "codex-home", "codex_home", ".gemini", ".copilot", ".cursor",
}

func isTranscript(pattern string) bool {
	whole := strings.TrimRight(pattern, "/*")
	return !strings.HasPrefix(pattern, "!") && (slices.Contains([]string{"~", "/tmp"}, whole) || soleReference(whole) == "runner.temp" ||
		slices.ContainsFunc(transcriptNames, func(name string) bool { return strings.Contains(pattern, name) }))
}

const usualRetention = 7 // days

func (s *step) checkUpload(f *findings) {
	if !strings.HasSuffix(s.action.repository(), "upload-artifact") {
		return
	}
	for line := range strings.Lines(s.input("path").text()) {
		if isTranscript(strings.ToLower(strings.TrimSpace(line))) {
			f.refuse(AgentLog, s.input("path").line, "the artifact holds "+brief(line)+", which has the agent's transcript, and secrets are not masked in artifacts", "do not upload it")
		}
	}
	most := usualRetention
	if p := s.job.policy; p != nil {
		most = max(most, int((p.Lifetime()+policy.Day-1)/policy.Day))
	}
	days := s.input("retention-days")
	if kept := number(days.text()); (kept <= 0 || kept > float64(most)) && !hasExpression(days.text()) {
		f.refuse(Retention, cmp.Or(days, s.get("uses")).line, fmt.Sprintf("an artifact from the agent's job can be kept for more than %d days", most), "set retention-days: 1")
	}
}
