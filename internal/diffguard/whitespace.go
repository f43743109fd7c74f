package diffguard

import (
	"bytes"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/airlock/airlock/internal/change/gitmatch"
	"github.com/airlock/airlock/internal/change/linediff"
	"github.com/airlock/airlock/internal/report"
)

// gitSpace is white space to git, which leaves out form feeds.
const gitSpace = " \t\r\n"

// spaceRules is a set of the options of git's core.whitespace.
type spaceRules uint8

const (
	blankAtEOL spaceRules = 1 << iota
	blankAtEOF
	spaceBeforeTab
	indentWithNonTab
	tabInIndent
	crAtEOL

	defaultSpaceRules = blankAtEOL | blankAtEOF | spaceBeforeTab
)

// spaceOptions is in git's order, which decides what a shortened name means.
var spaceOptions = []struct {
	name    string
	rules   spaceRules
	problem string
}{
	{"trailing-space", blankAtEOL | blankAtEOF, "trailing whitespace"},
	{"space-before-tab", spaceBeforeTab, "space before tab in indent"},
	{"indent-with-non-tab", indentWithNonTab, "indent with spaces"},
	{"cr-at-eol", crAtEOL, ""},
	{"blank-at-eol", blankAtEOL, ""},
	{"blank-at-eof", blankAtEOF, ""},
	{"tab-in-indent", tabInIndent, "tab in indent"},
}

// spaceStyle is what the whitespace attribute asks of a file.
type spaceStyle struct {
	rules    spaceRules
	tabWidth int
}

func styleOf(attribute gitmatch.Attribute) spaceStyle {
	style := spaceStyle{rules: defaultSpaceRules, tabWidth: 8}
	switch attribute.State {
	case gitmatch.Unset:
		style.rules = 0
	case gitmatch.Set:
		style.rules |= indentWithNonTab
	case gitmatch.Valued:
		for word := range strings.SplitSeq(attribute.Value, ",") {
			style.apply(word)
		}
	}
	return style
}

func (s *spaceStyle) apply(word string) {
	word, negated := strings.CutPrefix(word, "-")
	if digits, ok := strings.CutPrefix(word, "tabwidth="); ok {
		if width, _ := strconv.Atoi(digits); width > 0 && width < 64 {
			s.tabWidth = width
		}
	}
	for _, option := range spaceOptions {
		if word != "" && strings.HasPrefix(option.name, word) {
			if s.rules |= option.rules; negated {
				s.rules &^= option.rules
			}
			return
		}
	}
}

// checkWhitespace finds what `git diff --check` does, less Markdown's line
// break and the line endings of a file that is CRLF throughout.
func checkWhitespace(f *file) {
	if !f.judges(report.Whitespace) || f.gitSkipsCheck() {
		return
	}
	text, style, markdown := f.New.Data, styleOf(f.attributes.Get("whitespace")), isMarkdown(f.Path)
	if crlf := bytes.Count(text, []byte("\r\n")); crlf > 0 && crlf == bytes.Count(text, []byte("\n")) {
		style.rules |= crAtEOL
	}
	hint := orPermit("correct the white space", report.Whitespace)
	for line := range f.addedLines() {
		if broken := style.brokenBy(line.Text, markdown); broken != 0 {
			f.refuseLine(report.Whitespace, line, broken.problems(), hint)
		}
	}
	if blank := blankLinesAtEnd(text); style.rules&blankAtEOF != 0 && blank > blankLinesAtEnd(f.fresh.before.text()) {
		if finding := f.refuse(report.Whitespace, "new blank line at the end of the file", hint); finding != nil {
			finding.Line = linediff.Count(text) - blank + 1
		}
	}
}

// gitSkipsCheck reports whether the base marks the file as one that git does not diff.
func (f *file) gitSkipsCheck() bool { return f.attributes.Get("diff").State == gitmatch.Unset }

func (s spaceStyle) brokenBy(line []byte, markdown bool) (broken spaceRules) {
	line = bytes.TrimSuffix(line, []byte("\n"))
	if s.rules&crAtEOL != 0 {
		line = bytes.TrimSuffix(line, []byte("\r"))
	}
	if s.rules&blankAtEOL != 0 && len(line) > 0 && line[len(line)-1] <= ' ' {
		kept := bytes.TrimRight(line, gitSpace)
		tail := string(line[len(kept):])
		if lineBreak := markdown && len(kept) > 0 && tail == "  "; tail != "" && !lineBreak {
			broken |= blankAtEOL
		}
		line = kept
	}
	spaces := 0 // since the last tab
	for _, c := range line {
		if c == ' ' {
			spaces++
			continue
		}
		if c != '\t' {
			break
		}
		if spaces > 0 && s.rules&spaceBeforeTab != 0 {
			broken |= spaceBeforeTab
		} else {
			broken |= tabInIndent
		}
		spaces = 0
	}
	if spaces >= s.tabWidth {
		broken |= indentWithNonTab
	}
	return broken & s.rules
}

func (broken spaceRules) problems() string {
	var problems []string
	for _, option := range spaceOptions {
		if option.problem != "" && broken&option.rules != 0 {
			problems = append(problems, option.problem)
		}
	}
	return strings.Join(problems, ", ")
}

// blankLinesAtEnd counts as git does, which stops short of a file's first byte.
func blankLinesAtEnd(text []byte) (count int) {
	text = bytes.TrimSuffix(text, []byte("\n"))
	for len(text) > 1 {
		start := bytes.LastIndexByte(text, '\n') + 1
		if len(bytes.TrimLeft(text[start:], gitSpace)) > 0 {
			break
		}
		count++
		text = text[:max(start-1, 0)]
	}
	return count
}

func isMarkdown(file string) bool {
	return slices.Contains([]string{".md", ".markdown", ".mdx"}, extension(file))
}

func extension(file string) string { return strings.ToLower(path.Ext(file)) }
