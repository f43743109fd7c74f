package deliver

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/airlock/airlock/internal/content/markdown"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/marker"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

// maxRounds bounds the looks at the forge. A lone run takes two to four.
const maxRounds = 30

// errInFlight means that another run seems to be between its push and its text.
var errInFlight = errors.New("another run is writing")

// proposer brings the agent's branch and its pull request to this run's goal.
type proposer struct {
	*delivery
	goal     goal
	progress progress
	draft    *draft      // nil without a change
	opened   *forge.Pull // by this run
	first    *branchState
	raced    bool // another run has been seen to write
}

// newProposer takes the first look at the agent's branch.
func (d *delivery) newProposer(ctx context.Context) (*proposer, error) {
	p := &proposer{delivery: d}
	var err error
	if p.goal, err = d.newGoal(ctx); err != nil {
		return nil, err
	}
	if d.hasChange() {
		if p.draft, err = d.newDraft(ctx, marker.ChangeTrailer); err != nil {
			return nil, err
		}
	}
	if p.first, err = p.observe(ctx); err != nil {
		return nil, err
	}
	return p, nil
}

func (d *delivery) newGoal(ctx context.Context) (g goal, err error) {
	settings := d.Policy.PullRequest
	g = goal{
		mark:   marker.Marker{Kind: marker.Pull, Policy: d.Policy.Path, Run: d.RunID},
		branch: string(settings.Branch), target: d.Target, mayClose: d.MayClose, signed: settings.Signed, maxOpen: int(settings.MaxOpen),
	}
	if d.hasChange() {
		g.subject = d.subject()
		g.mark.Change, g.mark.Base = d.Change.Fingerprint(), d.Change.Base.Commit.String()
		g.mark.Text = marker.PullText(d.Plan.Title, d.Plan.CommitMessage, d.Plan.Body, d.Plan.Labels)
	}
	if d.BranchSuffix != "" {
		var joined policy.Branch // with a dash, since git cannot hold both a and a/b
		if err := joined.UnmarshalText([]byte(g.branch + "-" + d.BranchSuffix)); err != nil {
			return g, report.Usagef("%w; give --branch-suffix a number or a plain word", err)
		}
		g.branch = string(joined)
	}
	g.defaultBranch, err = d.forge.DefaultBranch(ctx)
	return g, err
}

// propose decides, takes one step, and looks again until nothing is left to do. A
// rerun, a lost race and a first run are therefore all the same loop, and each
// edit of a text starts from what the forge has just shown.
func (p *proposer) propose(ctx context.Context) error {
	s, lost := p.first, errInFlight
	for round, losses := 0, 0; round < maxRounds && losses < maxRounds/2; round++ {
		more, err := p.step(ctx, s)
		if errors.Is(err, forge.ErrMoved) || errors.Is(err, forge.ErrPullExists) || errors.Is(err, errInFlight) {
			lost, p.raced = err, true
			losses++
			more, err = true, forge.Pause(ctx, min(1+losses/4, 2))
		}
		if err != nil || !more || p.DryRun || p.refused() {
			return err
		}
		if s, err = p.observe(ctx); err != nil {
			return err
		}
	}
	return fmt.Errorf("the branch or its pull request keeps changing; rerun the job, and %s (%w)", serialise, lost)
}

func (p *proposer) step(ctx context.Context, s *branchState) (more bool, err error) {
	if p.goal.hasChange() {
		p.adopt(s)
	}
	d := decide(p.goal, s, p.progress)
	// Only a run that would close at its first look has been asked for approval.
	p.goal.mayClose = p.goal.mayClose && d.action == closePull
	if p.goal.hasChange() || d.action == closePull {
		if err := p.withdrawDuplicates(ctx, s); err != nil {
			return false, err
		}
	}
	return p.apply(ctx, d, s)
}

func (p *proposer) wouldClose() bool { return decide(p.goal, p.first, progress{}).action == closePull }

