package markdown

import (
	"html"
	"strings"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/content/invisible"
)

// Stand-ins in a view. No text holds them, since [reveal] spells out controls.
const (
	opaque = "\x00" // code, which parts the words around it
	markup = "\x01" // a tag or a link's address, which does not
)

// view is the text as a reader, and so a forge's filters, would see it.
type view struct {
	text   []byte
	origin []int // for each byte of text, and for its end, the place in the source
}

// scanner walks the source outside code. It defuses syntax and builds the view.
type scanner struct {
	*document
	seen view

	open           []openTag
	dollars        []int // where $ stands on this line
	definitions    []definition
	lastBracket    int
	brackets       []bool // for each open [, whether a closing keyword comes before it
	anyClosingLink bool   // whether one came before any
}

func (d *document) checkSyntax() view {
	s := &scanner{document: d, lastBracket: -1, seen: view{make([]byte, 0, len(d.source)), make([]int, 0, len(d.source)+1)}}
	for at := 0; at < len(d.source); {
		at = s.step(at)
	}
	s.seen.origin = append(s.seen.origin, len(d.source))
	s.abandon(0)
	s.checkDefinitions()
	return s.seen
}

// step reads one piece of syntax, and returns where it ends.
func (s *scanner) step(at int) int {
	c, rest := s.source[at], s.source[at:]
	switch {
	case s.zones[at] >= codeSpan:
		return s.code(at)
	case c == '<':
		return s.angle(at)
	case c == '&':
		return s.entity(at)
	case c == '\n':
		s.dollars = s.dollars[:0]
	case s.zones[at] == rawHTML:
	case c == '\\' && len(rest) > 1 && isPunctuation(rest[1]):
		return s.show(at, at+2, rest[1:2])
	case c == '\\':
		s.loneBackslash(at)
	case c == '`':
		return s.strayTicks(at)
	case c == '$':
		s.dollars = append(s.dollars, at)
	case c == '[':
		if end := s.bracket(at); end > at {
			return end
		}
	case c == ']':
		return s.linkTail(at)
	case strings.HasPrefix(rest, "![") && !noImage().MatchString(rest):
		s.escape(at) // even with no address here, as another text in the post may define one
	}
	return s.show(at, at+1, rest[:1])
}

// show adds what some bytes look like to the view, and returns their end.
func (s *scanner) show(start, end int, text string) int {
	s.seen.text = append(s.seen.text, text...)
	for range len(text) {
		s.seen.origin = append(s.seen.origin, start)
	}
	return end
}

func (s *scanner) defuse(start, end int) int {
	s.quote(start, end)
	return s.show(start, end, opaque)
}

func (s *scanner) code(start int) int {
	end := start
	for end < len(s.source) && s.zones[end] == s.zones[start] {
		end++
	}
	// To Gitea, a formula that starts before a code span can end inside it.
	if strings.Contains(s.source[start:end], "$") {
		for _, at := range s.dollars {
			s.escape(at)
		}
		s.dollars = s.dollars[:0]
	}
	return s.show(start, end, opaque)
}

// strayTicks escapes backticks that open no code span, if others follow with
// which a renderer could pair them.
func (s *scanner) strayTicks(start int) int {
	end := start + 1
	for end < len(s.source) && s.source[end] == '`' && s.zones[end] == prose {
		end++
	}
	between, _, more := strings.Cut(s.source[end:], "`")
	alone := end-start < 3 && (!more || strings.Contains(between, "\n\n"))
	s.edits = append(s.edits, edit{extent: extent{start, end}, text: strings.Repeat("\\`", end-start), precaution: alone})
	return s.show(start, end, "`")
}

// loneBackslash doubles one before white space. Gitea can carry its effect over
// to a later backslash, and so undo that one's escape.
func (s *scanner) loneBackslash(at int) {
	rest := s.source[at+1:]
	carries := strings.HasPrefix(rest, " ") || strings.HasPrefix(rest, "\t") ||
		strings.HasPrefix(rest, "\n") && strings.HasSuffix(s.source[:at], `\`)
	if between, _, more := strings.Cut(rest, `\`); carries && more && !strings.Contains(between, "\n\n") {
		s.escape(at)
	}
}

var entity = pattern(`^&(?:#[xX][[:xdigit:]]+|#\d+|[[:alnum:]]+);?`)

// entity decodes one. Only a disguise writes a letter or an invisible character so.
func (s *scanner) entity(at int) int {
	raw := entity().FindString(s.source[at:])
	decoded := html.UnescapeString(raw)
	if strings.HasPrefix(raw, "&#") { // to a browser, a number needs no semicolon
		decoded = html.UnescapeString(strings.TrimSuffix(raw, ";") + ";")
	}
	if decoded == raw || s.zones[at] == prose && !strings.HasSuffix(raw, ";") {
		return s.show(at, at+1, "&")
	}
	r, _ := utf8.DecodeRuneInString(decoded)
	if invisible.Is(r) || r == '\n' || isAlphanumeric(decoded[0]) || len(raw) > 9 && raw[1] == '#' {
		return s.defuse(at, at+len(raw))
	}
	return s.show(at, at+len(raw), decoded)
}

func isLetter(c byte) bool       { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }
func isPunctuation(c byte) bool  { return ' ' < c && c < 0x7f && !isAlphanumeric(c) }
