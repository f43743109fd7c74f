package evidence

import (
	"fmt"
	"slices"
	"strings"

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

// Footer is publish's evidence at the end of a pull request's body. The
// budgets keep it within the room that the agent's text leaves.
func Footer(j *judge.Judgement, r report.Report, a Assurance) string {
	r = r.Redacted(j.Secrets.Redact)
	var p page
	p.block("---\n\n### Airlock evidence")
	if len(j.SelfImproved) > 0 {
		p.block("**The agent changed its own set-up. Read these first:**")
		p.codeList(j.SelfImproved, 1500)
	}
	p.files(r.Files, 6000)
	p.block("%s. An agent wrote the change and the text above.", report.Totals(r.Files))
	p.findings(slices.DeleteFunc(r.Findings, func(f report.Finding) bool { return f.Rule == report.Ignored }), false, 2500)

	facts := append([]string{"**Checked by publish**, in a job where no agent ran: " + codes(j.Rules) + "."}, assurances(j, a)...)
	origin := fmt.Sprintf("Base %s, policy %s, digest %s", markdown.Code(r.Base), markdown.Code(j.Policy.Path), markdown.Code(r.Digest))
	if url := j.Env.RunURL(); url != "" {
		origin += fmt.Sprintf(", [run](<%s>)", url)
	}
	p.rows(len(facts), 3000, func(i int) string { return "- " + facts[i] })
	p.block("%s.", origin)
	return strings.TrimSpace(p.String())
}

// assurances says what publish did not check itself, and on whose word each stands.
func assurances(j *judge.Judgement, a Assurance) []string {
	var facts, names []string
	for _, v := range j.Validators {
		names = append(names, v.Name)
	}
	switch {
	case len(names) > 0 && a.Verified:
		facts = append(facts, "**Validators rerun on a fresh runner:** "+codes(names)+".")
	case len(names) > 0:
		facts = append(facts, "**Validators reported by the agent's job**, not checked by publish: "+codes(names)+".")
	}
	switch {
	case a.ByOperator:
		facts = append(facts, "**Approved** by the operator, from a terminal.")
	case a.ApprovedBy != "":
		facts = append(facts, "**Approved** by "+markdown.Code(a.ApprovedBy)+".")
	}
	return append(facts, unobserved)
}
