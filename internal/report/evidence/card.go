package evidence

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/change/linediff"
	"github.com/airlock/airlock/internal/content/markdown"
	"github.com/airlock/airlock/internal/judge"
	"github.com/airlock/airlock/internal/report"
)

// exhibit is one thing that an approval lets publish write.
type exhibit struct {
	heading string // Markdown
	content string // raw
}

// Card asks a person for approval, and shows all that publish would then write.
// The agent's text is shown as its source, in which it can neither fold
// anything away nor pass for a part of the card.
func Card(j *judge.Judgement, r report.Report) string {
	how, budget := "review this run's pending deployment and put this whole digest in the comment", cardBudget
	if !j.Env.InActions {
		how, budget = "run publish again with this digest as `--approve`", math.MaxInt
	}
	var shown page
	var omitted []string
	for _, e := range exhibits(j) {
		section := fmt.Sprintf("### %s\n\n%s", e.heading, markdown.Block(report.Inert(j.Secrets.Redact(e.content))))
		if len(section) > budget-shown.Len() {
			omitted = append(omitted, e.heading)
			continue
		}
		shown.block("%s", section)
	}

	var p page
	p.block("## Airlock: approval needed")
	p.block("To approve, %s:\n\n%s", how, markdown.Block(r.Digest))
	p.block("The policy %s says `approval: required` for:", markdown.Code(j.Policy.Path))
	p.codeList(j.NeedApproval, listBudget)
	p.block("Publish would do this:")
	p.writes(r)
	if j.Handoff.Change != nil {
		p.block("The change is %s, on base %s.", report.Totals(r.Files), markdown.Code(r.Base))
	}
	if len(omitted) > 0 {
		p.block("**This card has no room for the following.** Before you approve, " +
			"download the run's artifact and read it with `publish --dry-run` in a terminal.")
		p.rows(len(omitted), listBudget, func(i int) string { return "- " + omitted[i] })
	}
	return p.String() + shown.String()
}

// exhibits begins with the files that need approval, so that others cannot crowd them out.
func exhibits(j *judge.Judgement) []exhibit {
	var marked, texts, unmarked []exhibit
	plan := j.Plan
	if c := j.Handoff.Change; c != nil {
		needsApproval := slices.Sorted(slices.Values(j.NeedApproval))
		for _, file := range c.Files {
			if _, found := slices.BinarySearch(needsApproval, file.Path); found {
				marked = append(marked, patchOf(file))
			} else {
				unmarked = append(unmarked, patchOf(file))
			}
		}
		texts = append(texts, exhibit{"Commit message", plan.CommitMessage})
		if !j.FollowUp { // which leaves the pull request's text alone
			texts = append(texts, exhibit{"Pull request " + titled(plan.Title, plan.Labels), plan.Body})
		}
	}
	for _, comment := range plan.Comments {
		texts = append(texts, exhibit{"Comment", comment})
	}
	for _, issue := range plan.Issues {
		texts = append(texts, exhibit{"Issue " + titled(issue.Title, issue.Labels), issue.Body})
	}
	for _, comment := range plan.Review {
		texts = append(texts, exhibit{fmt.Sprintf("Review comment on %s, %s", markdown.Code(comment.Path), comment.Lines()), comment.Body})
	}
	return slices.Concat(marked, texts, unmarked)
}

func patchOf(file *change.File) exhibit {
	var patch strings.Builder
	_ = linediff.WritePatch(&patch, []*change.File{file}) // a builder takes every write
	return exhibit{"File " + markdown.Code(file.Path), patch.String()}
}

func titled(title string, labels []string) string {
	if len(labels) == 0 {
		return markdown.Code(title)
	}
	return markdown.Code(title) + ", labelled " + codes(labels)
}
