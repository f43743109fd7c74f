package cli

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/report"
)

type object = map[string]any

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
