package worktree

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/change/gitmatch"
)

var (
	crlf, lf = []byte("\r\n"), []byte("\n")
	// expandedIdent is any $Id$ keyword with a value; ownIdent is one that git would fill in.
	expandedIdent = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$Id:[^$\n]*\$`) })
	ownIdent      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$Id(: ?[^$\n ]* ?)?\$`) })
)

type textMode uint8

const (
	undecided textMode = iota
	notText
	alwaysText
	autoText // text, if it looks like text
)

// conversion is what git does to a file between its blob and the work tree.
type conversion struct {
	text     textMode
	crlf     bool // line feeds are checked out as CRLF
	ident    bool
	encoding string
	filter   string
}

func (h hints) conversionFor(attributes *gitmatch.Attributes, path string) (conversion, error) {
	assigned, err := attributes.For(path)
	if err != nil {
		return conversion{}, fmt.Errorf("the base's .gitattributes files are needed: %w", err)
	}
	c := conversion{
		text:     textModeOf(assigned.Get("text")),
		crlf:     h.writeCRLF,
		ident:    assigned.Get("ident").State == gitmatch.Set,
		encoding: strings.ToUpper(assigned.Get("working-tree-encoding").Value),
		filter:   assigned.Get("filter").Value,
	}
	if c.encoding == "UTF-8" || c.encoding == "UTF8" {
		c.encoding = ""
	}
	setting := assigned.Get("text")
	if c.text == undecided {
		setting = assigned.Get("crlf") // the older name
		c.text = textModeOf(setting)
	}
	eol := assigned.Get("eol").Value
	hasEOL := eol == "lf" || eol == "crlf"
	if hasEOL || setting.Value == "input" {
		c.crlf = eol == "crlf"
	}
	switch {
	case c.text != undecided:
	case hasEOL:
		c.text = alwaysText
	case h.autoCRLF:
		c.text = autoText
	default:
		c.text = notText
	}
	return c, nil
}

func textModeOf(a gitmatch.Attribute) textMode {
	switch {
	case a.State == gitmatch.Set, a.Value == "input":
		return alwaysText
	case a.State == gitmatch.Unset:
		return notText
	case a.Value == "auto":
		return autoText
	}
	return undecided
}

// keepsCRLF reports whether git leaves a file's line endings alone because
// its blob was committed with CRLF.
func (c conversion) keepsCRLF(base []byte) bool {
	return c.text == autoText && bytes.Contains(base, crlf) && looksLikeText(base)
}

// toGit returns the blob for a file whose last blob was base. It does not apply a filter.
func (c conversion) toGit(data, base []byte) ([]byte, error) {
	if c.encoding != "" && len(data) > 0 {
		var err error
		if data, err = decode(c.encoding, data); err != nil {
			return nil, err
		}
	}
	if c.text != notText && bytes.Contains(data, crlf) {
		if c.text == alwaysText || looksLikeText(data) && !c.keepsCRLF(base) {
			data = bytes.ReplaceAll(data, crlf, lf)
		}
	}
	if c.ident {
		data = expandedIdent().ReplaceAllLiteral(data, []byte("$Id$"))
	}
	return data, nil
}

// toWorkTree returns the file for a blob. It does not apply a filter.
func (c conversion) toWorkTree(id plumbing.Hash, data []byte) []byte {
	if c.ident {
		data = ownIdent().ReplaceAllLiteral(data, []byte("$Id: "+id.String()+" $"))
	}
	if c.crlf && (c.text == alwaysText || c.text == autoText && !bytes.Contains(data, crlf) && looksLikeText(data)) {
		data = bytes.ReplaceAll(bytes.ReplaceAll(data, crlf, lf), lf, crlf)
	}
	if c.encoding != "" && len(data) > 0 {
		data = encode(c.encoding, data)
	}
	return data
}

// looksLikeText is the guess behind text=auto: no NUL, no lone CR, and few control characters.
func looksLikeText(data []byte) bool {
	const endOfFile, escape, del = 0x1a, 0x1b, 0x7f
	data = bytes.TrimSuffix(data, []byte{endOfFile})
	printable, controls := len(data), 0
	for i, b := range data {
		switch {
		case b >= ' ' && b != del, b == '\t', b == '\b', b == '\f', b == escape:
		case b == 0, b == '\r' && !bytes.HasPrefix(data[i:], crlf):
			return false
		case b == '\r', b == '\n':
			printable--
		default:
			printable--
			controls++
		}
	}
	return printable/128 >= controls
}
