package worktree

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/seeded"
)

func joined(part *rapid.Generator[string], separator string, least, most int) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(part, least, most), func(parts []string) string { return strings.Join(parts, separator) })
}

func oneOf(choices ...string) *rapid.Generator[string] { return rapid.SampledFrom(choices) }

var (
	randomFolder = joined(oneOf("a/", "b/", "a.c/", "é/", "a b/"), "", 0, 2)
	randomPath   = rapid.Custom(func(t *rapid.T) string {
		return randomFolder.Draw(t, "folder") + oneOf("a", "b", "a.c", "b.txt", "B.txt", "a-", "é", "a b", "*", "[a]", "#a", "!a", "-x", "a ").Draw(t, "name")
	})
	randomGlob = rapid.Custom(func(t *rapid.T) string {
		name := oneOf("a", "b", "*", "**", "*.c", "*.txt", "?", "a*", "[ab]", "[!a]*", "é", `a\ b`, `\*`, `\#a`, `\!a`, "[[:upper:]]*", "a?b")
		return oneOf("", "", "/").Draw(t, "anchor") + joined(name, "/", 1, 3).Draw(t, "names") + oneOf("", "", "", "/").Draw(t, "end")
	})
	randomIgnores = joined(rapid.Custom(func(t *rapid.T) string {
		return oneOf("", "", "!", "#").Draw(t, "sign") + randomGlob.Draw(t, "glob") + oneOf("\n", "\r\n", "  \n").Draw(t, "end")
	}), "", 1, 4)
	randomAttributes = joined(rapid.Custom(func(t *rapid.T) string {
		return rapid.OneOf(oneOf("*"), randomGlob).Draw(t, "glob") + " " + oneOf(attributeSets...).Draw(t, "attributes") + "\n"
	}), "", 1, 4)
	randomContent = joined(oneOf(contents...), "", 0, 2)
)

// put writes a file, in the place of whatever stands in its way.
func (r *repo) put(path, content string) {
	for end, b := range []byte(path) {
		if info, err := os.Lstat(r.Path(path[:end])); b == '/' && err == nil && !info.IsDir() {
			r.Remove(path[:end])
		}
	}
	r.Remove(path)
	r.Write(files{path: content})
	// Git converts an untouched file afresh if it is as new as the index.
	r.must(os.Chtimes(r.Path(path), time.Time{}, time.Now().Add(-time.Hour)))
}

// editAtRandom spares the rule files: only the base's count, so git must have the same.
func (r *repo) editAtRandom(t *rapid.T, known []string, mark string, ruleFiles []string) []string {
	for range rapid.IntRange(1, 12).Draw(t, "edits") {
		path := randomPath.Draw(t, "path")
		if len(known) > 0 && rapid.Bool().Draw(t, "again") {
			path = oneOf(known...).Draw(t, "known")
		}
		if slices.ContainsFunc(ruleFiles, paths(path)) {
			continue
		}
		known = append(known, path)
		r.put(path, mark+randomContent.Draw(t, "content"))
		switch oneOf("write", "write", "write", "delete", "executable", "link").Draw(t, "edit") {
		case "delete":
			r.Remove(path)
		case "executable":
			r.must(os.Chmod(r.Path(path), 0o755))
		case "link":
			r.Remove(path)
			r.must(os.Symlink(oneOf("a", "../b", "nowhere").Draw(t, "target"), r.Path(path)))
		}
	}
	return known
}

// rapidTB lets the helpers fail one case of a property.
type rapidTB struct {
	testing.TB
	property *rapid.T
}

func (t rapidTB) Fatal(args ...any)                 { t.property.Fatal(args...) }
func (t rapidTB) Fatalf(format string, args ...any) { t.property.Fatalf(format, args...) }
func (t rapidTB) Logf(format string, args ...any)   { t.property.Logf(format, args...) }
func (t rapidTB) Cleanup(f func())                  { t.property.Cleanup(f) }

func TestRandomCheckoutsGiveGitsTree(test *testing.T) {
	test.Parallel()
	template := gitrepo.At(test, test.TempDir())
	template.Git("init", "-q", "--template=")
	parent := test.TempDir()
	seeded.Check(test, func(t *rapid.T) {
		r := &repo{Repo: gitrepo.At(t, parent+"/repo"), t: rapidTB{test, t}}
		r.must(os.RemoveAll(r.Dir))
		r.must(os.CopyFS(r.Dir, os.DirFS(template.Dir)))
		known := r.editAtRandom(t, nil, "", nil)
		// Staged before any rule exists, so some are ignored but tracked, or hold CRLF.
		r.Git("add", "-A")
		rules := files{}
		for _, folder := range rapid.SliceOfN(randomFolder, 0, 3).Draw(t, "folders with ignore rules") {
			rules[folder+".gitignore"] = randomIgnores.Draw(t, "ignores")
		}
		for _, folder := range rapid.SliceOfN(randomFolder, 0, 2).Draw(t, "folders with attributes") {
			rules[folder+".gitattributes"] = randomAttributes.Draw(t, "attributes")
		}
		ruleFiles := slices.Sorted(maps.Keys(rules))
		for _, path := range ruleFiles {
			r.put(path, rules[path])
		}
		r.Git(append([]string{"update-index", "--add", "--replace", "--"}, ruleFiles...)...)
		r.Git("commit", "-q", "--allow-empty", "-m", "Base")
		r.base = r.Head()
		r.Write(files{
			".git/info/exclude": rapid.OneOf(oneOf(""), randomIgnores).Draw(t, "exclude"),
			".git/config":       "[core]\n" + oneOf("", "autocrlf = true", "autocrlf = input", "eol = crlf", "fileMode = false").Draw(t, "setting") + "\n",
		})
		r.editAtRandom(t, known, strings.Repeat("edit", 100), ruleFiles) // no old file has such a size
		r.wantGitsTree()
	})
}
