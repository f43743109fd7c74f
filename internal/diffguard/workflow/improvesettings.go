package workflow

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
)

// agents judges the settings of a step's agents, where they can be told from the rest of the step.
func (c comparison) agents(was, now *step) {
	if len(was.agents) == 0 || len(was.agents) != len(now.agents) {
		return
	}
	if was.agents[0].isAction() {
		if now.agents[0].isAction() && sameInputs(was, now) {
			c.judge(slices.Concat(was.agents[0].instructions(), now.agents[0].instructions())...)
			c.settings(was.agents[0], now.agents[0])
		}
		return
	}
	frame, ok := was.frame()
	if changedFrame, stillOK := now.frame(); !ok || !stillOK || !slices.Equal(frame, changedFrame) {
		return
	}
	c.judge(was.get("run"), now.get("run"))
	uses := map[string]int{}
	for field := range strings.FieldsFuncSeq(was.get("run").value, func(c rune) bool { return !isNameChar(c) }) {
		name, _, _ := strings.Cut(field, "-") // $PROMPT-1 is a use of PROMPT, and --prompt is not
		uses[strings.ToLower(name)]++
	}
	for i, a := range was.agents {
		c.settings(a, now.agents[i])
		c.promptVariables(a, now, uses)
	}
}

// instructions returns the inputs that tell an action's agent what it must and may do.
func (a *agent) instructions() []*node {
	return slices.DeleteFunc(slices.Clone(a.step.get("with").all()), func(n *node) bool { return a.roles[plainName(n.key)] == other })
}

// sameInputs reports whether the inputs are all text, and each has one spelling that it keeps.
func sameInputs(was, now *step) bool {
	spelling := map[string]string{}
	for _, n := range slices.Concat(was.get("with").all(), now.get("with").all()) {
		if known, ok := spelling[plainName(n.key)]; ok && known != n.key || n.kind != yaml.ScalarNode {
			return false
		}
		spelling[plainName(n.key)] = n.key
	}
	return true
}

// frame returns a script without its agents' arguments.
func (s *step) frame() ([]string, bool) {
	if s.get("run") == nil || s.shell() != "bash" && s.shell() != "sh" {
		return nil, false
	}
	script, end := s.get("run").value, 0
	var frame []string
	for _, a := range s.agents {
		if !a.call.exact || a.call.words[0].offset < end {
			return nil, false
		}
		for i, w := range a.call.words {
			// Between arguments there can be redirections, which are part of the frame.
			if between := script[end:w.offset]; i == 0 {
				frame = append(frame, between, w.raw)
			} else if strings.Trim(between, " \t\\\n") != "" {
				frame = append(frame, between)
			}
			end = w.offset + len(w.raw)
		}
	}
	return append(frame, script[end:]), true
}

// promptVariables judges the step's variables that serve as a command's prompt and as nothing else.
func (c comparison) promptVariables(a *agent, now *step, uses map[string]int) {
	for _, s := range a.with(prompt) {
		for _, value := range s.values {
			name := variableIn(value.text)
			before, after := a.step.get("env", name), now.get("env", name)
			changed := before != nil && after != nil && after.kind == yaml.ScalarNode && before.value != after.value
			onlyPrompt := strings.HasPrefix(value.raw, `"$`) && !hasExpression(value.raw) && uses[strings.ToLower(name)] == 1
			if changed && onlyPrompt {
				c.judge(before, after)
				c.wording("the prompt", word{raw: before.value, text: before.value}, word{raw: after.value, text: after.value}, true, after.line)
			}
		}
	}
}

func (c comparison) settings(was, now *agent) {
	c.toolLists(was, now)
	before, after := was.pairedSettings(nil), now.pairedSettings(was)
	i := 0
	for ; i < min(len(before), len(after)) && before[i].pairsWith(after[i]); i++ {
		c.setting(before[i], after[i], !was.isAction())
	}
	switch {
	case len(after) < len(before):
		c.forbid(now.line, before[i].title()+" is removed, which is not a self-improvement")
	case i < len(after):
		c.forbid(after[i].line(), after[i].title()+" is added or moved, which is not a self-improvement")
	}
}

func (s setting) pairsWith(partner setting) bool {
	return s.name == partner.name && s.flag == partner.flag && s.role == partner.role
}

