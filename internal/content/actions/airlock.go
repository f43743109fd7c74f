package actions

import (
	"path"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/content/shell"
)

// A Phase is one use of Airlock itself in a step.
type Phase struct {
	Kind   PhaseKind
	Policy string   // its path in the repository; "" if none is given
	Files  []string // in which the agent leaves its text, result and proposals
	Offset int      // in a script
	unsure bool     // known only by a path that other repositories have too: ./ or ./publish
}

// PhaseKind is the action's mode, or the command's name.
type PhaseKind string

// The phases.
const (
	Prepare PhaseKind = "prepare"
	Audit   PhaseKind = "audit"
	Verify  PhaseKind = "verify"
	Publish PhaseKind = "publish"
)

func (s *Step) findPhases() {
	if phase, found := s.actionPhase(); found {
		s.Phases = append(s.Phases, phase)
	}
	for _, c := range s.commands {
		if phase, found := s.commandPhase(c); found {
			s.Phases = append(s.Phases, phase)
		}
	}
}

// actionPhase knows Airlock's actions by name under any owner, and a copy
// under another name by inputs that only they have.
func (s *Step) actionPhase() (Phase, bool) {
	name := s.Action.Name
	atOwnRoot := s.Action.local && (name == "." || name == "publish") // as Airlock's own repository names them
	named := strings.Contains(s.Action.Repository(), "airlock")
	if s.Action.local {
		named = strings.Contains(name, "airlock") || atOwnRoot
	}
	phase := Phase{
		Kind:   PhaseKind(strings.ToLower(s.Input("mode").Text())),
		Policy: s.Resolve(s.Input("policy").Text()),
		Files:  []string{s.Input("body-file").Text(), s.Input("result-file").Text(), s.Input("proposals-file").Text()},
		unsure: atOwnRoot && s.Input("agent-outcome") == nil && s.Input("digest") == nil,
	}
	last := strings.TrimSuffix(strings.TrimSuffix(path.Base(name), ".yml"), ".yaml")
	switch {
	case name == "":
		return phase, false
	case strings.HasSuffix(last, "publish"):
		phase.Kind = Publish
		return phase, named || s.Input("digest") != nil && s.Input("policy") != nil
	case phase.Kind == Prepare:
		return phase, named || s.Input("agent") != nil && s.Input("policy") != nil
	case phase.Kind == "":
		phase.Kind = Audit
	}
	isAirlock := !s.CallsWorkflow() && (named || s.Input("agent-outcome") != nil)
	return phase, isAirlock && (phase.Kind == Audit || phase.Kind == Verify)
}

func (s *Step) commandPhase(c shell.Command) (Phase, bool) {
	c, found := c.From(func(program string) bool { return program == "audit" || program == "publish" })
	if !found || len(c.Words) < 2 {
		return Phase{}, false
	}
	flags := map[string]string{}
	for i, w := range c.Words {
		name, value, joined := strings.Cut(w.Text, "=")
		if !joined && i+1 < len(c.Words) {
			value = c.Words[i+1].Text
		}
		if w.IsFlag() {
			flags[strings.TrimLeft(name, "-")] = value
		}
	}
	phase := Phase{
		Kind:   PhaseKind(c.Program()),
		Policy: s.Resolve(flags["policy"]),
		Files:  []string{flags["body-file"], flags["result"], flags["proposals"]},
		Offset: c.Words[0].Offset,
	}
	if subcommand := PhaseKind(c.Words[1].Text); phase.Kind == Audit && (subcommand == Prepare || subcommand == Verify) {
		phase.Kind = subcommand
	}
	// These flags also tell the commands from npm audit and npm publish.
	if phase.Kind == Publish || phase.Kind == Verify {
		return phase, flags["handoff"] != ""
	}
	return phase, flags["out"] != ""
}

// Has reports whether the step runs a phase.
func (s *Step) Has(kind PhaseKind) bool {
	return slices.ContainsFunc(s.Phases, func(p Phase) bool { return p.Kind == kind })
}

// PrepareOutput returns the name of the output of Airlock's prepare step that a reference's path reads, or "".
func (j *Job) PrepareOutput(reference string) string {
	parts := strings.Split(reference, ".")
	if len(parts) == 4 && parts[0] == "steps" && j.prepares[parts[1]] != nil && parts[2] == "outputs" {
		return parts[3]
	}
	return ""
}

// ServesAgent reports whether the workflow runs an agent, or any phase for one.
func (w *Workflow) ServesAgent() bool {
	return slices.ContainsFunc(w.Steps, func(s *Step) bool {
		return len(s.Agents) > 0 || slices.ContainsFunc(s.Phases, func(p Phase) bool { return !p.unsure })
	})
}
