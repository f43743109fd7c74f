package proposal

import (
	"cmp"
	"fmt"
	"strconv"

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
