package diffguard

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/airlock/airlock/internal/change/linediff"
	"github.com/airlock/airlock/internal/content/document"
	"github.com/airlock/airlock/internal/report"
)

func checkSyntax(f *file) {
	format := formatOf(f.Path)
	if format == "" || !f.New.IsRegular() || isTemplate(f.Path, f.New.Data) {
		return
	}
	before, hasBaseline := f.baseline()
	if hasBaseline && bytes.Equal(before, f.New.Data) {
		return
	}
	duplicates, failure := f.parse(format, f.New.Data)
	if failure != nil && f.dialect(format) != format {
		format = document.JSONC
		duplicates, failure = f.parse(format, f.New.Data)
	}
	if failure == nil && len(duplicates) == 0 {
		return
	}
	severity, hint := report.Error, f.orPermit("correct the syntax")
	if f.isTestData() {
		severity, hint = report.Notice, "correct the syntax, unless a test needs it so"
	}
	// A baseline that is too costly to parse is taken to have parsed.
	had, oldFailure := f.parseBaseline(format)
	if failure != nil && (oldFailure == nil || oldFailure.Cause != document.Malformed) {
		f.reportUnread(severity, format, failure, hint, f.orPermit(splitHint))
	}
	for _, d := range gained(duplicates, had, func(d document.Duplicate) string { return d.Key }) {
		if finding := f.add(severity, "a key appears twice: ", "keep one; programs disagree on which counts"); finding != nil {
			finding.Message += f.detail(d.Key)
			finding.Line = d.Line
			finding.Excerpt = f.excerpt(f.edit.after, f.line(d.Line))
		}
	}
}

// gained returns the faults that are left once each of the base's has excused one of its own identity.
func gained[Fault any](found, had []Fault, identity func(Fault) string) []Fault {
	excuses := map[string]int{}
	for _, fault := range had {
		excuses[identity(fault)]++
	}
	return slices.DeleteFunc(found, func(fault Fault) bool {
		excuses[identity(fault)]--
		return excuses[identity(fault)] >= 0
	})
}

// baseline is what the base had of this file in the same format.
func (f *file) baseline() (data []byte, ok bool) {
	return f.fresh.before.data, f.origin != "" && formatOf(f.origin) == formatOf(f.Path)
}

func (f *file) parseBaseline(format document.Format) ([]document.Duplicate, *document.Error) {
	if before, ok := f.baseline(); ok {
		return f.parse(format, before)
	}
	return nil, nil
}

// dialect is a file's format, but JSON that already had comments may keep them.
func (f *file) dialect(named document.Format) document.Format {
	if named != document.JSON {
		return named
	}
	if _, strict := f.parseBaseline(named); strict == nil {
		return named
	}
	if _, lenient := f.parseBaseline(document.JSONC); lenient != nil {
		return named
	}
	return document.JSONC
}

const splitHint = "split the file or the change"

// reportUnread says why the new content cannot be read.
func (f *file) reportUnread(severity report.Severity, format document.Format, failure *document.Error, ifMalformed, ifCostly string) {
	message, hint := fmt.Sprintf("the file cannot be checked as %s: %s", format, failure.Message), ifCostly
	if failure.Cause == document.Malformed {
		message, hint = fmt.Sprintf("the file is not valid %s: %s", format, f.detail(failure.Message)), ifMalformed
	}
	f.addAt(f.line(failure.Line), severity, message, hint)
}

// line finds a line of the new content by its number. Past the end is the last line; 0 is none.
func (f *file) line(number int) (found linediff.Span) {
	for line := range linediff.Whole(f.edit.after.text()).Lines() {
		if line.Line > number {
			break
		}
		found = line
	}
	return found
}
