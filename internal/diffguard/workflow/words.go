package workflow

import (
	"strconv"
	"strings"
)

// A word is one argument.
type word struct {
	raw    string // as written
	text   string // without its quoting
	offset int
}

// splitWords reads an action's argument string. Unlike in a shell, line breaks
// and operators mean nothing there. A comment is a word with no text.
func splitWords(source string) []word {
	var words []word
	masked := mask(source)
	for at, lineIsBlank := 0, true; at < len(source); {
		switch c := masked[at]; {
		case c == '\n', c == ' ', c == '\t', c == '\r', strings.HasPrefix(masked[at:], "\\\n"):
			lineIsBlank = lineIsBlank || c == '\n'
			at++
		case c == '#':
			comment, _, _ := strings.Cut(masked[at:], "\n")
			raw := source[at : at+len(comment)]
			if !lineIsBlank {
				raw = " " + raw // claude-code-action drops all that follows such a comment
			}
			words = append(words, word{raw: raw, offset: at})
			at += len(comment)
		default:
			text, size := unquote(source[at:], masked[at:], " \t\r\n")
			words = append(words, word{source[at : at+size], text, at})
			at, lineIsBlank = at+size, false
		}
	}
	return words
}

func (w word) isComment() bool {
	return w.text == "" && strings.HasPrefix(strings.TrimSpace(w.raw), "#")
}

// unquote reads up to the first of ends that is outside quotes.
func unquote(source, masked, ends string) (text string, size int) {
	var out strings.Builder
	var quote byte
	for ; size < len(masked); size++ {
		switch c := masked[size]; {
		case quote == 0 && strings.IndexByte(ends, c) >= 0:
			return out.String(), size
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote != 0 && c == quote:
			quote = 0
		case c == '\\' && size+1 < len(masked) && (quote == 0 || quote == '"' && strings.IndexByte("\"\\$`\n", masked[size+1]) >= 0):
			if size++; masked[size] != '\n' {
				out.WriteByte(source[size])
			}
		default:
			out.WriteByte(source[size])
		}
	}
	return out.String(), size
}

// number reads a plain decimal number, and gives -1 for anything else.
func number(text string) float64 {
	value, err := strconv.ParseFloat(text, 64)
	mayBeOctal := len(text) > 1 && text[0] == '0' && text[1] != '.' // to YAML and some argument parsers
	if err != nil || mayBeOctal || strings.Trim(text, "0123456789.") != "" {
		return -1
	}
	return value
}
