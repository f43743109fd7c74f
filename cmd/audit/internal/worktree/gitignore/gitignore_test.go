package gitignore

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/internal/change/gitmatch"
	"github.com/airlock/airlock/internal/testrig/gitpatterns"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/seeded"
)

// ignored walks down to a file, as a scan does.
func ignored(files gitrepo.Files, path string, letters gitmatch.Case) bool {
	var stack *Stack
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
	paths := slices.DeleteFunc(gitpatterns.Paths(), func(path string) bool { return path == "a" }) // a folder on disk
	line := rapid.Custom(func(t *rapid.T) string {
		return gitpatterns.Joined(0, 1, "!", "\ufeff").Draw(t, "start") + gitpatterns.Pattern.Draw(t, "pattern") + gitpatterns.Joined(0, 1, "\r", "  ", "/").Draw(t, "end")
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
			if got := ignored(files, path, gitmatch.ExactCase); got != slices.Contains(byGit, path) {
				t.Fatalf("%q: ignored is %v, but not for git", path, got)
			}
		}
	})
}

func TestFoldCase(t *testing.T) {
	files := gitrepo.Files{".gitignore": "Build/\n*.[a-c]\nÉ\n"}
	for path, want := range map[string]bool{"build/x": true, "BUILD/x": true, "x.C": true, "x.d": false, "é": false} {
		if ignored(files, path, gitmatch.FoldCase) != want || ignored(files, path, gitmatch.ExactCase) {
			t.Errorf("%s is misjudged", path)
		}
	}
}

// A matcher that tried every way to share a path among the stars would never return.
func TestManyStars(t *testing.T) {
	rules := strings.Repeat("*a", 100) + "*b*\n" + strings.Repeat("**/a/", 100) + "b\n"
	for _, path := range []string{strings.Repeat("a", 250), strings.Repeat("a/", 250) + "a"} {
		if matched, _ := new(Stack).With("", []byte(rules), gitmatch.ExactCase).Match(path, false); matched {
			t.Errorf("%s matched", path)
		}
	}
}

func FuzzRules(f *testing.F) {
	f.Add("*.[ch] text\n!/a/**/b/\n[attr]m m -x\n\"\\303\" m", "a/b.c")
	f.Add("[[:alpha:]-\\", "é/x")
	f.Fuzz(func(t *testing.T, rules, path string) {
		files := gitrepo.Files{".gitignore": rules}
		ignored(files, path, gitmatch.FoldCase)
		// Whatever came before, a last rule that spells out the path wins.
		if strings.ContainsAny(path, "\x00\r\n") || slices.Contains(strings.Split(path, "/"), "") {
			return
		}
		var literal []byte
		for _, b := range []byte(path) {
			literal = append(literal, '\\', b)
		}
		if matched, decided := new(Stack).With("", fmt.Appendf(nil, "%s\n!/%s", rules, literal), gitmatch.ExactCase).Match(path, false); matched || !decided {
			t.Fatalf("%q does not match itself", path)
		}
	})
}
