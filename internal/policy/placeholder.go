package policy

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Placeholder stands, at argument[Start:End], for a file that Airlock writes.
type Placeholder struct {
	Start, End int
	Name       string
	Path       string // in the repository, for staged and base
}

var (
	withPath    = []string{"staged", "base"}
	withoutPath = []string{"diff", "files", "result", "proposals"}

	braces = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$?\{([A-Za-z][\w-]*)(:[^{}]*)?\}?`) })
)

// Placeholders finds those in one argument. Braces also belong to jq, awk and
// inline scripts, so anything else is an error only where it looks like an
// attempt at a placeholder.
func Placeholders(argument string) ([]Placeholder, error) {
	var found []Placeholder
	for _, at := range braces().FindAllStringIndex(argument, -1) {
		before, text, after := argument[:at[0]], argument[at[0]:at[1]], argument[at[1]:]
		if text[0] == '$' { // a shell's or JavaScript's own
			continue
		}
		inside, closed := strings.CutSuffix(text[1:], "}")
		name, file, hasPath := strings.Cut(inside, ":")
		alone := after == "" && (before == "" || isOption(before))
		compact := closed && !strings.ContainsAny(text, " \t\n")
		switch {
		case closed && !hasPath && slices.Contains(withoutPath, name):
			found = append(found, Placeholder{at[0], at[1], name, ""})
		case closed && file != "" && file[0] != ' ' && slices.Contains(withPath, name):
			if file = path.Clean(file); file == "." || !fs.ValidPath(file) || strings.Contains(file, `\`) {
				return nil, fmt.Errorf("%s needs a file's path from the repository's root, with forward slashes", text)
			}
			found = append(found, Placeholder{at[0], at[1], name, file})
		case alone && compact, (alone || compact) && resemblesPlaceholder(name):
			return nil, fmt.Errorf("%s is not a placeholder; write {staged:PATH}, {base:PATH}, {diff}, {files}, {result} or {proposals}, "+
				"or put a space after the brace to pass it as it is", text)
		}
	}
	return found, nil
}

// isOption reports whether text is like "--base=".
func isOption(text string) bool {
	return strings.HasSuffix(text, "=") && !strings.ContainsAny(text, " \t\n")
}

// resemblesPlaceholder reports whether name is at most one slip from a placeholder's.
func resemblesPlaceholder(name string) bool {
	return slices.ContainsFunc(slices.Concat(withPath, withoutPath), func(known string) bool {
		a, b := strings.ToLower(name), known
		for a != "" && b != "" && a[0] == b[0] {
			a, b = a[1:], b[1:]
		}
		for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
			a, b = a[:len(a)-1], b[:len(b)-1]
		}
		swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
		return len(a) <= 1 && len(b) <= 1 || swapped
	})
}
