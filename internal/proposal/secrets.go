package proposal

import (
	"cmp"
	"strings"

	"github.com/airlock/airlock/internal/content/markdown"
	"github.com/airlock/airlock/internal/content/secrets"
)

// findSecrets scans a text as it is written, and as a person would read it.
// It blames the place's line, if that has one.
func (c *checker) findSecrets(from place, text string) {
	forms := []string{text}
	if plain := markdown.Plain(text); plain != text {
		forms = append(forms, plain)
	}
	for i, form := range forms {
		at, counted := 1, 0
		for _, match := range c.Secrets.Scan([]byte(form)) {
			value := markdown.Plain(form[match.Start:match.End])
			if match.Kind == secrets.Generic {
				value = "?" + value // a guess must not stand in for a sure match
			}
			if c.reported[value] || i > 0 && match.Kind == secrets.Generic {
				continue
			}
			c.reported[value] = true
			at, counted = at+strings.Count(form[counted:match.Start], "\n"), match.Start
			c.add(match.Finding(from.name, cmp.Or(from.line, at)))
		}
	}
}
