package diffguard

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/content/invisible"
	"github.com/airlock/airlock/internal/report"
)

func checkHiddenText(f *file) {
	if !f.hasNewLines() {
		return
	}
	had := sync.OnceValue(f.deletedLines)
	writing := sync.OnceValue(func() scripts {
		found := scriptsOf(f.New.Data)
		found.unspaced = found.unspaced || hasExtension(f.Path, ".ipynb") // whose widgets write zero-width spaces
		found.prose = isMarkdown(f.Path) || hasExtension(f.Path, ".txt", ".rst", ".adoc", ".po")
		return found
	})
	recordsTerminal := sync.OnceValue(f.recordsTerminal)
	for line := range f.addedLines() {
		hidden, stray := findHidden(bare(line), writing)
		if hidden == escape && recordsTerminal() {
			hidden, _ = findHidden(colourCode().ReplaceAll(bare(line), nil), writing)
			stray = escape
		}
		switch {
		case hidden == 0 && stray == 0:
		case had()[string(bytes.Trim(bare(line), gitSpace))]: // only moved or indented
		case hidden != 0:
			f.addAt(line, report.Error, fmt.Sprintf("the line holds %U, which a reviewer cannot see", hidden),
				f.orPermit("remove the character or write it as an escape"))
		default:
			f.addAt(line, report.Notice, fmt.Sprintf("the line holds a stray %U, a mark that goes with this kind of text", stray),
				"remove it, if it has no job there")
		}
	}
}

const escape = '\x1b'

// colourCode sets a terminal's colours and style, but not concealment, or clears the rest of its line.
var colourCode = sync.OnceValue(func() *regexp.Regexp {
	const setting = `(?:[34]8;5;\d+|[34]8;2;\d+;\d+;\d+|0*(?:[1-79]|[1-9]\d{1,2})?)`
	return regexp.MustCompile(`\x1b\[(?:` + setting + `(?:;` + setting + `)*m|K)`)
})

// recordsTerminal reports whether colour codes are at home in a file: it belongs to tests, or had them before.
func (f *file) recordsTerminal() bool {
	inTests := strings.Contains("/"+f.Path, "/test/") || strings.Contains("/"+f.Path, "/tests/")
	return inTests || f.isTestData() || colourCode().Match(f.fresh.before.data)
}

// deletedLines is the set of removed lines that hide something, without the white space around them.
func (f *file) deletedLines() map[string]bool {
	const mostBytes = 256 << 10
	lines, kept := map[string]bool{}, 0
	for _, hunk := range f.fresh.Hunks {
		for line := range hunk.Old.Lines() {
			if hidden, _ := findHidden(bare(line), nil); hidden != 0 && kept < mostBytes {
				lines[string(bytes.Trim(bare(line), gitSpace))] = true
				kept += len(line.Text)
			}
		}
	}
	return lines
}

// maxInvisibleRun is the longest run that writing needs, as in an emoji's selector and joiner.
const maxInvisibleRun = 2

// A line may have this many stray marks, and one more for each so many bytes: too few to carry a message.
const freeStrays, bytesPerStray = 4, 32

// findHidden returns a line's first invisible character that no writing system needs where it
// stands, or 0. One that the file's own script leaves about is passed over, and returned as stray.
func findHidden(line []byte, writing func() scripts) (hidden, stray rune) {
	scan := hiddenScan{line: line, blankEnd: len(line) - len(bytes.TrimRight(line, gitSpace))}
	strays := 0
	for at := 0; at < len(line); {
		if c := line[at]; c >= ' ' && c <= '~' || c == '\t' || c == 0 { // a NUL is for the rule on binaries
			scan.visible, scan.run = rune(c), 0
			at++
			continue
		}
		r, size := utf8.DecodeRune(line[at:])
		at += size
		if r == invisible.BlackFlag {
			at += invisible.FlagTags(line[at:])
		}
		if !invisible.Is(r) || r == '\f' || r == '\v' {
			scan.visible, scan.run = r, 0
			continue
		}
		scan.extendRun(r)
		if scan.run <= maxInvisibleRun && scan.needs(r, line[at:]) {
			continue
		}
		strays++
		if writing == nil || strays > freeStrays+len(line)/bytesPerStray || !scan.mayStray(line[at:], writing().prose) || !writing().use(r) {
			return r, 0
		}
		stray = cmp.Or(stray, r)
	}
	return scan.opener, stray
}

