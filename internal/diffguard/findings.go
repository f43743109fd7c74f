package diffguard

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/change/linediff"
	"github.com/airlock/airlock/internal/content/secrets"
	"github.com/airlock/airlock/internal/report"
)

const (
	maxRepeats = 5   // findings of one rule that are listed for one file
	maxQuoted  = 200 // bytes of a file that a finding repeats
)

// tally is what the rule in hand has found in one file.
type tally struct {
	rule            report.Rule
	listed          []report.Finding
	errors, notices int  // listed or not; apart, so that notices never crowd out an error
	waived          bool // the rule would have refused the file, but for the policy
}

// count returns how many findings of a severity there are, and how many of them are listed at most.
func (t *tally) count(severity report.Severity) (count *int, most int) {
	switch {
	case severity == report.Error:
		return &t.errors, maxRepeats
	case t.rule == report.Whitespace, t.rule == report.HiddenText: // nobody is asked to mend each tolerated line
		return &t.notices, 1
	}
	return &t.notices, maxRepeats
}

// summarize returns the listed findings. The last of each severity counts the rest.
func (t *tally) summarize() []report.Finding {
	for i, finding := range slices.Backward(t.listed) {
		if count, most := t.count(finding.Severity); *count > most {
			t.listed[i].Message += fmt.Sprintf(" (and %d more in this file)", *count-most)
			*count = most
		}
	}
	return t.listed
}

// add is [file.insist], unless the policy waives the rule for the file.
func (f *file) add(severity report.Severity, message, hint string) *report.Finding {
	if !f.waived && !f.waives(f.rule) {
		return f.insist(severity, message, hint)
	}
	f.waived = f.waived || severity == report.Error
	return nil
}

// insist counts a finding, and lists it unless the file has enough of its kind.
// It returns the listed finding or nil, so that costly details are worked out
// only for what is shown.
func (f *file) insist(severity report.Severity, message, hint string) *report.Finding {
	count, most := f.count(severity)
	*count++
	if *count > most {
		return nil
	}
	f.listed = append(f.listed, report.Finding{Rule: f.rule, Severity: severity, Path: f.Path, Message: message, Hint: hint})
	return &f.listed[len(f.listed)-1]
}

// refuse adds an error.
func (f *file) refuse(message, hint string) *report.Finding {
	return f.add(report.Error, message, hint)
}

// addAt adds a finding on a line of the new content.
func (f *file) addAt(line linediff.Span, severity report.Severity, message, hint string) {
	if listed := f.add(severity, message, hint); listed != nil {
		listed.Line = line.Line
		listed.Excerpt = f.excerpt(f.edit.after, line)
	}
}

// excerpt quotes a line, unless any of it is part of a secret. The whole
// content is scanned, since one line of a private key looks like nothing.
func (f *file) excerpt(of *content, line linediff.Span) string {
	for _, match := range f.secretsIn(of) {
		if match.Start < line.End() && line.Offset < match.End {
			return ""
		}
	}
	return f.quote(string(bare(line)))
}

// detail passes on a parser's words about the new content. A parser may repeat
// any piece of it, cut or escaped past redacting, so a file with a secret gets none.
func (f *file) detail(words string) string {
	for _, match := range f.secretsIn(f.edit.after) {
		if match.Kind != secrets.Generic {
			return "details are withheld, as the file holds a secret"
		}
	}
	return f.quote(words)
}

// quote redacts first and shortens second, or the start of a secret could survive.
func (f *file) quote(text string) string {
	text = f.in.Secrets.Redact(text)
	if len(text) <= maxQuoted {
		return text
	}
	end := maxQuoted
	for end > maxQuoted-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "…"
}

// orPermit ends a hint with how to waive the rule.
func (t *tally) orPermit(fix string) string {
	return fix + ", or add permit: [" + string(t.rule) + "] to the path's allow entry"
}
