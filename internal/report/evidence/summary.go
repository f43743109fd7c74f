package evidence

import (
	"strings"

	"github.com/airlock/airlock/internal/content/markdown"
	"github.com/airlock/airlock/internal/judge"
	"github.com/airlock/airlock/internal/report"
)

// These budgets, in bytes, keep a card and a summary together below the
// runner's 1 MiB. A cut there could fall inside code, and bring its start to life.
const (
	cardBudget   = 450_000
	reportBudget = 250_000 // above the longest body
	tableBudget  = 100_000
	listBudget   = 20_000
)

// Summary is a phase's step summary. It takes a redacted report; v is nil if
// the run was not judged. The agent's words come last, so that they can
// neither displace the digest and the ledger's head nor pass for them.
func Summary(phase string, r report.Report, v *judge.Verdict) string {
	var p page
	p.block("## Airlock %s: %s", phase, r.Headline())
	if r.Error != "" {
		p.block("The step could not finish:\n\n%s", markdown.Block(report.Inert(r.Error)))
	}
	p.outcome(r)
	p.findings(r.Findings, true, tableBudget)
	p.files(r.Files, tableBudget)
	if v != nil {
		p.waivers(v, listBudget)
	}
	if r.Digest != "" && r.Verdict != report.Refused {
		p.block("Digest: %s", markdown.Code(r.Digest))
	}
	if r.LedgerHead != "" {
		p.block("Ledger head: %s", markdown.Code(r.LedgerHead))
	}
	p.block(unobserved)
	if v != nil {
		p.agentReport(v, r)
	}
	return p.String()
}

func (p *page) outcome(r report.Report) {
	if r.DryRun {
		p.block("This was a dry run: nothing was written.")
	}
	p.writes(r)
}

func (p *page) writes(r report.Report) {
	p.rows(len(r.Writes), listBudget, func(i int) string {
		return "- " + describe(r.Writes[i], r.DryRun)
	})
	if pull := r.PullRequest; r.Untouched() {
		p.block("The %s was left as it is (%s).", link("pull request", pull.URL), markdown.Code(r.Operation))
	}
}

// describe keeps a label's name, which the agent may have chosen, out of the link's text.
func describe(w report.Write, dryRun bool) string {
	name := w.Name
	w.Name = ""
	text := link(w.Describe(dryRun), w.URL)
	if name != "" {
		text += ": " + markdown.Code(name)
	}
	return text
}

func link(text, url string) string {
	if url == "" {
		return text
	}
	return "[" + text + "](<" + url + ">)"
}

// agentReport shows what the agent said, unless that is what was refused.
func (p *page) agentReport(v *judge.Verdict, r report.Report) {
	for _, f := range r.Findings {
		if f.Rule == report.Secret && f.Severity == report.Error {
			return
		}
	}
	var parts []string
	if strings.TrimSpace(v.Plan.Body) != "" {
		parts = append(parts, "### The agent's report\n\n"+v.Plan.Body)
	}
	for _, note := range v.Plan.Notes {
		parts = append(parts, "### The agent says: "+markdown.Code(note.Kind)+"\n\n"+note.Text)
	}
	if len(parts) > 0 {
		p.block("---\n\nThe agent wrote all that follows.")
		p.rows(len(parts), reportBudget, func(i int) string { return parts[i] + "\n" })
	}
}
