// Package deliver makes publish's writes: the branch, the pull request,
// comments, issues and a review. Each step looks before it writes, so a rerun
// finishes what an earlier run began and repeats nothing.
package deliver

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/proposal"
	"github.com/airlock/airlock/internal/report"
)

// Job is what has been judged, and where the workflow wants it.
type Job struct {
	Policy *policy.Policy
	Change *change.Change // nil: no file changes
	Plan   *proposal.Plan
	// Evidence is publish's footer for the pull request. It differs on every
	// run, so it is no part of "the same text".
	Evidence string

	RunURL, Target, BranchSuffix string
	RunID                        int64 // of the agent's run; a later run has a higher one
	FollowUp                     *FollowUp
	Subject                      int    // the issue or pull request for comments and reviews, or 0
	SubjectHead                  string // its head commit according to the event, or ""
	FromFork                     bool
	MayClose                     bool // the agent finished, and said so
	DryRun                       bool // only read
}

// What happens to a pull request, or to something else on the forge.
const (
	created = "created"
	updated = "updated"
	closed  = "closed"
	none    = "none"
	held    = "held"
	exists  = "exists"
	deleted = "deleted"
)

// Outcome is what happened, or in a dry run what would.
type Outcome struct {
	Operation string // on the pull request: created, updated, none, held or closed
	Pull      *report.PullRequest
	Writes    []report.Write
	Findings  []report.Finding // an error finding means that nothing was written
}

// delivery is one run of a job.
type delivery struct {
	Job
	Outcome
	forge *forge.Client
}

// Run delivers a job. The outcome holds what happened even beside an error.
func Run(ctx context.Context, c *forge.Client, job Job) (Outcome, error) {
	d := &delivery{Job: job, Outcome: Outcome{Operation: none}, forge: c}
	err := d.run(ctx)
	if job.FromFork && !job.DryRun && forge.Status(err) == http.StatusForbidden {
		err = fmt.Errorf("this run is for a pull request from a fork, where the token can only read; "+
			"publish from a workflow_run workflow instead, as docs/publishing.md shows (%w)", err)
	}
	return d.Outcome, err
}

func (d *delivery) run(ctx context.Context) error {
	posts, err := d.preparePosts(ctx)
	if err != nil || d.refused() {
		return err
	}
	if err := d.deliverChange(ctx); err != nil || d.refused() {
		return err
	}
	for _, post := range posts {
		if err := post(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (d *delivery) deliverChange(ctx context.Context) error {
	hasChange := d.Change != nil && len(d.Change.Files) > 0
	switch {
	case d.FollowUp != nil:
		return d.followUp(ctx, hasChange)
	case hasChange:
		return d.propose(ctx)
	case d.MayClose && d.Policy.PullRequest.CloseWhenEmpty:
		return d.closeStale(ctx)
	}
	return nil
}

// write makes a write, but in a dry run, and records it if it succeeds.
func (d *delivery) write(w report.Write, do func() error) error {
	if !d.DryRun {
		if err := do(); err != nil {
			return err
		}
	}
	d.record(w)
	return nil
}

func (d *delivery) record(w report.Write) {
	if !slices.Contains(d.Writes, w) {
		d.Writes = append(d.Writes, w)
	}
}

func (d *delivery) refuse(hint, format string, args ...any) {
	d.Findings = append(d.Findings, report.Errorf(report.Delivery, hint, format, args...))
}

func (d *delivery) refused() bool { return report.Refuses(d.Findings) }

func (d *delivery) warn(hint, format string, args ...any) {
	if notice := report.Noticef(report.Delivery, hint, format, args...); !slices.Contains(d.Findings, notice) {
		d.Findings = append(d.Findings, notice)
	}
}
