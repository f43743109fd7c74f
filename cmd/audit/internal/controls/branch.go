package controls

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/google/go-github/v62/github"
)

// rule is a ruleset's rule. go-github's own type fails on kinds that it does not know.
type rule struct {
	Type       string `json:"type"`
	RulesetID  int64  `json:"ruleset_id"`
	Parameters struct {
		Reviews      int                               `json:"required_approving_review_count"`
		CodeOwners   bool                              `json:"require_code_owner_review"`
		DismissStale bool                              `json:"dismiss_stale_reviews_on_push"`
		Checks       []github.RuleRequiredStatusChecks `json:"required_status_checks"`
	} `json:"parameters"`
}

// guards is all that protects the default branch.
type guards struct {
	rules   []rule
	classic *github.Protection // nil if there is none
	denied  error              // why one of the two is unknown
}

func (m *meter) readGuards(ctx context.Context) (*guards, error) {
	if m.guards != nil {
		return m.guards, nil
	}
	branch := url.PathEscape(m.repo.GetDefaultBranch())
	rules, rulesErr := list[rule](ctx, m.api, "/rules/branches/"+branch)
	if rulesErr != nil && !isDenial(rulesErr) {
		return nil, rulesErr
	}
	classic, classicErr := m.readClassic(ctx, "/branches/"+branch, len(rules) > 0)
	if classicErr != nil && !isDenial(classicErr) {
		return nil, classicErr
	}
	m.guards = &guards{rules, classic, cmp.Or(rulesErr, classicErr)}
	return m.guards, nil
}

// readClassic returns nil only when it is sure that there is no classic protection.
func (m *meter) readClassic(ctx context.Context, branchPath string, hasRules bool) (*github.Protection, error) {
	var classic github.Protection
	denied := m.api.get(ctx, branchPath+"/protection", &classic)
	switch {
	case denied == nil && classic.EnforceAdmins == nil:
		return nil, notTheAPI(branchPath + "/protection")
	case denied == nil:
		return &classic, nil
	case saysNotFound(denied, "not protected"):
		return nil, nil
	case !isDenial(denied):
		return nil, denied
	}
	// Only an administrator sees the rule, but any reader sees whether there is one.
	var branch struct {
		Protected  *bool `json:"protected"` // by either means
		Protection struct {
			Enabled *bool `json:"enabled"`
		} `json:"protection"`
	}
	if err := m.api.get(ctx, branchPath, &branch); err != nil && !isDenial(err) {
		return nil, err
	}
	isFalse := func(flag *bool) bool { return flag != nil && !*flag }
	if isFalse(branch.Protected) || hasRules && isFalse(branch.Protection.Enabled) {
		return nil, nil
	}
	return nil, denied
}

// allRules restates classic protection as rules, beside the rulesets' own.
func (g *guards) allRules() []rule {
	if g.classic == nil {
		return g.rules
	}
	checks := rule{Type: "required_status_checks"}
	for _, name := range g.classic.GetRequiredStatusChecks().GetContexts() {
		checks.Parameters.Checks = append(checks.Parameters.Checks, github.RuleRequiredStatusChecks{Context: name})
	}
	rules := append(slices.Clone(g.rules), checks)
	if reviews := g.classic.RequiredPullRequestReviews; reviews != nil {
		pull := rule{Type: "pull_request"}
		pull.Parameters.Reviews = reviews.RequiredApprovingReviewCount
		pull.Parameters.CodeOwners, pull.Parameters.DismissStale = reviews.RequireCodeOwnerReviews, reviews.DismissStaleReviews
		rules = append(rules, pull)
	}
	if allow := g.classic.AllowForcePushes; allow != nil && !allow.Enabled {
		rules = append(rules, rule{Type: "non_fast_forward"})
	}
	if allow := g.classic.AllowDeletions; allow != nil && !allow.Enabled {
		rules = append(rules, rule{Type: "deletion"})
	}
	return rules
}

