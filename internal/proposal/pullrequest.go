package proposal

import (
	"cmp"
	"strings"

	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

func readPullRequest(e Entry) []Post {
	settings := e.policy.PullRequest
	e.proposed.title, e.proposed.body = e.text("title"), e.text("body")
	e.plan.Labels = e.chosenLabels("pull-request", settings.Labels, settings.AllowedLabels)
	return nil
}

func grantPush(p *policy.Policy) Grant {
	if p.FollowUp == nil {
		return Grant{}
	}
	return Grant{Max: 1}
}

func readPush(e Entry) []Post {
	message := strings.ReplaceAll(strings.TrimSpace(e.text("message")), "\r\n", "\n")
	e.proposed.commitMessage, _, _ = strings.Cut(message, "\n\n")
	return nil
}

// planPullRequest renders the agent's title and body, either of which may be "".
func (c *checker) planPullRequest(title, body string) {
	description := page{text: body}
	// With no change the body is only a report, and a template with nothing in it reports nothing.
	if c.templates.body != nil && (c.HasChange || c.result.given() || body != "") {
		description = c.render(c.templates.body, "body", title, body)
		c.findSecrets(bodyPlace, description.text) // a template can join a secret's halves
	}
	options := c.options(maxPullBody)
	if c.policy.PullRequest.ClosesIssue {
		options.Closes = c.Issue
	}
	c.plan.Body = c.clean(bodyPlace, description, options)
	c.plan.Title = c.finishLine(c.templatedTitle(title, body))
	c.plan.CommitMessage = cmp.Or(c.finishLine(c.commitMessage(title, body)), c.plan.Title)
	c.plan.Uncut = c.plan.Title + "\n" + description.text
	c.checkTitleMatch(title)
}

func (c *checker) finishLine(line page) string {
	c.findSecrets(titlePlace, line.text)
	return c.cleanLine(titlePlace, line)
}

// render fills a template. Field is the one of title and body that it is for.
func (c *checker) render(t *textTemplate, field, title, body string) page {
	page, err := t.renderOnce(c.result.data(title, body), field)
	// Without a change no title is used, and without a result no template can be expected to fit.
	matters := c.result.given() && (c.HasChange || field == "body") || c.HasChange && !c.StillWorking
	if err != nil && matters && !c.result.broken && !c.leaked {
		c.refuse(c.resultPlace(), "give the result the shape that the template expects, and require it with result.schema", "%v", err)
	}
	return page
}

func (c *checker) plainTitle() string { return "Changes from " + c.policy.Name() }

// templatedTitle passes over a template that lacks the agent's words, where a fallback serves better.
func (c *checker) templatedTitle(title, body string) page {
	fallback := c.policy.PullRequest.FallbackTitle
	untemplated := page{text: firstText(title, fallback, c.plainTitle())}
	if c.templates.title == nil {
		return untemplated
	}
	line := c.render(c.templates.title, "title", cmp.Or(title, c.plainTitle()), body)
	switch {
	case firstText(line.text) == "":
		return untemplated
	case title != "":
	case line.hasGap && (fallback != "" || !c.result.given()):
		return untemplated
	case fallback != "" && strings.Contains(line.text, c.plainTitle()):
		return untemplated
	}
	return line
}

// commitMessage is empty where the title should serve. A message that the agent
// proposed stands in for its title, and so passes through the same template.
func (c *checker) commitMessage(title, body string) page {
	proposed := c.proposed.commitMessage
	if t := c.templates.commitMessage; t != nil {
		line := c.render(t, "title", cmp.Or(proposed, title, c.policy.PullRequest.FallbackTitle, c.plainTitle()), body)
		if line.hasGap && !c.result.given() {
			return page{}
		}
		return line
	}
	if proposed == "" {
		return page{}
	}
	return c.templatedTitle(proposed, body)
}

func (c *checker) checkTitleMatch(agentTitle string) {
	match := c.policy.PullRequest.TitleMatch.Regexp
	isUsed := c.HasChange && (!c.FollowUp || c.templates.commitMessage == nil && c.proposed.commitMessage == "")
	if match == nil || !isUsed || c.leaked || c.StillWorking && agentTitle == "" || match.MatchString(c.plan.Title) {
		return
	}
	hint := "tell the agent the form in its prompt, or add the fixed part with pull-request.title"
	if agentTitle == "" {
		hint = "the agent gave no title; have it give one, or set pull-request.fallback-title to one that matches"
	}
	c.refuse(place{rule: report.Title}, hint, "the title %q does not match %s", c.plan.Title, match)
}
