package markdown

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
)

var (
	// Whatever some renderer may take for a link's or a footnote's definition.
	anyDefinition    = pattern(`^(?s:(\[\^[^\]\s]+\]):|(\[(?:[^\[\]\\]|\\.)+\]):[ \t]*(?:\n[ \t>]*)?(?:<[^\n]*|\S+(?:[ \t]*(?:\n|$)|[ \t]+["'(])))`)
	simpleDefinition = pattern(`^(\[[\pL\pN#][\pL\pN ._#/-]*\]): +(` + urlCharacter + `+) *(?:\n[\n\[]|\n?$)`)
	// No simple definition has a label like that of vec![1, 2].
	noImage        = pattern(`^!\[[\w ]*[,;][\w ,;]*\](?:[^\[(]|$)`)
	bracketed      = pattern(`\[[^\[\]]+\]`)
	footnoteStart  = pattern(`^\[(?:\\?\^|&)`)
	simpleFootnote = pattern(`^\[(?:\^[\w-]+\]|&[\w ])`)
)

// definition is a link's definition that is harmless if a link uses it.
type definition struct {
	label, address string
	colon          int
}

// bracket looks at a [. It returns the end of a simple definition, or else its start.
func (s *scanner) bracket(at int) int {
	rest := s.source[at:]
	s.lastBracket = at
	closing := afterKeyword(s.seen.text)
	s.brackets, s.anyClosingLink = append(s.brackets, closing), s.anyClosingLink || closing
	if s.startsLine(at) {
		if m := simpleDefinition().FindStringSubmatchIndex(rest); m != nil && (at == 0 || s.source[at-1] == '\n') && s.mayDefine(at, rest[m[4]:m[5]]) {
			s.definitions = append(s.definitions, definition{rest[:m[3]], rest[m[4]:m[5]], at + m[3]})
			return s.show(at, at+m[5], opaque)
		}
		if m := anyDefinition().FindStringSubmatch(rest); m != nil {
			if colon := at + len(m[1]) + len(m[2]); s.zones[colon] == prose {
				s.escape(colon)
			} else {
				s.escape(at)
			}
		}
	}
	// GitHub prints a footnote that has no definition from its source, code and all.
	if footnoteStart().MatchString(rest) && !simpleFootnote().MatchString(rest) {
		s.escape(at)
	}
	return at
}

// startsLine reports whether only the marks of quotes and lists come before a place.
func (d *document) startsLine(at int) bool {
	before := strings.TrimRight(d.source[:at], " \t>-+*.)0123456789")
	return before == "" || before[len(before)-1] == '\n'
}

// mayDefine also wants the definition to start a paragraph or follow another:
// anywhere else it is text.
func (s *scanner) mayDefine(at int, address string) bool {
	follows := len(s.definitions) > 0 && s.definitions[len(s.definitions)-1].colon > at-1-len(s.indent(max(at-1, 0)))
	block := s.leafAt(at)
	if !follows && block.start != at || block.node == nil || block.node.Kind() != ast.KindParagraph || s.inGrid(at) {
		return false
	}
	return s.mayLink(address) && !strings.ContainsAny(address, "()[]")
}

// checkDefinitions turns those that no link uses, and so nobody sees, into text.
func (s *scanner) checkDefinitions() {
	if len(s.definitions) == 0 {
		return
	}
	used := map[string]bool{}
	for _, label := range bracketed().FindAll(bytes.ToLower(s.seen.text), -1) {
		used[string(label)] = true
	}
	for _, def := range s.definitions {
		label := strings.ToLower(def.label)
		if !used[label] || s.anyClosingLink && !s.mayClose(def.address) {
			s.escape(def.colon)
		}
		delete(used, label)
	}
}
