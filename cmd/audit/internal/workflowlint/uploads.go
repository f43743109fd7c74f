package workflowlint

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/content/actions"
	"github.com/airlock/airlock/internal/policy"
)

// What agents and their users call a record of a whole session.
var transcriptNames = []string{
	"execution_file", "execution-output", "transcript", "gemini-artifacts", "copilot-session",
	".claude", ".codex", "codex-home", "codex_home", ".gemini", ".copilot", ".cursor",
}

// homes has the folders in which a job's agents keep their sessions, and the folders above those.
type homes struct{ own, above map[string]bool }

func homesOf(j *actions.Job) homes {
	h := homes{own: map[string]bool{}, above: map[string]bool{"~": true, temporary: true}}
	for _, a := range j.Agents {
		s := a.Step
		for _, n := range []*actions.Node{s.Input("codex-home"), s.Variable("CODEX_HOME"), s.Variable("CLAUDE_CONFIG_DIR"), s.Variable("GEMINI_CLI_HOME")} {
			if n.Text() == "" {
				continue
			}
			home := knownPath(s, n.Text())
			h.own[home] = true
			if j.PrepareOutput(actions.SoleReference(home)) == "mcp-config" {
				h.above[briefFolder] = true
				continue
			}
			for _, folder := range foldersAbove(home) {
				h.above[folder] = true
			}
		}
	}
	return h
}

func foldersAbove(file string) []string {
	var folders []string
	for ; path.Dir(file) != file && len(folders) < maxFolders; file = path.Dir(file) {
		folders = append(folders, path.Dir(file))
	}
	return folders
}

// holdTranscript reports whether an artifact's path names a transcript, a home, something in one, or a folder above one.
func (h homes) holdTranscript(s *actions.Step, pattern string) bool {
	if strings.HasPrefix(pattern, "!") || pattern == "" {
		return false
	}
	file := knownPath(s, strings.TrimRight(pattern, "/*"))
	return h.own[file] || h.above[file] ||
		slices.ContainsFunc(foldersAbove(file), func(folder string) bool { return h.own[folder] }) ||
		slices.ContainsFunc(transcriptNames, func(name string) bool { return strings.Contains(strings.ToLower(pattern+file), name) })
}

func (l *linter) checkUploads(j *actions.Job) {
	homes := homesOf(j)
	maxDays := 7
	if p := l.policies[j]; p != nil {
		maxDays = max(maxDays, int((p.Lifetime()+policy.Day-1)/policy.Day))
	}
	for _, s := range j.Steps {
		if !strings.HasSuffix(s.Action.Repository(), "upload-artifact") {
			continue
		}
		for line := range strings.Lines(s.Input("path").Text()) {
			if homes.holdTranscript(s, strings.TrimSpace(line)) {
				l.refuse(agentLog, s.Input("path").Line, "do not upload it",
					"the artifact holds %s, which has the agent's transcript, and secrets are not masked in artifacts", actions.Short(line))
			}
		}
		days := s.Input("retention-days")
		if kept := actions.Number(days.Text()); (kept <= 0 || kept > float64(maxDays)) && !actions.HasExpression(days.Text()) {
			l.refuse(retention, cmp.Or(days, s.Get("uses")).Line, "set retention-days: 1", "an artifact from the agent's job can be kept for more than %d days", maxDays)
		}
	}
}