// hiddenScan is what findHidden knows of a line so far.
type hiddenScan struct {
	line        []byte
	blankEnd    int   // how much white space ends the line
	visible     rune  // the last visible character
	run         int   // invisible characters since then
	last        rune  // the last of those
	mixed       bool  // they are not all the same
	opener      rune  // the bidi embedding or isolate that is still open
	pasted      bool  // a zero-width space has followed a space
	rightToLeft *bool // the line has such letters; nil until it matters
}

func (s *hiddenScan) extendRun(r rune) {
	s.mixed = s.run > 0 && (s.mixed || r != s.last)
	s.last = r
	s.run++
}

// mayStray is false for a run that could spell something, and inside a word that a program may read.
// Outside prose, a mark at either end of such a word makes another name or string of it.
func (s *hiddenScan) mayStray(rest []byte, prose bool) bool {
	follows, precedes := syntax.IsWordChar(s.visible), len(rest) > 0 && syntax.IsWordChar(rune(rest[0]))
	opensLine := s.visible == 0
	altersWord := follows && precedes || !prose && (follows || precedes && !opensLine)
	return !altersWord && (s.run <= maxInvisibleRun || !s.mixed)
}

// needs reports whether an invisible character has a job between its neighbours.
func (s *hiddenScan) needs(r rune, rest []byte) bool {
	before := s.visible
	after, _ := utf8.DecodeRune(rest)
	switch {
	case r == '\r':
		return len(rest) <= s.blankEnd // elsewhere a terminal overwrites the line
	case r < utf8.RuneSelf:
		return r != '\b' && r != '\x1b' // the others are data, as in a file format's signature
	case r == '\u200b' && before == ' ':
		// Pasting from a web page leaves these. They split no word, and one run a line carries no message.
		first := !s.pasted
		s.pasted = true
		return first || s.run > 1
	case r == '\u200c', r == '\u200d': // non-joiner, joiner
		return isShaped(before) || isShaped(after) || r == '\u200d' && isEmoji(before) && isEmoji(after)
	case r == '\u200b', r == '\u2060': // where a line may and may not break
		return s.run == 1 && (isUnspaced(before) || isUnspaced(after))
	case r == '\u00ad': // soft hyphen
		return s.run == 1 && unicode.IsLetter(before) && unicode.IsLetter(after)
	case r == '\u034f': // keeps combining marks in their order
		return s.run == 1 && unicode.IsMark(after) && !invisible.Is(after)
	case r >= 0x180b && r <= 0x180f:
		return unicode.Is(unicode.Mongolian, before)
	case r == '\ufe0e', r == '\ufe0f': // text or emoji style
		return s.run == 1 && (isEmoji(before) || before == 'ℹ' || after == '\u20e3')
	case unicode.Is(unicode.Variation_Selector, r):
		return s.run == 1 && (unicode.Is(unicode.Han, before) || r < 0xfe03 && isEmoji(before))
	case unicode.Is(unicode.Bidi_Control, r):
		if s.rightToLeft == nil {
			s.rightToLeft = new(bytes.ContainsFunc(s.line, isRightToLeft))
		}
		return *s.rightToLeft && s.needsBidi(r)
	}
	return false
}

// needsBidi takes marks, and embeddings and isolates that do not nest. It takes no override.
func (s *hiddenScan) needsBidi(r rune) bool {
	opener := s.opener
	switch r {
	case '\u200e', '\u200f', '\u061c':
		return true
	case '\u202a', '\u202b', '\u2066', '\u2067', '\u2068':
		s.opener = r
		return opener == 0
	case '\u202c':
		s.opener = 0
		return opener == '\u202a' || opener == '\u202b'
	case '\u2069':
		s.opener = 0
		return opener >= '\u2066'
	}
	return false
}
