package deliver

import (
	"context"
	"errors"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/marker"
	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/request"
)

// followUp adds a commit to a pull request by fast-forward. Its title and description stay as they are.
func (d *delivery) followUp(ctx context.Context) error {
	to := d.Destination
	if to.Pull != nil {
		d.show(to.Pull, to.Head)
	}
	if !d.hasChange() {
		return nil
	}
	if commit, arrived := to.Find(d.Change); arrived {
		d.record(d.branchWrite(exists, commit.ID))
		return nil
	}
	d.Findings = append(d.Findings, to.Check(d.Change)...)
	if d.refused() {
		return nil
	}

	draft, err := d.newDraft(ctx, marker.FollowUpTrailer)
	if err != nil {
		return err
	}
	err = d.push(ctx, to.Pull.Branch(), to.Head.ID, draft)
	if errors.Is(err, forge.ErrMoved) {
		return d.lostFollowUp(ctx)
	}
	if err != nil || d.refused() {
		return err
	}
	d.Operation = updated
	d.show(to.Pull, draft.commit)
	return d.keepOrRestore(ctx, draft.commit)
}

// keepOrRestore takes a commit back if, since the look, someone has closed the pull request or scheduled its merge.
func (d *delivery) keepOrRestore(ctx context.Context, commit forge.Commit) error {
	to := d.Destination
	refusal, err := d.actedOn(ctx, commit)
	if err != nil || refusal == nil {
		return err
	}
	if err := d.restore(ctx, to.Pull.Branch(), commit.ID, to.Head.ID); err != nil {
		d.warn("take the commit off the branch by hand", "%s, but the commit %.12s is already pushed", refusal[0].Message, commit.ID)
		return err
	}
	d.show(to.Pull, to.Head)
	d.Findings = append(d.Findings, refusal...)
	return nil
}

func (d *delivery) actedOn(ctx context.Context, commit forge.Commit) ([]report.Finding, error) {
	pull, scheduled, err := d.forge.Reread(ctx, d.Destination.Number)
	switch {
	case err != nil:
		return nil, err
	case pull.IsOpen() && scheduled:
		return request.MergeIsScheduled(pull.Number), nil
	case pull.IsOpen():
		return nil, nil
	}
	head, err := d.forge.Head(ctx, pull)
	if err != nil || head == commit.ID {
		return nil, err
	}
	return request.NotOpen(pull.Number), nil
}

// lostFollowUp is content if the run that came first pushed the same change.
func (d *delivery) lostFollowUp(ctx context.Context) error {
	pull := d.Destination.Pull
	if err := forge.Pause(ctx, 1); err != nil { // the winner may still hold the ref's lock
		return err
	}
	branch, err := d.forge.Branch(ctx, pull.Branch())
	if errors.Is(err, forge.ErrNoBranch) { // a merge deleted it
		d.Findings = append(d.Findings, request.NotOpen(pull.Number)...)
		return nil
	}
	if err != nil {
		return err
	}
	tip, err := d.forge.Tip(ctx, branch)
	if err != nil {
		return err
	}
	d.show(pull, tip)
	if d.isSealed(tip) && request.IsFollowUpOf(tip, d.Change) {
		d.record(d.branchWrite(exists, tip.ID))
	} else {
		d.Findings = append(d.Findings, request.MovedOn(pull.Number)...)
	}
	return nil
}
