package workflowlint

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/airlock/airlock/internal/content/actions"
	"github.com/airlock/airlock/internal/report"
)

// A risk is settings that break a rule. Both texts list words, separated by spaces.
type risk struct {
	rule   report.Rule
	names  string
	values string // in lower case and without quotes; if "", any that is not off
}

var risks = map[string][]risk{
	actions.Claude: {
		{skippedPermissions, "--dangerously-skip-permissions --allow-dangerously-skip-permissions", ""},
		{skippedPermissions, "--permission-mode /permissions/defaultMode", "bypasspermissions auto"},
		{unscopedTool, "--permission-mode /permissions/defaultMode", "acceptedits"},
		{agentLog, "show_full_output display_report --verbose --debug -d", ""},
		{agentLog, "--output-format", "stream-json"},
		{openToAnyone, "allowed_non_write_users", "*"},
	},
	actions.Codex: {
		{skippedPermissions, "--dangerously-bypass-approvals-and-sandbox --yolo --approve-for-me --dangerously-bypass-hook-trust", ""},
		{skippedPermissions, "safety_strategy", "unsafe"},
		{skippedPermissions, "permission_profile", ":danger-full-access"},
		{skippedPermissions, "sandbox --sandbox -s", "danger-full-access"},
		{skippedPermissions, "--config -c", "sandbox_mode=danger-full-access default_permissions=:danger-full-access"},
		{unscopedTool, "--config -c", "sandbox_workspace_write.network_access=true"},
		{agentLog, "--json", ""},
		{openToAnyone, "allow_users", "*"},
	},
	actions.Gemini: {
		{skippedPermissions, "--yolo -y", ""},
		{skippedPermissions, "--approval-mode", "yolo"},
		{unscopedTool, "--approval-mode", "auto_edit"},
		{agentLog, "gemini_debug upload_artifacts --debug -d", ""},
		{agentLog, "--output-format -o", "stream-json"},
	},
	actions.Copilot: {
		{skippedPermissions, "--allow-all --yolo --allow-all-tools allow_all_tools --assisted-approval", ""},
		{unscopedTool, "--allow-all-paths --allow-all-urls", ""},
		{agentLog, "--share-gist", ""},
	},
	actions.Cursor: {
		{skippedPermissions, "--force -f force --yolo --approve-mcps", ""},
		{skippedPermissions, "--sandbox", "disabled"},
		{agentLog, "--output-format", "stream-json"},
	},
}

var riskTexts = map[report.Rule]struct{ effect, hint string }{
	skippedPermissions: {"can switch the agent's permission checks or its sandbox off", "remove it, and allow each tool by name"},
	unscopedTool:       {"lets the agent reach files or hosts that you have not named", "remove it, and name each path and host"},
	agentLog:           {"can publish all that the agent reads and says", "remove it; the audit's summary shows the result"},
	openToAnyone:       {"lets anyone instruct an agent that may change files", "remove it, or name the accounts, here and under requesters in the policy"},
}

func lists(words, word string) bool { return slices.Contains(strings.Fields(words), word) }

func (l *linter) refuseRisk(rule report.Rule, line int, setting string) {
	l.refuse(rule, line, riskTexts[rule].hint, "%s %s", actions.Short(setting), riskTexts[rule].effect)
}

func (l *linter) checkRisks(a *actions.Agent) {
	for _, s := range a.Settings {
		value, written := "true", s.Name
		if len(s.Values) > 0 {
			value, written = s.Values[0].Text, s.Name+" "+s.Values[0].Text
		}
		for _, r := range risks[a.Name] {
			if lists(r.names, s.Name) && r.includes(value) && !l.isHarmless(r.rule, a, s, value) {
				l.refuseRisk(r.rule, s.Line(), written)
			}
		}
	}
	if all := a.Step.Variable("COPILOT_ALLOW_ALL"); a.Name == actions.Copilot && all.Text() != "" && !all.Is("false") {
		l.refuseRisk(skippedPermissions, all.Line, all.Key)
	}
	if debug := a.Step.Variable("ACTIONS_STEP_DEBUG"); debug.Is("true") {
		l.refuseRisk(agentLog, debug.Line, debug.Key)
	}
}

var withoutQuotes = strings.NewReplacer(`"`, "", `'`, "", " ", "")

// includes reports whether a value is a risky one, or an expression that may give one.
func (r risk) includes(value string) bool {
	value = withoutQuotes.Replace(strings.ToLower(value))
	if r.values == "" {
		return value != "false" && value != ""
	}
	return slices.ContainsFunc(strings.Fields(r.values), func(risky string) bool {
		if key, _, isPair := strings.Cut(risky, "="); isPair {
			return value == risky || strings.HasPrefix(value, key+"=$")
		}
		return value == risky || r.rule == skippedPermissions && strings.HasPrefix(value, "$")
	})
}

// isHarmless reports whether a risky setting has no such effect where it stands.
func (l *linter) isHarmless(rule report.Rule, a *actions.Agent, s actions.Setting, value string) bool {
	switch p := l.policies[a.Step.Job]; {
	case rule == openToAnyone && p != nil:
		return !p.AllowsChanges()
	case rule == openToAnyone:
		return !l.anyPushes
	case rule == agentLog && s.IsArgument:
		// A command's output is in the log unless the script takes it, and the actions keep it out.
		return s.Name != "--share-gist" && (a.IsAction() || a.Command.Captured)
	}
	return rule == agentLog && l.isOffByDefault(value)
}

// A debug switch is an input or variable, alone or compared with true, with false to fall back on.
var debugSwitch = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?:github\.event\.)?inputs\.([\w-]+)|vars\.\w+|runner\.debug)(==(?:true|1))?$`)
})

// isOffByDefault reports whether an expression is false unless a person turns it on.
func (l *linter) isOffByDefault(value string) bool {
	code := strings.ToLower(withoutQuotes.Replace(value))
	code = strings.NewReplacer("${{", "", "}}", "", "fromjson(", "", ")", "").Replace(code)
	code, fallsBack := strings.CutSuffix(code, "||false")
	for term := range strings.SplitSeq(code, "||") {
		switch match := debugSwitch().FindStringSubmatch(term); {
		case match == nil:
			return false
		case match[1] != "" && !l.inputIsOff(match[1]):
			return false
		case match[1] == "" && match[2] == "" && !fallsBack:
			return false
		}
	}
	return true
}

func (l *linter) inputIsOff(name string) bool {
	return l.everyInput(name, func(input *actions.Node) bool {
		// A choice with no default starts at its first option.
		return input.Get("default").Is("false") || input.Get("default").Text() == "" && !input.Get("type").Is("choice")
	})
}

// everyInput reports whether an input is declared, and passes a test under every trigger that declares it.
func (l *linter) everyInput(name string, test func(*actions.Node) bool) bool {
	declared := false
	for _, event := range actions.InputEvents {
		input := l.workflow.Get("on", event, "inputs", name)
		if input != nil && !test(input) {
			return false
		}
		declared = declared || input != nil
	}
	return declared
}