func (s setting) title() string {
	if s.name == "" {
		return "the argument " + brief(s.values[0].raw)
	}
	return brief(s.name)
}

// pairedSettings returns those that must have a partner in the other version:
// all but lists of tools that may come and go, and a cap where base had none.
func (a *agent) pairedSettings(base *agent) []setting {
	capped := map[string]bool{}
	if base != nil {
		for _, s := range base.with(budget) {
			capped[plainName(strings.TrimPrefix(s.name, "--"))] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(a.settings), func(s setting) bool {
		isNewCap := base != nil && s.role == budget && strings.HasPrefix(s.name, "--") && !capped[plainName(s.name[2:])] &&
			len(s.values) == 1 && number(s.values[0].raw) >= 1
		isInput := !s.quoted && !strings.HasPrefix(s.name, "/") && s.name != ""
		return isNewCap || s.isToolList() && (s.quoted || isInput) || isInput && s.role == other
	})
}

func (s setting) isToolList() bool {
	return s.role == allowed || s.role == denied || s.role == fetchable
}

func (c comparison) setting(was, now setting, isCommand bool) {
	// toolLists judges the lists.
	if was.isToolList() || was.role == offered || slices.EqualFunc(was.values, now.values, func(a, b word) bool { return a.raw == b.raw }) {
		return
	}
	what, line := was.title(), now.line()
	if len(was.values) != 1 || len(now.values) != 1 || !slices.Contains([]role{prompt, schema, budget}, was.role) {
		c.forbid(line, what+" is changed, which is not a self-improvement")
		return
	}
	before, after := was.values[0], now.values[0]
	switch {
	case was.role == budget:
		c.number(what, strings.Trim(before.raw, `"'`), strings.Trim(after.raw, `"'`), line)
	case now.quoted && !isInert(after, before):
		c.forbid(line, what+" is not one quoted piece of text, so it may be more than wording")
	case was.role == schema && (!strings.HasPrefix(after.text, "{") || !jsontext.Value(mask(after.text)).IsValid()):
		c.forbid(line, what+" is not a JSON object")
	default:
		c.wording(what, before, after, isCommand && was.role == prompt, line)
	}
}

// wording allows any text that brings in no more values than it did.
func (c comparison) wording(what string, was, now word, isOperand bool, line int) {
	had := map[string]int{}
	for _, expression := range expressions(was.raw) {
		had[expression]++
	}
	for _, expression := range expressions(now.raw) {
		had[expression]--
		if had[expression] < 0 {
			c.forbid(line, what+" gains the expression "+brief(expression))
		}
	}
	// With no prompt, claude-code-action takes its orders from comments.
	text := strings.TrimSpace(mask(now.text))
	likeFlag := strings.HasPrefix(text, "-") && (isOperand || !strings.HasPrefix(text, "- "))
	likeSubcommand := isOperand && !strings.ContainsAny(text, " \n")
	if text == "" || likeFlag || likeSubcommand {
		c.forbid(line, what+" is empty, or could be read as a flag or a subcommand")
	}
}

var (
	quotedText = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:'(?:[^']*[^'\\])?'|"(?:[^"$\\` + "`" + `]|\\["\\$n` + "`" + `]|\$\w+|\$\{\w+\})*")$`)
	})
	variables = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\.|\$\w+|\$\{\w+\}`) })
)

// isInert reports whether every argument parser reads a changed word as one
// piece of text, with no variable that it did not have.
func isInert(now, was word) bool {
	raw := mask(now.raw)
	// claude-code-action drops a line that starts with #, closing quote and all.
	lastLine := raw[strings.LastIndexByte(raw, '\n')+1:]
	switch {
	case !isBare(raw) && !quotedText().MatchString(raw), strings.HasPrefix(strings.TrimSpace(lastLine), "#"):
		return false
	case hasExpression(now.raw) && (isBare(raw) || was.raw == "" || now.raw[0] != was.raw[0]):
		return false // an expression's value may be safe only in the quotes that it had
	case raw[0] != '"':
		return true
	}
	had := map[string]bool{}
	if strings.HasPrefix(was.raw, `"`) {
		for _, name := range variables().FindAllString(mask(was.raw), -1) {
			had[name] = true
		}
	}
	return !slices.ContainsFunc(variables().FindAllString(raw, -1), func(name string) bool { return name[0] == '$' && !had[name] })
}
