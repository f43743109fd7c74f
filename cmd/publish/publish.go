package main

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sync/errgroup"

	"github.com/airlock/airlock/cmd/publish/internal/deliver"
	"github.com/airlock/airlock/internal/cli"
	"github.com/airlock/airlock/internal/cli/runner"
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

	forge        *forge.Client
	policy       *policy.Policy
	targetBranch string
	namedPull    *forge.Pull // that the workflow or the event names, if it could be read
	destination  request.Destination
	handoff      *handoff.Handoff
	verdict      *judge.Verdict
	assurance    evidence.Assurance
	delivered    bool   // the work was accepted, and its delivery begun
	resultFile   string // where the judged result was written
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
	if p.dryRun {
		p.forge = p.forge.ReadOnly()
	}
	requester := request.RequesterOf(ctx, p.forge, p.Env.Event)
	var defaultBranch string
	var reads errgroup.Group
	reads.Go(func() (err error) {
		defaultBranch, err = p.forge.DefaultBranch(ctx)
		return err
	})
	p.readAhead(ctx, &reads)
	read := func(path string) ([]byte, error) { return p.forge.ReadFile(ctx, path) }
	p.policy, err = policy.Load(read, p.policyPath, "the default branch")
	if err := cmp.Or(reads.Wait(), err); err != nil {
		return err
	}
	p.targetBranch = cmp.Or(p.target, string(p.policy.PullRequest.Base), defaultBranch)

	findings, err := requester.Check(p.policy)
	p.report.Add(findings...)
	return err
}

// readAhead asks, beside the policy, for what most runs need next. Whatever fails here is asked again where it is needed.
func (p *publisher) readAhead(ctx context.Context, reads *errgroup.Group) {
	reads.Go(func() error {
		_, _ = p.forge.Self(ctx) // the client remembers it
		return nil
	})
	if event := p.Env.Event; p.pull != 0 || event.IsPull {
		reads.Go(func() error {
			if pull, err := p.forge.Pull(ctx, cmp.Or(p.pull, event.Subject)); err == nil {
				p.namedPull = pull
			}
			return nil
		})
	}
}

func (p *publisher) publish(ctx context.Context) error {
	if p.expectsHandoff() || p.subject() == 0 { // a status, too, needs somewhere to go
		if err := p.findDestination(ctx); err != nil {
			return err
		}
	}
	if !p.expectsHandoff() {
		p.report.Add(p.noHandoff())
		return nil
	}
	base, err := p.chooseBase()
	if err != nil {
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
	prepared, err := p.check(ctx, base)
	if p.stopped(err) {
		return err
	}
	return p.deliver(ctx, prepared)
}

// check asks the forge about the base and the assurances, and takes delivery's
// first look at the same time. A refusal counts before that look's error.
func (p *publisher) check(ctx context.Context, base plumbing.Hash) (*deliver.Prepared, error) {
	job := p.job()
	job.Change, job.Plan = p.verdict.Change, p.verdict.Plan
	job.FoundNothing = p.foundNothing(base)
	job.MayClose = job.FoundNothing && p.verdict.WantsClose()

	onBase := start(func() ([]report.Finding, error) {
		if job.Destination.IsPull() || !p.policy.AllowsChanges() || job.Change == nil && !job.FoundNothing {
			return nil, nil
		}
		return p.checkBase(ctx, base)
	})
	refused := p.report.Refused()
	look := start(func() (*deliver.Prepared, error) {
		if refused {
			return nil, nil
		}
		prepared, err := deliver.Prepare(ctx, p.forge, job)
		if findings, _ := onBase(); findings != nil { // what the agent found elsewhere says nothing of the target
			prepared.LeaveBranch()
		}
		return prepared, err
	})

	if !refused && slices.Contains(p.verdict.NeedApproval, judge.Closing) {
		if prepared, _ := look(); !prepared.WouldClose() {
			p.spareClosingApproval()
		}
	}
	assuranceErr := p.checkAssurances(ctx)
	findings, baseErr := onBase()
	if job.Change != nil {
		p.report.Add(findings...)
	}
	if err := cmp.Or(baseErr, assuranceErr); p.stopped(err) {
		return nil, err
	}
	return look()
}

// foundNothing reports whether the run says that the agent's own branch needs no
// change, where that has an effect: it outranks earlier runs, or closes the pull request.
func (p *publisher) foundNothing(base plumbing.Hash) bool {
	v := p.verdict
	ranToItsEnd := v.AgentOutcome == judge.Success && !v.Plan.Incomplete
	// A post may be only a question, whose answer says nothing of a change that another post asked for.
	outranks := p.Env.AgentRunID() != 0 && p.Env.Event.Request.Post == runner.Post{}
	hasEffect := outranks || v.WantsClose()
	return p.policy.AllowsChanges() && !v.HasChange && ranToItsEnd && hasEffect && p.handoff.Base == base.String()
}

func (p *publisher) judge(ctx context.Context) (err error) {
	c := judge.Case{Policy: p.policy, Context: p.TextContext()}
	c.FollowUp, c.NoSubject = p.destination.IsPull(), p.subject() == 0
	if event := p.Env.Event; p.issue != 0 && (p.issue != event.Subject || !event.IsPull) {
		c.Issue = p.issue
	}
	var findings []report.Finding
	if c.Earlier, findings, err = p.destination.Admit(ctx, p.handoff.Change); err != nil {
		return err
	}
	p.report.Add(findings...)
	fetch := func(kind plumbing.ObjectType, id plumbing.Hash) ([]byte, error) { return p.forge.Fetch(ctx, kind, id) }
	if err := p.handoff.CompleteBase(p.policy, fetch); err != nil {
		return err
	}
	if p.verdict, err = p.handoff.Judge(c); err != nil {
		return err
	}
	p.verdict.AddTo(&p.report)
	return nil
}

// subject is the issue or pull request that gets the posts, or 0.
func (p *publisher) subject() int {
	return cmp.Or(p.issue, p.pull, p.destination.Number, p.Env.Event.Subject)
}

// job says where the workflow wants the work.
func (p *publisher) job() deliver.Job {
	event := p.Env.Event
	job := deliver.Job{
		Policy: p.policy, Destination: p.destination, Target: p.targetBranch, BranchSuffix: p.branchSuffix,
		ServerURL: p.Env.ServerURL, Repository: p.Env.Repository, EventTime: event.Time,
		Subject: p.subject(), RunID: p.Env.AgentRunID(), RunURL: p.Env.RunURL(), DryRun: p.dryRun,
		FromFork: event.FromFork && event.Name != "pull_request_target", // whose token can write
	}
	// The event's commit says nothing of another pull request than its own.
	if event.Subject == 0 || event.Subject == job.Subject {
		job.SubjectHead = event.Head
	}
	return job
}

func (p *publisher) deliver(ctx context.Context, prepared *deliver.Prepared) error {
	footer := ""
	if p.verdict.HasChange {
		footer = evidence.Footer(p.verdict, p.report, p.assurance, p.Env.RunURL())
	}
	outcome, err := prepared.Deliver(ctx, footer)
	p.report.Add(outcome.Findings...)
	p.report.Operation, p.report.PullRequest, p.report.Writes = outcome.Operation, outcome.Pull, outcome.Writes
	p.delivered = !p.report.Refused()
	if p.stopped(err) || p.dryRun {
		return err
	}
	if p.verdict.Plan.Incomplete {
		p.report.Add(report.Errorf(report.Unfinished, "read its report in the step summary, and run it again",
			"the agent gave up; what it asked to post was posted"))
	}
	p.saveResult()
	return nil
}
