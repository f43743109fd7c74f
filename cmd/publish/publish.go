package main

import (
	"cmp"
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/airlock/airlock/cmd/publish/internal/deliver"
	"github.com/airlock/airlock/internal/cli"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/handoff"
	"github.com/airlock/airlock/internal/judge"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/report/evidence"
	"github.com/airlock/airlock/internal/request"
)

// publisher is one run of publish. Each step fills in more of it, and adds its
// findings to the report. A finding that is an error refuses the run; a
// returned error means that it could not finish.
type publisher struct {
	options
	*cli.Session
	report report.Report

	forge      *forge.Client
	policy     *policy.Policy
	followUp   *deliver.FollowUp
	handoff    *handoff.Handoff
	verdict    *judge.Verdict
	assurance  evidence.Assurance
	delivered  bool   // the work was accepted, and its delivery begun
	resultFile string // where the judged result was written
}

// run judges a handoff again from nothing and, only if that finds no fault, writes to the forge.
func (p *publisher) run(ctx context.Context) error {
	p.report.Operation, p.report.DryRun = "none", p.dryRun
	if p.agentJob == judge.Skipped { // the workflow's own condition found no request
		p.report.Verdict = report.NoChanges
		return nil
	}
	if err := p.admit(ctx); p.stopped(err) {
		return err
	}
	err := p.publish(ctx)
	err = errors.Join(err, p.postStatus(ctx, err))
	p.record(err)
	return err
}

func (p *publisher) stopped(err error) bool { return err != nil || p.report.Refused() }

// admit reads the policy from the default branch, and checks who asked.
func (p *publisher) admit(ctx context.Context) (err error) {
	if p.forge, err = forge.New(p.Env, p.Out.Log); err != nil {
		return err
	}
	requester := request.NewRequester(ctx, p.forge, p.Env.Event.Request)
	var defaultBranch string
	var reads errgroup.Group
	reads.Go(func() (err error) {
		defaultBranch, err = p.forge.DefaultBranch(ctx)
		return err
	})
	read := func(path string) ([]byte, error) { return p.forge.ReadFile(ctx, path, "") }
	p.policy, err = policy.Load(read, p.policyPath, "the default branch")
	if err := cmp.Or(reads.Wait(), err); err != nil {
		return err
	}
	p.target = cmp.Or(p.target, string(p.policy.PullRequest.Base), defaultBranch)

	findings, err := requester.Check(p.policy)
	p.report.Add(findings...)
	return err
}

func (p *publisher) publish(ctx context.Context) error {
	if !p.expectsHandoff() {
		p.report.Add(p.noHandoff())
		return nil
	}
	base, err := p.chooseBase(ctx)
	if p.stopped(err) {
		return err
	}
	var findings []report.Finding
	p.handoff, findings, err = handoff.Open(p.handoffDir, base, p.digest)
	p.report.Add(findings...)
	if p.stopped(err) {
		return err
	}
	p.report.Digest = p.handoff.Digest()
	if err := p.judge(ctx); err != nil {
		return err
	}

	job := p.job()
	if job.MayClose, err = p.checkBase(ctx, base); err != nil {
		return err
	}
	if job.MayClose, err = p.confirmClosing(ctx, job); err != nil {
		return err
	}
	if err := p.checkAssurances(ctx); p.stopped(err) {
		return err
	}
	return p.deliver(ctx, job)
}

func (p *publisher) judge(ctx context.Context) (err error) {
	c := judge.Case{Policy: p.policy, Context: p.TextContext()}
	c.FollowUp = p.followUp != nil
	if event := p.Env.Event; p.issue != 0 && (p.issue != event.Subject || !event.IsPull) {
		c.Issue = p.issue
	}
	if c.Earlier, err = p.earlierWork(ctx); err != nil {
		return err
	}
	if p.verdict, err = p.handoff.Judge(c); err != nil {
		return err
	}
	p.verdict.AddTo(&p.report)
	return nil
}

// subject is the issue or pull request that gets the posts, or 0.
func (p *publisher) subject() int { return cmp.Or(p.issue, p.pull, p.Env.Event.Subject) }

// job says where the workflow wants the work.
func (p *publisher) job() deliver.Job {
	event := p.Env.Event
	job := deliver.Job{
		Policy: p.policy, FollowUp: p.followUp, Target: p.target, BranchSuffix: p.branchSuffix,
		Subject: p.subject(), RunID: p.Env.AgentRunID(), RunURL: p.Env.RunURL(), DryRun: p.dryRun,
		FromFork: event.FromFork && event.Name != "pull_request_target", // whose token can write
	}
	// The event's commit says nothing of another pull request than its own.
	if event.Subject == 0 || event.Subject == job.Subject {
		job.SubjectHead = event.Head
	}
	return job
}

func (p *publisher) deliver(ctx context.Context, job deliver.Job) error {
	job.Change, job.Plan = p.verdict.Change, p.verdict.Plan
	if job.Change != nil {
		job.Evidence = evidence.Footer(p.verdict, p.report, p.assurance, job.RunURL)
	}
	outcome, err := deliver.Run(ctx, p.forge, job)
	p.report.Add(outcome.Findings...)
	p.report.Operation, p.report.PullRequest, p.report.Writes = outcome.Operation, outcome.Pull, outcome.Writes
	p.delivered = !p.report.Refused()
	if p.stopped(err) || p.dryRun {
		return err
	}
	if job.Plan.Incomplete {
		p.report.Add(report.Errorf(report.Unfinished, "read its report in the step summary, and run it again",
			"the agent gave up; what it asked to post was posted"))
	}
	p.saveResult()
	return nil
}
