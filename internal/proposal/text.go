package proposal

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/content/markdown"
	"github.com/airlock/airlock/internal/content/secrets"
)

func (c *checker) options(maxRunes int) markdown.Options {
	o := markdown.Options{Forge: c.Forge, Repository: c.Repository, MaxRunes: maxRunes}
	for _, host := range c.policy.Links {
		o.Links = append(o.Links, string(host))
	}
	for _, account := range c.policy.Mentions {
		o.Mentions = append(o.Mentions, string(account))
	}
	return o
}

// clean makes Markdown inert.
func (c *checker) clean(at place, p page, o markdown.Options) string {
	return c.fit(at, p, o, "\n\n", func(text string, o markdown.Options) string {
		inert, _ := markdown.Clean(text, o) // no source and no template gives more than it takes
		return inert
	})
}

// cleanLine is clean for a title or a commit message.
func (c *checker) cleanLine(at place, p page) string {
	return c.fit(at, p, c.options(maxTitle), " ", markdown.Line)
}

// fit cleans a page, and says so if that cut it. The cut comes before a template's
// ending, or an agent could be rid of that by writing enough.
func (c *checker) fit(at place, p page, o markdown.Options, gap string, clean func(string, markdown.Options) string) string {
	text := p.text[:min(len(p.text), markdown.MaxBytes)]
	inert := clean(text, o)
	longer := o
	longer.MaxRunes *= 2
	if !markdown.WasCut(inert) || inert == clean(text, longer) { // an agent's own text may end like a cut one
		return inert
	}
	c.notice(at, "have the agent write less; the handoff has the whole text", "the text is cut to %d characters", o.MaxRunes)
	ending, shorter := clean(p.ending, o), o
	shorter.MaxRunes -= utf8.RuneCountInString(gap + ending)
	if ending == "" || shorter.MaxRunes <= 0 {
		return inert
	}
	return clean(clean(strings.TrimSuffix(text, p.ending), shorter)+gap+ending, o)
}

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
