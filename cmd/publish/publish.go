package main

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/airlock/airlock/cmd/publish/internal/deliver"
	"github.com/airlock/airlock/internal/cli/runner"
	"github.com/airlock/airlock/internal/content/secrets"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/judge"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/report/evidence"
)

// Options are publish's flags.
type Options struct {
	Handoff      string
	Base         string
	Policy       string
	Digest       string
	DryRun       bool
	Target       string
	Pull         int
	Issue        int
	BranchSuffix string
	Verified     string
	Environment  string
	Approve      string

	Env     runner.Env
	Secrets *secrets.Register
	Log     func(string)
}

// run is one publish. Each step adds its findings to the report.
type run struct {
	Options
	report   *report.Report
	forge    *forge.Client
	policy   *policy.Policy
	followUp *deliver.FollowUp
}

// Run judges a handoff again from nothing and, only if that finds no fault,
// writes to the forge. The judgement is nil if the run ended before the rules.
func Run(ctx context.Context, o Options, r *report.Report) (*judge.Judgement, error) {
	r.Operation, r.DryRun = "none", o.DryRun
	p := &run{Options: o, report: r}
	if err := p.connect(ctx); err != nil {
		return nil, err
	}
	base, err := p.chooseBase(ctx)
	if p.stopped(err) {
		return nil, err
	}
	h, err := judge.Open(o.Handoff, base, o.Digest, r)
	if p.stopped(err) {
		return nil, err
	}

	c := judge.Case{Policy: p.policy, Handoff: h, Env: o.Env, Secrets: o.Secrets, FollowUp: p.followUp != nil}
	if c.Earlier, err = p.earlierWork(ctx, h.Change); err != nil {
		return nil, err
	}
	j, err := judge.RunOpened(c, r)
	if j == nil {
		return nil, err
	}
	mayClose, err := p.checkBase(ctx, j, base)
	if err != nil {
		return j, err
	}
	assurance, err := p.checkAssurances(ctx, j)
	if p.stopped(err) {
		return j, err
	}

	job := deliver.Job{
		Policy: p.policy, Change: h.Change, Plan: j.Plan, FollowUp: p.followUp, MayClose: mayClose,
		Target: p.Target, BranchSuffix: o.BranchSuffix, RunURL: o.Env.RunURL(), DryRun: o.DryRun,
		Subject: cmp.Or(o.Issue, o.Pull, o.Env.Event.Subject), SubjectHead: p.subjectHead(),
		FromFork: o.Env.Event.FromFork && o.Env.Event.Name != "pull_request_target", // whose token can write
	}
	if h.Change != nil {
		job.Evidence = evidence.Footer(j, *r, assurance)
	}
	outcome, err := deliver.Run(ctx, p.forge, job)
	p.record(j, assurance, outcome, err)
	return j, err
}

func (p *run) stopped(err error) bool { return err != nil || p.report.Verdict == report.Refused }

// connect reads the policy from the default branch.
func (p *run) connect(ctx context.Context) (err error) {
	if p.forge, err = forge.New(p.Env, p.Log); err != nil {
		return err
	}
	var defaultBranch string
	var reads errgroup.Group
	reads.Go(func() (err error) {
		defaultBranch, err = p.forge.DefaultBranch(ctx)
		return err
	})
	read := func(path string) ([]byte, error) { return p.forge.ReadFile(ctx, path, "") }
	p.policy, err = policy.Load(read, p.Policy, "the default branch")
	if err := cmp.Or(reads.Wait(), err); err != nil {
		return err
	}
	p.Target = cmp.Or(p.Target, string(p.policy.PullRequest.Base), defaultBranch)
	return nil
}

// subjectHead is the commit that a review is about. The event's says nothing of
// another pull request than its own.
func (p *run) subjectHead() string {
	if named := cmp.Or(p.Issue, p.Pull); named != 0 && p.Env.Event.Subject != 0 && named != p.Env.Event.Subject {
		return ""
	}
	return p.Env.Event.Head
}
