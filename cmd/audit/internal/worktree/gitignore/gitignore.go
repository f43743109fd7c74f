// Package gitignore matches paths against files in .gitignore syntax, exactly as git does.
package gitignore

import (
	"path"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/change/gitmatch"
)

// Stack holds files in .gitignore syntax, in which a later file
// outranks an earlier one. It never changes once made. Nil is the empty stack.
type Stack struct {
	below   *Stack
	folder  string
	letters gitmatch.Case
	rules   []rule
}

type rule struct {
	gitmatch.Pattern
	negated bool
}

// With returns the stack with one more file on top. The file's folder is ""
// or ends in a slash.
func (s *Stack) With(folder string, data []byte, letters gitmatch.Case) *Stack {
	var rules []rule
	for line := range gitmatch.Lines(data) {
		if line == "" || line[0] == '#' {
			continue
		}
		text, negated := strings.CutPrefix(trimTrailingSpaces(line), "!")
		if p, ok := gitmatch.ParsePattern(text, letters); ok {
			rules = append(rules, rule{Pattern: p, negated: negated})
		}
	}
	if len(rules) == 0 {
		return s
	}
	slices.Reverse(rules)
	return &Stack{below: s, folder: folder, letters: letters, rules: rules}
}

// Match judges a path inside every folder of the stack. It looks at that path
// alone: all below an ignored folder is ignored too, which a walk knows already.
// Where no rule speaks of the path, decided is false.
func (s *Stack) Match(file string, isFolder bool) (matched, decided bool) {
	for ; s != nil; s = s.below {
		relative := s.letters.Apply(file[len(s.folder):])
		_, name := path.Split(relative)
		for i := range s.rules {
			if rule := &s.rules[i]; rule.Matches(relative, name, isFolder) {
				return !rule.negated, true
			}
		}
	}
	return false, false
}

// Selects reads the stack as a sparse checkout's patterns, where the nearest
// rule on a path or a folder above it decides.
func (s *Stack) Selects(file string, isFolder bool) bool {
	for file != "" {
		if matched, decided := s.Match(file, isFolder); decided {
			return matched
		}
		folder, _ := path.Split(file)
		file, isFolder = strings.TrimSuffix(folder, "/"), true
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
