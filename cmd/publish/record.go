package main

import (
	"cmp"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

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

// outputs are the step's. Those of the pull request carry the names that create-pull-request gives them.
func (p *publisher) outputs() map[string]string {
	r := p.report
	if r.DryRun { // a later step acts on these, and nothing has happened
		r.Operation, r.Writes = "none", nil
	}
	outputs := map[string]string{"ledger-head": r.LedgerHead, "pull-request-operation": r.Operation, "result-file": p.resultFile}
	if pull := r.PullRequest; pull != nil && pull.Number != 0 {
		outputs["pull-request-number"] = strconv.Itoa(pull.Number)
		outputs["pull-request-url"] = pull.URL
		outputs["pull-request-branch"] = pull.Branch
		outputs["pull-request-head-sha"] = pull.HeadSHA
		outputs["pull-request-commits-verified"] = strconv.FormatBool(pull.Verified)
	}
	addPostOutputs(outputs, r.Writes)
	return outputs
}

// addPostOutputs names what stands on the forge for this run, whether this attempt or an earlier one put it there.
func addPostOutputs(outputs map[string]string, writes []report.Write) {
	lists := map[string][]any{"comment-ids": nil, "issue-numbers": nil, "labels-added": nil, "labels-removed": nil}
	add := func(list string, value any) { lists[list] = append(lists[list], value) }
	setFirst := func(name, value string) {
		if outputs[name] == "" {
			outputs[name] = value
		}
	}
	for _, w := range writes {
		switch stands := w.Action == "created" || w.Action == "updated" || w.Action == "exists"; {
		case w.Kind == "comment" && stands:
			add("comment-ids", w.ID)
			setFirst("comment-url", w.URL)
		case w.Kind == "issue" && stands:
			add("issue-numbers", w.Number)
			setFirst("issue-url", w.URL)
		case w.Kind == "review" && stands:
			setFirst("review-id", strconv.FormatInt(w.ID, 10))
			setFirst("review-url", w.URL)
		case w.Kind == "label" && (w.Action == "added" || w.Action == "exists"):
			add("labels-added", w.Name)
		case w.Kind == "label" && w.Action == "removed":
			add("labels-removed", w.Name)
		}
	}
	for name, list := range lists {
		encoded, _ := json.Marshal(list) // numbers, and text that came as JSON
		outputs[name] = string(encoded)
	}
}
