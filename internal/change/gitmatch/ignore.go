package gitmatch

import (
	"slices"
	"strings"
)

// Ignore is a stack of files in .gitignore syntax, in which a later file
// outranks an earlier one. It never changes once made. Nil is the empty stack.
type Ignore struct {
	below   *Ignore
	folder  string
	letters Case
	rules   []ignoreRule
}

type ignoreRule struct {
	pattern
	negated bool
}

// With returns the stack with one more file on top. The file's folder is ""
// or ends in a slash.
func (ig *Ignore) With(folder string, data []byte, letters Case) *Ignore {
	var rules []ignoreRule
	for line := range lines(data) {
		if line == "" || line[0] == '#' {
			continue
		}
		text, negated := strings.CutPrefix(trimTrailingSpaces(line), "!")
		if p, ok := parsePattern(text, letters); ok {
			rules = append(rules, ignoreRule{pattern: p, negated: negated})
		}
	}
	if len(rules) == 0 {
		return ig
	}
	slices.Reverse(rules)
	return &Ignore{below: ig, folder: folder, letters: letters, rules: rules}
}

// Match judges a path inside every folder of the stack. It looks at that path
// alone: all below an ignored folder is ignored too, which a walk knows already.
// Where no rule speaks of the path, decided is false.
func (ig *Ignore) Match(path string, isFolder bool) (matched, decided bool) {
	for ; ig != nil; ig = ig.below {
		relative := ig.letters.apply(path[len(ig.folder):])
		_, name := split(relative)
		for i := range ig.rules {
			if rule := &ig.rules[i]; rule.matches(relative, name, isFolder) {
				return !rule.negated, true
			}
		}
	}
	return false, false
}

// Selects reads the stack as a sparse checkout's patterns, where the nearest
// rule on a path or a folder above it decides.
func (ig *Ignore) Selects(path string, isFolder bool) bool {
	for path != "" {
		if matched, decided := ig.Match(path, isFolder); decided {
			return matched
		}
		folder, _ := split(path)
		path, isFolder = strings.TrimSuffix(folder, "/"), true
	}
	return false
}

// trimTrailingSpaces keeps a space that a backslash escapes.
func trimTrailingSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	if backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`)); backslashes%2 == 1 && trimmed != line {
		return trimmed + " "
	}
	return trimmed
}
