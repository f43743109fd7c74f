package proposal

import (
	"strings"

	"github.com/airlock/airlock/internal/content/markdown"
	"github.com/airlock/airlock/internal/content/secrets"
)

// findSecrets scans a text as it is written, and as a person would read it.
func (h *checker) findSecrets(from source, text string) { h.findSecretsAt(from, 0, text) }

// findSecretsAt blames one line of the source, unless line is 0.
func (h *checker) findSecretsAt(from source, line int, text string) {
	forms := []string{text}
	if plain := markdown.Plain(text); plain != text {
		forms = append(forms, plain)
	}
	for i, form := range forms {
		at, counted := 1, 0
		for _, match := range h.Secrets.Scan([]byte(form)) {
			value := markdown.Plain(form[match.Start:match.End])
			if match.Kind == secrets.Generic {
				value = "?" + value // a guess must not stand in for a sure match
			}
			if h.reported[value] || i > 0 && match.Kind == secrets.Generic {
				continue
			}
			h.reported[value] = true
			at, counted = at+strings.Count(form[counted:match.Start], "\n"), match.Start
			if line > 0 {
				at = line
			}
			h.add(match.Finding(from.name, at))
		}
	}
}
