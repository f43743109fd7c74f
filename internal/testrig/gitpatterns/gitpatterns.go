// Package gitpatterns makes patterns and paths on which to compare a matcher with git.
package gitpatterns

import (
	"strings"

	"pgregory.net/rapid"
)

// Joined draws some of the choices, and joins them.
func Joined(least, most int, choices ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(choices), least, most), func(parts []string) string { return strings.Join(parts, "") })
}

// Pattern draws a pattern, well formed or not.
var Pattern = Joined(1, 5,
	"a", "b", "*", "/", "?", "**/", "/**", "B", ".", "é", " ", "-", "!", "#", "]", "[", `\`, `\ `, `\*`, `\/`, "\t",
	"[ab]", "[!a]", "[^a-b]", "[]]", "[a-]", "[b-a]", `[\]-b]`, "[a/]", "[[:alpha:]]", "[[:punct:][:space:]]", "[[:no:]]", "[[:a]", "[[:]", "[--a-b]",
).Filter(func(pattern string) bool {
	// Older gits let "**" cross folders after a literal start such as "a**/", against their manual.
	wild := strings.IndexAny(pattern, `*?[\`)
	return wild <= 0 || pattern[wild-1] == '/' || !strings.HasPrefix(pattern[wild:], "**")
})

// Paths lists paths that such patterns tell apart.
func Paths() (paths []string) {
	for _, folder := range []string{"", "a/", "b/", "a/a/", "a/b/", "b/a/b/", "ab/"} {
		for _, name := range []string{"a", "b", "B", "ab", "aba", "a.b", "a b", "a ", " ", "é", "-", "!", "#", "!a", "]", "[", "*", `\`, "\t", "^"} {
			paths = append(paths, folder+name)
		}
	}
	return paths
}
