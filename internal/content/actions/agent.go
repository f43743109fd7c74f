package actions

import (
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/content/shell"
)

// An Agent is one run of a model with tools: an action, or a command in a script.
type Agent struct {
	*Vendor
	Step     *Step
	Command  shell.Command // empty for an action
	Line     int
	Settings []Setting
}

// FindAgents gives each job and step the agents that it runs. Named returns
// the further actions and programs that count as agents in a job.
func (w *Workflow) FindAgents(named func(*Job) []string) *Error {
	for _, j := range w.Jobs {
		vendors := append(slices.Clip(builtInVendors), namedVendor(named(j)))
		for _, s := range j.Steps {
			if s.Has(Prepare) && len(j.Agents) == 0 {
				j.prepares[strings.ToLower(s.Get("id").Text())] = s
			}
			s.findAgents(vendors)
			if w.meter.exhausted {
				return tooLarge(s.Line)
			}
			j.Agents = append(j.Agents, s.Agents...)
		}
	}
	return nil
}

func (s *Step) findAgents(vendors []*Vendor) {
	if at := slices.IndexFunc(vendors, func(v *Vendor) bool { return v.makes(s.Action) }); at >= 0 {
		a := &Agent{Vendor: vendors[at], Step: s, Line: s.Get("uses").Line}
		a.readInputs()
		s.Agents = append(s.Agents, a)
	}
	for _, whole := range s.commands {
		for _, v := range vendors {
			c, found := whole.From(func(program string) bool { return slices.Contains(v.programs, program) })
			if !found || !v.startsModel(c) {
				continue
			}
			a := &Agent{Vendor: v, Step: s, Command: c, Line: s.Get("run").LineAt(c.Words[0].Offset)}
			a.readArguments(c.Words[1:], s.Get("run"))
			s.Agents = append(s.Agents, a)
			break
		}
	}
}

func (v *Vendor) makes(a Action) bool {
	return a.Name != "" && slices.ContainsFunc(v.actions, func(name string) bool {
		return !a.local && a.Repository() == name || a.Name == name || strings.HasPrefix(a.Name, name+"/")
	})
}

// startsModel tells a run of the model from the program's other uses, such as claude --version.
func (v *Vendor) startsModel(c shell.Command) bool {
	arguments := c.Words[1:]
	has := func(texts ...string) bool {
		return slices.ContainsFunc(arguments, func(w shell.Word) bool { return slices.Contains(texts, w.Text) })
	}
	switch {
	case len(arguments) == 1 && has("--version", "-v", "-V", "--help", "-h"):
		return false
	case len(arguments) > 0 && slices.Contains(v.otherCommands, arguments[0].Text):
		return false
	case c.Program() == "agent": // Cursor's, or anyone's
		return has("-p", "--print")
	case c.Program() == "copilot": // GitHub's, or AWS's, which always has a subcommand
		return len(arguments) == 0 || strings.IndexAny(arguments[0].Raw, `-$"`) == 0
	}
	return true
}

// IsAction reports whether the agent is an action, and not a command.
func (a *Agent) IsAction() bool { return len(a.Command.Words) == 0 }

// With returns the agent's settings that have one of the roles.
func (a *Agent) With(roles ...Role) []Setting {
	return slices.DeleteFunc(slices.Clone(a.Settings), func(s Setting) bool { return !slices.Contains(roles, s.Role) })
}

// PlainName spells an input or variable one way, since actions have had both api-key and api_key.
func PlainName(name string) string { return strings.ReplaceAll(strings.ToLower(name), "-", "_") }
