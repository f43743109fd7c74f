package marker

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxBody is GitHub's limit on a post, in characters, less room for the marker.
	maxBody = 65_536 - 1_500
	// maxTitle is the limit of Gitea, which is the lower.
	maxTitle = 255

	// noParts tells an empty post from one whose marker is too old to have spans.
	noParts = "none"

	editedNote = "*The text above was edited by hand, so Airlock has kept it. The current text follows.*"
)

// span identifies a run of lines, or of a title's characters, by their number and digest.
func span(items []string) string { return fmt.Sprintf("%d.%.12s", len(items), Digest(items...)) }

// locate returns the last place where a span stands unaltered.
func locate(items []string, wanted string) (start, end int, found bool) {
	count, _, _ := strings.Cut(wanted, ".")
	size, err := strconv.Atoi(count)
	if err != nil || size <= 0 {
		return 0, 0, false
	}
	for start = len(items) - size; start >= 0; start-- {
		if span(items[start:start+size]) == wanted {
			return start, start + size, true
		}
	}
	return 0, 0, false
}

// trimmed is lines as they are compared, since forges and editors drop space at their ends.
func trimmed(lines []string) []string {
	result := make([]string, len(lines))
	for i, line := range lines {
		result[i] = strings.TrimSpace(line)
	}
	return result
}

// block joins lines, without the blank ones at either end.
func block(lines []string) string {
	for len(lines) > 0 && strings.TrimSpace(lines[0]) == "" {
		lines = lines[1:]
	}
	for len(lines) > 0 && strings.TrimSpace(lines[len(lines)-1]) == "" {
		lines = lines[:len(lines)-1]
	}
	return strings.Join(lines, "\n")
}

// join puts a blank line between the blocks that are not empty.
func join(blocks ...string) string {
	return strings.Join(slices.DeleteFunc(blocks, func(b string) bool { return b == "" }), "\n\n")
}

// Under returns a new post: the parts that are not empty, and then the marker.
// Each part must be whole Markdown, as it may later stand without the others.
func (m Marker) Under(parts ...string) string {
	var blocks, spans []string
	for _, part := range parts {
		// An agent's text can hold a marker as code. A second space makes it none.
		part = strings.ReplaceAll("\n"+part, "\n"+opening, "\n<!--  airlock ")
		if text := block(splitLines(part)); text != "" {
			blocks = append(blocks, text)
			spans = append(spans, span(trimmed(strings.Split(text, "\n"))))
		}
	}
	m.parts = cmp.Or(strings.Join(spans, ","), noParts)
	return join(append(blocks, m.line())...)
}

// Replace returns an old post with new parts in the place of those that Airlock
// wrote. All else stays, and so does a part that someone has edited.
func (m Marker) Replace(old string, parts ...string) string {
	p := split(old)
	m.Run = max(m.Run, p.Run)
	return join(p.keptAbove(), m.Under(parts...), block(p.below))
}

// Room is how many characters [Marker.Replace] can put into a post beside what it keeps.
func Room(old string) int {
	p := split(old)
	return maxBody - utf8.RuneCountInString(p.keptAbove()+block(p.below))
}

// keptAbove is the text above the marker, without the parts that are as Airlock wrote them.
func (p post) keptAbove() string {
	spans := p.parts
	if spans == "" && p.Kind == Sticky {
		spans = p.releasedStickyParts()
	}
	var kept []string
	lines, edited := p.above, false
	for _, part := range slices.Backward(strings.Split(spans, ",")) {
		start, end, found := locate(trimmed(lines), part)
		if !found {
			edited = edited || part != noParts
			continue
		}
		kept = slices.Insert(kept, 0, block(lines[end:]))
		lines = lines[:start]
	}
	text := join(block(lines), join(kept...))
	if edited && text != "" && !strings.HasSuffix(text, editedNote) {
		return join(text, editedNote)
	}
	return text
}

// Restamp returns a post with this marker, read from it and since altered, and with its text as it is.
func (m Marker) Restamp(body string) string {
	p := split(body)
	return join(block(p.above), m.line(), block(p.below))
}

// Annotate is [Marker.Restamp] with one more part, which the next [Marker.Replace] takes away.
func (m Marker) Annotate(body, note string) string {
	p := split(body)
	m.parts = strings.TrimPrefix(m.parts+","+span(trimmed(splitLines(note))), ",")
	return join(block(p.above), note, m.line(), block(p.below))
}

// Titled returns the marker of a pull request that Airlock gave this title.
func (m Marker) Titled(title string) Marker {
	m.title = span(strings.Split(title, ""))
	return m
}

// Retitle puts a new title in the place of the one that Airlock wrote, and keeps
// what a person added around it. It reports false for a title that a person
// rewrote, or left no room in, which stays.
func (m Marker) Retitle(current, title string) (string, bool) {
	characters := strings.Split(current, "")
	start, end, found := locate(characters, m.title)
	if !found {
		return current, current == title
	}
	before, after := strings.Join(characters[:start], ""), strings.Join(characters[end:], "")
	last, _ := utf8.DecodeLastRuneInString(before)
	first, _ := utf8.DecodeRuneInString(after)
	if isInWord(last) || isInWord(first) {
		return current, current == title
	}
	if before+after != "" && utf8.RuneCountInString(before+title+after) > maxTitle {
		return current, false
	}
	return before + title + after, true
}

func isInWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// TitledAs returns the marker with the title of an older one, for a title that stays as it is.
func (m Marker) TitledAs(old Marker) Marker {
	m.title = old.title
	return m
}