// branchRules layers the rules as GitHub does: the strictest wins. So with a
// layer unread, a demand that the other makes is certain, and nothing else is.
func (m *meter) branchRules(ctx context.Context) error {
	g, err := m.readGuards(ctx)
	if err != nil {
		return err
	}
	rules := g.allRules()
	demands := func(kind string, test func(rule) bool) *bool {
		found := slices.ContainsFunc(rules, func(r rule) bool { return r.Type == kind && (test == nil || test(r)) })
		if !found && g.denied != nil {
			return nil
		}
		return &found
	}
	branch := &m.DefaultBranch
	branch.PullRequest = demands("pull_request", nil)
	branch.CodeOwnerReview = demands("pull_request", func(r rule) bool { return r.Parameters.CodeOwners })
	branch.DismissStale = demands("pull_request", func(r rule) bool { return r.Parameters.DismissStale })
	branch.BlockForcePushes, branch.BlockDeletion = demands("non_fast_forward", nil), demands("deletion", nil)
	if g.denied != nil {
		return g.denied
	}
	var reviews int
	var checks []github.RuleRequiredStatusChecks
	for _, r := range rules {
		reviews, checks = max(reviews, r.Parameters.Reviews), append(checks, r.Parameters.Checks...)
	}
	branch.Reviews = &reviews
	branch.RequiredChecks = new(sortedSet(checks, func(check github.RuleRequiredStatusChecks) string { return check.Context }))
	return nil
}

// bypass lists everyone who can get past any rule of the branch.
func (m *meter) bypass(ctx context.Context) error {
	g, err := m.readGuards(ctx)
	if err != nil {
		return err
	}
	if g.denied != nil {
		return g.denied
	}
	actors := classicBypass(g.classic)
	for _, path := range sortedSet(g.rules, func(r rule) string { return fmt.Sprint("/rulesets/", r.RulesetID) }) {
		var ruleset struct {
			Actors []*github.BypassActor `json:"bypass_actors"`
		}
		// A token that cannot edit the ruleset gets no list at all, which is not an empty one.
		if err := m.api.get(ctx, path, &ruleset); err != nil || ruleset.Actors == nil {
			return err
		}
		actors = append(actors, sorted(ruleset.Actors, actorName)...)
	}
	m.DefaultBranch.Bypass = new(sortedSet(actors, strings.ToLower))
	return nil
}

func classicBypass(classic *github.Protection) (actors []string) {
	if classic == nil {
		return nil
	}
	if !classic.EnforceAdmins.Enabled {
		actors = append(actors, "role:admin")
	}
	allowed := classic.GetRequiredPullRequestReviews().GetBypassPullRequestAllowances()
	if allowed == nil {
		return actors
	}
	return slices.Concat(actors,
		sorted(allowed.Users, func(user *github.User) string { return "user:" + user.GetLogin() }),
		sorted(allowed.Teams, func(team *github.Team) string { return "team:" + team.GetSlug() }),
		sorted(allowed.Apps, func(app *github.App) string { return "app:" + app.GetSlug() }),
	)
}

// actorName goes by ID, which is all that a ruleset tells.
func actorName(actor *github.BypassActor) string {
	id := fmt.Sprint(actor.GetActorID())
	name := strings.ToLower(actor.GetActorType()) + ":" + id
	switch actor.GetActorType() {
	case "RepositoryRole":
		name = "role:" + cmp.Or(map[string]string{"2": "maintain", "4": "write", "5": "admin"}[id], id)
	case "Integration":
		name = "app:" + id
	case "OrganizationAdmin":
		name = "organization-admin"
	case "DeployKey":
		name = "deploy-key"
	}
	if mode := cmp.Or(actor.GetBypassMode(), "always"); mode != "always" {
		name += "/" + strings.ReplaceAll(mode, "_", "-")
	}
	return name
}
