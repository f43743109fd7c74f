package cli

import (
	"errors"
	"strconv"

	"github.com/airlock/airlock/internal/judge"
	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/report/evidence"
)

// Ending is how a phase ended.
type Ending struct {
	Phase     string
	Report    report.Report
	Judgement *judge.Judgement // nil if the run ended before the rules
	Err       error
	Outputs   map[string]string // beside those that every phase sets
}

// Conclude prints a phase's report, writes its summary and outputs, and
// returns the error that gives its exit status.
func (s *Session) Conclude(e Ending, format Format) error {
	r := e.Report
	if e.Err != nil {
		// A check that could not run is never reported as passed.
		r.Verdict, r.Error = "", e.Err.Error()
	}
	var card string
	if r.DryRun && r.ApprovalRequired && r.Verdict == report.Accepted {
		card = evidence.Card(e.Judgement, r)
	}
	err := e.Err
	if !s.Env.InActions && format == Text {
		err = errors.Join(err, s.Out.Text(card)) // a terminal has no step summary to show it in
	}
	err = errors.Join(err, s.Out.Report(r, format))
	if s.Env.InActions {
		e.Outputs["verdict"] = string(r.Verdict)
		e.Outputs["digest"] = r.Digest
		e.Outputs["approval-required"] = strconv.FormatBool(r.ApprovalRequired)
		summary := card + evidence.Summary(e.Phase, r.Redacted(s.Secrets.Redact), e.Judgement)
		err = errors.Join(err, s.Out.Actions.Outputs(e.Outputs), s.Out.Actions.Summary(summary))
	}
	if err == nil && r.Verdict == report.Refused {
		return ErrRefused
	}
	return err
}
