package deliver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/report"
)

// maxRounds bounds the looks at the forge. A lone run takes two or three.
const maxRounds = 30

// errInFlight means that another run seems to be between its push and its text.
var errInFlight = errors.New("another run is writing")

// proposer brings the branch and its pull request to this run's change.
type proposer struct {
	*delivery
	want  marker
	draft *draft

	mine      *forge.Pull // that this run opened
	delivered bool        // this run has written its change and its text
	waited    bool        // and has since given way once to another run
	replaced  marker      // that was there before it wrote
	decorated bool
	retitled  bool
}

// propose looks, takes the next step, and looks again until nothing is left to
// do. A rerun, a lost race and a first run are therefore all the same loop, and
// whichever run writes last checks that the branch and the text agree.
func (d *delivery) propose(ctx context.Context) error {
	draft, err := d.newDraft(ctx, changeTrailer)
	if err != nil {
		return err
	}
	labels := slices.Sorted(slices.Values(d.Plan.Labels))
	p := &proposer{delivery: d, draft: draft, want: marker{
		kind: kindPull, policy: d.Policy.Path, change: d.Change.Fingerprint(), base: d.Change.Base.Commit.String(),
		text: digest(append([]string{d.Plan.Title, d.Plan.CommitMessage, d.Plan.Body}, labels...)...),
	}}

	var lost error
	for round, losses := 0, 0; round < maxRounds && losses < maxRounds/2; round++ {
		s, err := d.observe(ctx, p.mine)
		if err != nil {
			return err
		}
		done, err := p.step(ctx, s)
		if errors.Is(err, forge.ErrMoved) || errors.Is(err, forge.ErrPullExists) || errors.Is(err, errInFlight) {
			lost, losses = err, losses+1
			done, err = false, forge.Pause(ctx, min(1+losses/4, 2))
		}
		if err != nil || done || d.DryRun || d.refused() {
			return err
		}
	}
	return fmt.Errorf("the branch or its pull request keeps changing; rerun the job, and give the workflow a concurrency group (%w)", cmp.Or(lost, errInFlight))
}

// step acts on one branchState, and reports whether nothing was left to do.
func (p *proposer) step(ctx context.Context, s *branchState) (done bool, err error) {
	if err := p.withdrawDuplicates(ctx, s); err != nil {
		return false, err
	}
	if s.pull != nil {
		p.adopt(s)
	}
	switch {
	case s.pull == nil && s.foreignPull == nil:
		if settled, err := p.wasSettled(ctx, s); settled || err != nil {
			return true, err
		}
	case s.pull == nil:
		if s.change == p.want.change && s.foreignPull.Base.Ref == p.Target { // someone else opened it for this very change
			p.show(s.foreignPull, s.tip)
			return true, nil
		}
	case p.delivered && !p.want.sameWork(s.mark):
		// Whoever wrote the text last sees to it that the branch agrees.
		if s.mark != p.replaced { // or the list only lags
			p.warn("give the workflow a concurrency group", "a run at the same time replaced this run's change or text in #%d", s.pull.Number)
		}
		return true, nil
	case p.isCurrent(s):
		return p.finish(ctx, s)
	case p.delivered && !p.waited:
		p.waited = true
		return false, errInFlight
	}

	if ok, err := p.mayWrite(ctx, s.name, s.branch, p.knows(s)); !ok {
		return true, err
	}
	if reason, err := p.obstacle(ctx, s); err != nil {
		return false, err
	} else if reason != nil {
		return true, p.hold(ctx, s, reason)
	}
	p.delivered, p.waited, p.replaced = false, false, s.mark
	if s.pull == nil {
		return false, p.open(ctx, s)
	}
	return false, p.update(ctx, s)
}

// adopt reports the open pull request, which is not this run's own if that came second.
func (p *proposer) adopt(s *branchState) {
	p.show(s.pull, s.tip)
	if p.Operation == created && p.mine.Number != s.pull.Number {
		p.Operation, p.delivered = none, false
	}
}

