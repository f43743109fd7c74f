package diffguard

import (
	"bytes"
	"fmt"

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
	fault := report.Errorf(report.Syntax, orPermit("correct the syntax", report.Syntax), "")
	if f.isTestData() {
		fault = report.Noticef(report.Syntax, "correct the syntax, unless a test needs it so", "")
	}
	if failure == nil {
		f.reportGainedKeys(fault, format, duplicates)
		return
	}
	// A baseline that is too costly to parse is taken to have parsed.
	if _, had := f.parseBaseline(format); had == nil || had.Cause != document.Malformed {
		f.reportUnread(fault, format, failure)
	}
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

// reportUnread completes a fault with why the new content cannot be read.
func (f *file) reportUnread(fault report.Finding, format document.Format, failure *document.Error) {
	if failure.Cause == document.Malformed {
		fault.Message = fmt.Sprintf("the file is not valid %s: %s", format, f.detail(failure.Message))
	} else {
		fault.Message = fmt.Sprintf("the file cannot be checked as %s: %s", format, failure.Message)
		fault.Hint = "split the file or the change"
		if fault.Rule == report.Syntax {
			fault.Hint = orPermit(fault.Hint, report.Syntax)
		}
	}
	f.addAt(f.line(failure.Line), fault)
}

// reportGainedKeys completes a fault for each duplicate key that the base did not have.
func (f *file) reportGainedKeys(fault report.Finding, format document.Format, duplicates []document.Duplicate) {
	had := map[string]int{}
	old, _ := f.parseBaseline(format)
	for _, d := range old {
		had[d.Key]++
	}
	fault.Hint = "keep one; programs disagree on which counts"
	for _, d := range duplicates {
		if had[d.Key] > 0 {
			had[d.Key]--
		} else if finding := f.add(fault); finding != nil {
			finding.Message = "a key appears twice: " + f.detail(d.Key)
			finding.Line = d.Line
			finding.Excerpt = f.excerpt(f.edit.after, f.line(d.Line))
		}
	}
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
