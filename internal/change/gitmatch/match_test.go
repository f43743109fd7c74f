package gitmatch

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/internal/testrig/gitpatterns"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/seeded"
)

func reader(files gitrepo.Files) func(string) ([]byte, error) {
	return func(path string) ([]byte, error) {
		if content, ok := files[path]; ok {
			return []byte(content), nil
		}
		return nil, fs.ErrNotExist
	}
}

func (a Attribute) asGitPrints() string {
	return [...]string{Unspecified: "unspecified", Set: "set", Unset: "unset", Valued: a.Value}[a.State]
}

func TestAttributesAgreeWithGit(test *testing.T) {
	repo := gitrepo.New(test, test.TempDir(), nil)
	subject := rapid.OneOf(gitpatterns.Pattern, rapid.SampledFrom([]string{
		"*", "*", "[attr]m", "[attr]x", "[attr]binary", "[attr]", `"a b"`, `"\303\251"`, `"\t"`, `"a`, `"\x61"`, `"[attr]m"`, " a", "\ufeffa", "a/",
	}))
	line := rapid.Custom(func(t *rapid.T) string {
		return subject.Draw(t, "subject") + gitpatterns.Joined(0, 4,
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
		out := repo.Pipe(strings.Join(gitpatterns.Paths(), "\x00"), "check-attr", "-z", "--stdin", "x", "y", "m", "text", "diff", "binary")
		for row := range slices.Chunk(strings.Split(strings.TrimSuffix(out, "\x00"), "\x00"), 3) {
			assigned, err := attributes.For(row[0])
			if got := assigned.Get(row[1]).asGitPrints(); err != nil || got != row[2] {
				t.Fatalf("%q: %s is %q, but for git %q (%v)", row[0], row[1], got, row[2], err)
			}
		}
	})
}

func TestFoldCase(t *testing.T) {
	files := gitrepo.Files{"Docs/.gitattributes": "img/*.PNG x\n"}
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

func FuzzRules(f *testing.F) {
	f.Add("*.[ch] text\n!/a/**/b/\n[attr]m m -x\n\"\\303\" m", "a/b.c")
	f.Add("[[:alpha:]-\\", "é/x")
	f.Fuzz(func(t *testing.T, rules, path string) {
		files := gitrepo.Files{".gitattributes": rules}
		if _, err := NewAttributes(reader(files)).For(path); err != nil {
			t.Fatal(err)
		}
	})
}
