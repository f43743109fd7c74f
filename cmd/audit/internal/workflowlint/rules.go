package workflowlint

import "github.com/airlock/airlock/internal/report"

// rules holds every name that [newRule] was given.
var rules []report.Rule

func newRule(name report.Rule) report.Rule {
	rules = append(rules, name)
	return name
}

var (
	// Credentials.
	permissions          = newRule("permissions")
	extraSecret          = newRule("extra-secret")
	sharedSecret         = newRule("shared-secret")
	allSecrets           = newRule("all-secrets")
	persistedCredentials = newRule("persisted-credentials")
	agentToken           = newRule("agent-token")

	// Tools.
	openShell          = newRule("open-shell")
	riskyCommand       = newRule("risky-command")
	unscopedTool       = newRule("unscoped-tool")
	skippedPermissions = newRule("skipped-permissions")
	editScope          = newRule("edit-scope")
	unreadableTools    = newRule("unreadable-tools")

	// The agent's step.
	noPrompt     = newRule("no-prompt")
	noServer     = newRule("no-server")
	noTimeout    = newRule("no-timeout")
	noBudget     = newRule("no-budget")
	openToAnyone = newRule("open-to-anyone")

	// The boundary.
	agentPublishes    = newRule("agent-publishes")
	steeredPublish    = newRule("steered-publish")
	publishCache      = newRule("publish-cache")
	agentCache        = newRule("agent-cache")
	missingAudit      = newRule("missing-audit")
	pullRequestTarget = newRule("pull-request-target")
	injection         = newRule("injection")
	unpinned          = newRule("unpinned")
	agentLog          = newRule("agent-log")
	retention         = newRule("retention")

	// The files themselves. No exception covers these.
	invalidWorkflow = newRule("invalid-workflow")
	badException    = newRule("bad-exception")
)
