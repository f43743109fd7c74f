package workflow

import (
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/report"
)

type toolKind int

const (
	shellTool toolKind = iota + 1
	editTool
	fetchTool
)

// A tool is one entry of a list of tools, such as Bash(date).
type tool struct {
	text  string
	kind  toolKind // 0 for one that no rule is about
	scope string   // within the brackets
	line  int
}

// toolsIn splits a list as Claude Code does: at commas and spaces, but not
// between a bracket and the first that closes.
func (a *agent) toolsIn(s setting) []tool {
	var tools []tool
	for _, value := range s.values {
		masked, start, inside := mask(value.text)+",", 0, false
		for at := range len(masked) {
			c := masked[at]
			inside = c == '(' || inside && c != ')'
			if inside && at < len(value.text) || strings.IndexByte(", \t\r\n", c) < 0 {
				continue
			}
			if text := value.text[start:at]; text != "" {
				tools = append(tools, a.tool(text, s.role, s.from.lineAt(value.offset+start)))
			}
			start = at + 1
		}
	}
	return tools
}

func (a *agent) tool(text string, list role, line int) tool {
	if list == fetchable {
		return tool{text, fetchTool, text, line}
	}
	name, scope, _ := strings.Cut(strings.Trim(text, `"'`), "(")
	return tool{text, a.tools[strings.ToLower(name)], strings.TrimSpace(strings.TrimSuffix(scope, ")")), line}
}

// host returns the one host that a fetch tool names, or "".
func (t tool) host() string {
	host := strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(t.scope), "domain:"), "https://")
	host, _, _ = strings.Cut(host, "/")
	if strings.Contains(host, "*") {
		return ""
	}
	return host
}

func (j *job) checkTools(f *findings) {
	reach := newReach(j)
	for _, s := range j.steps {
		for _, a := range s.agents {
			for _, hidden := range a.with(unreadable) {
				hidden.checkUnreadable(f)
			}
			for _, list := range slices.Concat(a.with(allowed), a.with(fetchable)) {
				for _, t := range a.toolsIn(list) {
					a.checkTool(f, t, reach)
				}
			}
		}
	}
}

func (s setting) checkUnreadable(f *findings) {
	const hint = "write the arguments and settings out in the step"
	if value := s.values[0].text; strings.HasSuffix(value, ".json") {
		f.note(UnreadableTools, s.line(), "the settings in "+brief(value)+" were not checked", hint)
	} else {
		f.refuse(UnreadableTools, s.line(), brief(value)+" may hold any tool or flag, and cannot be read from the workflow", hint)
	}
}

func (a *agent) checkTool(f *findings, t tool, r *reach) {
	switch name := brief(t.text); {
	case strings.Contains(withKnownFolders(t.text), "$") && (t.kind != 0 || t.scope == "" || strings.HasPrefix(t.text, "$")):
		f.refuse(UnreadableTools, t.line, name+" may be any tool, and cannot be read from the workflow", "write the tool out")
	case t.kind == shellTool:
		a.checkCommand(f, t, r)
	case t.kind == fetchTool && t.host() == "":
		hint := "name each host in full"
		if a.exactTools {
			hint += ", like WebFetch(domain:docs.example.com)"
		} else if a.name == geminiName {
			hint = "remove it, and download what the agent needs in an earlier step"
		}
		f.refuse(UnscopedTool, t.line, name+" can send what the agent reads to hosts that you have not named", hint)
	case t.kind == editTool:
		a.checkEdit(f, t, r)
	}
}

func (a *agent) checkCommand(f *findings, t tool, r *reach) {
	name := brief(t.text)
	hint := "allow exact commands only: audit, or one of the policy's validators"
	if !a.exactTools {
		hint = "remove it: " + a.name + " cannot be held to an exact command; let the policy's validators run the checks"
	}
	if strings.Trim(t.scope, ":* ") == "" {
		f.refuse(OpenShell, t.line, name+" runs any command", hint)
		return
	}
	if strings.Contains(t.scope, "*") || !a.exactTools {
		f.refuse(OpenShell, t.line, name+" runs its command with any arguments", hint)
	}
	if danger := r.dangerOf(t.scope); danger != "" {
		f.refuse(RiskyCommand, t.line, name+" runs "+danger, hint)
	}
}

func (a *agent) checkRisks(f *findings) {
	for _, s := range a.settings {
		for _, r := range a.risks {
			if r.name != s.name {
				continue
			}
			// A command's output is in the log unless the script takes it, and the actions keep it out.
			if r.rule == AgentLog && s.quoted && s.name != "--share-gist" && (a.isAction() || a.call.captured) {
				continue
			}
			if shown, ok := r.in(s); ok {
				effect, hint := describeRisk(r.rule)
				f.refuse(r.rule, s.line(), brief(shown)+" "+effect, hint)
			}
		}
	}
	if all := a.step.variable("COPILOT_ALLOW_ALL"); a.name == copilotName && all.text() != "" && !all.is("false") {
		effect, hint := describeRisk(SkippedPermissions)
		f.refuse(SkippedPermissions, all.line, all.key+" "+effect, hint)
	}
	limited := slices.ContainsFunc(a.settings, func(s setting) bool {
		return s.name == "/tools/core" || s.name == "/coreTools" || s.role == unreadable
	})
	if a.name == geminiName && a.isAction() && !limited {
		f.refuse(OpenShell, a.line, "the action approves every tool call, and no list of tools keeps the shell out", "list the tools under tools.core in settings")
	}
}

// in reports whether a setting has the risky value, or an expression that may give it.
func (r risk) in(s setting) (shown string, ok bool) {
	if len(s.values) == 0 {
		return s.name, r.values == nil
	}
	text := s.values[0].text
	value := strings.NewReplacer(`"`, "", `'`, "", " ", "").Replace(strings.ToLower(text))
	if r.values == nil {
		return s.name + " " + text, value != "false" && value != ""
	}
	return s.name + " " + text, slices.ContainsFunc(r.values, func(risky string) bool {
		key, _, isPair := strings.Cut(risky, "=")
		computed := strings.HasPrefix(value, "$") && !isPair && r.rule == SkippedPermissions || isPair && strings.HasPrefix(value, key+"=$")
		return value == risky || computed
	})
}

func describeRisk(rule report.Rule) (effect, hint string) {
	switch rule {
	case SkippedPermissions:
		return "can switch the agent's permission checks or its sandbox off", "remove it, and allow each tool by name"
	case UnscopedTool:
		return "lets the agent reach files or hosts that you have not named", "remove it, and name each path and host"
	default:
		return "can publish all that the agent reads and says", "remove it; the audit's summary shows the result"
	}
}
