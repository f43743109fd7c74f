package markdown

import (
	"regexp"
	"strings"
	"sync"
)

// maxTicks is the longest run of backticks or tildes that is believed to
// delimit code. GitHub counts only to 80 in a span, and to 255 in a fence.
const maxTicks = 64

// Code returns any string as an inline code span on one line. Line breaks and
// invisible characters are spelled out, as in \n and \u202e.
func Code(text string) string {
	text, ticks := delimit(strings.ReplaceAll(strings.ReplaceAll(reveal(text), "\n", `\n`), "\t", `\t`), 1)
	switch {
	case text == "":
		text = " "
	case strings.Trim(text, " ") == "":
	case strings.ContainsAny(text[:1]+text[len(text)-1:], "` "):
		text = " " + text + " " // renderers take one space off each end
	}
	return ticks + text + ticks
}

// CodeCell is [Code] for a table cell, which a bare | would end.
func CodeCell(text string) string {
	return strings.ReplaceAll(Code(text), "|", `\|`)
}

// Block returns any text as a fenced code block, without a final newline.
func Block(text string) string {
	text, fence := delimit(strings.TrimSuffix(reveal(unixLines(text)), "\n"), 3)
	return fence + "\n" + text + "\n" + fence
}

// delimit returns a run of backticks longer than any in the text, which it
// first rids of runs too long to outdo.
func delimit(text string, least int) (content, ticks string) {
	tooLong := strings.Repeat("`", maxTicks)
	text = strings.ReplaceAll(text, tooLong, strings.Repeat(`\x60`, maxTicks))
	run := 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return text, tooLong[:least]
}

// pattern compiles on first use, since most runs have little text or none.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
