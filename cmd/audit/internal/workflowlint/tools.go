package workflowlint

import (
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/content/actions"
	"github.com/airlock/airlock/internal/content/shell"
	"github.com/airlock/airlock/internal/report"
)

func (l *linter) checkTools(a *actions.Agent, allowed *allowance) {
	for _, s := range a.With(actions.Unreadable) {
		const hint = "write the arguments and settings out in the step"
		if value := s.Values[0].Text; strings.HasSuffix(value, ".json") {
			l.Add(unreadableTools, report.Notice, s.Line(), hint, "the settings in %s were not checked", actions.Short(value))
		} else {
			l.refuse(unreadableTools, s.Line(), hint, "%s may hold any tool or flag, and cannot be read from the workflow", actions.Short(value))
		}
	}
	for _, list := range a.With(actions.Allowed, actions.Fetchable) {
		list.Values = slices.Clone(list.Values)
		for i, value := range list.Values {
			list.Values[i].Text = withVariables(a.Step, value.Text)
		}
		for _, t := range a.ToolsIn(list) {
			l.checkTool(a, t, allowed)
		}
	}
	limited := slices.ContainsFunc(a.Settings, func(s actions.Setting) bool {
		return s.Name == "/tools/core" || s.Name == "/coreTools" || s.Role == actions.Unreadable
	})
	if a.Name == actions.Gemini && a.IsAction() && !limited {
		l.refuse(openShell, a.Line, "list the tools under tools.core in settings", "the action approves every tool call, and no list of tools keeps the shell out")
	}
}

// replaceExpressions writes a text with what value gives for each of its expressions.
func replaceExpressions(text string, value func(expression string) string) string {
	var out strings.Builder
	end := 0
	for at, expression := range actions.Expressions(text) {
		out.WriteString(text[end:at])
		out.WriteString(value(expression))
		end = at + len(expression)
	}
	return out.String() + text[end:]
}

// withVariables writes out each ${{ env.NAME }} that the workflow gives a value.
func withVariables(s *actions.Step, text string) string { return replaceExpressions(text, s.Resolve) }

func (l *linter) checkTool(a *actions.Agent, t actions.Tool, allowed *allowance) {
	j := a.Step.Job
	isComputed := strings.Contains(withKnownFolders(j, t.Text), "$")
	switch {
	case j.PrepareOutput(actions.SoleReference(t.Text)) == "tools": // they follow from the policy
	case isComputed && (t.Kind != 0 || t.Scope == "" || strings.HasPrefix(t.Text, "$")):
		l.refuse(unreadableTools, t.Line, "write the tool out, or use prepare's tools", "%s may be any tool, and cannot be read from the workflow", actions.Short(t.Text))
	case t.Kind == actions.ShellTool:
		l.checkCommand(a, t, allowed)
	case t.Kind == actions.EditTool:
		l.checkEdit(a, t, allowed)
	case t.Kind == actions.FetchTool && t.Host() == "" && !allowed.hosts[strings.TrimPrefix(t.Scope, "domain:")]:
		hint := "name each host in full"
		if a.ExactTools {
			hint += ", like WebFetch(domain:docs.example.com)"
		} else if a.Name == actions.Gemini {
			hint = "remove it, and download what the agent needs in an earlier step"
		}
		l.refuse(unscopedTool, t.Line, hint, "%s can send what the agent reads to hosts that you have not named", actions.Short(t.Text))
	}
}

func (l *linter) checkCommand(a *actions.Agent, t actions.Tool, allowed *allowance) {
	name := actions.Short(t.Text)
	hint := "allow exact commands only: audit, or one of the policy's validators"
	if !a.ExactTools {
		hint = "remove it: " + a.Name + " cannot be held to an exact command; let the policy's validators run the checks"
	}
	switch danger := allowed.dangerOf(t.Scope); {
	case strings.Trim(t.Scope, ":* ") == "":
		l.refuse(openShell, t.Line, hint, "%s runs any command", name)
	case danger != "":
		l.refuse(riskyCommand, t.Line, hint, "%s runs %s", name, danger)
	case strings.Contains(t.Scope, "*") || !a.ExactTools:
		l.refuse(openShell, t.Line, hint, "%s runs its command with any arguments", name)
	}
}

// dangers are the risky programs that the table of launchers does not cover.
var dangers = []struct{ what, programs string }{
	{"a test runner, which runs the code that the agent writes", "pytest tox nox jest vitest mocha playwright rspec rake phpunit ctest bazel"},
	{"a network client", "curl wget nc ncat netcat socat ssh scp sftp rsync ftp telnet ping dig nslookup host http https aria2c openssl aws gcloud az kubectl"},
	{"git or gh, which run configured programs and reach the network", "git gh hub"},
	{
		"a reader, which can show any file or variable, the model's key among them",
		"cat tac head tail less more nl od xxd hexdump strings base grep egrep rg find jq yq cut sort uniq diff dd cp mv ln tar zip tee env printenv set export declare ps",
	},
}

// dangerOf says what is wrong with letting an agent run a command, or is "".
func (a *allowance) dangerOf(command string) string {
	if a.commands[command] {
		return ""
	}
	commands, err := a.shell.Commands(strings.TrimSuffix(command, ":*"))
	if err != nil {
		return "a command that is too long or nests too deeply to read"
	}
	for _, c := range commands {
		program := shell.Unversioned(strings.TrimRight(c.Program(), "*"))
		for _, danger := range dangers {
			if lists(danger.programs, program) {
				return danger.what
			}
		}
		switch kind := shell.KindOf(program); {
		case kind == shell.Builder:
			return "a package manager or build tool, which runs code that it is pointed at"
		case kind != 0:
			return "an interpreter or a launcher, which can do anything"
		case strings.Contains(c.Words[0].Text, "/") && a.mayEdit(c.Words[0].Text):
			return "a script that the agent may edit"
		}
	}
	return ""
}
