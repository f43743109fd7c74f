package diffguard

import (
	"unicode"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/content/invisible"
)

// scripts says which of the writing systems with invisible marks a text is written in, and whether only people read it.
type scripts struct{ shaped, rightToLeft, unspaced, prose bool }

// scriptsOf takes a script that has one letter in twenty: a page of prose with long examples, but not code with one such word.
func scriptsOf(text []byte) scripts {
	const sample, share = 1 << 20, 20
	var letters, shaped, rightToLeft, unspaced int
	for _, r := range string(text[:min(len(text), sample)]) {
		if !unicode.IsLetter(r) {
			continue
		}
		letters++
		if isShaped(r) {
			shaped++
		}
		if isRightToLeft(r) {
			rightToLeft++
		}
		if isUnspaced(r) {
			unspaced++
		}
	}
	return scripts{shaped: shaped*share > letters, rightToLeft: rightToLeft*share > letters, unspaced: unspaced*share > letters}
}

// use reports whether those who type these scripts type a mark, and so leave it about.
func (s scripts) use(mark rune) bool {
	switch mark {
	case '\u200c', '\u200d':
		return s.shaped
	case '\u200e', '\u200f', '\u061c':
		return s.rightToLeft
	case '\u200b':
		return s.unspaced || s.shaped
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
