package document

import (
	"bytes"
	"strings"
)

// blankComments turns comments and trailing commas into spaces, so that errors keep their lines.
func blankComments(data []byte) []byte {
	data = bytes.Clone(data)
	comma, previous := -1, byte('[') // a comma that follows a value and may be trailing; the last byte of a token
	for at := 0; at < len(data); at++ {
		if data[at] == '/' && !blankComment(data[at:]) {
			break // the parser fails here
		}
		c := data[at]
		if strings.IndexByte(jsonSpace, c) >= 0 {
			continue
		}
		if comma >= 0 && (c == ']' || c == '}') {
			data[comma] = ' '
		}
		comma = -1
		if c == ',' && previous != '[' && previous != '{' {
			comma = at
		}
		previous = c
		if c == '"' {
			at = stringEnd(data, at)
		}
	}
	return data
}

// blankComment blanks the comment that starts a text, and reports whether there is a whole one.
func blankComment(text []byte) bool {
	var comment []byte
	if bytes.HasPrefix(text, []byte("//")) {
		comment, _, _ = bytes.Cut(text, []byte("\n"))
	} else if rest, ok := bytes.CutPrefix(text, []byte("/*")); ok {
		if end := bytes.Index(rest, []byte("*/")); end >= 0 {
			comment = text[:end+len("/**/")]
		}
	}
	for i, c := range comment {
		if c != '\n' {
			comment[i] = ' '
		}
	}
	return comment != nil
}

// stringEnd is the offset of the quote that closes the string which opens at start.
func stringEnd(data []byte, start int) int {
	at := start + 1
	for ; at < len(data) && data[at] != '"'; at++ {
		if data[at] == '\\' {
			at++
		}
	}
	return at
}
