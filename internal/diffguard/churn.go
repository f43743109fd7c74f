package diffguard

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/airlock/airlock/internal/change/linediff"
	"github.com/airlock/airlock/internal/report"
)

const (
	minChurnLines = 10      // a smaller diff hides nothing
	maxChurnBytes = 4 << 20 // of both versions, which are copied; nobody reviews more by eye
	maxChurnSpots = 10      // places that the notice names
)

// checkChurn points at the real edits in a file that was mostly reformatted.
func checkChurn(f *file) {
	c := f.edit
	if c.Added == 0 || c.Deleted == 0 || c.Changed() < minChurnLines || len(c.before.data)+len(c.after.data) > maxChurnBytes {
		return
	}
	var spots []string
	substantial := 0
	for _, hunk := range linediff.DiffWithin(squeeze(c.before.text()), squeeze(c.after.text()), f.effort).Hunks {
		deleted, _, _ := inkedLines(hunk.Old)
		added, first, last := inkedLines(hunk.New)
		substantial += added + deleted
		if 2*substantial >= c.Changed() {
			return
		}
		switch {
		case added > 1:
			spots = append(spots, fmt.Sprintf("lines %d-%d", first, last))
		case added == 1:
			spots = append(spots, fmt.Sprintf("line %d", first))
		case deleted > 0:
			spots = append(spots, fmt.Sprintf("a deletion before line %d", hunk.New.Line))
		}
	}
	if more := len(spots) - maxChurnSpots; more > 0 {
		spots = append(spots[:maxChurnSpots], fmt.Sprintf("and %d more", more))
	}
	message := fmt.Sprintf("all %d changed lines differ only in white space", c.Changed())
	if substantial > 0 {
		message = fmt.Sprintf("%d of %d changed lines differ only in white space; what really changed: %s",
			c.Changed()-substantial, c.Changed(), strings.Join(spots, ", "))
	}
	f.add(report.Notice, message, "review with white space hidden, but mind where it has meaning, as in Python, YAML and strings")
}

// squeeze drops all white space but the line breaks, so that lines keep their numbers.
func squeeze(text []byte) []byte {
	squeezed := make([]byte, 0, len(text)+1)
	for _, c := range withoutMark(text) {
		if c != ' ' && c != '\t' && c != '\r' {
			squeezed = append(squeezed, c)
		}
	}
	if !bytes.HasSuffix(squeezed, []byte("\n")) {
		squeezed = append(squeezed, '\n')
	}
	return squeezed
}

// inkedLines counts the lines of squeezed text that are not blank.
func inkedLines(span linediff.Span) (count, first, last int) {
	for line := range span.Lines() {
		if len(line.Text) > len("\n") {
			count++
			if count == 1 {
				first = line.Line
			}
			last = line.Line
		}
	}
	return count, first, last
}
