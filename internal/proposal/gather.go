package proposal

import (
	"cmp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

// Gather picks the agent's title and body, and renders the body. Its findings
// are only those that [Judge] cannot make from what it returns.
func Gather(p *policy.Policy, in Input, c Context) (AgentOutput, []report.Finding, error) {
	h, err := newChecker(p, c)
	if err != nil {
		return AgentOutput{}, nil, err
	}
	said := AgentOutput{Result: decode(in.Result), Proposals: decode(in.Proposals)}
	result := h.readResult(said.Result)
	var asked request
	for _, r := range h.readRequests(said.Proposals) {
		if r.kind == createPullRequest {
			asked = r
		}
	}

	written := decode(in.Body)
	said.Title = strings.ToValidUTF8(firstText(in.Title, asked.fields["title"], result.field("title")), "\ufffd")
	body := firstText(written, asked.fields["body"], result.field("body"), result.field("summary"))
	if h.templates.body != nil {
		if page, err := h.templates.body.render(result.data(said.Title, body)); err == nil {
			body = page.text
		}
	}
	said.Body = h.cleanBody(body)
	h.findSecrets(bodySource, said.Body)

	// Judge finds all of that again. It cannot find a secret that cleaning cut off, or in two.
	h = &checker{Context: c, reported: h.reported}
	if h.fits(bodySource, written) {
		h.findSecrets(bodySource, written)
	}
	if h.refused {
		said.Body = ""
	}
	return said, h.findings, nil
}

// decode returns a file's text, or "" if it is blank.
func decode(file []byte) string {
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), string(file)) // bad input gives U+FFFD, not an error
	return firstText(text)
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

// source is one of the agent's texts, as findings name it.
type source struct {
	rule report.Rule
	name string
}

var (
	titleSource = source{report.Title, "title"}
	bodySource  = source{report.Result, "pr-body.md"}
)

func (c Context) resultSource() source { return source{report.Result, cmp.Or(c.ResultName, "result")} }

func (c Context) proposalsSource() source {
	return source{report.Proposal, cmp.Or(c.ProposalsName, "proposals")}
}
