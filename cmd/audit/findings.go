package main

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/cli"
	"github.com/airlock/airlock/internal/report"
)

const sarifFormat cli.Format = "sarif"

type object = map[string]any

// printFindings prints findings that concern no change, such as a workflow's.
func printFindings(out *cli.Printer, findings []report.Finding, format cli.Format) error {
	r := report.Report{Verdict: report.Accepted}
	r.Add(findings...)
	r = r.Redacted(out.Redact) // before any escaping, after which a secret would not be known
	out.Actions.Annotate(r.Findings)
	switch format {
	case cli.JSON:
		return out.JSON(object{"verdict": r.Verdict, "findings": r.Findings})
	case sarifFormat:
		return out.JSON(sarif(r.Findings))
	}
	var text strings.Builder
	report.WriteFindings(&text, r.Findings)
	if r.Refused() {
		return out.Text(text.String() + r.Headline() + "\n")
	}
	return out.Text(text.String() + "no problems\n")
}

// sarif renders findings as a SARIF 2.1.0 log, which code scanning takes.
func sarif(findings []report.Finding) object {
	// SARIF reads brackets in a message as a link.
	plain := strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)
	levels := map[report.Severity]string{report.Error: "error", report.Notice: "note"}
	var seen []report.Rule
	var rules, results []object
	for _, f := range findings {
		if !slices.Contains(seen, f.Rule) {
			seen = append(seen, f.Rule)
			rules = append(rules, object{"id": f.Rule})
		}
		results = append(results, object{
			"ruleId":  f.Rule,
			"level":   levels[f.Severity],
			"message": object{"text": plain.Replace(f.Advice())},
			"locations": []object{{"physicalLocation": object{
				"artifactLocation": object{"uri": (&url.URL{Path: filepath.ToSlash(f.Path)}).String()},
				"region":           object{"startLine": max(f.Line, 1)},
			}}},
		})
	}
	return object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs":    []object{{"tool": object{"driver": object{"name": "Airlock", "rules": rules}}, "results": results}},
	}
}
