package main

import (
	"context"
	"errors"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/handoff"
	"github.com/airlock/airlock/internal/handoff/ledger"
	"github.com/airlock/airlock/internal/judge"
	"github.com/airlock/airlock/internal/proposal"
	"github.com/airlock/airlock/internal/report"
)

// Options are audit's flags.
type Options struct {
	Source
	Out          string
	AgentOutcome string
	Title        string
	BodyFile     string
	Result       string
	Proposals    string
}

// Run audits a checkout, and says what it found in r. The judgement is nil if
// the run ended before the rules.
func Run(ctx context.Context, o Options, r *report.Report) (*judge.Judgement, error) {
	a, err := newAuditor(ctx, o.Source)
	if err != nil {
		return nil, errors.Join(err, o.clearOut())
	}
	defer a.close()
	r.Base = a.baseID()

	files, err := a.readAgentFiles(o)
	if err := errors.Join(err, o.clearOut()); err != nil {
		return nil, err
	}
	edits, err := a.readChange(ctx, o.Out, r)
	if errors.Is(err, change.ErrTooLarge) {
		r.Add(judge.Unsound(err))
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err := files.reportAbsent(edits != nil && o.AgentOutcome == judge.Success, r); err != nil {
		return nil, err
	}

	c := judge.Case{Policy: a.policy, Env: o.Env, Secrets: o.Secrets, ResultName: o.Result, ProposalsName: o.Proposals}
	said, findings, err := proposal.Gather(a.policy, files.Input, c.TextContext())
	if err != nil {
		return nil, err
	}
	r.Add(findings...)
	c.Handoff = &handoff.Handoff{Body: said.Body, Change: edits, Manifest: handoff.Manifest{
		Format: handoff.Format, Policy: a.policy.Path, PolicyDigest: a.policy.Digest, Base: r.Base,
		AgentOutcome: o.AgentOutcome, Title: said.Title, Result: said.Result, Proposals: said.Proposals,
	}}
	j, err := judge.Run(c, r)
	if err != nil || r.Verdict == report.Refused {
		return j, err
	}
	if err := a.validate(ctx, j, r); err != nil || r.Verdict == report.Refused {
		return j, err
	}

	complete(j, r)
	if o.Out == "" {
		return j, nil
	}
	return j, j.Handoff.Write(o.Out)
}

func (o Options) clearOut() error {
	if o.Out == "" {
		return nil
	}
	return handoff.Clear(o.Out)
}

// complete completes an accepted run's handoff with its ledger and its digest.
func complete(j *judge.Judgement, r *report.Report) {
	h := j.Handoff
	if h.Change != nil {
		h.Tree = h.Change.Tree.String()
	} else {
		h.Body = "" // there is no pull request for it
	}
	h.Ledger = &ledger.Ledger{}
	h.Ledger.Begin(ledger.Audit, "agent", h.AgentOutcome)
	for _, control := range []string{"sandbox", "network", "tools"} {
		h.Ledger.Record(ledger.Control, "the agent's "+control, ledger.Unobserved)
	}
	j.Record()
	for _, v := range j.Validators {
		h.Validators = append(h.Validators, v.Name)
		h.Ledger.Record(ledger.Validator, v.Name, "passed")
	}
	h.Ledger.Record(ledger.End, "verdict", string(r.Verdict))
	h.LedgerHead = h.Ledger.Head()
	r.Digest = h.Digest()
}
