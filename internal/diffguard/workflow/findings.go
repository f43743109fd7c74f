package workflow

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/airlock/airlock/internal/report"
)

// Findings collects what is said about one workflow.
type Findings struct {
	File string
	list []report.Finding
}

// Add records a finding on a line, or with 0 on the whole file.
func (f *Findings) Add(rule report.Rule, severity report.Severity, line int, hint, format string, args ...any) {
	f.list = append(f.list, report.Finding{Rule: rule, Severity: severity, Path: f.File, Line: line, Message: fmt.Sprintf(format, args...), Hint: hint})
}

// Sorted returns them by line, and without the repeats that aliases make.
func (f *Findings) Sorted() []report.Finding {
	slices.SortFunc(f.list, func(a, b report.Finding) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
	f.list = slices.Compact(f.list)
	return f.list
}
