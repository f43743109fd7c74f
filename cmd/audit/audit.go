package main

import (
	"context"
	"errors"
	"strings"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/handoff"
	"github.com/airlock/airlock/internal/judge"
	"github.com/airlock/airlock/internal/report"
)

// auditOptions are audit's flags.
type auditOptions struct {
	Source
	OutDir       string
	AgentOutcome string
	Title        string
	BodyFile     string
	Result       string
	Proposals    string
}

// runAudit judges a checkout and writes the handoff. It says what it found in r, and
// returns the verdict if the run came as far as the rules.
func runAudit(ctx context.Context, o auditOptions, r *report.Report) (v *judge.Verdict, err error) {
	a, err := newAuditor(ctx, o.Source)
	if err != nil {
		return v, errors.Join(err, o.clearOut())
	}
	defer a.close()
	r.Base = a.baseID()

	files, err := a.readAgentFiles(o)
	if err := errors.Join(err, o.clearOut()); err != nil {
		return v, err
	}
	c := judge.Case{Policy: a.policy, Context: o.TextContext(), Agent: files.AgentOutput, AgentOutcome: o.AgentOutcome}
	c.Agent.Title, c.ResultName, c.ProposalsName = strings.ToValidUTF8(o.Title, "\ufffd"), o.Result, o.Proposals
	c.Change, err = a.readChange(ctx, o.OutDir, r)
	if errors.Is(err, change.ErrTooLarge) {
		r.Add(handoff.Unsound(err)...)
		return v, nil
	} else if err != nil {
		return v, err
	}
	if err := files.reportAbsent(c.Change != nil && o.AgentOutcome == judge.Success, r); err != nil {
		return v, err
	}

	if v, err = judge.Run(c); err != nil {
		return v, err
	}
	v.AddTo(r)
	if r.Refused() {
		return v, nil
	}
	if err := a.validate(ctx, v, r); err != nil || r.Refused() {
		return v, err
	}

	h := handoff.New(v, *r)
	r.Digest = h.Digest()
	if o.OutDir == "" {
		return v, nil
	}
	return v, h.Write(o.OutDir)
}

func (o auditOptions) clearOut() error {
	if o.OutDir == "" {
		return nil
	}
	return handoff.Clear(o.OutDir)
}
