package proposal

import (
	"strings"

	"github.com/airlock/airlock/internal/content/markdown"
	"github.com/airlock/airlock/internal/policy"
)

// Post is one thing to write on the forge, beside the change.
type Post interface {
	// Show gives all of it for the approval card: a heading in Markdown, and its text.
	Show() (heading, text string)
}

// Comment is a comment on the run's issue or pull request.
type Comment struct{ Body string }

// Show implements [Post].
func (c Comment) Show() (heading, text string) { return "Comment", c.Body }

func grantComments(p *policy.Policy) Grant {
	if p.Comment == nil {
		return Grant{}
	}
	return grantOf(p.Comment.Output)
}

func readComment(e Entry) []Post { return []Post{Comment{e.Markdown("body")}} }

// Issue is an issue to file. Its title has the policy's prefix.
type Issue struct {
	Title, Body string
	Labels      []string // with the policy's own
}

// Show implements [Post].
func (i Issue) Show() (heading, text string) { return "Issue " + Titled(i.Title, i.Labels), i.Body }

// Titled names an issue or a pull request in Markdown.
func Titled(title string, labels []string) string {
	if len(labels) == 0 {
		return markdown.Code(title)
	}
	return markdown.Code(title) + ", labelled " + join(labels, ", ", markdown.Code)
}

func grantIssues(p *policy.Policy) Grant {
	if p.Issue == nil {
		return Grant{}
	}
	return grantOf(p.Issue.Output)
}

func readIssue(e Entry) []Post {
	settings := e.policy.Issue
	title := strings.TrimPrefix(strings.TrimSpace(e.text("title")), settings.TitlePrefix)
	return []Post{Issue{
		Title:  e.cleanLine(e.place, page{text: settings.TitlePrefix + title}),
		Body:   e.Markdown("body"),
		Labels: e.chosenLabels("issue", settings.Labels, settings.AllowedLabels),
	}}
}

// readNote takes whatever it is given: an agent's account of why it stopped must not fail on its form.
func readNote(e Entry) []Post {
	e.plan.Finished = e.plan.Finished || e.kind == noop
	e.plan.Incomplete = e.plan.Incomplete || e.kind == reportIncomplete
	var parts []string
	for _, field := range []struct{ name, label string }{
		{"message", ""}, {"reason", ""}, {"tool", "Tool: "}, {"data_type", "Data: "},
		{"context", "Context: "}, {"details", "Details: "}, {"alternatives", "Alternatives: "},
	} {
		if text := strings.TrimSpace(show(e.take(field.name))); text != "" {
			parts = append(parts, field.label+text)
		}
	}
	if len(e.plan.Notes) == maxNotes {
		e.notice(e.place, "have the agent report less", "only the first %d notes are shown", maxNotes)
		return nil
	}
	text := e.clean(e.place, page{text: strings.Join(parts, "\n\n")}, e.options(maxNote))
	e.plan.Notes = append(e.plan.Notes, Note{e.kind, text})
	return nil
}
