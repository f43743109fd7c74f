package proposal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/content/markdown"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

const (
	// MaxBytes caps each of the title, the body, the result and the proposals.
	MaxBytes = markdown.MaxBytes
	// MaxDepth caps the nesting of JSON.
	MaxDepth = 64
	// MaxProposals caps the lines of proposals that are not blank.
	MaxProposals = 1000

	// Lengths in runes. They leave room for what publish adds.
	maxTitle    = 250
	maxPullBody = 50_000
	maxPost     = 60_000
	maxNote     = 4_000

	maxNotes    = 50
	maxFindings = 100
)

// checker is one reading of what an agent said.
type checker struct {
	Context
	policy    *policy.Policy
	templates templates

	findings        []report.Finding
	reported        map[string]bool // secrets, each of which is reported once
	refused, leaked bool
}

func newChecker(p *policy.Policy, c Context) (*checker, error) {
	parsed, err := parseTemplates(p)
	return &checker{Context: c, policy: p, templates: parsed, reported: map[string]bool{}}, err
}

// Judge holds what an agent said to the policy, believing none of it. The plan
// may be carried out only if no finding is an error.
func Judge(p *policy.Policy, s AgentOutput, hasChange bool, c Context) (*Plan, []report.Finding, error) {
	h, err := newChecker(p, c)
	if err != nil {
		return nil, nil, err
	}
	if !h.fits(titleSource, s.Title) || !h.fits(bodySource, s.Body) {
		return &Plan{}, h.findings, nil
	}

	result := h.readResult(s.Result)
	h.checkResult(result, hasChange)
	plan := &Plan{Labels: slices.Clone(p.PullRequest.Labels), Finished: result.given()}
	h.planRequests(plan, h.readRequests(s.Proposals), hasChange)
	plan.Finished = plan.Finished && !plan.Incomplete

	h.findSecrets(titleSource, s.Title)
	h.findSecrets(bodySource, s.Body)
	if hasChange || result.given() || !h.isEmptyReport(s.Body) {
		plan.Body = h.cleanBody(s.Body)
	}
	words := words{h, result, strings.TrimSpace(s.Title), plan.Body, hasChange}
	words.checkBodyTemplate()
	plan.Title = words.pullTitle()
	plan.CommitMessage = cmp.Or(words.commitMessage(plan.CommitMessage), plan.Title)

	// A refused run still shows its report, and redaction knows no disguises.
	if h.leaked {
		plan = &Plan{Incomplete: plan.Incomplete}
	}
	return plan, h.findings, nil
}

// isEmptyReport reports whether a body is its template with nothing filled in.
func (h *checker) isEmptyReport(body string) bool {
	if h.templates.body == nil {
		return false
	}
	page, _ := h.templates.body.render(result{}.data("", ""))
	return body == h.cleanBody(page.text)
}

func (h *checker) options(maxRunes int) markdown.Options {
	o := markdown.Options{Forge: h.Forge, Repository: h.Repository, MaxRunes: maxRunes}
	for _, host := range h.policy.Links {
		o.Links = append(o.Links, string(host))
	}
	for _, account := range h.policy.Mentions {
		o.Mentions = append(o.Mentions, string(account))
	}
	return o
}

func (h *checker) cleanLine(text string) string { return markdown.Line(text, h.options(maxTitle)) }

// cleanBody cleans a pull request's body, the one text that may close an issue.
func (h *checker) cleanBody(text string) string {
	o := h.options(maxPullBody)
	if h.policy.PullRequest.ClosesIssue {
		o.Closes = h.Trigger
	}
	return clean(text, o)
}

// clean takes text from a source that fits, so the cut here only spares an error path.
func clean(text string, o markdown.Options) string {
	cleaned, _ := markdown.Clean(text[:min(len(text), markdown.MaxBytes)], o)
	return cleaned
}

func (h *checker) fits(from source, text string) bool {
	if len(text) > MaxBytes {
		h.refuse(from, 0, "have the agent write less; long output belongs in an artifact", "is larger than %s", policy.Size(MaxBytes))
	}
	return len(text) <= MaxBytes
}

func (h *checker) refuse(from source, line int, hint, format string, args ...any) {
	h.add(report.Finding{Rule: from.rule, Severity: report.Error, Path: from.name, Line: line, Message: fmt.Sprintf(format, args...), Hint: hint})
}

func (h *checker) notice(from source, line int, hint, format string, args ...any) {
	h.add(report.Finding{Rule: from.rule, Severity: report.Notice, Path: from.name, Line: line, Message: fmt.Sprintf(format, args...), Hint: hint})
}

// add keeps the list readable: past its limit, only what changes the outcome is added.
func (h *checker) add(f report.Finding) {
	decides := f.Severity == report.Error && (!h.refused || f.Rule == report.Secret && !h.leaked)
	if len(h.findings) < maxFindings || decides {
		h.findings = append(h.findings, f)
	}
	if f.Severity == report.Error {
		h.refused, h.leaked = true, h.leaked || f.Rule == report.Secret
	}
}
