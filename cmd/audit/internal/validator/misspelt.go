package validator

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/airlock/airlock/internal/policy"
)

var (
	placeholderNames = []string{"staged", "base", "diff", "files", "result", "proposals"}

	braces = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$?\{([A-Za-z][\w-]*)(:[^{}]*)?\}?`) })
)

// CheckPlaceholders finds misspelt placeholders in all of a policy's commands,
// also in those that are not due. Its error wraps [policy.ErrInvalid].
func CheckPlaceholders(p *policy.Policy) error {
	for _, command := range p.Setup {
		if err := checkArguments(command.Run, true); err != nil {
			return fmt.Errorf("%w: setup command %q: %w", policy.ErrInvalid, command.Name, err)
		}
	}
	for _, v := range p.Validators {
		if err := checkArguments(v.Run, false); err != nil {
			return fmt.Errorf("%w: validator %q: %w", policy.ErrInvalid, v.Name, err)
		}
	}
	return nil
}

func checkArguments(argv policy.Argv, isSetup bool) error {
	for _, argument := range argv {
		for _, at := range braces().FindAllStringIndex(argument, -1) {
			before, text, after := argument[:at[0]], argument[at[0]:at[1]], argument[at[1]:]
			alone := after == "" && (before == "" || isOption(before))
			if err := checkBraces(text, alone, isSetup); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkBraces takes text that starts with a brace. Braces also belong to jq, awk and
// inline scripts, so they are an error only where they look like an attempt at a placeholder.
func checkBraces(text string, alone, isSetup bool) error {
	found := policy.Placeholders(text)
	inside, closed := strings.CutSuffix(text[1:], "}")
	name, _, _ := strings.Cut(inside, ":")
	compact := closed && !strings.ContainsAny(text, " \t\n")
	switch {
	case text[0] == '$': // a shell's or JavaScript's own
	case len(found) == 0:
		if alone && compact || (alone || compact) && resemblesPlaceholder(name) {
			return fmt.Errorf("%s is not a placeholder; write {staged:PATH}, {base:PATH}, {diff}, {files}, {result} or {proposals}, "+
				"or put a space after the brace to pass it as it is", text)
		}
	case found[0].Path != "" && !namesFile(found[0].Path):
		return fmt.Errorf("%s needs a file's path from the repository's root, with forward slashes", text)
	case isSetup && name != "base":
		return fmt.Errorf("setup runs before the change is applied, so it has no %s; only {base:PATH}", text)
	}
	return nil
}

func namesFile(path string) bool {
	return path != "." && fs.ValidPath(path) && !strings.Contains(path, `\`)
}

// isOption reports whether text is like "--base=".
func isOption(text string) bool {
	return strings.HasSuffix(text, "=") && !strings.ContainsAny(text, " \t\n")
}

// resemblesPlaceholder reports whether name is at most one slip from a placeholder's.
func resemblesPlaceholder(name string) bool {
	return slices.ContainsFunc(placeholderNames, func(known string) bool {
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
