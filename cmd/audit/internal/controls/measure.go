package controls

import (
	"context"
	"encoding"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-github/v62/github"

	"github.com/airlock/airlock/internal/forge"
)

const administration = "a token with Administration: read"

// source is one thing to ask GitHub, and the keys that the answer fills.
type source struct {
	keys  []string
	needs string // to tell someone who is denied
	read  func(*meter, context.Context) error
}

var sources = []source{
	{[]string{"visibility", "license", "topics", "default-branch.name"}, "a token with Metadata: read", (*meter).basics},
	{[]string{"security.secret-scanning", "security.push-protection"}, administration + ", and a plan with secret scanning", (*meter).secretScanning},
	{[]string{"security.dependabot-alerts", "security.dependabot-security-updates"}, administration, (*meter).dependabot},
	{[]string{"security.private-vulnerability-reporting"}, "a public repository", (*meter).privateReporting},
	{[]string{"merge"}, "a token with Contents: write", (*meter).merge},
	{[]string{"webhooks"}, "a token with Webhooks: read", (*meter).webhooks},
	{[]string{"environments"}, "a token with Actions: read", (*meter).environments},
	{[]string{"default-branch"}, administration, (*meter).branchRules},
	{[]string{"default-branch.bypass"}, "a token that can edit each ruleset of the branch (Administration: write)", (*meter).bypass},
	{[]string{"actions.token-permission", "actions.open-pull-requests"}, administration, (*meter).workflowPermissions},
	{[]string{"actions.fork-approval"}, administration, (*meter).forkApproval},
}

// meter fills in the settings that GitHub shows, and leaves the others nil.
type meter struct {
	Settings
	api     api
	repo    github.Repository
	guards  *guards
	blocked map[string]string // by key or section: why what is nil there could not be read
}

// measure asks only the sources that fill a wanted key.
func measure(ctx context.Context, client *forge.Client, repository string, wanted func(section string) bool) (*meter, error) {
	m := &meter{api: api{client}, blocked: map[string]string{}}
	switch err := m.api.get(ctx, "", &m.repo); {
	case isDenial(err):
		return nil, fmt.Errorf("cannot read %s (%w); check its name, and that GITHUB_TOKEN is valid and can see it", repository, err)
	case err != nil:
		return nil, err
	case m.repo.DefaultBranch == nil:
		return nil, notTheAPI("/repos/" + repository)
	}
	for _, source := range sources {
		if !slices.ContainsFunc(source.keys, wanted) {
			continue
		}
		err := source.read(m, ctx)
		if err != nil && !isDenial(err) {
			return nil, err
		}
		for _, key := range source.keys {
			m.blocked[key] = explain(err, source.needs)
		}
	}
	return m, nil
}

func explain(denied error, needs string) string {
	switch {
	case denied == nil:
		return "GitHub left it out of its reply; it needs " + needs
	case strings.Contains(strings.ToLower(denied.Error()), "upgrade"):
		return fmt.Sprintf("the plan does not offer it (%v)", denied)
	}
	return fmt.Sprintf("GitHub answered %q; it needs %s", denied.Error(), needs)
}

// cause says why a key has no measured value, by the narrowest section that holds it.
func (m *meter) cause(key string) string {
	narrowest := ""
	for section := range m.blocked {
		if within(key, section) && len(section) > len(narrowest) {
			narrowest = section
		}
	}
	return m.blocked[narrowest]
}

// known returns nil for a word that the declared file could not hold.
func known[T any, P interface {
	*T
	encoding.TextUnmarshaler
}](word string) *T {
	value := new(T)
	if P(value).UnmarshalText([]byte(word)) != nil {
		return nil
	}
	return value
}

func (m *meter) basics(context.Context) error {
	m.Visibility, m.DefaultBranch.Name = known[Visibility](m.repo.GetVisibility()), m.repo.DefaultBranch
	switch id := m.repo.GetLicense().GetSPDXID(); {
	case m.repo.License == nil:
		m.License = new("none")
	case id == "" || id == "NOASSERTION":
		m.License = new("other")
	default:
		m.License = &id
	}
	if m.repo.Topics != nil {
		m.Topics = &m.repo.Topics
	}
	return nil
}

func (m *meter) secretScanning(context.Context) error {
	enabled := func(status string) *bool {
		if status == "" {
			return nil
		}
		return new(status == "enabled")
	}
	features := m.repo.GetSecurityAndAnalysis()
	m.Security.SecretScanning = enabled(features.GetSecretScanning().GetStatus())
	m.Security.PushProtection = enabled(features.GetSecretScanningPushProtection().GetStatus())
	return nil
}

func (m *meter) merge(context.Context) error {
	m.Merge = Merge{
		MergeCommit: m.repo.AllowMergeCommit, Squash: m.repo.AllowSquashMerge, Rebase: m.repo.AllowRebaseMerge,
		AutoMerge: m.repo.AllowAutoMerge, DeleteBranch: m.repo.DeleteBranchOnMerge,
	}
	return nil
}

func (m *meter) dependabot(ctx context.Context) error {
	const alerts = "/vulnerability-alerts"
	response, err := m.api.client.Get(ctx, alerts, nil)
	switch err = asDenial(err); {
	case saysNotFound(err, "disabled"):
		m.Security.DependabotAlerts = new(false)
	case err != nil:
		return err
	case response.StatusCode != http.StatusNoContent:
		return notTheAPI(response.Request.URL.Path)
	default:
		m.Security.DependabotAlerts = new(true)
	}
	var updates github.AutomatedSecurityFixes
	err = m.api.get(ctx, "/automated-security-fixes", &updates)
	// The token has just shown that it may look, so here any 404 means "off".
	if saysNotFound(err, "") || updates.GetPaused() {
		updates.Enabled, err = new(false), nil
	}
	m.Security.DependabotUpdates = updates.Enabled
	return err
}

func (m *meter) privateReporting(ctx context.Context) error {
	var reply struct {
		Enabled *bool `json:"enabled"`
	}
	err := m.api.get(ctx, "/private-vulnerability-reporting", &reply)
	m.Security.PrivateReporting = reply.Enabled
	return err
}

func (m *meter) workflowPermissions(ctx context.Context) error {
	var reply github.DefaultWorkflowPermissionRepository
	err := m.api.get(ctx, "/actions/permissions/workflow", &reply)
	m.Actions.TokenPermission = known[Permission](reply.GetDefaultWorkflowPermissions())
	m.Actions.OpenPullRequests = reply.CanApprovePullRequestReviews // one switch governs creating and approving
	return err
}

func (m *meter) forkApproval(ctx context.Context) error {
	var reply struct {
		Policy   string `json:"approval_policy"`
		Runs     *bool  `json:"run_workflows_from_fork_pull_requests"`
		Approval *bool  `json:"require_approval_for_fork_pr_workflows"`
	}
	path := "/actions/permissions/fork-pr-contributor-approval"
	if m.repo.GetPrivate() {
		path = "/actions/permissions/fork-pr-workflows-private-repos"
	}
	err := m.api.get(ctx, path, &reply)
	switch {
	case reply.Runs == nil || reply.Approval == nil:
		m.Actions.ForkApproval = known[ForkApproval](reply.Policy)
	case !*reply.Runs:
		m.Actions.ForkApproval = new(forksNeverRun)
	case *reply.Approval:
		m.Actions.ForkApproval = new(approveReadUsers)
	default:
		m.Actions.ForkApproval = new(approveNobody)
	}
	return err
}
