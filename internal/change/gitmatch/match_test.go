package gitmatch

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/seeded"
)

func joined(least, most int, choices ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(choices), least, most), func(parts []string) string { return strings.Join(parts, "") })
}

var randomPattern = joined(1, 5,
	"a", "b", "*", "/", "?", "**/", "/**", "B", ".", "é", " ", "-", "!", "#", "]", "[", `\`, `\ `, `\*`, `\/`, "\t",
	"[ab]", "[!a]", "[^a-b]", "[]]", "[a-]", "[b-a]", `[\]-b]`, "[a/]", "[[:alpha:]]", "[[:punct:][:space:]]", "[[:no:]]", "[[:a]", "[[:]", "[--a-b]",
).Filter(func(pattern string) bool {
	// Older gits let "**" cross folders after a literal start such as "a**/", against their manual.
	wild := strings.IndexAny(pattern, `*?[\`)
	return wild <= 0 || pattern[wild-1] == '/' || !strings.HasPrefix(pattern[wild:], "**")
})

func samplePaths() (paths []string) {
	for _, folder := range []string{"", "a/", "b/", "a/a/", "a/b/", "b/a/b/", "ab/"} {
		for _, name := range []string{"a", "b", "B", "ab", "aba", "a.b", "a b", "a ", " ", "é", "-", "!", "#", "!a", "]", "[", "*", `\`, "\t", "^"} {
			paths = append(paths, folder+name)
		}
	}
	return paths
}

func reader(files gitrepo.Files) func(string) ([]byte, error) {
	return func(path string) ([]byte, error) {
		if content, ok := files[path]; ok {
			return []byte(content), nil
		}
		return nil, fs.ErrNotExist
	}
}

// ignored walks down to a file, as a scan does.
func ignored(files gitrepo.Files, path string, letters Case) bool {
	var stack *Ignore
	folder := ""
	for name := range strings.SplitSeq(path, "/") {
		stack = stack.With(folder, []byte(files[folder+".gitignore"]), letters)
		if matched, _ := stack.Match(folder+name, folder+name != path); matched {
			return true
		}
		folder += name + "/"
	}
	return false
}

func TestIgnoreAgreesWithGit(test *testing.T) {
	repo := gitrepo.New(test, test.TempDir(), nil)
	paths := slices.DeleteFunc(samplePaths(), func(path string) bool { return path == "a" }) // a folder on disk
	line := rapid.Custom(func(t *rapid.T) string {
		return joined(0, 1, "!", "\ufeff").Draw(t, "start") + randomPattern.Draw(t, "pattern") + joined(0, 1, "\r", "  ", "/").Draw(t, "end")
	})
	seeded.Check(test, func(t *rapid.T) {
		files := gitrepo.Files{}
		for _, name := range []string{".gitignore", "a/.gitignore"} {
			files[name] = strings.Join(rapid.SliceOfN(line, 0, 6).Draw(t, name), "\n")
		}
		repo.Write(files)
		cmd := repo.Command("check-ignore", "--no-index", "-z", "--stdin")
		cmd.Stdin = strings.NewReader(strings.Join(paths, "\x00"))
		out, err := cmd.Output()
		if err != nil && cmd.ProcessState.ExitCode() != 1 { // 1 is for no match
			t.Fatal(err)
		}
		byGit := strings.Split(string(out), "\x00")
		for _, path := range paths {
			if got := ignored(files, path, ExactCase); got != slices.Contains(byGit, path) {
				t.Fatalf("%q: ignored is %v, but not for git", path, got)
			}
		}
	})
}

func (a Attribute) asGitPrints() string {
	return [...]string{Unspecified: "unspecified", Set: "set", Unset: "unset", Valued: a.Value}[a.State]
}

func TestAttributesAgreeWithGit(test *testing.T) {
	repo := gitrepo.New(test, test.TempDir(), nil)
	subject := rapid.OneOf(randomPattern, rapid.SampledFrom([]string{
		"*", "*", "[attr]m", "[attr]x", "[attr]binary", "[attr]", `"a b"`, `"\303\251"`, `"\t"`, `"a`, `"\x61"`, `"[attr]m"`, " a", "\ufeffa", "a/",
	}))
	line := rapid.Custom(func(t *rapid.T) string {
		return subject.Draw(t, "subject") + joined(0, 4,
			" x", " -x", " !x", "\tx=1", " x=", " -x=1", " y", " y=a=b", " m", " -m", " m=1", " binary", " text", "\r", " ü", " --x", " #",
		).Draw(t, "assignments")
	})
	seeded.Check(test, func(t *rapid.T) {
		files := gitrepo.Files{}
		for _, name := range []string{".gitattributes", "a/.gitattributes", "a/b/.gitattributes"} {
			files[name] = strings.Join(rapid.SliceOfN(line, 0, 8).Draw(t, name), "\n")
		}
		repo.Write(files)
		attributes := NewAttributes(reader(files))
		out := repo.Pipe(strings.Join(samplePaths(), "\x00"), "check-attr", "-z", "--stdin", "x", "y", "m", "text", "diff", "binary")
		for row := range slices.Chunk(strings.Split(strings.TrimSuffix(out, "\x00"), "\x00"), 3) {
			assigned, err := attributes.For(row[0])
			if got := assigned.Get(row[1]).asGitPrints(); err != nil || got != row[2] {
				t.Fatalf("%q: %s is %q, but for git %q (%v)", row[0], row[1], got, row[2], err)
			}
		}
	})
}

