package main

import (
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/airlock/airlock/internal/report"
)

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
