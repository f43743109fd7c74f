// Package markdown makes an agent's text inert: posted on a forge, it notifies
// nobody, closes nothing, loads nothing, hides nothing, and stays so between
// other texts.
//
// Forges do not parse exactly as goldmark does. So the parsed tree is believed
// only about where code and blocks are (parse.go), and only where renderers
// agree (blocks.go). Every other byte is held to rules that do not depend on
// how it parses: first its syntax (syntax.go, html.go, links.go), then the
// words that a reader would see (words.go).
package markdown

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Options says what may stay live.
type Options struct {
	Forge      string   // the server's URL
	Repository string   // owner/name
	Links      []string // further hosts; *.example.com is every host below example.com
	Mentions   []string // users, and teams as org/team
	Closes     int      // the issue that may be closed, or 0
	MaxRunes   int      // by default 60,000 for Clean and 256 for Line
}

// MaxBytes is the longest text that [Clean] takes.
const MaxBytes = 4 << 20

const (
	maxRounds = 8 // honest text settles in two or three
	cutNote   = "\n\n*The text was too long, and is cut here.*"
	cutMark   = " …" // of a line
)

// Clean returns Markdown with everything dangerous defused and the rest
// unchanged. Cleaning its result changes nothing.
func Clean(text string, o Options) (string, error) {
	if len(text) > MaxBytes {
		return "", fmt.Errorf("the text is larger than %dMiB", MaxBytes>>20)
	}
	// An indented start would carry on a list that a person has written above the text, where its code is no code.
	text = strings.TrimLeft(unixLines(strings.TrimPrefix(text, "\ufeff")), " \t\n")
	return fit(text, cmp.Or(o.MaxRunes, 60_000), cutNote, o.settle), nil
}

// WasCut reports whether a text ends as one does that [Clean] or [Line] had to cut.
func WasCut(cleaned string) bool {
	return strings.HasSuffix(cleaned, cutNote) || strings.HasSuffix(cleaned, cutMark)
}

// settle edits a text until a fresh parse finds nothing to edit. A text that
// does not get there is shown whole, as code.
func (o Options) settle(original string) string {
	text := original
	for range maxRounds {
		revealed := reveal(text)
		d := parse(revealed, o)
		d.respelt, text = revealed != text, revealed
		if !d.doubtful {
			d.checkBlocks()
			d.checkLines()
			d.checkWords(d.checkSyntax())
		}
		if d.doubtful {
			break
		}
		if !d.needsEdits() {
			return text
		}
		text = d.edited()
	}
	return Block(original)
}

// fit cleans as much of a text as gives at most limit runes, and adds the note
// if that is not all of it. It cuts before it cleans, so that a cut can expose
// nothing, and so that the cost follows the limit.
func fit(text string, limit int, note string, clean func(string) string) string {
	room := limit - utf8.RuneCountInString(note)
	keep := room
	if length := utf8.RuneCountInString(text); length <= limit {
		cleaned := clean(text)
		grown := utf8.RuneCountInString(cleaned)
		if grown <= limit {
			return cleaned
		}
		keep = length * room / grown
	}
	for slack := 1; keep > 0; slack *= 4 {
		cleaned := clean(head(text, keep))
		grown := utf8.RuneCountInString(cleaned)
		if grown <= room {
			return cleaned + note
		}
		keep = keep*room/grown - slack*(1+limit/500)
	}
	return "…"
}

// head returns at most n runes, ending with a line or a word if one ends near.
func head(text string, n int) string {
	for i := range text {
		if n--; n < 0 {
			text = text[:i]
			break
		}
	}
	for _, separator := range []byte{'\n', ' '} {
		if i := strings.LastIndexByte(text, separator); i > len(text)*3/4 {
			return strings.TrimRight(text[:i], " \n")
		}
	}
	return text
}

func unixLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}
