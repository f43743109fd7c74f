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
	"github.com/airlock/airlock/internal/report"
)

// chooseBase returns the commit that the bundle must sit on: the workflow's,
// or for a follow-up the head of the pull request according to the forge.
func (p *publisher) chooseBase(ctx context.Context) (base plumbing.Hash, err error) {
	named := cmp.Or(p.base, p.Env.SHA)
	switch {
	case !p.policy.AllowsChanges():
		// Only so that a change, if the handoff has one, is refused path by path.
		return plumbing.NewHash(named), nil
	case p.pull != 0:
		followUp, findings, err := deliver.OpenFollowUp(ctx, p.forge, p.policy, p.pull, p.target, p.dryRun)
		if p.report.Add(findings...); p.stopped(err) {
			return base, err
		}
		p.followUp, base = followUp, followUp.BaseFor(handoff.ClaimedBase(p.handoffDir))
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
func (p *publisher) earlierWork(ctx context.Context) ([]change.Earlier, error) {
	if p.followUp == nil || p.handoff.Change == nil {
		return nil, nil
	}
	earlier, findings, err := p.followUp.Earlier(ctx, p.handoff.Change)
	p.report.Add(findings...)
	return earlier, err
}

// checkBase has the forge confirm that the base is in the target's history;
// otherwise the pull request would carry commits that nobody judged. With no
// change, it reports whether the run may close a stale pull request.
func (p *publisher) checkBase(ctx context.Context, base plumbing.Hash) (mayClose bool, err error) {
	hasChange := p.handoff.Change != nil
	wantsClose := p.verdict.WantsClose() && p.handoff.Base == base.String()
	if p.followUp != nil || !p.policy.AllowsChanges() || !hasChange && !wantsClose {
		return false, nil
	}
	if err := p.Env.CheckNotMergeCommit(base.String()); err != nil && hasChange {
		return false, err
	}
	contained, err := p.forge.Contains(ctx, p.target, base)
	switch {
	case errors.Is(err, forge.ErrNoBranch):
		return false, report.Usagef("the target branch %q does not exist; correct --target or the policy's pull-request.base", p.target)
	case err == nil && hasChange && !contained:
		p.report.Add(report.Errorf(report.Base, "run the agent on the target branch, or name the branch that it ran on as the target",
			"the base %s is not in the history of %s", base, p.target))
	}
	return wantsClose && contained, err
}
