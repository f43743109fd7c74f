package workflow

import (
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/content/actions"
	"github.com/airlock/airlock/internal/content/shell"
)

// agents checks the settings of a step's agents, where they can be told from the rest of the step.
func (c comparison) agents(was, now *actions.Step) {
	switch {
	case len(was.Agents) == 0 || len(was.Agents) != len(now.Agents):
	case !was.Agents[0].IsAction():
		c.commands(was, now)
	case now.Agents[0].IsAction():
		c.action(was.Agents[0], now.Agents[0])
	}
}

// action needs the inputs to be all text, and each to have one spelling that it keeps.
func (c comparison) action(was, now *actions.Agent) {
	var withRole []*actions.Node
	spelling := map[string]string{}
	for _, n := range slices.Concat(was.Step.Get("with").Children(), now.Step.Get("with").Children()) {
		name := actions.PlainName(n.Key)
		if known, ok := spelling[name]; ok && known != n.Key || !n.IsScalar() {
			return
		}
		spelling[name] = n.Key
		if was.Roles[name] != actions.Other {
			withRole = append(withRole, n)
		}
	}
	c.markChecked(withRole...)
	c.settings(was, now)
}

// commands needs all of the script but the agents' arguments to be the same.
func (c comparison) commands(was, now *actions.Step) {
	around := scriptAroundArguments(was)
	if around == nil || !slices.Equal(around, scriptAroundArguments(now)) {
		return
	}
	c.markChecked(was.Get("run"), now.Get("run"))
	uses := map[string]int{}
	for field := range strings.FieldsFuncSeq(was.Get("run").Value, func(c rune) bool { return !actions.IsNameChar(c) }) {
		name, _, _ := strings.Cut(field, "-") // $PROMPT-1 is a use of PROMPT, and --prompt is not
		uses[strings.ToLower(name)]++
	}
	for i, a := range was.Agents {
		c.settings(a, now.Agents[i])
		c.promptVariables(a, now, uses)
	}
}

// scriptAroundArguments returns the pieces of a script that are not its agents'
// arguments, or nil if it is not sure which those are.
func scriptAroundArguments(s *actions.Step) []string {
	if s.Get("run") == nil || s.Shell() != "bash" && s.Shell() != "sh" {
		return nil
	}
	script, end := s.Get("run").Value, 0
	var pieces []string
	for _, a := range s.Agents {
		if !a.Command.Exact || a.Command.Words[0].Offset < end {
			return nil
		}
		for i, w := range a.Command.Words {
			// Between arguments there can be redirections.
			if between := script[end:w.Offset]; i == 0 {
				pieces = append(pieces, between, w.Raw)
			} else if strings.Trim(between, " \t\\\n") != "" {
				pieces = append(pieces, between)
			}
			end = w.Offset + len(w.Raw)
		}
	}
	return append(pieces, script[end:])
}

// promptVariables checks the step's variables that serve as a command's prompt and as nothing else.
func (c comparison) promptVariables(a *actions.Agent, now *actions.Step, uses map[string]int) {
	for _, s := range a.With(actions.Prompt) {
		for _, value := range s.Values {
			name := actions.VariableIn(value.Text)
			before, after := a.Step.Get("env", name), now.Get("env", name)
			changed := before != nil && after.IsScalar() && before.Value != after.Value
			onlyPrompt := strings.HasPrefix(value.Raw, `"$`) && !actions.HasExpression(value.Raw) && uses[strings.ToLower(name)] == 1
			if changed && onlyPrompt {
				c.markChecked(before, after)
				c.wording("the prompt", before.Value, shell.Word{Raw: after.Value, Text: after.Value}, true, after.Line)
			}
		}
	}
}

func (c comparison) settings(was, now *actions.Agent) {
	c.toolLists(was, now)
	before := pairedSettings(was)
	after := slices.DeleteFunc(pairedSettings(now), newCapsOver(was))
	i := 0
	for ; i < min(len(before), len(after)) && isPair(before[i], after[i]); i++ {
		c.setting(before[i], after[i], !was.IsAction())
	}
	switch {
	case len(after) < len(before):
		c.forbidEdit(now.Line, title(before[i]), "is removed")
	case i < len(after):
		c.forbidEdit(after[i].Line(), title(after[i]), "is added or moved")
	}
}

func isPair(a, b actions.Setting) bool {
	return a.Name == b.Name && a.Flag == b.Flag && a.Role == b.Role
}

func title(s actions.Setting) string {
	if s.Name == "" {
		return "the argument " + actions.Short(s.Values[0].Raw)
	}
	return actions.Short(s.Name)
}

// pairedSettings returns those that must have a partner in the other version. A list
// of tools may come and go, but not in JSON, where its absence can mean every tool.
func pairedSettings(a *actions.Agent) []actions.Setting {
	return slices.DeleteFunc(slices.Clone(a.Settings), func(s actions.Setting) bool {
		isInJSON := strings.HasPrefix(s.Name, "/")
		switch s.Role {
		case actions.Allowed, actions.Denied, actions.Fetchable:
			return !isInJSON
		case actions.Other:
			return !isInJSON && !s.IsArgument // an input, which requireSame compares
		}
		return false
	})
}

// newCapsOver returns a test for a flag that sets a cap which base lacked.
func newCapsOver(base *actions.Agent) func(actions.Setting) bool {
	had := map[string]bool{}
	for _, s := range base.With(actions.Cap) {
		had[actions.PlainName(strings.TrimPrefix(s.Name, "--"))] = true
	}
	return func(s actions.Setting) bool {
		name, isFlag := strings.CutPrefix(s.Name, "--")
		return s.Role == actions.Cap && isFlag && !had[actions.PlainName(name)] && len(s.Values) == 1 && actions.Number(s.Values[0].Raw) >= 1
	}
}

func (c comparison) setting(was, now actions.Setting, isCommand bool) {
	unchanged := slices.EqualFunc(was.Values, now.Values, func(a, b shell.Word) bool { return a.Raw == b.Raw })
	if unchanged || slices.Contains(actions.ToolLists, was.Role) {
		return
	}
	what, line := title(was), now.Line()
	mayChange := was.Role == actions.Prompt || was.Role == actions.Schema || was.Role == actions.Cap
	if !mayChange || len(was.Values) != 1 || len(now.Values) != 1 {
		c.forbidEdit(line, what, "is changed")
		return
	}
	before, after := was.Values[0], now.Values[0]
	switch {
	case was.Role == actions.Cap:
		c.number(what, strings.Trim(before.Raw, `"'`), strings.Trim(after.Raw, `"'`), line)
	case now.IsArgument && !isPlainText(after, before):
		c.forbid(line, "%s is not one quoted piece of text, so it may be more than wording", what)
	case was.Role == actions.Schema:
		c.schema(what, after.Text, line)
		c.wording(what, before.Raw, after, false, line)
	default:
		c.wording(what, before.Raw, after, isCommand, line)
	}
}
