package workflow

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/policy"
)

// A phase is one use of Airlock itself in a step.
type phase struct {
	kind   phaseKind
	policy string   // its path in the repository
	files  []string // in which the agent leaves its text, result and proposals
	offset int      // in a script
	vague  bool     // known only by a path that other repositories have too: ./ or ./publish
}

type phaseKind int

const (
	auditing phaseKind = iota
	verifying
	publishing
)

var agentFileInputs = []string{"body-file", "result-file", "proposals-file"}

func (s *step) findPhases() []phase {
	var phases []phase
	if kind, ok := s.actionPhase(); ok {
		found := phase{kind: kind, policy: s.resolve(s.input("policy").text())}
		found.vague = s.action.isOwnRoot() && s.input("agent-outcome") == nil && s.input("digest") == nil
		for _, name := range agentFileInputs {
			found.files = append(found.files, s.input(name).text())
		}
		phases = append(phases, found)
	}
	for _, c := range s.calls {
		if found, ok := s.commandPhase(c); ok {
			phases = append(phases, found)
		}
	}
	for i := range phases {
		phases[i].policy = path.Clean(cmp.Or(phases[i].policy, policy.DefaultPath))
	}
	return phases
}

// actionPhase knows Airlock's actions by name under any owner, and a copy
// under another name by inputs that only they have.
func (s *step) actionPhase() (phaseKind, bool) {
	name := s.action.name
	last := strings.TrimSuffix(strings.TrimSuffix(path.Base(name), ".yml"), ".yaml")
	named := strings.Contains(s.action.repository(), "airlock")
	if s.action.local {
		named = strings.Contains(name, "airlock") || s.action.isOwnRoot()
	}
	switch {
	case name == "":
		return 0, false
	case strings.HasSuffix(last, "publish"):
		return publishing, named || s.input("digest") != nil && s.input("policy") != nil
	case s.callsWorkflow(), !named && s.input("agent-outcome") == nil:
		return 0, false
	case s.input("mode").is("verify"):
		return verifying, true
	}
	return auditing, s.input("mode").text() == "" || s.input("mode").is("audit")
}

func (s *step) commandPhase(c call) (phase, bool) {
	c, ok := c.from(func(program string) bool { return program == "audit" || program == "publish" })
	if !ok {
		return phase{}, false
	}
	flags := map[string]string{}
	for i, w := range c.words[1:] {
		name, value, joined := strings.Cut(w.text, "=")
		if !joined && i+2 < len(c.words) {
			value = c.words[i+2].text
		}
		if strings.HasPrefix(name, "-") {
			flags[strings.TrimLeft(name, "-")] = value
		}
	}
	found := phase{policy: s.resolve(flags["policy"]), files: []string{flags["body-file"], flags["result"], flags["proposals"]}, offset: c.words[0].offset}
	switch {
	case programName(c.words[0].text) == "publish":
		found.kind = publishing
		return found, flags["handoff"] != ""
	case len(c.words) > 1 && c.words[1].text == "verify":
		found.kind = verifying
		return found, flags["handoff"] != ""
	}
	// Without --out nothing is handed over. This also tells it from npm audit.
	return found, flags["out"] != ""
}

func (j *job) has(kind phaseKind) bool {
	return slices.ContainsFunc(j.steps, func(s *step) bool {
		return slices.ContainsFunc(s.phases, func(p phase) bool { return p.kind == kind })
	})
}

// hostsAgent also counts an agent that is not seen, as in a script file, by the audit of its work.
func (j *job) hostsAgent() bool { return j.runsAgent() || j.has(auditing) }

// servesAgent reports whether the workflow runs an agent, or audits, verifies or publishes one's work.
func (w *workflow) servesAgent() bool {
	return slices.ContainsFunc(w.steps(), func(s *step) bool {
		return len(s.agents) > 0 || slices.ContainsFunc(s.phases, func(p phase) bool { return !p.vague })
	})
}

// policyNamedIn returns the path of the first policy that the steps give Airlock, or "".
func policyNamedIn(steps []*step) string {
	for _, s := range steps {
		if len(s.phases) > 0 {
			return s.phases[0].policy
		}
	}
	return ""
}
