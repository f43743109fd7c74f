package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/cmd/publish/internal/deliver"
	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/handoff"
	"github.com/airlock/airlock/internal/judge"
	"github.com/airlock/airlock/internal/report"
)

// chooseBase returns the commit that the bundle must sit on: the workflow's,
// or for a follow-up the head of the pull request according to the forge.
func (p *run) chooseBase(ctx context.Context) (base plumbing.Hash, err error) {
	named := cmp.Or(p.Base, p.Env.SHA)
	switch {
	case !p.policy.AllowsChanges():
		// Only so that a change, if the handoff has one, is refused path by path.
		return plumbing.NewHash(named), nil
	case p.Pull != 0:
		followUp, findings, err := deliver.OpenFollowUp(ctx, p.forge, p.policy, p.Pull, p.Target, p.DryRun)
		if p.report.Add(findings...); p.stopped(err) {
			return base, err
		}
		p.followUp, base = followUp, followUp.BaseFor(handoff.ClaimedBase(p.Handoff))
	case plumbing.IsHash(named):
		base = plumbing.NewHash(named)
	default:
		return base, report.Usagef("the base must be a whole commit ID, not %q; give --base, or set GITHUB_SHA", named)
	}
	p.report.Base = base.String()
	return base, nil
}

// earlierWork is what a follow-up's pull request already holds. It earns no
// trust, so it counts against the limits.
func (p *run) earlierWork(ctx context.Context, edits *change.Change) ([]change.Earlier, error) {
	if p.followUp == nil || edits == nil {
		return nil, nil
	}
	earlier, findings, err := p.followUp.Earlier(ctx, edits)
	p.report.Add(findings...)
	return earlier, err
}

// checkBase has the forge confirm that the base is in the target's history;
// otherwise the pull request would carry commits that nobody judged. With no
// change, it reports whether the run may close a stale pull request.
func (p *run) checkBase(ctx context.Context, j *judge.Judgement, base plumbing.Hash) (mayClose bool, err error) {
	hasChange := j.Handoff.Change != nil
	wantsClose := !hasChange && p.policy.PullRequest.CloseWhenEmpty && j.Finished() && j.Handoff.Base == base.String()
	if p.followUp != nil || !p.policy.AllowsChanges() || !hasChange && !wantsClose {
		return false, nil
	}
	if err := p.Env.CheckNotMergeCommit(base.String()); err != nil && hasChange {
		return false, err
	}
	contained, err := p.forge.Contains(ctx, p.Target, base)
	switch {
	case errors.Is(err, forge.ErrNoBranch):
		return false, report.Usagef("the target branch %q does not exist; correct --target or the policy's pull-request.base", p.Target)
	case err == nil && hasChange && !contained:
		p.report.Add(report.Errorf(report.Base, "run the agent on the target branch, or name the branch that it ran on as the target",
			"the base %s is not in the history of %s", base, p.Target))
	}
	return wantsClose && contained, err
}
