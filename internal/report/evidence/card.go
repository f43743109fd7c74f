package evidence

import (
	"math"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/change/linediff"
	"github.com/airlock/airlock/internal/content/markdown"
	"github.com/airlock/airlock/internal/judge"
	"github.com/airlock/airlock/internal/proposal"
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
func Card(v *judge.Verdict, r report.Report, inActions bool) string {
	how, budget := "review this run's pending deployment and put this whole digest in the comment", cardBudget
	if !inActions {
		how, budget = "run publish again with this digest as `--approve`", math.MaxInt
	}
	var shown page
	var omitted []string
	for _, e := range exhibits(v) {
		section := "### " + e.heading
		if e.content != "" {
			section += "\n\n" + markdown.Block(report.Inert(v.Secrets.Redact(e.content)))
		}
		if len(section) > budget-shown.Len() {
			omitted = append(omitted, e.heading)
			continue
		}
		shown.block("%s", section)
	}

	var p page
	p.block("## Airlock: approval needed")
	p.block("To approve, %s:\n\n%s", how, markdown.Block(r.Digest))
	p.block("The policy %s says `approval: required` for:", markdown.Code(v.Policy.Path))
	p.codeList(v.NeedApproval, listBudget)
	p.block("Publish would do this:")
	p.writes(r)
	if v.Change != nil {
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
func exhibits(v *judge.Verdict) []exhibit {
	var marked, texts, unmarked []exhibit
	plan := v.Plan
	if c := v.Change; c != nil {
		needsApproval := slices.Sorted(slices.Values(v.NeedApproval))
		for _, file := range c.Files {
			if _, found := slices.BinarySearch(needsApproval, file.Path); found {
				marked = append(marked, patchOf(file))
			} else {
				unmarked = append(unmarked, patchOf(file))
			}
		}
		texts = append(texts, exhibit{"Commit message", plan.CommitMessage})
		if !v.FollowUp { // which leaves the pull request's text alone
			texts = append(texts, exhibit{"Pull request " + proposal.Titled(plan.Title, plan.Labels), plan.Body})
		}
	}
	for _, planned := range plan.Posts {
		heading, text := planned.Post.Show()
		texts = append(texts, exhibit{heading, text})
	}
	return slices.Concat(marked, texts, unmarked)
}

func patchOf(file *change.File) exhibit {
	var patch strings.Builder
	_ = linediff.WritePatch(&patch, []*change.File{file}) // a builder takes every write
	return exhibit{"File " + markdown.Code(file.Path), patch.String()}
}
