package workflow

import (
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/content/actions"
	"github.com/airlock/airlock/internal/content/shell"
	"github.com/airlock/airlock/internal/policy"
)

var (
	toolName = lazily(`^[A-Za-z][\w*-]*(?:\([^()$,]*\))?$`)
	hostName = lazily(`^(?:[a-z0-9](?:[a-z0-9-]*[a-z0-9])?\.)+[a-z][a-z0-9-]*[a-z0-9]$`)
	// date may only choose its format: its other flags read files or set the clock.
	harmlessCommand = lazily(`^(?:uuidgen|pwd|true|date(?: -u)?(?: -I[a-z]*| \+[%\w:./-]+)?)$`)
)

// ValidatorCommands returns the shell commands with which an agent can run the
// policy's validators on its work tree. One that reads the base or the result has none.
func ValidatorCommands(p *policy.Policy) map[string]bool {
	commands := map[string]bool{}
	for _, v := range p.Validators {
		if command, ok := actions.ExactCommand(v.Run.InWorkTree()...); ok {
			commands[command] = true
		}
	}
	return commands
}

// A listEntry is a tool in a named list.
type listEntry struct{ list, flag, tool string }

func listEntries(a *actions.Agent) map[listEntry]bool {
	entries := map[listEntry]bool{}
	for _, s := range a.With(actions.ToolLists...) {
		for _, t := range a.ToolsIn(s) {
			entries[listEntry{s.Name, s.Flag, t.Text}] = true
		}
	}
	return entries
}

// toolLists lets an agent give tools up, and gain only an exact host or a harmless command.
func (c comparison) toolLists(was, now *actions.Agent) {
	c.requirePlainLists(was, now)
	had, has := listEntries(was), listEntries(now)
	for _, s := range now.With(actions.ToolLists...) {
		for _, t := range now.ToolsIn(s) {
			switch {
			case had[listEntry{s.Name, s.Flag, t.Text}]:
			case !c.mayGain(now, s.Role, t):
				c.forbid(t.Line, "the tool %s is added, and is not an exact public host, a validator or a harmless command", actions.Short(t.Text))
			case s.Role != actions.Denied && t.Kind == actions.FetchTool && !linksAdmit(c.policy.Links, t.Host()):
				c.forbid(t.Line, "the host %s is added, but links in %s lacks it, and only a person can add it there", actions.Short(t.Host()), c.policy.Path)
			}
		}
	}
	for _, s := range was.With(actions.Denied) {
		for _, t := range was.ToolsIn(s) {
			if !has[listEntry{s.Name, s.Flag, t.Text}] {
				c.forbid(now.Line, "the tool %s is no longer denied", actions.Short(t.Text))
			}
		}
	}
	if len(now.With(actions.Denied)) > max(len(was.With(actions.Denied)), 1) {
		c.forbid(now.Line, "a second list of denied tools is added, and in some versions it replaces the first")
	}
}

// linksAdmit reports whether a policy that lists its sources has a host among them. One that lists none admits any.
func linksAdmit(links []policy.Host, host string) bool {
	return len(links) == 0 || slices.ContainsFunc(links, func(link policy.Host) bool {
		name, _, _ := strings.Cut(string(link), ":")
		return name == host || strings.HasPrefix(name, "*.") && strings.HasSuffix(host, name[1:])
	})
}

// requirePlainLists requires that each changed list is read as a list, and as nothing more.
func (c comparison) requirePlainLists(was, now *actions.Agent) {
	written := map[string]bool{}
	var withExpression shell.Word // shows how such a value was quoted
	for _, s := range was.With(actions.ToolLists...) {
		for _, value := range s.Values {
			written[value.Raw] = true
			if actions.HasExpression(value.Raw) {
				withExpression = value
			}
		}
	}
	for _, s := range now.With(actions.ToolLists...) {
		// An empty list of what is on offer can mean everything.
		if s.IsArgument && len(s.Values) == 0 || s.Role == actions.Offered && len(now.ToolsIn(s)) == 0 && !written[s.Values[0].Raw] {
			c.forbid(s.Line(), "%s is left with no value", title(s))
		}
		for _, value := range s.Values {
			isVariable := actions.VariableIn(strings.Trim(value.Raw, "\"' \n")) != ""
			mayBreakJSON := strings.HasPrefix(s.Name, "/") && actions.HasExpression(value.Raw)
			if !written[value.Raw] && (isVariable || mayBreakJSON || s.IsArgument && !isPlainText(value, withExpression)) {
				c.forbid(s.Line(), "%s is not one quoted piece of text, so it may be more than a list of tools", actions.Short(value.Raw))
			}
		}
	}
}

func (c comparison) mayGain(a *actions.Agent, list actions.Role, t actions.Tool) bool {
	host := t.Host()
	switch {
	case list == actions.Denied:
		return toolName().MatchString(t.Text)
	case list == actions.Offered:
		return false
	case t.Kind == actions.ShellTool:
		return a.ExactTools && t.Text == "Bash("+t.Scope+")" && (c.validators[t.Scope] || harmlessCommand().MatchString(t.Scope))
	case t.Kind != actions.FetchTool || !hostName().MatchString(host):
		return false
	}
	topLevel := host[strings.LastIndexByte(host, '.')+1:]
	private := slices.Contains([]string{"localhost", "localdomain", "local", "internal", "lan", "arpa"}, topLevel)
	forms := map[string][]string{
		actions.Claude:  {"WebFetch(domain:" + host + ")"},
		actions.Copilot: {host, "https://" + host, "url(" + host + ")"},
	}
	return !private && slices.Contains(forms[a.Name], t.Text)
}
