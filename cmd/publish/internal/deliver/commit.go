package deliver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/marker"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

// draft is a commit that is yet to be pushed.
type draft struct {
	message string
	author  policy.Identity

	// These are set once the commit is made, and kept for another try at the push.
	commit  forge.Commit
	objects change.Objects
}

func (d *delivery) newDraft(ctx context.Context, kind marker.Trailer) (*draft, error) {
	author, err := d.author(ctx)
	if err != nil {
		return nil, err
	}
	message := d.subject() + "\n" + kind.Line(d.Change.Fingerprint()) + marker.PolicyTrailer.Line(marker.PolicyID(d.Policy.Path))
	if run := d.RunID; run != 0 {
		message += marker.RunTrailer.Line(strconv.FormatInt(run, 10))
	}
	if d.Policy.PullRequest.Signoff {
		message += fmt.Sprintf("\nSigned-off-by: %s <%s>", author.Name, author.Email)
	}
	return &draft{message: marker.Seal(d.Policy.Path, d.Change.Tree, d.Change.Base.Commit, message), author: author}, nil
}

func (d *delivery) subject() string {
	return strings.TrimSpace(cmp.Or(d.Plan.CommitMessage, d.Plan.Title))
}

func subjectOf(message string) string {
	subject, _, _ := strings.Cut(message, "\n")
	return subject
}

// author never comes from the handoff.
func (d *delivery) author(ctx context.Context) (policy.Identity, error) {
	settings, features := d.Policy.PullRequest, d.forge.Features()
	if settings.Signed && settings.Signoff { // GitHub makes the token's account the author
		self, err := d.forge.Self(ctx)
		if err != nil || self.Login != forge.ActionsLogin {
			return policy.Identity{Name: self.Login, Email: self.Login + "@users.noreply.github.com"}, err
		}
	}
	return cmp.Or(settings.Author, policy.Identity{Name: features.AuthorName, Email: features.AuthorEmail}), nil
}

func (d *delivery) isSealed(commit forge.Commit) bool {
	return marker.IsSealed(d.Policy.Path, commit.Tree, commit.Parents, commit.Message)
}

// push moves a branch from one commit to the draft, unless it refuses the run.
func (d *delivery) push(ctx context.Context, branch string, from plumbing.Hash, draft *draft) error {
	if d.Policy.PullRequest.Signed && !d.forge.Features().SignedCommits {
		d.refuse("remove pull-request.signed from the policy", "signed commits need GitHub's Git Data API, which Gitea lacks")
		return nil
	}
	if draft.commit.ID.IsZero() && !d.DryRun { // which reports no commit, as none will exist
		if err := d.makeCommit(ctx, draft); err != nil || d.refused() {
			return err
		}
	}
	action := updated
	if from.IsZero() {
		action = created
	}
	err := d.write(d.branchWrite(action, draft.commit.ID), func() error {
		err := d.forge.Push(ctx, branch, from, draft.commit.ID, draft.objects)
		return d.unlessLanded(ctx, err, branch, draft.commit.ID, true)
	})
	isWorkflow := func(f *change.File) bool { return strings.HasPrefix(f.Path, ".github/workflows/") }
	if !slices.ContainsFunc(d.Change.Files, isWorkflow) {
		forge.BlameStaleBase(err)
	}
	return err
}

// restore takes this run's commit off a branch, unless someone has built on it.
func (d *delivery) restore(ctx context.Context, branch string, commit, before plumbing.Hash) error {
	err := d.forge.Push(ctx, branch, commit, before, nil)
	if err := d.unlessLanded(ctx, err, branch, commit, false); err != nil {
		return err
	}
	d.Operation = none
	d.record(d.branchWrite(restored, before))
	return nil
}

// unlessLanded drops a push's error if the branch has the commit, or lacks it, as wanted. What moved the
// branch may be that very push, after its reply was lost, and someone may have built on it since.
func (d *delivery) unlessLanded(ctx context.Context, err error, branch string, commit plumbing.Hash, wanted bool) error {
	if errors.Is(err, forge.ErrMoved) {
		if has, lookErr := d.forge.Contains(ctx, branch, commit); lookErr == nil && has == wanted {
			return nil
		}
	}
	return err
}

func (d *delivery) branchWrite(action string, commit plumbing.Hash) report.Write {
	w := report.Write{Kind: "branch", Action: action}
	if !commit.IsZero() {
		w.URL = fmt.Sprintf("%s/%s/commit/%s", d.ServerURL, d.Repository, commit)
	}
	return w
}

func (d *delivery) makeCommit(ctx context.Context, draft *draft) error {
	if d.Policy.PullRequest.Signed {
		return d.makeSignedCommit(ctx, draft)
	}
	tree, parent := d.Change.Tree, d.Change.Base.Commit
	stamp := fmt.Sprintf("%s <%s> %d +0000", draft.author.Name, draft.author.Email, time.Now().Unix())
	data := fmt.Appendf(nil, "tree %s\nparent %s\nauthor %s\ncommitter %s\n\n%s\n", tree, parent, stamp, stamp, draft.message)
	draft.objects = maps.Clone(d.Change.New)
	id := draft.objects.Add(plumbing.CommitObject, data)
	draft.commit = forge.Commit{ID: id, Tree: tree, Parents: []plumbing.Hash{parent}, Message: draft.message}
	return nil
}

// makeSignedCommit has GitHub make the commit. The branch is still moved by a
// push, with no objects in it, because the API has no compare-and-swap.
func (d *delivery) makeSignedCommit(ctx context.Context, draft *draft) error {
	const unsigned = "remove pull-request.signed to push the audited objects themselves"
	commit, err := d.forge.CreateCommit(ctx, d.Change, draft.message)
	switch {
	case err != nil:
		return err
	case commit.Tree != d.Change.Tree:
		d.refuse(unsigned, "GitHub built the tree %s and not the audited %s, so no branch was moved", commit.Tree, d.Change.Tree)
	case !slices.Equal(commit.Parents, []plumbing.Hash{d.Change.Base.Commit}) || strings.TrimRight(commit.Message, "\n") != draft.message:
		d.refuse(unsigned, "GitHub altered the commit's parent or message, so no branch was moved")
	case !commit.Verified:
		d.refuse("publish with GITHUB_TOKEN or a GitHub App's token; GitHub signs nothing for a personal access token",
			"GitHub did not sign the commit, so no branch was moved")
	default:
		draft.commit = commit
	}
	return nil
}
