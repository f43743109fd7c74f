package diffguard

import (
	"bytes"
	"fmt"
	"unicode"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/content/invisible"
	"github.com/airlock/airlock/internal/report"
)

func checkHiddenText(f *file) {
	if !f.judges(report.HiddenText) {
		return
	}
	var had map[string]bool
	for line := range f.addedLines() {
		r, found := findHidden(bare(line))
		if !found {
			continue
		}
		if had == nil {
			had = f.deletedLines()
		}
		if !had[string(bytes.Trim(bare(line), gitSpace))] { // else only moved or indented
			f.refuseLine(report.HiddenText, line, fmt.Sprintf("the line holds %U, which a reviewer cannot see", r),
				orPermit("remove the character or write it as an escape", report.HiddenText))
		}
	}
}

// deletedLines is the set of lines that the change removes, without the white space around them.
func (f *file) deletedLines() map[string]bool {
	lines := map[string]bool{}
	for _, hunk := range f.fresh.Hunks {
		for line := range hunk.Old.Lines() {
			lines[string(bytes.Trim(bare(line), gitSpace))] = true
		}
	}
	return lines
}

// maxInvisibleRun is the longest run that writing needs, as in an emoji's selector and joiner.
const maxInvisibleRun = 2

// findHidden returns a line's first invisible character that no writing system needs where it stands.
func findHidden(line []byte) (hidden rune, found bool) {
	scan := hiddenScan{line: line}
	for at := 0; at < len(line); {
		if c := line[at]; c >= ' ' && c <= '~' || c == '\t' {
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
		} else if scan.run++; scan.run > maxInvisibleRun || !scan.needs(r, line[at:]) {
			return r, true
		}
	}
	return scan.opener, scan.opener != 0
}

// hiddenScan is what findHidden knows of a line so far.
type hiddenScan struct {
	line        []byte
	visible     rune // the last visible character
	run         int  // invisible characters since then
	opener      rune // the bidi embedding or isolate that is still open
	pasted      bool // a zero-width space has followed a space
	rightToLeft bool // set once the line is found to have such letters
}

// needs reports whether an invisible character has a job between its neighbours.
func (s *hiddenScan) needs(r rune, rest []byte) bool {
	before := s.visible
	after, _ := utf8.DecodeRune(rest)
	switch {
	case r == '\r':
		return len(bytes.Trim(rest, gitSpace)) == 0 // elsewhere a terminal overwrites the line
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
		s.rightToLeft = s.rightToLeft || bytes.ContainsFunc(s.line, isRightToLeft)
		return s.rightToLeft && s.needsBidi(r)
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

func isRightToLeft(r rune) bool {
	return unicode.IsLetter(r) && invisible.RightToLeft(r)
}

// isShaped reports whether a character is of a script in which joiners change how letters look.
func isShaped(r rune) bool {
	return r >= 0x590 && unicode.In(r, unicode.L, unicode.M) && !invisible.Is(r) &&
		!unicode.In(r, unicode.Latin, unicode.Greek, unicode.Cyrillic, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}

// isUnspaced reports whether a character is of a script that has no spaces to break lines at.
func isUnspaced(r rune) bool {
	return unicode.In(r, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

// isEmoji is generous, so that it holds for emoji newer than Go's tables.
func isEmoji(r rune) bool {
	return r >= 0x1f000 && r <= 0x1faff || r >= utf8.RuneSelf && r != utf8.RuneError && unicode.In(r, unicode.S, unicode.P)
}
