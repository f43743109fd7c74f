package proposal

import (
	"cmp"
	"strings"

	"github.com/airlock/airlock/internal/report"
)

// words is what a title and a commit message are made from. Without a change
// neither is used, so neither can refuse the run.
type words struct {
	*checker
	result      result
	title, body string // the agent's
	hasChange   bool
}

func (w words) render(t *textTemplate, title string, needed bool) page {
	page, err := t.render(w.result.data(title, w.body))
	if err != nil && needed && !w.result.broken && !w.leaked {
		w.refuse(w.resultSource(), 0, "give the result the shape that the template expects, and require it with result.schema", "%v", err)
	}
	return page
}

// checkBodyTemplate reports the error that [Gather] passed over, not knowing whether it matters.
func (w words) checkBodyTemplate() {
	if w.templates.body != nil {
		w.render(w.templates.body, w.title, w.hasChange || w.result.given())
	}
}

func (w words) plainTitle() string { return "Changes from " + w.policy.Name() }

func (w words) pullTitle() string {
	settings := w.policy.PullRequest
	title := firstText(w.templatedTitle(), w.title, settings.FallbackTitle, w.plainTitle())
	w.findSecrets(titleSource, title) // a template can join a secret's halves
	title = w.cleanLine(title)

	if match := settings.TitleMatch.Regexp; match != nil && w.hasChange && !w.leaked && !match.MatchString(title) {
		hint := "tell the agent the form in its prompt, or add the fixed part with pull-request.title"
		if w.title == "" {
			hint = "the agent gave no title; have it give one, or set pull-request.fallback-title to one that matches"
		}
		w.refuse(source{rule: report.Title}, 0, hint, "the title %q does not match %s", title, match)
	}
	return title
}

// templatedTitle is empty where the template lacks the agent's words and a fallback serves better.
func (w words) templatedTitle() string {
	if w.templates.title == nil {
		return ""
	}
	page := w.render(w.templates.title, cmp.Or(w.title, w.plainTitle()), w.hasChange)
	hasFallback := w.policy.PullRequest.FallbackTitle != ""
	switch {
	case w.title != "":
	case page.hasGap && (hasFallback || !w.result.given()):
		return ""
	case hasFallback && strings.Contains(page.text, w.plainTitle()):
		return ""
	}
	return page.text
}

// commitMessage prefers the message of a follow-up's push. It is empty where the title should serve.
func (w words) commitMessage(pushed string) string {
	message := pushed
	if t := w.templates.commitMessage; t != nil && message == "" {
		page := w.render(t, cmp.Or(w.title, w.policy.PullRequest.FallbackTitle, w.plainTitle()), w.hasChange)
		if !page.hasGap || w.result.given() {
			message = page.text
		}
	}
	w.findSecrets(titleSource, message)
	return w.cleanLine(message)
}