// apply carries out a decision, and reports whether to look again.
func (p *proposer) apply(ctx context.Context, d decision, s *branchState) (more bool, err error) {
	if d.cause != "" && d.action != refuse && d.action != hold {
		p.warn(d.remedy, "%s", d.cause)
	}
	switch d.action {
	case nothing:
		return false, nil
	case wait:
		p.progress.waits++
		return true, errInFlight
	case refuse:
		p.refuse(d.remedy, "%s", d.cause)
		return false, nil
	case hold:
		return false, p.hold(ctx, s, d)
	case pushOpen:
		if err := p.pushChange(ctx, s); err != nil || p.refused() {
			return false, err
		}
		return true, p.open(ctx, p.draft.commit)
	case open:
		return true, p.open(ctx, s.tip)
	case push:
		if err := p.pushChange(ctx, s); err != nil || !p.DryRun {
			return true, err
		}
		return true, p.describe(ctx, s) // a dry run has nothing new to look at
	case describe:
		return true, p.describe(ctx, s)
	case retitle:
		title := p.progress.title
		p.progress.title = ""
		return true, p.edit(ctx, s.pull, title, s.pull.Body)
	case decorate:
		p.progress.decorated = true
		return p.decorate(ctx, s.pull, s.mark), nil
	case confirm:
		return p.goal.hasChange(), p.confirm(ctx, s)
	case restore:
		pushed := p.progress
		p.progress = progress{}
		return true, p.restore(ctx, p.goal.branch, pushed.commit, pushed.pushedOver)
	case retract:
		return false, p.retract(ctx, s)
	case closePull:
		if err = p.close(ctx, s.pull, marker.Empty, "Airlock closed this pull request, because a later run found nothing to change."); err == nil {
			p.Operation = closed
			p.show(s.pull, s.tip)
		}
		return false, err
	}
	return false, fmt.Errorf("no code carries out the step %q", d.action)
}

// adopt reports the branch's pull request, which is not the one that this run opened if that came second.
func (p *proposer) adopt(s *branchState) {
	if pull := cmp.Or(s.pull, s.foreignPull); pull != nil {
		p.show(pull, s.tip)
	}
	if s.pull != nil && p.Operation == created && p.opened.Number != s.pull.Number {
		p.Operation, p.progress = none, progress{}
	}
}

func (p *proposer) pushChange(ctx context.Context, s *branchState) error {
	if err := p.push(ctx, p.goal.branch, s.tip.ID, p.draft); err != nil || p.refused() {
		return err
	}
	p.progress = progress{last: push, commit: p.draft.commit.ID, pushedOver: s.tip.ID, decorated: p.progress.decorated}
	if s.pull == nil {
		if len(s.closed) > 0 {
			p.progress.wasClosed = s.closed[0].Number
		}
		return nil
	}
	if s.followUps > 0 {
		p.warn("ask for them again if they are still wanted",
			"this run has another change, which replaced the earlier one in #%d and its follow-ups up to %.12s", s.pull.Number, s.tip.ID)
	}
	p.show(s.pull, p.draft.commit)
	p.markUpdated()
	return nil
}

func (p *proposer) markUpdated() {
	if p.Operation != created {
		p.Operation = updated
	}
}

// hold warns, and says so once on the branch's pull request.
func (p *proposer) hold(ctx context.Context, s *branchState, d decision) error {
	p.Operation = held
	p.warn(d.remedy, "the branch %s was left as it is, because %s", p.goal.branch, d.cause)
	pull := cmp.Or(s.pull, s.foreignPull)
	if pull == nil {
		return nil
	}
	p.show(pull, s.tip)
	mark := marker.Marker{Kind: marker.Held, Policy: p.Policy.Path}
	if s.scheduled && s.foreignCommit.IsZero() {
		mark.Text = "scheduled" // so that it does not stand in for the comment on a person's commit
	}
	text := fmt.Sprintf("Airlock has stopped updating the branch %s, because %s. Nothing on it was overwritten.\n\nTo resume, %s.",
		markdown.Code(p.goal.branch), d.cause, d.remedy)
	err := p.notify(ctx, pull.Number, mark, text)
	if forge.IsRefusal(err) {
		p.warn("", "#%d was not told why: %v", pull.Number, err)
		return nil
	}
	return err
}

// show names a pull request in the outcome.
func (d *delivery) show(pull *forge.Pull, head forge.Commit) {
	d.Pull = &report.PullRequest{Number: pull.Number, URL: pull.URL, Branch: pull.Branch(), Verified: head.Verified}
	if !head.ID.IsZero() {
		d.Pull.HeadSHA = head.ID.String()
	}
}
