package deliver

import (
	"context"
	"fmt"
	"net/http"

	"github.com/airlock/airlock/internal/forge"
)

// wasSettled reports whether people have already had their say on this change:
// by closing it, or by merging it from the same base.
func (p *proposer) wasSettled(ctx context.Context, s *branchState) (bool, error) {
	for i, pull := range s.closed {
		if !pull.Author.Is(s.self) || pull.Base.Ref != p.Target {
			continue
		}
		m := ownMarker(&pull.Post, s.self, p.Policy)
		displaced := m.kind == "" && i == 0
		if m.state == stateEmpty || m.state == stateDuplicate || m.change != p.want.change && !displaced {
			continue
		}
		m, err := p.lastChange(ctx, pull, m)
		switch {
		case err != nil:
			return false, err
		case m.change != p.want.change:
		case pull.MergedAt == nil:
			p.warn("reopen it to take the change after all", "this change was closed unmerged in #%d, so it is not proposed again", pull.Number)
			return true, nil
		case m.base == p.want.base: // on a later base, it was reverted and is news again
			p.warn("start a new run on the current commit", "this change was already merged in #%d", pull.Number)
			return true, nil
		}
	}
	return false, nil
}

// lastChange returns what a pull request held when it closed. Its head commit
// knows better than its marker, which an edit can displace or a late run rewrite.
func (d *delivery) lastChange(ctx context.Context, pull *forge.Pull, m marker) (marker, error) {
	head, err := d.forge.Head(ctx, pull)
	if err != nil || head.IsZero() {
		return m, err
	}
	commit, err := d.forge.Commit(ctx, head)
	if forge.Status(err) == http.StatusNotFound {
		return m, nil
	}
	if fingerprint := trailer(commit, changeTrailer); fingerprint != "" && isSealed(d.Policy, commit) {
		m.change, m.base = fingerprint, commit.Parents[0].String()
	}
	return m, err
}

// closeStale closes the pull request of an agent that no longer has anything to change.
func (d *delivery) closeStale(ctx context.Context) error {
	s, err := d.observe(ctx, nil)
	if err != nil || s.pull == nil || s.mark.kind == "" && s.change == "" {
		return err
	}
	if err := d.withdrawDuplicates(ctx, s); err != nil {
		return err
	}
	s.foreignPull = nil // closing touches no branch, so it cannot harm another pull request
	if reason, err := d.obstacle(ctx, s); err != nil {
		return err
	} else if reason != nil {
		return d.hold(ctx, s, reason)
	}
	d.show(s.pull, s.tip)
	if err := d.close(ctx, s.pull, stateEmpty, "Airlock closed this pull request, because a later run found nothing to change."); err != nil {
		return err
	}
	d.Operation = closed
	return nil
}

// withdrawDuplicates closes what racing runs opened after the lowest number.
func (d *delivery) withdrawDuplicates(ctx context.Context, s *branchState) error {
	for _, pull := range s.duplicates {
		if err := d.close(ctx, pull, stateDuplicate, fmt.Sprintf("Airlock closed this pull request as a duplicate of #%d.", s.pull.Number)); err != nil {
			return err
		}
	}
	return nil
}

// close notes in the marker that this was no person's rejection.
func (d *delivery) close(ctx context.Context, pull *forge.Pull, state, why string) error {
	text, m := cutMarker(pull.Body)
	m.kind, m.policy, m.state = kindPull, d.Policy.Path, state
	return d.write(pullWrite(pull, closed), func() error { return d.forge.ClosePull(ctx, pull.Number, m.under(text, why)) })
}

// checkOpenCap refuses one more pull request where the agent has its fill, over all branch suffixes.
func (d *delivery) checkOpenCap(ctx context.Context) error {
	settings := d.Policy.PullRequest
	// Each needs a branch, and counting those does not grow with other people's pull requests.
	branches, err := d.forge.CountBranches(ctx, string(settings.Branch))
	if err == nil && branches < int(settings.MaxOpen) || err != nil && !forge.IsRefusal(err) {
		return err
	}
	pulls, err := d.forge.OpenPulls(ctx)
	if err != nil || len(pulls) < int(settings.MaxOpen) {
		return err
	}
	self, err := d.forge.Self(ctx)
	if err != nil {
		return err
	}
	own, err := d.branchName()
	open := map[string]bool{}
	for _, pull := range pulls {
		_, m := cutMarker(pull.Body)
		if pull.Author.Is(self) && inNamespace(d.Policy, pull.Branch()) && (m.policy == d.Policy.Path || m.policy == "") && pull.Branch() != own {
			open[pull.Branch()] = true
		}
	}
	if len(open) >= int(settings.MaxOpen) {
		d.refuse("merge or close one of them, or raise pull-request.max-open",
			"the agent's open pull requests number %d, and the policy allows %d", len(open), settings.MaxOpen)
	}
	return err
}
