// Package judge decides on a run: its change, its text, and what more it
// needs. Audit, verify and publish all call [Run], so no rule holds in one only.
package judge

import (
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/cli/runner"
	"github.com/airlock/airlock/internal/content/secrets"
	"github.com/airlock/airlock/internal/diffguard"
	"github.com/airlock/airlock/internal/handoff"
	"github.com/airlock/airlock/internal/handoff/ledger"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/proposal"
	"github.com/airlock/airlock/internal/report"
)

// The outcomes of an agent's step that are not failures.
const (
	Success = "success"
	Skipped = "skipped"
)

// Case is a run to judge.
type Case struct {
	Policy  *policy.Policy
	Handoff *handoff.Handoff
	Env     runner.Env
	Secrets *secrets.Register

	ResultName, ProposalsName string // what findings call the agent's files, where they are still files

	FollowUp bool
	Earlier  []change.Earlier // what a follow-up's pull request already holds
}

// Judgement is what the rules made of a case.
type Judgement struct {
	Case
	Plan         *proposal.Plan     // what to post, made inert
	Rules        []report.Rule      // the rules that ran on the change
	SelfImproved []string           // changed files that steer the agent itself
	Validators   []policy.Validator // those that are due
	NeedApproval []string           // the paths and policy sections that wait for a person
}

// Run judges a case, and puts its verdict, files and findings in r.
func Run(c Case, r *report.Report) (*Judgement, error) {
	h := c.Handoff
	said := proposal.AgentOutput{Title: h.Title, Body: h.Body, Result: h.Result, Proposals: h.Proposals}
	plan, findings, err := proposal.Judge(c.Policy, said, h.Change != nil, c.TextContext())
	if err != nil {
		return nil, err
	}
	j := &Judgement{Case: c, Plan: plan}
	if h.Change != nil {
		guard, err := diffguard.Check(diffguard.Input{
			Policy: c.Policy, Change: h.Change, Secrets: c.Secrets, Earlier: c.Earlier,
			Text: plan.Title + "\n" + plan.Body,
		})
		if err != nil {
			return nil, err
		}
		r.Tree, r.Files = h.Change.Tree.String(), guard.Files
		for _, check := range guard.Checks {
			j.Rules = append(j.Rules, check.Rule)
		}
		j.SelfImproved, j.NeedApproval = guard.SelfImproved, guard.NeedApproval
		findings = append(guard.Findings, findings...)
	}
	j.NeedApproval = append(j.NeedApproval, j.sectionsNeedingApproval()...)
	j.Validators = j.dueValidators()

	r.Add(append(findings, j.unfinished()...)...)
	if r.Verdict != report.Refused {
		r.Verdict, r.ApprovalRequired = report.NoChanges, len(j.NeedApproval) > 0
		if h.Change != nil || j.HasPosts() || plan.Incomplete {
			r.Verdict = report.Accepted
		}
	}
	return j, nil
}

// TextContext is what the rules on agent text need to know of the run.
func (c Case) TextContext() proposal.Context {
	return proposal.Context{
		Forge: c.Env.ServerURL, Repository: c.Env.Repository, Trigger: c.Env.Event.Issue(), Secrets: c.Secrets,
		ResultName: c.ResultName, ProposalsName: c.ProposalsName,
	}
}

// HasPosts reports whether the agent asks for a comment, an issue or a review.
func (j *Judgement) HasPosts() bool {
	return len(j.Plan.Comments)+len(j.Plan.Issues)+len(j.Plan.Review) > 0
}

// Finished reports whether the agent ran to its end and said so.
func (j *Judgement) Finished() bool {
	return j.Handoff.AgentOutcome == Success && j.Plan.Finished
}

// unfinished keeps an agent that stopped early from passing as one that found
// nothing to do, and keeps its half-done work from shipping.
func (j *Judgement) unfinished() []report.Finding {
	var what string
	switch outcome := j.Handoff.AgentOutcome; {
	case outcome == Skipped:
		what = "the agent's step was skipped"
	case outcome != Success:
		return []report.Finding{report.Errorf(report.Unfinished,
			"see that step's log; agent-outcome takes steps.<the agent step's id>.outcome",
			"the agent's step did not succeed: its outcome is %.40q", outcome)}
	case j.Plan.Incomplete:
		what = "the agent reports that it did not finish"
	default:
		return nil
	}
	if j.Handoff.Change == nil {
		return []report.Finding{report.Noticef(report.Unfinished, "", "%s", what)}
	}
	return []report.Finding{report.Errorf(report.Unfinished,
		"only a finished agent's work is pushed; run it again, or list other steps' files under ignore",
		"%s, yet files changed", what)}
}

func (j *Judgement) sectionsNeedingApproval() []string {
	var sections []string
	need := func(section string, required policy.Requirement) {
		if required {
			sections = append(sections, section)
		}
	}
	p := j.Policy
	if j.Handoff.Change != nil {
		need("pull-request", p.PullRequest.Approval)
		if j.FollowUp && p.FollowUp != nil {
			need("follow-up", p.FollowUp.Approval)
		}
	}
	if len(j.Plan.Comments) > 0 && p.Comment != nil {
		need("comment", p.Comment.Approval)
	}
	if len(j.Plan.Issues) > 0 && p.Issue != nil {
		need("issue", p.Issue.Approval)
	}
	if len(j.Plan.Review) > 0 && p.Review != nil {
		need("review", p.Review.Approval)
	}
	return sections
}

// dueValidators picks by the changed paths. Without a change, only a validator
// that reads the agent's words has anything to judge.
func (j *Judgement) dueValidators() []policy.Validator {
	h := j.Handoff
	if h.Change != nil {
		return j.Policy.ValidatorsFor(h.Change.Files)
	}
	return slices.DeleteFunc(j.Policy.ValidatorsFor(nil), func(v policy.Validator) bool {
		argv := strings.Join(v.Run, " ")
		reads := h.Result != "" && strings.Contains(argv, "{result}") || h.Proposals != "" && strings.Contains(argv, "{proposals}")
		return !reads
	})
}

// Record writes the checks that passed into the ledger's open phase.
func (j *Judgement) Record() {
	l := j.Handoff.Ledger
	l.Record(ledger.Input, "policy "+j.Policy.Path, j.Policy.Digest)
	if c := j.Handoff.Change; c != nil {
		l.Record(ledger.Input, "base", c.Base.Commit.String())
		l.Record(ledger.Input, "tree", c.Tree.String())
	}
	for _, rule := range slices.Concat(j.Rules, []report.Rule{report.Proposal}) {
		l.Record(ledger.Check, string(rule), "passed")
	}
}
