package markdown

import (
	"html"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
)

type tagKind uint8

const (
	inlineTag tagKind = iota // closes in the paragraph where it opens
	blockTag                 // may hold paragraphs
)

// tag is an HTML tag that is harmless as long as it is balanced.
type tag struct {
	name    string
	kind    tagKind
	closing bool
	href    string
	length  int
}

var (
	simpleTag = pattern(`^(?i)<(?:/([a-z][a-z1-6]*)|([a-z][a-z1-6]*)(?: +(?:open(?:="(?:open|true)?")?|align="(?:left|center|right)"|(?:col|row)span="\d\d?"|href="(` + urlCharacter + `+)"))*(?: */)?)>`)
	anyTag    = pattern("^<(?:[^<>|`\n]{1,500}>|[!?/]?[\\w-]*)")
	htmlSpan  = pattern(`^<code>[^<>\n]*</code>`)
)

// readTag reads the harmless tag that starts a text.
func readTag(text string) (t tag, ok bool) {
	m := simpleTag().FindStringSubmatch(text[:min(len(text), maxURL)])
	if m == nil {
		return t, false
	}
	t = tag{name: strings.ToLower(m[1] + m[2]), closing: m[1] != "", href: m[3], length: len(m[0])}
	switch t.name {
	case "a", "b", "br", "code", "del", "em", "i", "ins", "kbd", "mark", "s", "samp", "strong", "sub", "sup", "tt", "var":
		t.kind = inlineTag
	case "details", "summary", "blockquote", "div", "p", "hr", "h1", "h2", "h3", "h4", "h5", "h6",
		"ul", "ol", "li", "dl", "dt", "dd", "table", "thead", "tbody", "tr", "th", "td":
		t.kind = blockTag
	default:
		return t, false
	}
	isLink := t.name == "a" && !t.closing
	return t, isLink == (t.href != "") && strings.Count(strings.ToLower(m[0]), " href=") <= 1
}

// openTag is a tag that waits for its end tag.
type openTag struct {
	extent
	name  string
	scope ast.Node
}

// angle reads what starts with a <, and returns where it ends.
func (s *scanner) angle(at int) int {
	rest := s.source[at:]
	if s.zones[at] == rawHTML {
		if code := htmlSpan().FindString(rest); code != "" {
			return s.show(at, at+len(code), opaque)
		}
	} else if end := s.autolink(at); end > at {
		return end
	}
	if t, ok := readTag(rest); ok {
		if t.href != "" && (!s.mayLink(t.href) || s.closes(s.seen.text, t.href)) {
			return s.defuse(at, at+t.length)
		}
		s.balance(t, extent{at, at + t.length})
		return s.show(at, at+t.length, markup)
	}
	if len(rest) == 1 || !isLetter(rest[1]) && strings.IndexByte("/!?", rest[1]) < 0 && !emailAutolink().MatchString(rest) {
		return s.show(at, at+1, "<")
	}
	return s.defuse(at, at+len(anyTag().FindString(rest)))
}

// balance pairs a tag with its partner. A pair must lie in one list item, quote
// or cell, or else the renderer's own tags would come between the two.
func (s *scanner) balance(t tag, e extent) {
	scope := s.leafAt(e.start).node
	if t.kind == blockTag && scope != nil && !s.inGrid(e.start) && scope.Kind() != ast.KindHeading {
		scope = scope.Parent()
	}
	switch {
	case (t.name == "br" || t.name == "hr") && !t.closing:
	case !t.closing:
		s.open = append(s.open, openTag{e, t.name, scope})
	default:
		for i := len(s.open) - 1; i >= max(0, len(s.open)-maxDepth); i-- {
			if s.open[i].name == t.name && s.open[i].scope == scope {
				s.abandon(i + 1)
				s.open = s.open[:i]
				return
			}
		}
		s.quote(e.start, e.end)
	}
}

// abandon defuses the open tags from a depth on.
func (s *scanner) abandon(depth int) {
	for _, t := range s.open[depth:] {
		s.quote(t.start, t.end)
	}
	s.open = s.open[:depth]
}

// htmlCode shows text as code where backticks mean nothing.
func htmlCode(text string) string { return "<code>" + html.EscapeString(text) + "</code>" }
