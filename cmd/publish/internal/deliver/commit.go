package deliver

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

const actionsLogin = "github-actions[bot]"

// author never comes from the handoff.
func (d *delivery) author(ctx context.Context) (policy.Identity, error) {
	settings := d.Policy.PullRequest
	if d.forge.IsGitea() {
		return cmp.Or(settings.Author, policy.Identity{Name: "Airlock", Email: "airlock@noreply.invalid"}), nil
	}
	if settings.Signed && settings.Signoff { // GitHub makes the token's account the author
		if self, err := d.forge.Self(ctx); err != nil || self.Login != actionsLogin {
			return policy.Identity{Name: self.Login, Email: self.Login + "@users.noreply.github.com"}, err
		}
	}
	return cmp.Or(settings.Author, policy.Identity{Name: actionsLogin, Email: "41898282+" + actionsLogin + "@users.noreply.github.com"}), nil
}

// draft is a commit that is yet to be pushed.
type draft struct {
	message string
	author  policy.Identity

	// These are set once the commit is made, and kept for another try at the push.
	commit  forge.Commit
	objects change.Objects
}

func (d *delivery) newDraft(ctx context.Context, kindTrailer string) (*draft, error) {
	author, err := d.author(ctx)
	message := strings.TrimSpace(cmp.Or(d.Plan.CommitMessage, d.Plan.Title)) + "\n" + kindTrailer + d.Change.Fingerprint()
	if d.Policy.PullRequest.Signoff {
		message += fmt.Sprintf("\nSigned-off-by: %s <%s>", author.Name, author.Email)
	}
	return &draft{message: seal(d.Policy, d.Change.Tree, d.Change.Base.Commit, message), author: author}, err
}

// mayWrite refuses the branches that are never the agent's. Current is nil for a new branch.
// Rulesets often cover every branch, so they do not count against one that is known as the agent's.
func (d *delivery) mayWrite(ctx context.Context, name string, current *forge.Branch, known bool) (bool, error) {
	defaultBranch, err := d.forge.DefaultBranch(ctx)
	const hint = "set pull-request.branch to a branch for this agent alone"
	switch {
	case err != nil:
		return false, err
	case name == defaultBranch:
		d.refuse(hint, "%s is the default branch, which Airlock never writes", name)
	case name == d.Target:
		d.refuse(hint, "%s is the target branch, which Airlock never writes", name)
	case current != nil && current.Protected && (!current.RulesOnly || !known):
		d.refuse(hint, "%s is a protected branch, which Airlock never writes", name)
	case d.Policy.PullRequest.Signed && d.forge.IsGitea():
		d.refuse("remove pull-request.signed from the policy", "signed commits need GitHub's Git Data API, which Gitea lacks")
	}
	return !d.refused(), nil
}

// push moves a branch from one commit to the draft, unless it refuses the run.
func (d *delivery) push(ctx context.Context, branch string, from plumbing.Hash, draft *draft) error {
	w := report.Write{Kind: kindBranch, Action: updated}
	if from.IsZero() {
		w.Action = created
	}
	if !d.DryRun && draft.commit.ID.IsZero() {
		if err := d.makeCommit(ctx, draft); err != nil || d.refused() {
			return err
		}
	}
	err := d.write(w, func() error { return d.forge.Push(ctx, branch, from, draft.commit.ID, draft.objects) })
	if !slices.ContainsFunc(d.Change.Files, func(f *change.File) bool { return strings.HasPrefix(f.Path, ".github/workflows/") }) {
		forge.BlameStaleBase(err)
	}
	return err
}

func (d *delivery) makeCommit(ctx context.Context, draft *draft) error {
	if d.Policy.PullRequest.Signed {
		return d.makeSignedCommit(ctx, draft)
	}
	stamp := fmt.Sprintf("%s <%s> %d +0000", draft.author.Name, draft.author.Email, time.Now().Unix())
	data := fmt.Appendf(nil, "tree %s\nparent %s\nauthor %s\ncommitter %s\n\n%s\n", d.Change.Tree, d.Change.Base.Commit, stamp, stamp, draft.message)
	draft.objects = maps.Clone(d.Change.New)
	draft.commit.ID = draft.objects.Add(plumbing.CommitObject, data)
	return nil
}

// makeSignedCommit has GitHub make the commit. The branch is still moved by a
// push, with no objects in it, because the API has no compare-and-swap.
func (d *delivery) makeSignedCommit(ctx context.Context, draft *draft) error {
	commit, err := d.forge.CreateCommit(ctx, d.Change, draft.message)
	switch {
	case err != nil:
		return err
	case commit.Tree != d.Change.Tree:
		d.refuse("remove pull-request.signed to push the audited objects themselves",
			"GitHub built the tree %s and not the audited %s, so no branch was moved", commit.Tree, d.Change.Tree)
	case !isSealed(d.Policy, commit):
		d.refuse("remove pull-request.signed to push the audited objects themselves",
			"GitHub altered the commit's parent or message, so no branch was moved")
	case !commit.Verified:
		d.refuse("publish with GITHUB_TOKEN or a GitHub App's token; GitHub signs nothing for a personal access token",
			"GitHub did not sign the commit, so no branch was moved")
	default:
		draft.commit = commit
	}
	return nil
}
