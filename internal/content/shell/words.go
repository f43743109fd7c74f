// Package shell reads shell commands, and knows which programs start others.
// It expands nothing and runs nothing.
package shell

import "strings"

// A Word is one argument.
type Word struct {
	Raw    string // as written
	Text   string // without its quoting
	Offset int
}

// IsFlag reports whether the word is an option, such as -p or --model=a.
func (w Word) IsFlag() bool { return len(w.Text) > 1 && w.Text[0] == '-' }

// IsComment reports whether [Reader.Split] took the word from a comment.
func (w Word) IsComment() bool {
	return w.Text == "" && strings.HasPrefix(strings.TrimSpace(w.Raw), "#")
}

// Split reads a list of arguments that no shell gets, so line breaks and
// operators mean nothing in it. A comment is a word with no text.
func (r Reader) Split(source string) []Word {
	var words []Word
	masked := r.mask(source)
	for at, lineIsBlank := 0, true; at < len(source); {
		switch c := masked[at]; {
		case strings.IndexByte(blanks, c) >= 0, strings.HasPrefix(masked[at:], "\\\n"):
			lineIsBlank = lineIsBlank || c == '\n'
			at++
		case c == '#':
			comment, _, _ := strings.Cut(masked[at:], "\n")
			raw := source[at : at+len(comment)]
			if !lineIsBlank {
				raw = " " + raw // some parsers drop all that follows such a comment, so it must differ
			}
			words = append(words, Word{Raw: raw, Offset: at})
			at += len(comment)
		default:
			text, size := unquote(source[at:], masked[at:], blanks)
			words = append(words, Word{source[at : at+size], text, at})
			at += size
			lineIsBlank = false
		}
	}
	return words
}

const blanks = " \t\r\n"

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
		case c == '\\' && size+1 < len(masked) && canEscape(quote, masked[size+1]):
			size++
			if masked[size] != '\n' {
				out.WriteByte(source[size])
			}
		default:
			out.WriteByte(source[size])
		}
	}
	return out.String(), size
}

func canEscape(quote, c byte) bool {
	return quote == 0 || quote == '"' && strings.IndexByte("\"\\$`\n", c) >= 0
}

// IsBare reports whether a text needs no quotes in any list of arguments.
func IsBare(text string) bool {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.,:/=@"
	return text != "" && strings.Trim(text, plain) == ""
}
