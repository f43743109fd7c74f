//go:build unix

package worktree

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/testrig/gitrepo"
)

func (r *repo) view(agentBegan time.Time) *gitrepo.Repo {
	r.t.Helper()
	c := r.open()
	to, err := filepath.EvalSymlinks(r.t.TempDir())
	r.must(err)
	view := View{Relocation: Relocation{c.Root(), to}, Installed: paths(), Changed: paths("node_modules/shipped"), AgentBegan: agentBegan}
	_, err = c.WriteView(r.t.Context(), plumbing.NewHash(r.base), view)
	r.must(err)
	return gitrepo.At(r.t, to)
}

func wantContent(t *testing.T, view *gitrepo.Repo, want files) {
	t.Helper()
	for name, content := range want {
		if data, err := os.ReadFile(view.Path(name)); string(data) != content || (err != nil) != (content == "") {
			t.Errorf("%s holds %.80q (%v), want %.80q", name, data, err, content)
		}
	}
}

func TestToGitTheViewIsACleanCheckoutOfTheBase(t *testing.T) {
	t.Parallel()
	large := strings.Repeat("x", 2*workspaceBytes)
	r := newRepo(t, files{".gitattributes": "*.bat eol=crlf\n", "a.bat": "a\n", "edited": "a\n", "gone/a": "a", "swapped/a": "a", "run": "a", "large": large})
	r.must(os.Chmod(r.Path("run"), 0o755))
	r.must(os.Symlink("gone/a", r.Path("link")))
	r.rebase()
	r = r.clone("--depth=1")
	r.Remove("gone", "swapped", "link")
	r.Write(files{"edited": "a longer edit\n", "new": "n", "link": "a file", "other/a": "other", "large": large + "y"})
	r.must(os.Symlink("other", r.Path("swapped")))
	r.must(os.Chmod(r.Path("run"), 0o644))
	r.Commit("Work")
	r.Git("config", "core.autocrlf", "true")

	view := r.view(time.Time{})
	if status, log := view.Git("status", "--porcelain", "--ignored"), view.Git("rev-list", "HEAD"); status != "" || log != r.base {
		t.Errorf("git sees %q at %s", status, log)
	}
	wantContent(t, view, files{"a.bat": "a\r\n", "edited": "a\n", "link": "a", "large": large})
}

func TestTheViewHoldsSubmodulesAndDownloadedFiles(t *testing.T) {
	t.Parallel()
	pointer := fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize 7\n", sha256.Sum256([]byte("content")))
	r := newRepo(t, files{".gitattributes": "*.bin filter=lfs\n", "a.bin": pointer, "edited.bin": pointer})
	tools := newRepo(t, files{"check.sh": "pinned"})
	for _, name := range []string{"tools", "absent"} {
		r.Git("-c", "protocol.file.allow=always", "submodule", "-q", "add", tools.Dir, name)
	}
	r.rebase()
	r.Git("submodule", "-q", "deinit", "-f", "absent")
	r.Write(files{"a.bin": "content", "edited.bin": "CONTENT", "tools/check.sh": "edited", "tools/new": "n", "absent/check.sh": "n"})
	wantContent(t, r.view(time.Time{}), files{"a.bin": "content", "edited.bin": pointer, "tools/check.sh": "pinned", "tools/new": "", "absent/check.sh": ""})
}

func TestTheViewOfASparseCheckoutLacksWhatWasNeverFetched(t *testing.T) {
	t.Parallel()
	r := newRepo(t, files{"in/a": "in", "out/a": "out"}).clone("--filter=blob:none", "--sparse")
	r.Git("sparse-checkout", "set", "in")
	wantContent(t, r.view(time.Time{}), files{"in/a": "in", "out/a": ""})
}

func TestLinksLeadIntoTheView(t *testing.T) {
	t.Parallel()
	r, outside := newRepo(t, files{"lib/a": "base"}), gitrepo.At(t, t.TempDir())
	r.Write(files{"lib/a": "edited", "node_modules/shipped": "the agent's"})
	outside.Write(files{"tool": "outside"})
	r.must(os.Symlink(r.Path("lib"), outside.Path("global")))
	for name, target := range map[string]string{
		"relative": "../lib", "absolute": r.Path("lib"), "global": outside.Path("global"),
		"around": "../../" + filepath.Base(r.Dir) + "/lib", "tool": "../../" + filepath.Base(outside.Dir) + "/tool",
	} {
		r.must(os.Symlink(target, r.Path("node_modules/"+name)))
	}
	wantContent(t, gitrepo.At(t, r.view(time.Time{}).Path("node_modules")),
		files{"relative/a": "base", "absolute/a": "base", "global/a": "base", "around/a": "base", "tool": "outside", "shipped": ""})
}

func TestWhatWasInstalledAfterTheAgentBeganIsLeftOut(t *testing.T) {
	t.Parallel()
	r := newRepo(t, files{"package.json": "{}"})
	r.Write(files{"node_modules/kept": "a", "node_modules/edited": "a"})
	began := time.Now()
	time.Sleep(50 * time.Millisecond) // the file system's clock is coarse
	r.Write(files{"node_modules/edited": "b", "node_modules/a/new": "b"})
	r.must(os.Chtimes(r.Path("node_modules/edited"), time.Unix(1, 0), time.Unix(1, 0)))
	r.must(os.Symlink("kept", r.Path("node_modules/link")))
	wantContent(t, r.view(began), files{"node_modules/kept": "a", "node_modules/edited": "", "node_modules/a/new": "", "node_modules/link": ""})
}

func TestOnlyWholePathsAreRelocated(t *testing.T) {
	for text, want := range map[string]string{
		"/app": "/view", "#!/app/bin/python": "#!/view/bin/python", "P=/app/a:/app:/bin": "P=/view/a:/view:/bin", "'file:///app/a'": "'file:///view/a'",
		"/application ./app /usr/app/a /app.old": "/application ./app /usr/app/a /app.old", "/app/app": "/view/app",
	} {
		if got := (Relocation{"/app", "/view"}).InText(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}

// BenchmarkView times the making of a view.
func BenchmarkView(b *testing.B) {
	for _, count := range []int{5_000, 100_000} {
		b.Run(fmt.Sprint("files=", count), func(b *testing.B) {
			r := generatedRepo(b, count)
			for b.Loop() {
				view := r.view(time.Time{})
				b.StopTimer()
				r.must(os.RemoveAll(view.Dir))
				b.StartTimer()
			}
		})
	}
}
