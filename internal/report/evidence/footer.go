package evidence

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/airlock/airlock/internal/content/markdown"
	"github.com/airlock/airlock/internal/judge"
	"github.com/airlock/airlock/internal/report"
)

// Assurance is what publish knows of a run beyond its own checks.
type Assurance struct {
	Verified   bool   // the validators were rerun on a fresh runner
	ApprovedBy string // a login, or "" where nobody had to approve
	ByOperator bool   // approved from a terminal
}

const unobserved = "**Unobserved:** the agent's sandbox, network and tools."

// Footer is publish's evidence at the end of a pull request's body. What a
// reviewer must weigh comes first, and what passed is folded away. The budgets
// keep it within the room that the agent's text leaves.
func Footer(v *judge.Verdict, r report.Report, a Assurance, runURL string) string {
	r = r.Redacted(v.Secrets.Redact)
	var p page
	p.block("---\n\n### Airlock evidence")
	p.block("An agent wrote the text above and the change: %s.", report.Totals(r.Files))
	if len(v.SelfImproved) > 0 {
		p.block("**The agent changed its own set-up. Read these first:**")
		p.codeList(v.SelfImproved, 1200)
	}
	p.files(r.Files, 5000)
	p.waivers(v, 2000)
	p.findings(forReviewers(r.Findings), false, 2000)
	facts := append(validatorFacts(v, a), approvalFact(a), unobserved)
	facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
	p.rows(len(facts), 2500, func(i int) string { return "- " + facts[i] })

	var passed []report.Rule
	for _, check := range v.Checks {
		hasNotice := slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Rule == check.Rule })
		if len(check.Waived) == 0 && !hasNotice {
			passed = append(passed, check.Rule)
		}
	}
	origin := fmt.Sprintf("Base %s, policy %s, digest %s", markdown.Code(r.Base), markdown.Code(v.Policy.Path), markdown.Code(r.Digest))
	p.block("<details><summary>%s passed in publish, a job where no agent ran</summary>", report.Count(len(passed), "rule"))
	p.block("%s.", codes(passed))
	p.block("%s.", origin)
	p.block("</details>")
	if runURL != "" {
		p.block("%s", link("The run", runURL))
	}
	return strings.TrimSpace(p.String())
}

// forReviewers leaves out the words that a notice quotes from a proposal. They
// have passed neither the policy's template nor the approval card.
func forReviewers(findings []report.Finding) (kept []report.Finding) {
	for _, f := range findings {
		if f.Rule == report.Proposal {
			f.Message = quotation().ReplaceAllString(f.Message, `"…"`)
		}
		if f.Rule != report.Ignored {
			kept = append(kept, f)
		}
	}
	return kept
}

var quotation = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"`) })

// waivers names each rule that the policy waived, with as many of its paths as fit.
func (p *page) waivers(v *judge.Verdict, budget int) {
	waived := slices.DeleteFunc(slices.Clone(v.Checks), func(c report.Check) bool { return len(c.Waived) == 0 })
	for _, check := range waived {
		p.block("**Waived by the policy:** %s, for %s:", markdown.Code(string(check.Rule)), report.Count(len(check.Waived), "file"))
		p.rows(len(check.Waived), budget/len(waived), func(i int) string { return "- " + markdown.Code(v.Secrets.Redact(check.Waived[i])) })
	}
}

// validatorFacts says on whose word each validator stands. Only one that ran
// the base's code, on a machine that the agent never touched, is a proof.
func validatorFacts(v *judge.Verdict, a Assurance) []string {
	var reading, running []string
	for _, validator := range v.Validators {
		if validator.ReadsChange() {
			reading = append(reading, validator.Name)
		} else {
			running = append(running, validator.Name)
		}
	}
	fact := func(names []string, format string) string {
		if len(names) == 0 {
			return ""
		}
		return fmt.Sprintf(format, codes(names))
	}
	if a.Verified {
		return []string{
			fact(running, "**Validators rerun on a fresh runner**, on the changed tree, whose code could make them pass: %s."),
			fact(reading, "**Proven** on a fresh runner, by validators that read the change with the base's code: %s."),
		}
	}
	return []string{
		fact(running, "**Validators reported by the agent's job**, not checked by publish, and run on the changed tree: %s."),
		fact(reading, "**Validators reported by the agent's job**, not checked by publish, that read the change: %s."),
	}
}

func approvalFact(a Assurance) string {
	switch {
	case a.ByOperator:
		return "**Approved** by the operator, from a terminal."
	case a.ApprovedBy != "":
		return "**Approved** by " + markdown.Code(a.ApprovedBy) + "."
	}
	return ""
}
