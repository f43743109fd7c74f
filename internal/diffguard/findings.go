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

// findingKind is what makes one finding a repeat of another. Severity is part
// of it, so that notices never crowd out an error.
type findingKind struct {
	rule     report.Rule
	severity report.Severity
}

// maxListed is one for a fault that is tolerated, since nobody is asked to mend each line.
func (k findingKind) maxListed() int {
	if k.severity == report.Notice && (k.rule == report.Whitespace || k.rule == report.HiddenText) {
		return 1
	}
	return maxRepeats
}

// add is [file.insist], unless the policy waives the finding's rule for the file.
func (f *file) add(finding report.Finding) *report.Finding {
	if slices.Contains(f.waived, finding.Rule) {
		return nil
	}
	if !f.waives(finding.Rule) {
		return f.insist(finding)
	}
	if finding.Severity == report.Error {
		f.waived = append(f.waived, finding.Rule)
	}
	return nil
}

// insist counts a finding, and lists it unless the file has enough of its kind.
// It returns the listed finding or nil, so that costly details are worked out
// only for what is shown.
func (f *file) insist(finding report.Finding) *report.Finding {
	if f.counts == nil {
		f.counts = map[findingKind]int{}
	}
	kind := findingKind{finding.Rule, finding.Severity}
	f.counts[kind]++
	if f.counts[kind] > kind.maxListed() {
		return nil
	}
	finding.Path = f.Path
	f.findings = append(f.findings, finding)
	return &f.findings[len(f.findings)-1]
}

// refuse adds an error on the file as a whole.
func (f *file) refuse(rule report.Rule, message, hint string) *report.Finding {
	return f.add(report.Finding{Rule: rule, Severity: report.Error, Message: message, Hint: hint})
}

// addAt adds a finding on a line of the new content.
func (f *file) addAt(line linediff.Span, finding report.Finding) {
	if listed := f.add(finding); listed != nil {
		listed.Line = line.Line
		listed.Excerpt = f.excerpt(f.edit.after, line)
	}
}

// refuseLine adds an error on a line of the new content.
func (f *file) refuseLine(rule report.Rule, line linediff.Span, message, hint string) {
	f.addAt(line, report.Finding{Rule: rule, Severity: report.Error, Message: message, Hint: hint})
}

func (f *file) refusedBy(rule report.Rule) bool { return f.counts[findingKind{rule, report.Error}] > 0 }

// allFindings lists the file's findings. The last of each capped kind counts the rest.
func (f *file) allFindings() []report.Finding {
	listed := map[findingKind]int{}
	for i, finding := range f.findings {
		kind := findingKind{finding.Rule, finding.Severity}
		listed[kind]++
		if more := f.counts[kind] - kind.maxListed(); more > 0 && listed[kind] == kind.maxListed() {
			f.findings[i].Message += fmt.Sprintf(" (and %d more in this file)", more)
		}
	}
	return f.findings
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
func orPermit(fix string, rule report.Rule) string {
	return fix + ", or add permit: [" + string(rule) + "] to the path's allow entry"
}
