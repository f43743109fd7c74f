package proposal

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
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
	// MaxProposals caps the proposals of one run.
	MaxProposals = 1000

	// Lengths in runes. They leave room for what publish adds.
	maxTitle    = 250
	maxPullBody = 50_000
	maxPost     = 60_000
	maxNote     = 4_000

	maxNotes = 50
)

// Judge holds what an agent said to the policy, believing none of it, and
// renders the policy's templates. The plan may be carried out only if no
// finding is an error. Its error is a bad template.
func Judge(p *policy.Policy, agent AgentOutput, run Context) (*Plan, []report.Finding, error) {
	templates, err := parseTemplates(p)
	if err != nil {
		return nil, nil, err
	}
	c := &checker{Context: run, policy: p, templates: templates, reported: map[string]bool{}}
	if !c.fits(titlePlace, agent.Title) || !c.fits(bodyPlace, agent.Body) {
		return &Plan{}, c.findings, nil
	}

	c.plan = &Plan{Labels: slices.Clone(p.PullRequest.Labels)}
	c.readResult(agent.Result)
	c.planEntries(c.readEntries(agent.Proposals))
	c.plan.Finished = (c.plan.Finished || c.result.given()) && !c.plan.Incomplete

	c.findSecrets(titlePlace, agent.Title)
	c.findSecrets(bodyPlace, agent.Body)
	title := strings.TrimSpace(firstText(agent.Title, c.proposed.title, c.result.field("title"), c.proposed.commitMessage))
	body := firstText(agent.Body, c.proposed.body, c.result.field("body"), c.result.field("summary"))
	c.planPullRequest(title, body)
	c.planTemplatedComment(title, body)
	c.reportUnusedBody(agent.Body)

	// A refused run still shows its report, and redaction knows no disguises.
	if c.leaked {
		return &Plan{Incomplete: c.plan.Incomplete}, c.findings, nil
	}
	return c.plan, c.findings, nil
}

// planTemplatedComment makes the comment from comment.body, where the agent
// said something and proposed none.
func (c *checker) planTemplatedComment(title, body string) {
	if c.templates.comment == nil || len(Of[Comment](c.plan)) > 0 || body == "" && !c.result.given() {
		return
	}
	comment := c.render(c.templates.comment, "body", title, body)
	if firstText(comment.text) == "" {
		return
	}
	c.findSecrets(bodyPlace, comment.text) // a template can join a secret's halves
	// The agent asked for no comment, so a schedule's run must not lose its change to one.
	if c.NoSubject && c.policy.AllowsChanges() {
		c.notice(bodyPlace, "to post it, name an issue with --issue", "comment.body is left out, since no issue or pull request triggered this run")
		return
	}
	kind := Kinds[slices.IndexFunc(Kinds, func(k Kind) bool { return k.Type == AddComment })]
	c.addPosts(kind, Comment{c.clean(bodyPlace, comment, c.options(maxPost))})
}

// reportUnusedBody speaks of a body that no run of this kind can post.
func (c *checker) reportUnusedBody(body string) {
	const hint = `to post it, set comment.body in the policy, as in comment: {body: "{{.body}}"}`
	switch {
	case firstText(body) == "" || c.templates.comment != nil:
	case !c.policy.AllowsChanges():
		c.notice(bodyPlace, hint, "the body is only in the step summary, since this policy opens no pull request and has no comment.body")
	case c.FollowUp:
		c.notice(bodyPlace, hint, "the body is only in the step summary, since a follow-up keeps the description and the policy has no comment.body")
	}
}

// firstText returns the first value that is text and not blank.
func firstText(values ...any) string {
	for _, value := range values {
		if text, _ := value.(string); strings.TrimSpace(text) != "" {
			return text
		}
	}
	return ""
}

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
