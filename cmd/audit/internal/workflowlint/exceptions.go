package workflowlint

import (
	"fmt"
	"slices"

	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

// applyExceptions turns the findings that a policy accepts for a file into
// notices, and reports each of that file's exceptions that accepts nothing.
func applyExceptions(findings []report.Finding, file string, policies []*policy.Policy) []report.Finding {
	var onExceptions []report.Finding
	for _, p := range policies {
		for _, e := range p.WorkflowExceptions {
			switch {
			case e.File != file:
			case !slices.Contains(rules, report.Rule(e.Rule)):
				onExceptions = append(onExceptions, report.Finding{
					Rule: badException, Severity: report.Error, Path: p.Path,
					Message: fmt.Sprintf("the exception for %s names %q, which is not a rule of audit workflow", e.File, e.Rule),
					Hint:    "use the name in a finding's brackets, such as permissions",
				})
			case !accept(findings, e, p):
				onExceptions = append(onExceptions, Unused(p, e, "it has no such finding"))
			}
		}
	}
	return append(findings, onExceptions...)
}

func accept(findings []report.Finding, e policy.WorkflowException, p *policy.Policy) (matched bool) {
	for i, f := range findings {
		if f.Rule == report.Rule(e.Rule) {
			matched = true
			findings[i].Severity = report.Notice
			findings[i].Message += "; " + p.Path + " accepts this: " + e.Reason
		}
	}
	return matched
}

// Unused reports an exception that matches nothing, and so would hide a later mistake.
func Unused(p *policy.Policy, e policy.WorkflowException, why string) report.Finding {
	return report.Finding{
		Rule: badException, Severity: report.Notice, Path: p.Path,
		Message: fmt.Sprintf("the exception to %s for %s matches nothing: %s", e.Rule, e.File, why),
		Hint:    "remove it from workflow-exceptions, or correct it",
	}
}
