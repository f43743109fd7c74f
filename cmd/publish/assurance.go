package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/judge"
	"github.com/airlock/airlock/internal/report"
)

// checkAssurances checks what publish cannot establish for itself: that the
// validators ran, that a person approved, and that the handoff is still fresh.
func (p *publisher) checkAssurances(ctx context.Context) (err error) {
	a := &p.assurance
	if p.approve != "" && p.Env.InActions {
		p.report.Add(report.Errorf(report.Approval, "have a reviewer approve the run's environment, quoting the digest",
			"--approve is an operator's word from a terminal, and counts for nothing inside Actions"))
	}
	samePolicy := p.handoff.PolicyDigest == p.policy.Digest
	if !samePolicy {
		p.report.Add(report.Noticef(report.Handoff, "", "the handoff was made under another policy, and was judged by %s as it is now", p.policy.Path))
	}
	a.Verified = p.checkVerified(samePolicy)
	if p.stopped(nil) {
		return nil
	}

	needsApproval := len(p.verdict.NeedApproval) > 0
	var asked approvalReads
	if needsApproval && p.Env.InActions && !p.dryRun {
		if asked, err = p.askForApprovals(ctx); err != nil {
			return err
		}
	}
	if needsApproval || p.policy.Expires != 0 {
		if err := p.checkAge(ctx); err != nil {
			return err
		}
	}
	switch {
	case p.approve != "" && p.approve != p.report.Digest:
		p.report.Add(report.Errorf(report.Approval, "read this handoff with --dry-run, and approve its own digest",
			"--approve names another handoff: this one's digest is %s", p.report.Digest))
	case !needsApproval:
	case !samePolicy:
		p.report.Add(report.Errorf(report.Approval, "run the agent's job again", "an approval binds the policy, and that has changed since the audit"))
	case p.approve != "":
		a.ByOperator = true
	case !p.dryRun:
		a.ApprovedBy, err = p.findApproval(asked)
	}
	return err
}

// spareClosingApproval is for a run that has no pull request to close.
func (p *publisher) spareClosingApproval() {
	v := p.verdict
	v.NeedApproval = slices.DeleteFunc(v.NeedApproval, func(section string) bool { return section == judge.Closing })
	p.report.ApprovalRequired = len(v.NeedApproval) > 0
}

// homeForge reads the run and its approvals, which stay in the workflow's own repository.
func (p *publisher) homeForge() (*forge.Client, error) {
	if !p.Env.InOtherRepository() {
		return p.forge, nil
	}
	home, err := forge.New(p.Env.In(p.Env.Home), p.Out.Log)
	if err != nil {
		return nil, err
	}
	return home.ReadOnly(), nil
}

// checkVerified reports whether the workflow vouches that audit verify passed on this handoff.
func (p *publisher) checkVerified(samePolicy bool) bool {
	switch {
	case p.verified != "" && p.verified != p.report.Digest:
		p.report.Add(report.Errorf(report.Verify, "give verify and publish the same digest",
			"--verified names another handoff: this one's digest is %s", p.report.Digest))
	case p.verified != "" && samePolicy:
		return true
	case bool(p.policy.Verify) && p.verified != "":
		p.report.Add(report.Errorf(report.Verify, "run the agent's job again", "the handoff was verified under an earlier policy"))
	case bool(p.policy.Verify):
		p.report.Add(report.Errorf(report.Verify, "run audit verify in a job of its own, then give publish that digest as --verified",
			"the policy requires the validators to be rerun on a fresh runner"))
	}
	for _, v := range p.verdict.Validators {
		if !slices.Contains(p.handoff.Validators, v.Name) {
			p.report.Add(report.Errorf(report.Validator, "run audit again under this policy", "the agent's job does not report that %q ran", v.Name))
		}
	}
	return false
}

// checkAge counts from the forge's record of the run, since a date in the handoff would be a claim.
func (p *publisher) checkAge(ctx context.Context) error {
	if p.Env.RunID == 0 && !p.Env.InActions {
		p.report.Add(report.Noticef(report.Handoff, "set GITHUB_RUN_ID to the run that made it", "the handoff's age was not checked"))
		return nil
	}
	home, err := p.homeForge()
	if err != nil {
		return err
	}
	created, err := home.RunCreated(ctx, p.Env.AgentRunID())
	if err != nil {
		return fmt.Errorf("reading the run's age, which takes the actions: read permission: %w", err)
	}
	if age := time.Since(created); age > time.Duration(p.policy.Lifetime()) {
		p.report.Add(report.Errorf(report.Handoff, "start a new run; re-running this one does not renew it",
			"the handoff expired: its run began %s ago, and the policy allows %s", age.Round(time.Minute), p.policy.Lifetime()))
	}
	return nil
}

// approvalReads give the forge's answers about a run's approvals.
type approvalReads struct {
	approvals func() ([]forge.Approval, error)
	reviewers func(environment string) (int, error)
}

// askForApprovals starts those reads that need no earlier answer.
func (p *publisher) askForApprovals(ctx context.Context) (approvalReads, error) {
	home, err := p.homeForge()
	if err != nil {
		return approvalReads{}, err
	}
	asked := approvalReads{
		approvals: start(func() ([]forge.Approval, error) { return home.Approvals(ctx, p.Env.RunID) }),
		reviewers: func(environment string) (int, error) { return home.EnvironmentReviewers(ctx, environment) },
	}
	if p.environment != "" { // then no other environment counts
		named := start(func() (int, error) { return home.EnvironmentReviewers(ctx, p.environment) })
		asked.reviewers = func(string) (int, error) { return named() }
	}
	return asked, nil
}

// start runs a read in the background, and returns a function that waits for its answer.
func start[T any](read func() (T, error)) func() (T, error) {
	answer := sync.OnceValues(read)
	go answer() //nolint:errcheck // the caller gets the same answer
	return answer
}

// findApproval returns the person who approved this run's environment, quoting the digest.
func (p *publisher) findApproval(asked approvalReads) (login string, err error) {
	waiting := p.verdict.NeedApproval[0]
	if more := len(p.verdict.NeedApproval) - 1; more > 0 {
		waiting += fmt.Sprintf(" and %d more", more)
	}
	refuse := func(hint, why string) {
		p.report.Add(report.Errorf(report.Approval, hint, "the policy requires approval for %s, and %s", waiting, why))
	}
	if !p.Env.InActions {
		refuse("read the handoff with --dry-run, then give --approve "+p.report.Digest, "none was given")
		return "", nil
	}
	approvals, err := asked.approvals()
	if err != nil {
		return "", fmt.Errorf("reading the run's approvals, which takes the actions: read permission: %w", err)
	}
	why := "nobody approved this run's environment"
	for _, approval := range approvals {
		environment, ok := p.approvedEnvironment(approval)
		if !ok {
			continue
		}
		if !strings.Contains(strings.ToLower(approval.Comment), p.report.Digest) {
			why = "the approval does not quote this handoff's digest"
			continue
		}
		if reviewers, err := asked.reviewers(environment); err != nil || reviewers > 0 {
			return approval.Login, err
		}
		why = fmt.Sprintf("the environment %q has no required reviewers", environment)
	}
	refuse("run this job in an environment with required reviewers, and approve it with this in the comment: "+p.report.Digest, why)
	return "", nil
}

func (p *publisher) approvedEnvironment(approval forge.Approval) (name string, ok bool) {
	for _, name := range approval.Environments {
		if p.environment == "" || strings.EqualFold(name, p.environment) {
			return name, approval.Approved && approval.Person
		}
	}
	return "", false
}
