package main

import (
	"cmp"
	"time"

	"github.com/airlock/airlock/cmd/publish/internal/deliver"
	"github.com/airlock/airlock/internal/handoff/ledger"
	"github.com/airlock/airlock/internal/judge"
	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/report/evidence"
)

// record puts what happened on the forge in the report, and continues the ledger with it.
func (p *run) record(j *judge.Judgement, a evidence.Assurance, outcome deliver.Outcome, failure error) {
	r := p.report
	r.Add(outcome.Findings...)
	r.Operation, r.PullRequest, r.Writes = cmp.Or(outcome.Operation, r.Operation), outcome.Pull, outcome.Writes
	if p.DryRun || r.Verdict == report.Refused {
		return
	}

	l := j.Handoff.Ledger
	l.Begin(ledger.Publish, "time", time.Now().UTC().Format(time.RFC3339))
	l.Record(ledger.Input, "digest", r.Digest)
	j.Record()
	if j.Handoff.Change != nil {
		l.Record(ledger.Check, string(report.Base), "passed")
	}
	if a.Verified {
		l.Record(ledger.Check, string(report.Verify), "passed, on the workflow's word")
	}
	if a.ByOperator || a.ApprovedBy != "" {
		l.Record(ledger.Check, string(report.Approval), "given by "+cmp.Or(a.ApprovedBy, "the operator"))
	}
	for _, write := range r.Writes {
		l.Record(ledger.Write, write.Kind, write.Describe(false))
	}
	if failure != nil {
		l.Record(ledger.End, "operation", "could not finish")
	} else {
		l.Record(ledger.End, "operation", r.Operation)
	}
	r.LedgerHead = l.Head()
	// The forge has been written, so a read-only folder must not turn that into a failure.
	if err := j.Handoff.WriteLedger(p.Handoff); err != nil {
		r.Add(report.Noticef(report.Ledger, "let publish write to the handoff's folder", "the ledger's new events were not saved: %v", err))
	}
}
