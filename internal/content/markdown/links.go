package markdown

import (
	"slices"
	"strings"
)

const (
	// urlCharacter leaves out all that could end a link, or start code, for some renderer.
	urlCharacter   = "[^\\x00-\\x20<>\"`\\\\|]"
	notParenthesis = "[^\\x00-\\x20<>\"`\\\\|()]"
	emailMarks     = ".!#$%&'*+/=?^_`{|}~-"
	maxURL         = 2000
)

var (
	absoluteURL   = pattern(`^([Hh][Tt][Tt][Pp][Ss]?://[[:alnum:].:-]+)(?:[/?#]|$)`)
	relativeURL   = pattern(`^[^:&?#]*(?:[?#].*)?$`)
	autolink      = pattern(`^<(` + urlCharacter + `+)>`)
	emailAutolink = pattern(`^<[\w` + emailMarks + `]+@[[:alnum:]]`)
	// An address with at most one level of parentheses, and perhaps a title.
	inlineAddress = pattern(`^\]\( *(?:<(` + urlCharacter + `+)>|((?:` + notParenthesis + `|\(` + notParenthesis + `*\))+))( +(?:"[^"\n]*"|'[^'\n]*'))? *\)`)
	anyAddress    = pattern("^\\((?:(?:[^()|`\n]|\\([^()|`\n]*\\))*\\))?")
)

// mayLink reports whether an address leads to the forge or to an allowed host.
// It knows one plain spelling, since browsers forgive more than any parser.
func (o Options) mayLink(address string) bool {
	origin, path := splitURL(address)
	if origin == "" {
		return relativeURL().MatchString(address) && !strings.Contains(address, "//")
	}
	if forge, _ := splitURL(o.Forge); origin == forge {
		return !strings.HasPrefix(path, "/user-attachments/") // which GitHub embeds
	}
	host, secure := strings.CutPrefix(origin, "https://")
	return secure && slices.ContainsFunc(o.Links, func(allowed string) bool {
		if parent, isPattern := strings.CutPrefix(allowed, "*"); isPattern {
			below, isBelow := strings.CutSuffix(host, parent)
			return isBelow && below != "" && !strings.Contains(below, ":")
		}
		return host == allowed
	})
}

// splitURL returns a web address's scheme and host in lower case, and the rest.
// Both are empty for anything else, and for an address with a user's name.
func splitURL(address string) (origin, path string) {
	m := absoluteURL().FindStringSubmatch(address)
	if m == nil {
		return "", ""
	}
	return strings.ToLower(m[1]), address[len(m[1]):]
}

// autolink reads an allowed <https://…>. It returns its end, or else its start.
func (s *scanner) autolink(at int) int {
	m := autolink().FindStringSubmatch(s.ahead(at))
	if m == nil || !absoluteURL().MatchString(m[1]) || !s.mayLink(m[1]) || s.closes(s.seen.text, m[1]) {
		return at
	}
	return s.show(at, at+len(m[0]), opaque)
}

// ahead returns as much of the source from a place on as one link can take.
func (d *document) ahead(at int) string { return d.source[at:min(len(d.source), at+maxURL)] }

// linkTail reads a ], with the (address) of a link or an image if one follows.
func (s *scanner) linkTail(at int) int {
	closing := false
	if last := len(s.brackets) - 1; last >= 0 {
		closing, s.brackets = s.brackets[last], s.brackets[:last]
	}
	if !strings.HasPrefix(s.source[at:], "](") {
		return s.show(at, at+1, "]")
	}
	if m := inlineAddress().FindStringSubmatch(s.ahead(at)); m != nil {
		address, title, end := m[1]+m[2], m[3], at+len(m[0])
		if s.mayLink(address) && (!closing || s.mayClose(address)) {
			if title != "" { // shown only to a mouse, so move it out
				s.replace(at, end, "]("+address+")"+title)
			}
			if !s.endsPlainLabel(at) { // perhaps no link, so the address must be harmless as words too
				return s.show(at, at+2, "](")
			}
			return s.show(at, end, markup)
		}
	}
	s.show(at, at+1, "]")
	return s.defuse(at+1, at+1+len(anyAddress().FindString(s.ahead(at+1))))
}

// endsPlainLabel reports whether a ] ends what is a link's text to every renderer.
func (s *scanner) endsPlainLabel(at int) bool {
	for i := at - 1; i >= max(0, at-maxURL); i-- {
		if c := s.source[i]; s.zones[i] == prose && strings.IndexByte("[]<|\n", c) >= 0 {
			isCheckbox := at-i <= len("[x")
			return i == s.lastBracket && !isCheckbox && s.source[i+1] != '^' && !strings.HasSuffix(s.source[:i], "]")
		}
	}
	return false
}
