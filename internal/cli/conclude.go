package cli

import (
	"errors"
	"strconv"

	"github.com/airlock/airlock/internal/judge"
	"github.com/airlock/airlock/internal/proposal"
	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/report/evidence"
)

// Ending is how a phase ended.
type Ending struct {
	Phase   string
	Report  report.Report
	Verdict *judge.Verdict // nil if the run ended before the rules
	Err     error
	Outputs map[string]string // beside those that every phase sets
}

// TextContext is what the rules on agent text need to know of the run.
func (s *Session) TextContext() proposal.Context {
	return proposal.Context{Forge: s.Env.ServerURL, Repository: s.Env.Repository, Secrets: s.Secrets, Issue: s.Env.Event.Issue()}
}

// Conclude prints a phase's report, writes its summary and outputs, and
// returns the error that gives its exit status.
func (s *Session) Conclude(e Ending, format Format) error {
	r := e.Report
	if e.Err != nil {
		// A check that could not run is never reported as passed.
		r.Verdict, r.Error = "", e.Err.Error()
	}
	err := e.Err
	var card string
	if r.DryRun && r.ApprovalRequired && err == nil && !r.Refused() {
		card = evidence.Card(e.Verdict, r, s.Env.InActions)
	}
	if !s.Env.InActions && format == Text {
		err = errors.Join(err, s.Out.Text(card)) // a terminal has no step summary to show it in
	}
	err = errors.Join(err, s.Out.Report(r, format))
	if s.Env.InActions {
		e.Outputs["verdict"] = string(r.Verdict)
		e.Outputs["refused-rules"] = report.JoinRules(r.RefusingRules())
		e.Outputs["digest"] = r.Digest
		e.Outputs["approval-required"] = strconv.FormatBool(r.ApprovalRequired)
		summary := card + evidence.Summary(e.Phase, r.Redacted(s.Secrets.Redact), e.Verdict)
		err = errors.Join(err, s.Out.Actions.Outputs(e.Outputs), s.Out.Actions.Summary(summary))
	}
	if err == nil && r.Refused() {
		return ErrRefused
	}
	return err
}
