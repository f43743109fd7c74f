package proposal

import (
	"cmp"
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/content/markdown"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

const maxFindings = 100

// checker is one reading of what an agent said.
type checker struct {
	Context
	policy    *policy.Policy
	templates templates

	result   result
	proposed struct{ title, body, commitMessage string } // raw, from the proposals
	plan     *Plan

	findings        []report.Finding
	reported        map[string]bool // secrets, each of which is reported once
	refused, leaked bool
}

// place is where in the agent's texts a finding is, and under which rule.
type place struct {
	rule report.Rule
	name string
	line int // 0 for the whole text
}

func (p place) onLine(line int) place { return place{p.rule, p.name, line} }

var (
	titlePlace = place{rule: report.Title, name: "title"}
	bodyPlace  = place{rule: report.Result, name: "pr-body.md"}
)

func (c Context) resultPlace() place {
	return place{rule: report.Result, name: cmp.Or(c.ResultName, "result")}
}

func (c Context) proposalsPlace() place {
	return place{rule: report.Proposal, name: cmp.Or(c.ProposalsName, "proposals")}
}

func (c *checker) options(maxRunes int) markdown.Options {
	o := markdown.Options{Forge: c.Forge, Repository: c.Repository, MaxRunes: maxRunes}
	for _, host := range c.policy.Links {
		o.Links = append(o.Links, string(host))
	}
	for _, account := range c.policy.Mentions {
		o.Mentions = append(o.Mentions, string(account))
	}
	return o
}

// clean makes Markdown inert, and says so if that cut it.
func (c *checker) clean(at place, text string, o markdown.Options) string {
	// The text is from a source that fits, so the cut here only spares an error path.
	cleaned, _ := markdown.Clean(text[:min(len(text), markdown.MaxBytes)], o)
	if markdown.WasCut(cleaned) {
		c.reportCut(at, o.MaxRunes)
	}
	return cleaned
}

// cleanLine is clean for a title or a commit message.
func (c *checker) cleanLine(at place, text string) string {
	if utf8.RuneCountInString(text) > maxTitle {
		c.reportCut(at, maxTitle)
	}
	return markdown.Line(text, c.options(maxTitle))
}

func (c *checker) reportCut(at place, limit int) {
	c.notice(at, "have the agent write less; the handoff has the whole text", "the text is cut to %d characters", limit)
}

func (c *checker) fits(at place, text string) bool {
	if len(text) > MaxBytes {
		c.refuse(at, "have the agent write less; long output belongs in an artifact", "is larger than %s", policy.Size(MaxBytes))
	}
	return len(text) <= MaxBytes
}

// quoted puts an agent's word in a finding. Redaction would miss a secret that is cut or disguised.
func (c *checker) quoted(word string) string {
	if c.leaked || len(word) > 100 {
		return `"…"`
	}
	return strconv.Quote(word)
}

func (c *checker) refuse(at place, hint, format string, args ...any) {
	c.add(at.finding(report.Error, hint, fmt.Sprintf(format, args...)))
}

func (c *checker) notice(at place, hint, format string, args ...any) {
	c.add(at.finding(report.Notice, hint, fmt.Sprintf(format, args...)))
}

func (p place) finding(severity report.Severity, hint, message string) report.Finding {
	return report.Finding{Rule: p.rule, Severity: severity, Path: p.name, Line: p.line, Message: message, Hint: hint}
}

// add keeps the list readable: past its limit, only what changes the outcome is added.
func (c *checker) add(f report.Finding) {
	isError := f.Severity == report.Error
	isLeak := isError && f.Rule == report.Secret
	if len(c.findings) < maxFindings || isError && !c.refused || isLeak && !c.leaked {
		c.findings = append(c.findings, f)
	}
	c.refused = c.refused || isError
	c.leaked = c.leaked || isLeak
}