// isCurrent reports whether the pull request has this change and this text, on whatever base.
func (p *proposer) isCurrent(s *branchState) bool {
	if !p.want.sameWork(s.mark) {
		return false
	}
	if !s.foreignCommit.IsZero() {
		return true // a person has taken it from there
	}
	return s.change == p.want.change && (s.tip.Verified || !p.Policy.PullRequest.Signed)
}

// finish adds what a new pull request still lacks, and then says so in its marker.
func (p *proposer) finish(ctx context.Context, s *branchState) (done bool, err error) {
	if p.Operation == updated && !p.retitled && !strings.HasSuffix(s.pull.Title, p.Plan.Title) {
		// Gitea writes a title and a body one after the other, so two runs can cross.
		p.retitled = true
		return false, p.forge.EditPull(ctx, s.pull, p.Plan.Title, s.pull.Body)
	}
	if s.mark.state == "" {
		return true, nil
	}
	if s.mark.state == statePending && !p.decorated {
		if p.decorated = true; !p.decorate(ctx, s.pull) {
			return true, nil
		}
	}
	// Any other state is that of a pull request that Airlock closed and a person reopened.
	text, m := cutMarker(s.pull.Body)
	m.state = ""
	if p.DryRun {
		return true, nil
	}
	return false, p.forge.EditPull(ctx, s.pull, "", m.under(text))
}

// ensureCommit pushes the change, unless the branch already is this very commit but for its date.
func (p *proposer) ensureCommit(ctx context.Context, s *branchState) (head forge.Commit, err error) {
	if s.change != "" && strings.TrimRight(s.tip.Message, "\n") == p.draft.message && (s.tip.Verified || !p.Policy.PullRequest.Signed) {
		return s.tip, nil
	}
	err = p.push(ctx, s.name, s.tip.ID, p.draft)
	return p.draft.commit, err
}

func (p *proposer) open(ctx context.Context, s *branchState) error {
	if err := p.checkOpenCap(ctx); err != nil || p.refused() {
		return err
	}
	head, err := p.ensureCommit(ctx, s)
	if err != nil || p.refused() {
		return err
	}
	if p.DryRun {
		p.Operation, p.Pull = created, &report.PullRequest{Branch: s.name}
		p.record(report.Write{Kind: kindPull, Action: created})
		return nil
	}

	m, asDraft := p.want, p.Policy.PullRequest.Draft
	if p.hasExtras() {
		m.state = statePending
	}
	pull, err := p.forge.CreatePull(ctx, forge.NewPull{
		Branch: s.name, Target: p.Target, Title: p.Plan.Title, Body: m.under(p.Plan.Body, p.Evidence), Draft: asDraft,
	})
	if err != nil {
		return err
	}
	if asDraft && !pull.Draft {
		p.warn("remove pull-request.draft from the policy", "this repository has no draft pull requests, so #%d is an ordinary one", pull.Number)
	}
	p.Operation, p.mine, p.delivered = created, pull, true
	p.show(pull, head)
	p.record(pullWrite(pull, created))
	return nil
}

// update writes the text last, since its marker is what says that all is done.
func (p *proposer) update(ctx context.Context, s *branchState) error {
	head, err := p.ensureCommit(ctx, s)
	if err != nil || p.refused() {
		return err
	}
	p.show(s.pull, head)
	if head.ID != s.tip.ID {
		p.markUpdated()
	}
	m := p.want
	if !p.addLabels(ctx, s.pull) || s.mark.state == statePending {
		m.state = statePending
	}
	err = p.write(pullWrite(s.pull, updated), func() error {
		return p.forge.EditPull(ctx, s.pull, p.Plan.Title, m.under(p.Plan.Body, p.Evidence))
	})
	if err == nil {
		p.delivered = true
		p.markUpdated()
	}
	return err
}

func (p *proposer) markUpdated() {
	if p.Operation != created {
		p.Operation = updated
	}
}
