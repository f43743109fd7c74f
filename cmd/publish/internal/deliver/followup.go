package deliver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sync/errgroup"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

// FollowUp is an open pull request of the agent's, to which it may add a commit.
type FollowUp struct {
	Number int
	Head   plumbing.Hash

	forge   *forge.Client
	policy  *policy.Policy
	pull    *forge.Pull
	branch  *forge.Branch
	tip     forge.Commit
	commits []forge.Commit // its follow-ups so far
}

// inNamespace reports whether a branch is the policy's, with a suffix or without.
func inNamespace(p *policy.Policy, branch string) bool {
	return branch == string(p.PullRequest.Branch) || strings.HasPrefix(branch, string(p.PullRequest.Branch)+"-")
}

func refusal(hint, format string, args ...any) []report.Finding {
	return []report.Finding{report.Errorf(report.FollowUp, hint, format, args...)}
}

// OpenFollowUp checks that a pull request is the agent's own, and reads its head.
func OpenFollowUp(ctx context.Context, c *forge.Client, p *policy.Policy, number int, target string, dryRun bool) (*FollowUp, []report.Finding, error) {
	if p.FollowUp == nil {
		return nil, refusal("add a follow-up section to the policy, or leave out --pull", "the policy allows no follow-up commits"), nil
	}
	f := &FollowUp{Number: number, forge: c, policy: p}
	// A forge takes a push into the pull request a moment later, and until then its lists are of the old head.
	for attempt := 1; attempt <= 4; attempt++ {
		if findings, err := f.readPull(ctx, target, dryRun); findings != nil || err != nil {
			return nil, findings, err
		}
		current, err := f.readBranch(ctx)
		switch {
		case errors.Is(err, forge.ErrCutShort), forge.IsRefusal(err):
			return nil, refusal("merge or close the pull request", "the follow-ups in #%d cannot be counted: %v", number, err), nil
		case err != nil:
			return nil, nil, err
		case current:
			return f, nil, nil
		}
		if err := forge.Pause(ctx, attempt); err != nil {
			return nil, nil, err
		}
	}
	return nil, nil, fmt.Errorf("#%d does not show its branch's latest commit yet; rerun the job", number)
}

func (f *FollowUp) readPull(ctx context.Context, target string, dryRun bool) ([]report.Finding, error) {
	var self forge.Account
	var reads errgroup.Group
	reads.Go(func() (err error) { self, err = f.forge.Self(ctx); return err })
	pull, err := f.forge.Pull(ctx, f.Number)
	f.pull = pull

	const hint = "give --pull the number of an open pull request that this agent made"
	switch selfErr := reads.Wait(); {
	case forge.Status(err) == http.StatusNotFound:
		return refusal(hint, "#%d is not a pull request", f.Number), nil
	case err != nil || selfErr != nil:
		return nil, cmp.Or(err, selfErr)
	case !pull.IsOpen():
		return refusal(hint, "#%d is not open", f.Number), nil
	case pull.Branch() == "":
		return refusal(hint, "#%d comes from a fork", f.Number), nil
	case !inNamespace(f.policy, pull.Branch()):
		return refusal(hint, "#%d is on the branch %s, outside the policy's %s", f.Number, pull.Branch(), f.policy.PullRequest.Branch), nil
	case ownMarker(&pull.Post, self, f.policy).kind != kindPull && (!dryRun || !isMarked(pull, f.policy)):
		return refusal(hint+", and keep Airlock's marker as the last line of its description",
			"#%d was not opened by %s under this policy", f.Number, self.Login), nil
	case target != "" && pull.Base.Ref != target:
		return refusal("name its target with --target", "#%d targets %s, not %s", f.Number, pull.Base.Ref, target), nil
	}
	return nil, nil
}

