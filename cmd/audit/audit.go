package main

import (
	"context"
	"errors"
	"strings"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/handoff"
	"github.com/airlock/airlock/internal/handoff/compose"
	"github.com/airlock/airlock/internal/judge"
	"github.com/airlock/airlock/internal/proposal"
	"github.com/airlock/airlock/internal/report"
)

// auditOptions are audit's flags.
type auditOptions struct {
	sourceOptions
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
	a, err := newAuditor(ctx, o.sourceOptions)
	if err != nil {
		return v, errors.Join(err, o.clearOut())
	}
	defer a.close()
	r.Base = a.baseID()

	files, err := a.readAgentFiles(o)
	if err := errors.Join(err, o.clearOut()); err != nil {
		return v, err
	}
	if err := a.checkJobToken(ctx, r); err != nil || r.Refused() {
		return v, err
	}
	edits, err := a.readChange(ctx, o.OutDir, r)
	if errors.Is(err, change.ErrTooLarge) {
		r.Add(handoff.Unsound(err)...)
		return v, nil
	} else if err != nil {
		return v, err
	}
	if err := files.reportUnread(edits != nil && o.AgentOutcome == judge.Success, r); err != nil {
		return v, err
	}
	c, err := a.caseFor(ctx, edits, r)
	if err != nil {
		return v, err
	}
	c.Agent, c.AgentOutcome, c.ResultName, c.ProposalsName = files.AgentOutput, o.AgentOutcome, o.Result, o.Proposals
	c.Agent.Title = strings.ToValidUTF8(o.Title, "\ufffd")
	if awaited := o.awaitedText(c); awaited != "" {
		c.StillWorking = true
		r.Add(report.Noticef(report.Result, "", "%s is still to come, and will be checked when the agent stops", awaited))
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

	h := compose.New(v, *r)
	r.Digest = h.Digest()
	if o.OutDir == "" {
		return v, nil
	}
	return v, compose.Write(h, o.OutDir)
}

// awaitedText names what an agent that checks its own work has yet to say of its change, or is "".
func (o auditOptions) awaitedText(c judge.Case) string {
	switch {
	case o.OutDir != "" || c.Change == nil || c.Agent.Result != "":
		return ""
	case c.Policy.Result.Schema != nil:
		return "the result"
	case o.Brief != nil && !c.FollowUp && c.Agent.Title == "" && !strings.Contains(c.Agent.Proposals, `"`+proposal.CreatePullRequest+`"`):
		return "the title and description"
	}
	return ""
}

// checkJobToken looks at the token only on a forge where a workflow's permissions may not hold.
func (a *auditor) checkJobToken(ctx context.Context, r *report.Report) error {
	if !a.Env.InActions || a.Env.Token == "" {
		return nil
	}
	client, err := a.forge()
	if err == nil && !client.Features().ScopedJobTokens {
		r.Add(checkToken(ctx, client, a.Env.Token)...)
	}
	return err
}

func (o auditOptions) clearOut() error {
	if o.OutDir == "" {
		return nil
	}
	return compose.Clear(o.OutDir)
}
