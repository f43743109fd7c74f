package workflow

import "github.com/airlock/airlock/internal/report"

// InvalidWorkflow is a file that cannot be judged.
const InvalidWorkflow report.Rule = "invalid-workflow"

// The rules on credentials.
const (
	Permissions          report.Rule = "permissions"
	ExtraSecret          report.Rule = "extra-secret"
	SharedSecret         report.Rule = "shared-secret"
	AllSecrets           report.Rule = "all-secrets"
	PersistedCredentials report.Rule = "persisted-credentials"
	AgentToken           report.Rule = "agent-token"
)

// The rules on tools.
const (
	OpenShell          report.Rule = "open-shell"
	RiskyCommand       report.Rule = "risky-command"
	UnscopedTool       report.Rule = "unscoped-tool"
	SkippedPermissions report.Rule = "skipped-permissions"
	EditScope          report.Rule = "edit-scope"
	UnreadableTools    report.Rule = "unreadable-tools"
)

// The rules on the boundary.
const (
	AgentPublishes    report.Rule = "agent-publishes"
	SteeredPublish    report.Rule = "steered-publish"
	PublishCache      report.Rule = "publish-cache"
	MissingAudit      report.Rule = "missing-audit"
	PullRequestTarget report.Rule = "pull-request-target"
	Injection         report.Rule = "injection"
	Unpinned          report.Rule = "unpinned"
	NoTimeout         report.Rule = "no-timeout"
	NoBudget          report.Rule = "no-budget"
	AgentLog          report.Rule = "agent-log"
	Retention         report.Rule = "retention"
)
