package main

import (
	"cmp"
	"time"

	"github.com/airlock/airlock/internal/handoff"
	"github.com/airlock/airlock/internal/handoff/ledger"
	"github.com/airlock/airlock/internal/report"
)

// The forge has been written by now, so a read-only folder is only a notice.
const unsavedHint = "let publish write to the handoff's folder"

// record continues the ledger, unless the run neither delivered nor wrote anything.
func (p *publisher) record(failure error) {
	r := &p.report
	if p.dryRun || p.handoff == nil || !p.delivered && len(r.Writes) == 0 {
		return
	}
	l := p.handoff.Ledger
	l.Begin(ledger.Publish, "time", time.Now().UTC().Format(time.RFC3339))
	l.Record(ledger.Input, "digest", r.Digest)
	if p.delivered {
		p.recordChecks(l)
	}
	for _, rule := range r.RefusingRules() {
		l.Record(ledger.Check, string(rule), "refused")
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
	if err := p.handoff.WriteLedger(p.handoffDir); err != nil {
		r.Add(report.Noticef(report.Ledger, unsavedHint, "the ledger's new events were not saved: %v", err))
	}
}

func (p *publisher) recordChecks(l *ledger.Ledger) {
	if asked := p.Env.Event.Request; asked.Public {
		l.Record(ledger.Check, string(report.Requester), "passed for "+asked.Sender)
	}
	p.handoff.RecordChecks(p.verdict)
	if p.verdict.HasChange {
		l.Record(ledger.Check, string(report.Base), "passed")
	}
	if p.assurance.Verified {
		l.Record(ledger.Check, string(report.Verify), "passed, on the workflow's word")
	}
	if p.assurance.ByOperator || p.assurance.ApprovedBy != "" {
		l.Record(ledger.Check, string(report.Approval), "given by "+cmp.Or(p.assurance.ApprovedBy, "the operator"))
	}
}

// saveResult leaves the judged result where a later step can read it.
func (p *publisher) saveResult() {
	if p.verdict.Plan.Result == "" {
		return
	}
	file, err := handoff.WriteResult(p.handoffDir, p.verdict.Plan.Result)
	if err != nil {
		p.report.Add(report.Noticef(report.Result, unsavedHint, "the result was not saved: %v", err))
		return
	}
	p.resultFile = file
}
