package policy

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Pattern matches paths from the repository's root. The zero value matches nothing.
type Pattern struct {
	glob  string
	regex *regexp.Regexp
}

// UnmarshalText reads a glob. A leading ./ or / means the root, and a trailing
// slash means everything below a folder.
func (p *Pattern) UnmarshalText(text []byte) error {
	glob := strings.TrimPrefix(strings.TrimPrefix(string(text), "./"), "/")
	if len(text) > 0 && (glob == "" || strings.HasSuffix(glob, "/")) {
		glob += "**"
	}
	names := strings.Split(glob, "/")
	switch {
	case glob == "":
		return errors.New("the path is empty")
	case strings.TrimSpace(glob) != glob || strings.Contains(glob, ":\u00a0") || strings.HasPrefix(glob, "-\u00a0"):
		return fmt.Errorf("%+q: the path has a stray or no-break space; remove it, or match it with ?", text)
	case strings.ContainsAny(glob[:min(len(glob), len("“"))], "“‘"):
		return fmt.Errorf("%q: YAML does not read curly quotes as quotes; use straight ones", text)
	case strings.HasPrefix(glob, "!"):
		return fmt.Errorf("%q: a glob cannot be negated; list the path under deny", text)
	case windowsSeparator.MatchString(glob):
		return fmt.Errorf("%q: separate folders with a forward slash", text)
	case slices.ContainsFunc(names, func(name string) bool { return name == "" || name == "." || name == ".." }):
		return fmt.Errorf("%q: write the path from the repository's root, with no empty, . or .. part", text)
	case slices.ContainsFunc(names, func(name string) bool { return name != "**" && strings.Contains(name, "**") }):
		return fmt.Errorf("%q: ** must stand alone between slashes, as in docs/**/*.md", text)
	case !doublestar.ValidatePattern(glob):
		return fmt.Errorf(`%q is not a valid glob; close each [ and {, or escape it with \`, text)
	}
	*p = Pattern{glob: glob}
	return nil
}

// A backslash escapes a glob's own characters; before anything else it can only be a separator.
var windowsSeparator = regexp.MustCompile(`\\[^\\*?\[\]{}!,-]`)

// Matches reports whether the pattern covers a path. A pattern always covers
// the path that it spells, so app/[id].tsx needs no escapes.
func (p Pattern) Matches(path string) bool {
	if p.regex != nil {
		return p.regex.MatchString(path)
	}
	if folder, ok := strings.CutSuffix(p.glob, "/**"); ok {
		// The library's folder/** also matches a file of the folder's name.
		return strings.HasPrefix(path, folder+"/") || doublestar.MatchUnvalidated(p.glob+"/*", path)
	}
	return p.glob != "" && (p.glob == path || doublestar.MatchUnvalidated(p.glob, path))
}

func (p Pattern) isExact() bool { return p.glob != "" && !strings.ContainsAny(p.glob, `*?[{\`) }

// includes reports whether the pattern plainly matches all that another does.
func (p Pattern) includes(other Pattern) bool {
	if folder, all := strings.CutSuffix(p.glob, "**"); all && strings.HasPrefix(other.glob, folder) {
		return true
	}
	if p.regex != nil || other.regex != nil || strings.ContainsAny(p.glob+other.glob, `?[{\`) {
		return p.glob == other.glob && p.String() == other.String()
	}
	// Only a * matches a *, and only ** matches more folders than any glob spells.
	return p.Matches(strings.ReplaceAll(other.glob, "**", strings.Repeat("*/", len(p.glob))+"*")) &&
		p.Matches(strings.ReplaceAll(other.glob, "**/", ""))
}

// Glob returns the pattern's glob, or "" for a regular expression.
func (p Pattern) Glob() string { return p.glob }

func (p Pattern) String() string {
	if p.regex != nil {
		return p.regex.String()
	}
	return p.glob
}

// Patterns matches what any of its members matches.
type Patterns []Pattern

// Matches reports whether any pattern covers a path.
func (patterns Patterns) Matches(path string) bool {
	return slices.ContainsFunc(patterns, func(p Pattern) bool { return p.Matches(path) })
}

// Covers is like Matches, but a pattern that matches a folder also covers what
// is below it. Lists that take permission away read this way, so that
// "deny: [secrets]" does what it appears to.
func (patterns Patterns) Covers(path string) bool {
	for end := len(path); end > 0 && len(patterns) > 0; end = strings.LastIndexByte(path[:end], '/') {
		if patterns.Matches(path[:end]) {
			return true
		}
	}
	return false
}

// Regexp is a regular expression that may match anywhere. It is nil where the policy gives none.
type Regexp struct{ *regexp.Regexp }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (r *Regexp) UnmarshalText(text []byte) (err error) {
	r.Regexp, err = regexp.Compile(string(text))
	return err
}

// WholeRegexp is a regular expression anchored at both ends.
type WholeRegexp struct{ *regexp.Regexp }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (r *WholeRegexp) UnmarshalText(text []byte) (err error) {
	// Compiled alone first, so that a stray ")" cannot close the group around it.
	if _, err = regexp.Compile(string(text)); err == nil {
		r.Regexp, err = regexp.Compile(`^(?:` + string(text) + `)$`)
	}
	return err
}
