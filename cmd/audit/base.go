package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/airlock/airlock/cmd/audit/internal/worktree"
	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/judge"
	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/request"
)

// openBase opens the checkout at the base that the workflow names.
func (a *auditor) openBase() (err error) {
	a.checkout, err = worktree.Open(a.Dir)
	if errors.Is(err, worktree.ErrNoCheckout) || errors.Is(err, worktree.ErrUnsupported) {
		return report.Usagef("%w", err)
	} else if err != nil {
		return err
	}
	a.root = a.checkout.Root()
	if a.Env.InActions {
		return a.setBase(cmp.Or(a.Base, a.Env.SHA, "HEAD"))
	}
	return a.setBase(cmp.Or(a.Base, "HEAD"))
}

func (a *auditor) setBase(revision string) error {
	commit, err := a.checkout.Resolve(revision)
	if err == nil {
		a.base, err = change.NewSnapshot(a.checkout, commit)
	}
	switch {
	case errors.Is(err, worktree.ErrRevision): // it names its own fix
		return cmp.Or(a.Env.CheckNotMergeCommit(revision), report.Usagef("the base commit is not in the checkout: %w", err))
	case errors.Is(err, change.ErrMissing):
		return cmp.Or(a.Env.CheckNotMergeCommit(revision), report.Usagef(
			"the base commit is not in the checkout: %w; fetch it, or give the commit that was checked out as the base", err))
	}
	return err
}

// findDestination asks the forge where a change goes, unless the brief says.
func (a *auditor) findDestination(ctx context.Context) error {
	query := request.Query{Policy: a.policy, Env: a.Env, Pull: a.Pull, AnyAccount: true}
	// Without a token, only a named pull request is worth a request: an agent checks its work offline.
	if a.briefHasDestination() || !query.NeedsForge() || a.Pull == 0 && a.Env.Token == "" {
		return nil
	}
	client, err := a.forge()
	if err != nil {
		return err
	}
	a.destination, err = request.FindDestination(ctx, client, query)
	return withTokenAdvice(err, a.Env.Token)
}

func (a *auditor) briefHasDestination() bool {
	return a.Brief != nil && (a.Pull == 0 || a.Pull == a.Brief.Destination.Pull)
}

// settleBase moves a base that the workflow did not name to where the work began, which
// for a pull request is not GITHUB_SHA. NoBase is why the first choice failed, if it did.
func (a *auditor) settleBase(ctx context.Context, noBase error) error {
	head := a.destination.Head.ID
	switch {
	case a.Base != "" || a.checkout == nil:
		return noBase
	case a.Verifying && a.Env.InActions:
		if err := a.setBase("HEAD"); err != nil {
			return err
		}
		return a.confirmBase(ctx)
	case noBase != nil && !a.policy.AllowsChanges(): // its validators need some checkout
		return a.setBase("HEAD")
	case head.IsZero():
		return noBase
	case a.setBase(head.String()) == nil:
		return nil
	}
	return a.setBase("HEAD") // the pull request has moved on, as the rules will say
}

// confirmBase refuses a checkout that the workflow gives no reason to run. It may have
// been made from the handoff's claim, and verify runs the base's code.
func (a *auditor) confirmBase(ctx context.Context) error {
	base := a.base.Commit
	if base.String() == a.Env.SHA || base == a.destination.Head.ID || a.Env.SHA == "" && !a.Env.InOtherRepository() {
		return nil
	}
	client, err := a.forge()
	if err != nil {
		return err
	}
	number := a.Pull
	if number == 0 {
		if number, err = request.PullOfEvent(ctx, client, a.Env.Event); err != nil {
			return err
		}
	}
	target := string(a.policy.PullRequest.Base)
	if number != 0 {
		pull, err := client.Pull(ctx, number)
		if err != nil || pull.Branch() != "" && (base == pull.Head.Commit() || base.String() == a.Env.Event.Head) {
			return err
		}
		target = pull.Base.Ref
	}
	if number != 0 || a.Env.InOtherRepository() {
		if contained, err := contains(ctx, client, target, a.base); err != nil || contained {
			return err
		}
	}
	a.refusal = []report.Finding{report.Errorf(report.Base, "run the agent's job again, or give the commit that it started from as the base",
		"the checkout is at %s, which is not this run's commit, its pull request's head, or where it may start on the target", base)}
	return nil
}

// contains reports whether a base is in the history of a branch, where "" is the default one.
func contains(ctx context.Context, client *forge.Client, branch string, base *change.Snapshot) (contained bool, err error) {
	if branch == "" {
		if branch, err = client.DefaultBranch(ctx); err != nil {
			return false, err
		}
	}
	return client.Contains(ctx, branch, base.Commit)
}

// baseID is "" where the policy has no use for a base.
func (a *auditor) baseID() string {
	if !a.policy.AllowsChanges() && (len(a.policy.Validators) == 0 || a.base == nil) {
		return ""
	}
	return a.base.Commit.String()
}

// caseFor starts the case for a change, which may be nil, with the agent's earlier work at
// the destination. If the destination cannot take the change, it says so in r.
func (a *auditor) caseFor(ctx context.Context, edits *change.Change, r *report.Report) (c judge.Case, err error) {
	c = judge.Case{Policy: a.policy, Context: a.TextContext(), Change: edits}
	if !a.briefHasDestination() {
		var refusal []report.Finding
		c.FollowUp = a.destination.IsPull()
		c.Earlier, refusal, err = a.destination.Admit(ctx, edits)
		r.Add(refusal...)
		return c, err
	}
	d := a.Brief.Destination
	if c.FollowUp = d.Pull != 0; c.FollowUp && edits != nil {
		c.Earlier = d.Earlier
		r.Add(d.Refusal...)
		if a.baseID() != a.Brief.Base {
			r.Add(request.MovedOn(d.Pull)...)
		}
	}
	return c, nil
}
