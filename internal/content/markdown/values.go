package markdown

import (
	"fmt"
	"strings"
)

// The functions in this file keep a value in its place in a template. They do
// not make it inert: [Clean] does that to the finished text.

// Cell returns a value for a table cell. Its inline formatting is kept.
func Cell(value string) string {
	return escapeBare(Inline(value), "|")
}

var blockStart = pattern("^(?:\\d+[.)](?: |$)|#+(?: |$)|[-+*] |[-+*_=|: ]+$|>|~~~|```[^`]*$)")

// Inline returns a value on one line that starts no block, as for a list item.
func Inline(value string) string {
	value = oneLine(value)
	if escapedAt(value, len(value)) {
		value += `\`
	}
	if !blockStart().MatchString(value) {
		return value
	}
	digits := len(value) - len(strings.TrimLeft(value, "0123456789"))
	return value[:digits] + `\` + value[digits:]
}

// Link returns a link that neither its label nor its address can end early.
func Link(label, address string) string {
	var escaped strings.Builder
	for _, c := range []byte(strings.TrimSpace(address)) {
		if c <= ' ' || strings.IndexByte("<>\"`\\|()", c) >= 0 {
			fmt.Fprintf(&escaped, "%%%02X", c)
		} else {
			escaped.WriteByte(c)
		}
	}
	if escaped.Len() == 0 {
		return Cell(label)
	}
	return "[" + escapeBare(Inline(label), "[]<`|") + "](" + escaped.String() + ")"
}

// escapeBare puts a backslash before each of some marks that has none.
func escapeBare(text, marks string) string {
	var out []byte
	for _, c := range []byte(text) {
		if strings.IndexByte(marks, c) >= 0 && !escapedAt(out, len(out)) {
			out = append(out, '\\')
		}
		out = append(out, c)
	}
	return string(out)
}
