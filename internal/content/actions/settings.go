package actions

import (
	"cmp"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/content/shell"
)

// A Role is what a setting means to the rules.
type Role int

// The roles.
const (
	Other        Role = iota // unknown, so it takes every value up to the next flag
	toggle                   // a flag with no value
	single                   // a flag with one value
	Prompt                   // wording for the model
	Allowed                  // tools that it may use
	Denied                   // tools that it may not use
	Offered                  // tools that it is shown, which grants none
	Fetchable                // addresses that it may fetch
	Cap                      // on turns, money or time
	Schema                   // the shape of its result
	arguments                // an input that holds flags
	jsonSettings             // an input or flag that holds JSON settings
	Unreadable               // something that may be any of these
)

// ToolLists are the roles of the settings that list tools.
var ToolLists = []Role{Allowed, Denied, Offered, Fetchable}

// A Setting is one input of an action, flag of a command, or member of its JSON
// settings. They are named like prompt, --max-turns and /tools/core.
type Setting struct {
	Name       string // "" for an operand or a comment
	Flag       string // as written, if it is one
	Role       Role
	Values     []shell.Word
	IsArgument bool // a shell or an argument parser reads the values

	from   *Node // the value that holds it
	offset int
}

// Line returns where the setting starts.
func (s Setting) Line() int { return s.from.LineAt(s.offset) }

func (a *Agent) readInputs() {
	inputs := slices.Clone(a.Step.Get("with").Children())
	slices.SortFunc(inputs, func(x, y *Node) int { return cmp.Compare(PlainName(x.Key), PlainName(y.Key)) })
	for _, n := range inputs {
		name := PlainName(n.Key)
		input := Setting{Name: name, Role: a.Roles[name], Values: []shell.Word{{Raw: n.Value, Text: n.Text()}}, from: n}
		switch {
		case input.Role != arguments:
			a.add(input)
		case strings.HasPrefix(n.Text(), "["):
			a.readJSONArguments(input)
		default:
			a.readArguments(a.Step.Job.Workflow.ShellReader().Split(n.Value), n)
		}
	}
}

func (a *Agent) readArguments(words []shell.Word, from *Node) {
	for len(words) > 0 {
		first := words[0]
		words = words[1:]
		s := Setting{IsArgument: true, from: from, offset: first.Offset}
		if !first.IsFlag() {
			s.Role, s.Values = a.roleOfOperand(first), []shell.Word{first}
			a.add(s)
			continue
		}
		name, value, joined := strings.Cut(first.Text, "=")
		s.Name, s.Role = name, a.Roles[name]
		s.Flag, _, _ = strings.Cut(first.Raw, "=")
		if joined {
			s.Values = []shell.Word{{Raw: strings.TrimPrefix(first.Raw, name+"="), Text: value, Offset: first.Offset}}
		}
		for ; !joined && len(words) > 0 && (s.takes(words[0]) || words[0].IsComment()); words = words[1:] {
			if words[0].IsComment() {
				a.readArguments(words[:1], from)
			} else {
				s.Values = append(s.Values, words[0])
			}
		}
		a.add(s)
	}
}

// spreads reports whether a word may turn into any number of arguments.
func spreads(w shell.Word) bool {
	return strings.HasPrefix(w.Raw, "$") && !strings.HasPrefix(w.Raw, "$'") || strings.HasSuffix(w.Raw, `[@]}"`) || w.Raw == `"$@"`
}

func (s Setting) takes(next shell.Word) bool {
	switch {
	case next.IsFlag(), s.Role == toggle, len(s.Values) > 0 && spreads(next):
		return false
	case s.Role == Other, slices.Contains(ToolLists, s.Role):
		return true
	}
	return len(s.Values) == 0
}

// roleOfOperand takes a command's sentence or quoted variable for its prompt. A lone word may be a subcommand.
func (a *Agent) roleOfOperand(w shell.Word) Role {
	switch {
	case spreads(w):
		return Unreadable
	case !a.IsAction() && a.Name != Named && (strings.ContainsAny(w.Text, " \n") || VariableIn(w.Text) != ""):
		return Prompt
	}
	return Other
}

func (a *Agent) add(s Setting) {
	if s.Role != Prompt {
		for i, value := range s.Values {
			s.Values[i].Text = a.Step.Resolve(value.Text)
		}
	}
	if s.Role == jsonSettings && len(s.Values) == 1 && s.Values[0].Text != "" {
		a.readJSONSettings(s)
	} else {
		a.Settings = append(a.Settings, s)
	}
}
