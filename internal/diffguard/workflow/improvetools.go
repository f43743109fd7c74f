package workflow

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	toolName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z][\w*-]*(?:\([^()$,]*\))?$`) })
	// date may only choose its format: its other flags read files or set the clock.
	harmlessCommand = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:uuidgen|pwd|true|date(?: -u)?(?: -I[a-z]*| \+[%\w:./-]+)?)$`)
	})
	hostName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:[a-z0-9](?:[a-z0-9-]*[a-z0-9])?\.)+[a-z][a-z0-9-]*[a-z0-9]$`)
	})
)

// A listed tool is one in a named list.
type listed struct{ list, flag, tool string }

func (a *agent) lists() []setting {
	return slices.DeleteFunc(slices.Clone(a.settings), func(s setting) bool { return !s.isToolList() && s.role != offered })
}

func (a *agent) listedTools() map[listed]bool {
	tools := map[listed]bool{}
	for _, s := range a.lists() {
		for _, t := range a.toolsIn(s) {
			tools[listed{s.name, s.flag, t.text}] = true
		}
	}
	return tools
}

// toolLists lets an agent give tools up, and gain only an exact host or a harmless command.
func (c comparison) toolLists(was, now *agent) {
	c.listsAreInert(was, now)
	had, has := was.listedTools(), now.listedTools()
	for _, s := range now.lists() {
		for _, t := range now.toolsIn(s) {
			if !had[listed{s.name, s.flag, t.text}] && !c.mayGain(now, s.role, t) {
				c.forbid(t.line, "the tool "+brief(t.text)+" is added, and is not an exact public host, a validator or a harmless command")
			}
		}
	}
	for _, s := range was.with(denied) {
		for _, t := range was.toolsIn(s) {
			if !has[listed{s.name, s.flag, t.text}] {
				c.forbid(now.line, "the tool "+brief(t.text)+" is no longer denied")
			}
		}
	}
	if len(now.with(denied)) > max(len(was.with(denied)), 1) {
		c.forbid(now.line, "a second list of denied tools is added, and in some versions it replaces the first")
	}
}

// listsAreInert requires that each changed list is read as a list, and as nothing more.
func (c comparison) listsAreInert(was, now *agent) {
	written := map[string]bool{}
	var model word // of how a value with an expression was quoted
	for _, s := range was.lists() {
		for _, value := range s.values {
			written[value.raw] = true
			if hasExpression(value.raw) {
				model = value
			}
		}
	}
	for _, s := range now.lists() {
		// An empty list of what is on offer can mean everything.
		if s.quoted && len(s.values) == 0 || s.role == offered && len(now.toolsIn(s)) == 0 && !written[s.values[0].raw] {
			c.forbid(s.line(), s.title()+" is left with no value")
		}
		for _, value := range s.values {
			if !written[value.raw] && (s.quoted && !isInert(value, model) || variableIn(strings.Trim(value.raw, "\"' \n")) != "") {
				c.forbid(s.line(), brief(value.raw)+" is not one quoted piece of text, so it may be more than a list of tools")
			}
		}
	}
}

func (c comparison) mayGain(a *agent, list role, t tool) bool {
	host := t.host()
	switch {
	case list == denied:
		return toolName().MatchString(t.text)
	case list == offered:
		return false
	case t.kind == shellTool:
		return a.exactTools && t.text == "Bash("+t.scope+")" && (c.validators[t.scope] || harmlessCommand().MatchString(t.scope))
	case t.kind != fetchTool || !hostName().MatchString(host):
		return false
	}
	private := slices.Contains([]string{"localhost", "localdomain", "local", "internal", "lan", "arpa"}, host[strings.LastIndexByte(host, '.')+1:])
	forms := map[string][]string{claudeName: {"WebFetch(domain:" + host + ")"}, copilotName: {host, "https://" + host, "url(" + host + ")"}}
	return !private && slices.Contains(forms[a.name], t.text)
}
