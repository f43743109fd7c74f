package handoff

import (
	"errors"
	"fmt"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/bundle"
	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/diffguard"
	"github.com/airlock/airlock/internal/handoff/ledger"
	"github.com/airlock/airlock/internal/judge"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/proposal"
	"github.com/airlock/airlock/internal/report"
)

// Open reads a handoff from another job. One that is unsound, or is not the
// one that digest names, gives a finding in its place. Its error is [ErrNone].
func Open(dir string, base plumbing.Hash, digest string) (*Handoff, []report.Finding, error) {
	h, err := Read(dir, base)
	switch {
	case errors.Is(err, ErrNone):
		return nil, nil, err
	case err != nil:
		return nil, Unsound(err), nil
	case !h.Ledger.HasRoom():
		return nil, Unsound(errors.New(LedgerFile + " is too long for publish to add its own events")), nil
	case digest != "" && digest != h.Digest():
		return nil, []report.Finding{report.Errorf(report.Handoff, "give this job the digest and the artifact of one and the same audit",
			"the handoff's digest is %s, not %s", h.Digest(), digest)}, nil
	}
	return h, nil, nil
}

// Judge judges the handoff's claims in a case that the workflow and the forge supply.
func (h *Handoff) Judge(c judge.Case) (*judge.Verdict, error) {
	c.Change, c.AgentOutcome = h.Change, h.AgentOutcome
	c.Agent = proposal.AgentOutput{Title: h.Title, Body: h.Body, Result: h.Result, Proposals: h.Proposals}
	v, err := judge.Run(c)
	if errors.Is(err, change.ErrMissing) { // the bundle's fault, where in audit it would be the checkout's
		return &judge.Verdict{Case: c, Plan: &proposal.Plan{}, Findings: Unsound(err)}, nil
	}
	return v, err
}

// Unsound is the refusal of a change that cannot be read.
func Unsound(err error) []report.Finding {
	rule, hint := report.Handoff, "run audit again, with the same policy and the same version of Airlock as this job"
	switch {
	case errors.Is(err, bundle.ErrWrongBase):
		rule, hint = report.Base, "give every phase the same base: the commit that the agent's job checked out"
	case errors.Is(err, change.ErrTooLarge):
		rule, hint = report.TooLarge, "split the work over several runs; no policy lifts a hard limit"
	}
	return []report.Finding{report.Errorf(rule, hint, "%v", err)}
}

// RecordChecks writes what a verdict that refuses nothing rests on into the ledger's open phase.
func (h *Handoff) RecordChecks(v *judge.Verdict) {
	const mostPaths = 20 // so that the ledger has room for every phase
	l := h.Ledger
	l.Record(ledger.Input, "policy "+v.Policy.Path, v.Policy.Digest)
	if v.HasChange {
		l.Record(ledger.Input, "base", v.Change.Base.Commit.String())
		l.Record(ledger.Input, "tree", v.Change.Tree.String())
	}
	for _, check := range v.Checks {
		result := "passed"
		if shown := min(len(check.Waived), mostPaths); shown > 0 {
			result = fmt.Sprintf("waived for %s: %q", report.Count(len(check.Waived), "path"), check.Waived[:shown])
		}
		l.Record(ledger.Check, string(check.Rule), result)
	}
	l.Record(ledger.Check, string(report.Proposal), "passed")
}

// CompleteBase fetches the base's folders and links on the way to a policy's
// scripts. A bundle lacks them if it was made under another policy, or in format 1.
// Nothing else is fetched, so a bundle that lacks anything else is still refused.
func (h *Handoff) CompleteBase(p *policy.Policy, fetch change.Fetcher) error {
	if h.Change == nil {
		return nil
	}
	return h.Change.Base.Borrow(fetch, func() error {
		_, err := diffguard.FindScripts(p, h.Change.Base)
		return err
	})
}
