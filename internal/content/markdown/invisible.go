package markdown

import (
	"html"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/content/invisible"
)

var spelledOut = pattern(`\\(?:x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8})`)

// Plain returns the characters that a person would read in a text, or copy from
// it: entities and escapes decoded, and without emphasis or invisible characters,
// even those that [Clean] has spelled out. It is for finding secrets, never for posting.
func Plain(text string) string {
	if strings.Contains(text, `\`) {
		text = spelledOut().ReplaceAllStringFunc(text, func(escape string) string {
			character, _ := strconv.Unquote(`"` + escape + `"`)
			return strings.ToValidUTF8(character, "")
		})
	}
	return strings.Map(func(r rune) rune {
		if invisible.Is(r) || strings.ContainsRune("\\*`", r) {
			return -1
		}
		return r
	}, html.UnescapeString(text))
}

// reveal spells out invisible characters and invalid bytes, as in \u202e, but
// for those that a script or an emoji needs.
func reveal(text string) string {
	var out strings.Builder
	copied := 0
	previous := ' '
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		if r == invisible.BlackFlag {
			size += invisible.FlagTags(text[i+size:])
		}
		if r == utf8.RuneError && size == 1 || invisible.Is(r) && !shapes(previous, r, text[i+size:]) {
			out.WriteString(text[copied:i])
			out.WriteString(strings.Trim(strconv.QuoteToASCII(text[i:i+size]), `"`))
			copied, r = i+size, ' '
		}
		previous = r
		i += size
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// shapes reports whether an invisible rune does honest work where it stands.
// Each needs a visible neighbour, so no run of them can carry a message.
func shapes(previous, r rune, rest string) bool {
	const emojiStyle, textStyle, keycap = '\ufe0f', '\ufe0e', '\u20e3'
	next, _ := utf8.DecodeRuneInString(rest)
	afterGlyph := previous >= utf8.RuneSelf && !invisible.Is(previous) && !unicode.IsSpace(previous)
	switch {
	case unicode.Is(unicode.Join_Control, r):
		return afterGlyph || previous == emojiStyle
	case r == emojiStyle || r == textStyle:
		return afterGlyph || next == keycap
	case unicode.Is(unicode.Variation_Selector, r):
		return afterGlyph && unicode.In(previous, unicode.Han, unicode.Mongolian)
	case r == '\u200e' || r == '\u200f' || r == '\u061c': // direction marks, which override nothing
		return !invisible.Is(previous) && (invisible.RightToLeft(previous) || invisible.RightToLeft(next))
	case r == '\u200b': // parts words in scripts that have no spaces
		return unicode.In(previous, unicode.Thai, unicode.Khmer, unicode.Lao, unicode.Myanmar)
	}
	return false
}

// WithoutInvisible puts one mark in the place of each run of invisible
// characters and invalid bytes, but for those that a script or an emoji needs.
func WithoutInvisible(text, mark string) string {
	var out strings.Builder
	previous, hiding := ' ', false
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		hidden := r == utf8.RuneError && size == 1 || invisible.Is(r) && !shapes(previous, r, text[i+size:])
		switch {
		case !hidden:
			out.WriteString(text[i : i+size])
		case !hiding:
			out.WriteString(mark)
		}
		previous, hiding = r, hidden
		i += size
	}
	return out.String()
}