func TestFoldCase(t *testing.T) {
	files := gitrepo.Files{".gitignore": "Build/\n*.[a-c]\nÉ\n", "Docs/.gitattributes": "img/*.PNG x\n"}
	for path, want := range map[string]bool{"build/x": true, "BUILD/x": true, "x.C": true, "x.d": false, "é": false} {
		if ignored(files, path, FoldCase) != want || ignored(files, path, ExactCase) {
			t.Errorf("%s is misjudged", path)
		}
	}
	attributes := NewAttributes(reader(files))
	attributes.Case = FoldCase
	if assigned, err := attributes.For("Docs/IMG/a.png"); err != nil || assigned.Get("x").State != Set {
		t.Errorf("got %v, %v", assigned, err)
	}
}

func TestOnlyFilesOnTheWayAreRead(t *testing.T) {
	var read []string
	broken := errors.New("broken")
	attributes := NewAttributes(func(path string) ([]byte, error) {
		if read = append(read, path); strings.HasPrefix(path, "bad/") {
			return nil, broken
		}
		return []byte("* " + strings.Repeat("x", maxAttributeLine) + " long"), nil
	})
	for _, path := range []string{"a/b/c", "a/b/d", "a/e"} {
		if assigned, err := attributes.For(path); err != nil || assigned.Get("long").State != Unspecified {
			t.Fatalf("%s: %v, %v", path, assigned, err)
		}
	}
	if want := []string{".gitattributes", "a/.gitattributes", "a/b/.gitattributes"}; !slices.Equal(read, want) {
		t.Errorf("read %q, want %q", read, want)
	}
	if _, err := attributes.For("bad/x/y"); !errors.Is(err, broken) {
		t.Errorf("an unreadable file gave %v", err)
	}
}

// A matcher that tried every way to share a path among the stars would never return.
func TestManyStars(t *testing.T) {
	rules := strings.Repeat("*a", 100) + "*b*\n" + strings.Repeat("**/a/", 100) + "b\n"
	for _, path := range []string{strings.Repeat("a", 250), strings.Repeat("a/", 250) + "a"} {
		if matched, _ := new(Ignore).With("", []byte(rules), ExactCase).Match(path, false); matched {
			t.Errorf("%s matched", path)
		}
	}
}

func FuzzRules(f *testing.F) {
	f.Add("*.[ch] text\n!/a/**/b/\n[attr]m m -x\n\"\\303\" m", "a/b.c")
	f.Add("[[:alpha:]-\\", "é/x")
	f.Fuzz(func(t *testing.T, rules, path string) {
		files := gitrepo.Files{".gitignore": rules, ".gitattributes": rules}
		ignored(files, path, FoldCase)
		if _, err := NewAttributes(reader(files)).For(path); err != nil {
			t.Fatal(err)
		}
		// Whatever came before, a last rule that spells out the path wins.
		if strings.ContainsAny(path, "\x00\r\n") || slices.Contains(strings.Split(path, "/"), "") {
			return
		}
		var literal []byte
		for _, b := range []byte(path) {
			literal = append(literal, '\\', b)
		}
		if matched, decided := new(Ignore).With("", fmt.Appendf(nil, "%s\n!/%s", rules, literal), ExactCase).Match(path, false); matched || !decided {
			t.Fatalf("%q does not match itself", path)
		}
	})
}
