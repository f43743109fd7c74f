// Package gitmatch matches paths against git's patterns and .gitattributes files
// exactly as git does. Paths are relative to the repository's root, with
// slashes, and are compared byte by byte.
//
// go-git's ignore matcher is not used, as it disagrees with git on [!a], [[:alpha:]],
// ? and **. A wrong match here drops a file or misses a filter.
package gitmatch

import (
	"iter"
	"strings"
)

// Case says how letters compare. Like git, it concerns ASCII letters only.
type Case bool

// FoldCase is what core.ignoreCase asks for.
const (
	ExactCase Case = false
	FoldCase  Case = true
)

// Apply returns a path in the form that patterns of this Case are compiled for.
func (c Case) Apply(path string) string {
	if c == ExactCase {
		return path
	}
	folded := []byte(path)
	for i, b := range folded {
		folded[i] = c.fold(b)
	}
	return string(folded)
}

func (c Case) fold(b byte) byte {
	if c == FoldCase && 'A' <= b && b <= 'Z' {
		return b + 'a' - 'A'
	}
	return b
}

// Pattern is the syntax that ignore and attribute files share.
type Pattern struct {
	glob       glob
	folderOnly bool // it ended in a slash
	anyDepth   bool // it has no other slash, so it is matched against the last name
}

// ParsePattern reports false for a pattern that can match nothing.
func ParsePattern(text string, letters Case) (p Pattern, ok bool) {
	text, p.folderOnly = strings.CutSuffix(text, "/")
	p.anyDepth = !strings.Contains(text, "/")
	p.glob, ok = compile(strings.TrimPrefix(text, "/"), letters)
	return p, ok
}

// Matches takes a path relative to the pattern's file, and that path's last name.
func (p *Pattern) Matches(path, name string, isFolder bool) bool {
	switch {
	case p.folderOnly && !isFolder:
		return false
	case p.anyDepth:
		return p.glob[0].matches(name)
	}
	return p.glob.matches(path)
}

// Lines yields a file's lines as git sees them: without a byte order mark or
// line endings, and cut at a NUL.
func Lines(data []byte) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.SplitSeq(strings.TrimPrefix(string(data), "\ufeff"), "\n") {
			line, _, _ = strings.Cut(strings.TrimSuffix(line, "\r"), "\x00")
			if !yield(line) {
				return
			}
		}
	}
}
