// Package judge decides on a run: its change, its text, and what more it
// needs. Audit, verify and publish all call [Run], so no rule holds in one only.
// It is pure: a case goes in, and a verdict comes out.
package judge

import (
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/content/document"
	"github.com/airlock/airlock/internal/diffguard"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/proposal"
	"github.com/airlock/airlock/internal/report"
)

// The outcomes of an agent's step that are not failures.
const (
	Success = "success"
	Skipped = "skipped"
)

// Closing is what waits for approval when a run would close its pull request.
const Closing = "pull-request.close-when-empty"

// Case is a run to judge.
type Case struct {
	Policy *policy.Policy
	proposal.Context

	Change       *change.Change   // nil if no file changed
	Earlier      []change.Earlier // what the agent has already done in a follow-up's pull request
	Agent        proposal.AgentOutput
	AgentOutcome string
}

// Verdict is what the rules made of a case. An error among its findings refuses the run.
type Verdict struct {
	Case
	Findings     []report.Finding
	Files        []report.File
	Plan         *proposal.Plan     // what to post, made inert
	Checks       []report.Check     // the rules that ran on the change
	SelfImproved []string           // changed files that steer the agent itself
	Validators   []policy.Validator // those that are due
	NeedApproval []string           // the paths and policy sections that wait for a person
}

// Run judges a case. Its error means that it could not: a template is bad, or
// an object of the base cannot be read.
func Run(c Case) (*Verdict, error) {
	c.HasChange, c.Budget = c.Change != nil, new(document.Budget)
	plan, onText, err := proposal.Judge(c.Policy, c.Agent, c.Context)
	if err != nil {
		return nil, err
	}
	v := &Verdict{Case: c, Plan: plan}
	if c.HasChange {
		if err := v.checkChange(); err != nil {
			return nil, err
		}
	}
	v.Findings = slices.Concat(v.Findings, onText, v.unfinished())
	v.NeedApproval = append(v.NeedApproval, v.sectionsNeedingApproval()...)
	v.Validators = v.dueValidators()
	return v, nil
}

func (v *Verdict) checkChange() error {
	lines := []string{v.Plan.Uncut}
	if v.StillWorking { // the agent may yet name, in its description, the files that it must
		for _, file := range v.Change.Files {
			lines = append(lines, file.Path)
		}
	}
	result, err := diffguard.Check(diffguard.Input{
		Policy: v.Policy, Change: v.Change, Earlier: v.Earlier, Text: strings.Join(lines, "\n"), Secrets: v.Secrets, Budget: v.Budget,
	})
	if err != nil {
		return err
	}
	v.Findings, v.Files, v.Checks = result.Findings, result.Files, result.Checks
	v.SelfImproved, v.NeedApproval = result.SelfImproved, result.NeedApproval
	return nil
}

// AddTo enters the verdict in a phase's report.
func (v *Verdict) AddTo(r *report.Report) {
	r.Add(v.Findings...)
	if v.HasChange {
		r.Tree, r.Files = v.Change.Tree.String(), v.Files
	}
	if r.Refused() {
		return
	}
	r.Verdict, r.ApprovalRequired = report.NoChanges, len(v.NeedApproval) > 0
	if v.HasChange || len(v.Plan.Posts) > 0 || v.Plan.Incomplete {
		r.Verdict = report.Accepted
	}
}

// WantsClose reports whether the agent's open pull request is stale: the agent
// ran to its end, said so, and changed nothing.
func (v *Verdict) WantsClose() bool {
	finished := v.AgentOutcome == Success && v.Plan.Finished
	return v.Policy.PullRequest.CloseWhenEmpty && v.Policy.AllowsChanges() && finished && !v.HasChange && !v.FollowUp
}

// unfinished keeps an agent that stopped early from passing as one that found
// nothing to do, and keeps its half-done work from shipping.
func (v *Verdict) unfinished() []report.Finding {
	var what string
	switch {
	case v.AgentOutcome == Skipped:
		what = "the agent's step was skipped"
	case v.AgentOutcome != Success:
		return []report.Finding{report.Errorf(report.Unfinished,
			"see that step's log; agent-outcome takes steps.<the agent step's id>.outcome",
			"the agent's step did not succeed: its outcome is %.40q", v.AgentOutcome)}
	case v.Plan.Incomplete:
		what = "the agent reports that it did not finish"
	default:
		return nil
	}
	if !v.HasChange {
		return []report.Finding{report.Noticef(report.Unfinished, "", "%s", what)}
	}
	return []report.Finding{report.Errorf(report.Unfinished,
		"only a finished agent's work is pushed; run it again, or list other steps' files under ignore",
		"%s, yet files changed", what)}
}

func (v *Verdict) sectionsNeedingApproval() []string {
	var sections []string
	need := func(section string, required bool) {
		if required && !slices.Contains(sections, section) {
			sections = append(sections, section)
		}
	}
	p := v.Policy
	need("pull-request", v.HasChange && bool(p.PullRequest.Approval))
	need("follow-up", v.HasChange && v.FollowUp && p.FollowUp != nil && bool(p.FollowUp.Approval))
	need(Closing, v.WantsClose() && bool(p.PullRequest.Approval))
	for _, planned := range v.Plan.Posts {
		need(string(planned.Output), planned.NeedsApproval)
	}
	return sections
}

// dueValidators picks by the changed paths. Without a change, only a validator
// that reads the agent's text has anything to judge.
func (v *Verdict) dueValidators() []policy.Validator {
	if v.HasChange {
		return v.Policy.ValidatorsFor(v.Change.Files)
	}
	return slices.DeleteFunc(v.Policy.ValidatorsFor(nil), func(validator policy.Validator) bool {
		readsResult := v.Agent.Result != "" && validator.Takes("result")
		readsProposals := v.Agent.Proposals != "" && validator.Takes("proposals")
		return !readsResult && !readsProposals
	})
}
