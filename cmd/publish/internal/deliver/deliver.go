// Package deliver makes publish's writes: the branch, the pull request,
// comments, issues and a review. Each step looks before it writes, so a rerun
// finishes what an earlier run began and repeats nothing.
package deliver

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/proposal"
	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/request"
)

// Job is what has been judged, and where the workflow wants it.
type Job struct {
	Policy *policy.Policy
	Change *change.Change // nil: no file changes
	Plan   *proposal.Plan

	Destination          request.Destination
	Target, BranchSuffix string
	FoundNothing         bool // the agent ran to its end and changed no file, which outranks an earlier run's change
	MayClose             bool // and it said so, under close-when-empty

	Subject     int       // the issue or pull request for comments and reviews, or 0
	SubjectHead string    // its head commit according to the event, or ""
	EventTime   time.Time // of the event that began the run, or zero

	ServerURL, Repository, RunURL string
	RunID                         int64 // of the agent's run; a later run has a higher one
	FromFork                      bool
	DryRun                        bool // the client refuses writes, and the outcome says what would happen
}

func (j Job) hasChange() bool { return j.Change != nil }

// What happens to a pull request, or to something else on the forge.
const (
	created  = "created"
	updated  = "updated"
	closed   = "closed"
	none     = "none"
	held     = "held"
	exists   = "exists"
	deleted  = "deleted"
	restored = "restored"
)

// Outcome is what happened, or in a dry run what would.
type Outcome struct {
	Operation string // on the pull request: created, updated, none, held or closed
	Pull      *report.PullRequest
	Writes    []report.Write
	Findings  []report.Finding // an error finding means that no write stands
}

// delivery is one run of a job.
type delivery struct {
	Job
	Outcome
	forge *forge.Client
	// evidence is publish's footer for the pull request. It differs on every run, so it is no part of "the same text".
	evidence string
}

// Prepared is a job whose first reads are done, and none of whose writes.
type Prepared struct {
	delivery *delivery
	proposer *proposer // nil where the run has nothing to do with the agent's own branch
	posts    []step
}

// Prepare reads, side by side, all that a job's first writes depend on.
func Prepare(ctx context.Context, c *forge.Client, job Job) (*Prepared, error) {
	d := &delivery{Job: job, Outcome: Outcome{Operation: none}, forge: c}
	p := &Prepared{delivery: d}
	var reads errgroup.Group
	reads.Go(func() (err error) {
		p.posts, err = d.preparePosts(ctx)
		return err
	})
	if !job.Destination.IsPull() && (job.hasChange() || job.FoundNothing) {
		reads.Go(func() (err error) {
			p.proposer, err = d.newProposer(ctx)
			return err
		})
	}
	return p, d.explain(reads.Wait())
}

// LeaveBranch keeps the job away from the agent's branch and its pull request.
func (p *Prepared) LeaveBranch() { p.proposer = nil }

// WouldClose reports whether the job closes a pull request because the agent found nothing to change.
func (p *Prepared) WouldClose() bool { return p.proposer != nil && p.proposer.wouldClose() }

// Deliver makes the writes. The outcome holds what happened even beside an error.
func (p *Prepared) Deliver(ctx context.Context, evidence string) (Outcome, error) {
	d := p.delivery
	d.evidence = evidence
	steps := p.posts
	switch {
	case d.Destination.IsPull():
		steps = slices.Insert(steps, 0, d.followUp)
	case p.proposer != nil:
		steps = slices.Insert(steps, 0, p.proposer.propose)
	}
	for _, step := range steps {
		if d.refused() {
			break
		}
		if err := step(ctx); err != nil {
			return d.Outcome, d.explain(err)
		}
	}
	return d.Outcome, nil
}

func (d *delivery) explain(err error) error {
	if !d.FromFork || d.DryRun || forge.Status(err) != http.StatusForbidden {
		return err
	}
	return fmt.Errorf("this run is for a pull request from a fork, where the token can only read; "+
		"publish from a workflow_run workflow instead, as docs/publishing.md shows (%w)", err)
}

// write makes a write, and records it if it succeeds or, in a dry run, would be sent.
func (d *delivery) write(w report.Write, do func() error) error {
	if err := unlessDry(do()); err != nil {
		return err
	}
	d.record(w)
	return nil
}

// wouldWrite reports whether a dry run's client has held a write back.
func wouldWrite(err error) bool { return errors.Is(err, forge.ErrReadOnly) }

// unlessDry is the error of a write. In a dry run the client refuses each, and that is no failure.
func unlessDry(err error) error {
	if wouldWrite(err) {
		return nil
	}
	return err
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
