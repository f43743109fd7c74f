package proposal

import (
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