// readBranch reports whether the pull request has caught up with its branch.
func (f *FollowUp) readBranch(ctx context.Context) (current bool, err error) {
	var reads errgroup.Group
	var head plumbing.Hash
	reads.Go(func() (err error) {
		if f.branch, err = f.forge.Branch(ctx, f.pull.Branch()); err == nil {
			f.Head = f.branch.Tip
			f.tip, err = f.forge.Tip(ctx, f.branch)
		}
		return err
	})
	reads.Go(func() (err error) {
		if head, err = f.forge.Head(ctx, f.pull); err == nil {
			f.commits, err = f.forge.PullCommits(ctx, f.pull)
		}
		return err
	})
	if err := reads.Wait(); err != nil {
		return false, err
	}
	current = head == f.Head && slices.ContainsFunc(f.commits, func(c forge.Commit) bool { return c.ID == f.Head })
	// Sealed or not: a rebase must not reset the count.
	f.commits = slices.DeleteFunc(f.commits, func(c forge.Commit) bool { return trailer(c, followUpTrailer) == "" })
	return current, nil
}

// BaseFor returns the commit that a handoff must sit on, given the one that it
// claims. That is the head, but for a rerun: where a follow-up already sits on
// the claimed commit, [Run] finds the change there or refuses, and pushes nothing.
func (f *FollowUp) BaseFor(claimed plumbing.Hash) plumbing.Hash {
	if slices.ContainsFunc(f.commits, func(c forge.Commit) bool { return slices.Contains(c.Parents, claimed) }) {
		return claimed
	}
	return f.Head
}

func isFollowUpOf(commit forge.Commit, ch *change.Change) bool {
	return slices.Contains(commit.Parents, ch.Base.Commit) && trailer(commit, followUpTrailer) == ch.Fingerprint()
}

// admit reports whether a change is already in the pull request, or else why it cannot be added.
func (f *FollowUp) admit(ch *change.Change) (pushed bool, findings []report.Finding) {
	switch limit := int(f.policy.FollowUp.Max); {
	case slices.ContainsFunc(f.commits, func(c forge.Commit) bool { return isFollowUpOf(c, ch) }):
		return true, nil
	case ch.Base.Commit != f.Head:
		return false, f.movedOn()
	case len(f.commits) >= limit:
		return false, refusal("finish the pull request by hand, or raise follow-up.max",
			"the follow-ups in #%d number %d, and the policy allows %d", f.Number, len(f.commits), limit)
	}
	return false, nil
}

func (f *FollowUp) movedOn() []report.Finding {
	return refusal("run the agent again on the pull request's new head", "#%d has moved on since the agent checked it out", f.Number)
}

// followUp adds a commit by fast-forward. The pull request's text stays as it is.
func (d *delivery) followUp(ctx context.Context, hasChange bool) error {
	f := d.FollowUp
	d.show(f.pull, f.tip)
	if !hasChange {
		return nil
	}
	pushed, findings := f.admit(d.Change)
	if d.Findings = append(d.Findings, findings...); pushed || d.refused() {
		return nil
	}
	if ok, err := d.mayWrite(ctx, f.pull.Branch(), f.branch, true); !ok {
		return err
	}
	draft, err := d.newDraft(ctx, followUpTrailer)
	if err != nil {
		return err
	}
	switch err := d.push(ctx, f.pull.Branch(), f.Head, draft); {
	case errors.Is(err, forge.ErrMoved):
		return d.lostFollowUp(ctx)
	case err != nil || d.refused():
		return err
	}
	d.Operation = updated
	d.show(f.pull, draft.commit)
	return nil
}

// lostFollowUp is content if the run that came first pushed the same change.
func (d *delivery) lostFollowUp(ctx context.Context) error {
	f := d.FollowUp
	if err := forge.Pause(ctx, 1); err != nil { // the winner may still hold the ref's lock
		return err
	}
	branch, err := d.forge.Branch(ctx, f.pull.Branch())
	if err != nil {
		return err
	}
	tip, err := d.forge.Tip(ctx, branch)
	if err != nil {
		return err
	}
	if d.show(f.pull, tip); !isSealed(d.Policy, tip) || !isFollowUpOf(tip, d.Change) {
		d.Findings = append(d.Findings, f.movedOn()...)
	}
	return nil
}
