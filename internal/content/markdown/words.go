package markdown

import (
	"bytes"
	"strings"
)

// hidingMacros make a formula link, load, or show less than it says.
const hidingMacros = `\\(?:href|url|includegraphics|[hv]?phantom|(?:text)?color|style|class|cssId|html\w+|require|unicode|[gex]?def|let|(?:re)?newcommand|(?:math)?[lrc]lap|smash|toggle|[a-z]*tip)\b`

var (
	mentionName = pattern(`^@[*_~\x01]*[[:alnum:]-](?:[\w*~\x01./-]*[[:alnum:]-])?`)
	emailDomain = pattern(`^@[\w-]*\.[\w.-]*@?`)
	emailEnding = pattern(`\.[[:alpha:]]|\.[\w-]*[[:alpha:]](?:_|\.*$|\.[^[:alnum:]])|@$`)
	issueNumber = pattern(`^(?:[#!]|(?i:g[*_~\x01]*h[*_~\x01]*-))[\d*_~\x01]*\d`)
	shortLink   = pattern(`\[\[.*?\]\]`)
	linkedName  = pattern(`[:.][[:alpha:]]|//`)
	macro       = pattern(`^` + hidingMacros)
)

// reader looks through a view for what forges act on once Markdown is rendered.
type reader struct {
	*document
	view
	hasMath bool
}

func (d *document) checkWords(v view) {
	r := reader{d, v, bytes.Count(v.text, []byte("$")) > 1}
	for at := 0; at < len(r.text); {
		at = max(at+1, r.word(at))
	}
	for _, m := range shortLink().FindAllIndex(r.text, -1) { // Gitea's [[name]] is a link, or an image
		if linkedName().Match(r.text[m[0]:m[1]]) {
			r.defuse(m[0], m[0]+2)
		}
	}
}

// word looks at one place. It returns the end of what it read there, or 0.
func (r reader) word(at int) int {
	rest := r.text[at:]
	switch rest[0] {
	case '@':
		return r.atSign(at)
	case '#', '!', 'g', 'G':
		return r.reference(at)
	case ':':
		if bytes.HasPrefix(rest, []byte("://")) {
			if start := r.back(at, isLetter); start < at {
				return r.url(start)
			}
		}
	case 'w', 'W':
		if len(rest) > 3 && bytes.EqualFold(rest[:4], []byte("www.")) && (at == 0 || !isAlphanumeric(r.text[at-1])) {
			return r.defuse(at, at+max(4, urlLength(rest)))
		}
	case '\\':
		if name := macro().Find(rest); name != nil && r.hasMath {
			return r.defuse(at, at+len(name))
		}
	case '[':
		r.runnerCommand(at)
	}
	return 0
}

func (r reader) defuse(start, end int) int {
	r.quote(r.origin[start], r.origin[end])
	return end
}

// raw returns how a part of the view is written.
func (r reader) raw(start, end int) string { return r.source[r.origin[start]:r.origin[end]] }

// back returns the start of the run of bytes that ends at a place.
func (r reader) back(at int, belongs func(byte) bool) int {
	limit := max(0, at-maxURL)
	for at > limit && belongs(r.text[at-1]) {
		at--
	}
	return at
}

func isNameByte(c byte) bool { return isAlphanumeric(c) || strings.IndexByte("._+-", c) >= 0 }

// atSign defuses a mention, or an e-mail address, which forges make a link.
func (r reader) atSign(at int) int {
	if end := r.emailEnd(at); end > at {
		start := r.back(at, isNameByte)
		for start < at && r.text[start] == '_' {
			start++
		}
		return r.defuse(start, end)
	}
	if at > 0 && isAlphanumeric(r.text[at-1]) {
		return 0
	}
	end := at + len(mentionName().Find(r.text[at:]))
	goesOn := bytes.HasPrefix(bytes.TrimLeft(r.text[end:], "./"), []byte("_"))
	if end == at || containsFold(r.Mentions, strings.TrimPrefix(r.raw(at, end), "@")) && !goesOn {
		return end
	}
	return r.defuse(at, end)
}

// emailEnd returns the end of the e-mail address around an @, or 0. A package
// with its version, as in lodash@4.17.21, is none.
func (r reader) emailEnd(at int) int {
	if at == 0 || !isNameByte(r.text[at-1]) && r.text[at-1] != ':' {
		return 0
	}
	domain := emailDomain().Find(r.text[at:])
	if !emailEnding().Match(domain) && r.raw(at, at+len(domain)) == string(domain) {
		return 0
	}
	return at + len(bytes.TrimRight(domain, "._@"))
}

// reference defuses an issue's number after a closing keyword. The keyword stays
// outside the code span, so that the pair is also broken where the text is not
// read as Markdown, as in the message of a squashed commit.
func (r reader) reference(at int) int {
	if next := at + 1; next == len(r.text) || isLetter(r.text[next]) && r.text[next]|0x20 != 'h' || r.text[next] == ' ' {
		return 0 // the usual case, without the cost of a pattern
	}
	end := at + len(issueNumber().Find(r.text[at:]))
	if end == at {
		return 0
	}
	repository := r.back(at, func(c byte) bool { return isNameByte(c) || c == '/' || c == markup[0] })
	for _, start := range []int{at, repository} {
		if afterKeyword(r.text[:start]) && !r.isClosable(r.raw(start, end)) {
			return r.defuse(start, end)
		}
	}
	return end
}

// runnerCommand breaks a ##[command], which a runner obeys anywhere in a log's line.
func (r reader) runnerCommand(at int) {
	if place := r.origin[at]; strings.HasSuffix(r.source[:place+1], "##[") {
		r.replace(place, place+1, "&#91;")
	}
}
