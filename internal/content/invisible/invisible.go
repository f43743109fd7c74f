// Package invisible knows which characters a reader cannot see. Where one is
// honest depends on the kind of text, so that is for its callers to say.
package invisible

import (
	"strings"
	"unicode"
)

// Is reports whether a character is a control, or otherwise has no glyph. Tab
// and line feed show as layout.
func Is(r rune) bool {
	if r < 0xa0 {
		return r != '\t' && r != '\n' && unicode.IsControl(r)
	}
	egyptianLayout := r >= 0x13430 && r <= 0x1343f
	return unicode.In(r, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) &&
		!unicode.Is(unicode.Prepended_Concatenation_Mark, r) && !egyptianLayout
}

// RightToLeft reports whether a character is of a script that needs direction marks.
func RightToLeft(r rune) bool {
	return unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana, unicode.Nko, unicode.Adlam)
}

// BlackFlag starts the only emoji that are written with tag characters.
const BlackFlag = '\U0001f3f4'

// FlagTags is the size of the tags at the start of rest that turn a black flag
// into England's, Scotland's or Wales's. Any others would be a message.
func FlagTags[Text string | []byte](rest Text) int {
	const tagBlock, cancelTag = 0xe0000, "\U000e007f"
	for _, region := range []string{"gbeng", "gbsct", "gbwls"} {
		tags := strings.Map(func(r rune) rune { return tagBlock + r }, region) + cancelTag
		if len(rest) >= len(tags) && string(rest[:len(tags)]) == tags {
			return len(tags)
		}
	}
	return 0
}
