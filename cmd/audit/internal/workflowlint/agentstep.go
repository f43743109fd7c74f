package workflowlint

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/content/actions"
)

// checkClaudeAction is for the one action that writes to the forge by itself.
func (l *linter) checkClaudeAction(a *actions.Agent) {
	s := a.Step
	if s.Action.Repository() != "claude-code-action" || path.Base(s.Action.Name) == "base-action" {
		return
	}
	token := actions.SoleReference(s.Input("github_token").Text())
	if !slices.Contains([]string{"github.token", "secrets.github_token", "secrets.gitea_token"}, token) {
		l.refuse(agentToken, a.Line, "add github_token: ${{ github.token }}", "the action is not given the job's read-only token, so it uses one that may write")
		return
	}
	const cannotPost = "the action first posts a comment, which the job's read-only token cannot"
	if cmp.Or(s.Input("prompt").Text(), s.Input("direct_prompt").Text(), s.Input("override_prompt").Text()) == "" {
		l.refuse(noPrompt, a.Line, "give it a prompt; audit init --job mention writes one that answers comments", "with no prompt %s", cannotPost)
	}
	if tracks := s.Input("track_progress"); tracks.Is("true") {
		l.refuse(noPrompt, tracks.Line, "remove it; the policy's status says how a run ended", "with track_progress %s", cannotPost)
	}
}

// checkServer finds a job that tells its agent of Airlock's MCP tools, and starts no server for them.
func (l *linter) checkServer(j *actions.Job) {
	lines := map[string]int{}
	for _, r := range j.References() {
		lines[j.PrepareOutput(r.String())] = r.Line
	}
	// With the brief's folder a workflow can start the server in its own way.
	if line := cmp.Or(lines["prompt"], lines["tools"]); line != 0 && lines["mcp-config"] == 0 && lines["brief"] == 0 {
		l.refuse(noServer, line, "pass prepare's mcp-config to the agent, as audit init does",
			"the agent is told of Airlock's tools but is not given their server, so it can neither read its task nor report")
	}
}

// capHints says how to set a cap in a vendor's action and in its command, where a workflow can show one.
var capHints = map[string]struct{ action, command string }{
	actions.Claude:  {"add --max-budget-usd to claude_args", "pass --max-budget-usd or --max-turns"},
	actions.Gemini:  {action: "set model.maxSessionTurns in settings"},
	actions.Copilot: {command: "pass --max-ai-credits"},
}

func (l *linter) checkCaps(a *actions.Agent) {
	s := a.Step
	if !s.CallsWorkflow() && s.Get("timeout-minutes").Text() == "" && s.Job.Get("timeout-minutes").Text() == "" {
		l.refuse(noTimeout, a.Line, "add timeout-minutes to the step or the job", "%s has no timeout, so it can run for six hours", a.Name)
	}
	hint := capHints[a.Name].command
	if a.IsAction() {
		hint = capHints[a.Name].action
	}
	if hint != "" && len(a.With(actions.Unreadable)) == 0 && !slices.ContainsFunc(a.With(actions.Cap), capsSpending) {
		l.refuse(noBudget, a.Line, hint, "%s has no cap on its turns or its spending", a.Name)
	}
}

func capsSpending(s actions.Setting) bool {
	if s.Name == "timeout_minutes" || len(s.Values) != 1 {
		return false
	}
	return actions.Number(s.Values[0].Text) > 0 || strings.Contains(s.Values[0].Text, "$")
}
