package diffguard

import (
	"bytes"
	"strconv"
	"strings"
	"sync"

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

// spaceStyle is what is asked of a file's white space.
type spaceStyle struct {
	rules        spaceRules
	tabWidth     int
	markdown     bool // two or more spaces after text are a line break
	tabSeparated bool // tabs at either end are empty columns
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
			s.rules |= option.rules
			if negated {
				s.rules &^= option.rules
			}
			return
		}
	}
}

// checkWhitespace finds what `git diff --check` does, less white space that is
// content. A fault that the file is known for is only a notice.
func checkWhitespace(f *file) {
	if !f.hasNewLines() || f.gitSkipsCheck() || hasExtension(f.Path, ".patch", ".diff", ".snap") {
		return
	}
	text, style := f.New.Data, f.spaceStyle(f.New.Data)
	habits := sync.OnceValue(f.spaceHabits)
	refusedHint := f.orPermit("correct the white space")
	weigh := func(broken spaceRules) (severity report.Severity, hint string) {
		if broken&^habits() == 0 {
			return report.Notice, "correct it if you can; the file already had this fault, or is generated or test data"
		}
		return report.Error, refusedHint
	}
	for line := range f.addedLines() {
		if broken := style.brokenBy(line.Text); broken != 0 {
			severity, hint := weigh(broken)
			f.addAt(line, severity, broken.problems(), hint)
		}
	}
	if blank := blankLinesAtEnd(text); style.rules&blankAtEOF != 0 && blank > blankLinesAtEnd(f.fresh.before.text()) {
		severity, hint := weigh(blankAtEOF)
		if finding := f.add(severity, "new blank line at the end of the file", hint); finding != nil {
			finding.Line = linediff.Count(text) - blank + 1
		}
	}
}

// spaceStyle is what the file's attributes, its format and one version's line endings ask.
func (f *file) spaceStyle(text []byte) spaceStyle {
	style := styleOf(f.attributes.Get("whitespace"))
	style.markdown = isMarkdown(f.Path)
	style.tabSeparated = hasExtension(f.Path, ".tsv", ".tab")
	if style.tabSeparated {
		style.rules &^= blankAtEOF // a row of empty columns
	}
	if crlf := bytes.Count(text, []byte("\r\n")); crlf > 0 && crlf == bytes.Count(text, []byte("\n")) {
		style.rules |= crAtEOL
	}
	return style
}

// spaceHabits is the faults that the file had, or all where nobody lays it out by hand.
func (f *file) spaceHabits() (habits spaceRules) {
	if f.isGenerated() || f.isTestData() {
		return ^spaceRules(0)
	}
	before := f.fresh.before.text()
	style := f.spaceStyle(before)
	for line := range bytes.Lines(before) {
		habits |= style.brokenBy(line)
	}
	if blankLinesAtEnd(before) > 0 {
		habits |= blankAtEOF
	}
	return habits
}

// gitSkipsCheck reports whether the base marks the file as one that git does not diff.
func (f *file) gitSkipsCheck() bool { return f.attributes.Get("diff").State == gitmatch.Unset }

func (s spaceStyle) brokenBy(line []byte) (broken spaceRules) {
	line = bytes.TrimSuffix(line, []byte("\n"))
	if s.rules&crAtEOL != 0 {
		line = bytes.TrimSuffix(line, []byte("\r"))
	}
	if s.tabSeparated {
		line = bytes.Trim(line, "\t")
	}
	if s.rules&blankAtEOL != 0 && len(line) > 0 && line[len(line)-1] <= ' ' {
		kept := bytes.TrimRight(line, gitSpace)
		tail := line[len(kept):]
		lineBreak := s.markdown && len(kept) > 0 && bytes.HasSuffix(tail, []byte("  "))
		if len(tail) > 0 && !lineBreak {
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
