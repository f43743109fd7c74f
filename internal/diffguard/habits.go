package diffguard

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/change/gitmatch"
)

// What a file is for. An agent can choose a file's place and its first lines,
// so these soften only the rules on tidiness, and never one that stops an attack.

var (
	testDataFolder = regexp.MustCompile(`(?i)(^|/)_*(test[-_]?(data|cases|files)|([a-z]+[-_])?fixtures?|snapshots|goldens?|corpus|` +
		`(tests?|specs?)_*/(.*/)?(data|resources|cases|samples|invalid|source|inputs?|outputs?|expected))_*/`)
	generatedMark = regexp.MustCompile(`(?i)@generated|\bauto-?generated\b|generated\b.*\bdo not (edit|modify)`)
)

// isTestData reports whether a file is a test's input or expected output, which may be wrong on purpose.
func (f *file) isTestData() bool { return testDataFolder.MatchString(f.Path) }

// isGenerated goes by the policy, the base's attributes, or the file's first lines: the base's, unless it is new.
func (f *file) isGenerated() bool {
	const header = 1024
	text := f.New.Data
	if len(f.fresh.before.data) > 0 {
		text = f.fresh.before.data
	}
	linguist := f.attributes.Get("linguist-generated")
	return f.entry.Generated || linguist.State == gitmatch.Set || linguist.Value == "true" ||
		generatedMark.Match(text[:min(len(text), header)])
}

func isMarkdown(file string) bool {
	return hasExtension(file, ".md", ".markdown", ".mdx", ".mdc", ".rmd", ".qmd")
}

func hasExtension(file string, extensions ...string) bool {
	return slices.Contains(extensions, extension(file))
}

func extension(file string) string { return strings.ToLower(path.Ext(file)) }
