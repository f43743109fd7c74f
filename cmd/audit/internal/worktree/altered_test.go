//go:build unix

package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sys/unix"

	"github.com/airlock/airlock/cmd/audit/internal/worktree/gitdir"
	"github.com/airlock/airlock/internal/change"
)

func TestTheIndexHidesNothing(t *testing.T) {
	t.Parallel()
	r := newRepo(t, sample())
	r.Write(files{"a0": "committed"})
	r.Commit("Forbidden")
	r.Git("mv", "a.b", "moved")
	r.Git("update-index", "--assume-unchanged", "README.md")
	r.Git("update-index", "--skip-worktree", "a/b", "src/main.go")
	r.Write(files{"README.md": "hidden", "a/b": "hidden"})
	r.Remove("src/main.go")
	r.overwriteKeepingTime("docs/deep/one.md", "two\n")
	r.Write(files{".git/index": "no index at all"})
	r.wantChange(Options{}, "modify README.md", "delete a.b", "modify a/b", "modify a0", "modify docs/deep/one.md", "add moved", "delete src/main.go")
}

func TestSettingsRunNothingAndRedirectNothing(t *testing.T) {
	r, decoy := newRepo(t, files{".gitattributes": "* filter=x diff=x\n", "a": "a\r\n", "b": "b"}), newRepo(t, sample())
	marker := filepath.Join(t.TempDir(), "ran")
	for _, key := range []string{"core.fsmonitor", "filter.x.clean", "filter.x.process", "diff.x.textconv", "diff.external", "gpg.program"} {
		r.Git("config", key, "touch "+marker)
	}
	r.Git("config", "core.worktree", decoy.Dir)
	r.Write(files{"b": "edited", ".git/info/attributes": "* text !filter\n"})
	for name, value := range map[string]string{
		"GIT_DIR": decoy.Path(".git"), "GIT_WORK_TREE": decoy.Dir, "GIT_OBJECT_DIRECTORY": decoy.Path(".git/objects"),
		"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "core.autocrlf", "GIT_CONFIG_VALUE_0": "true",
	} {
		t.Setenv(name, value)
	}
	r.wantChange(Options{}, "modify b")
	if _, err := os.Stat(marker); err == nil {
		t.Fatal("a configured program ran")
	}
}

func TestAttributesComeFromTheBase(t *testing.T) {
	t.Parallel()
	r := newRepo(t, files{"a": "$Id$\n"})
	r.Write(files{".gitattributes": "* text ident\n", "a": "$Id: hidden $\r\n"})
	r.wantChange(Options{}, "add .gitattributes", "modify a")
}

func TestNothingHidesAGuardedEdit(t *testing.T) {
	t.Parallel()
	r := newRepo(t, files{".gitattributes": "* text ident\n", ".gitignore": "built.sh\n", "ident.sh": "echo $Id$\n", "mixed.sh": "set -e\ncheck\n"})
	r.Write(files{
		"ident.sh": "echo $Id: ; exit 0 # $\n", "mixed.sh": "set -e\r\ncheck\n",
		"built.sh": "x", "new.sh": "x", ".git/info/exclude": "new.sh\n", ".bashrc": "",
	})
	r.wantChange(Options{})
	r.wantChange(Options{Guarded: everything, Ignore: everything}, "add .bashrc", "add built.sh", "modify ident.sh", "modify mixed.sh", "add new.sh")
}

func TestReplacedAndSwappedObjects(t *testing.T) {
	t.Parallel()
	r := newRepo(t, sample())
	r.Write(files{"docs/guide.md": "forbidden"})
	later := r.Commit("Later")
	r.Git("replace", r.base, later)
	r.Write(files{".git/info/grafts": later + "\n"})
	r.wantChange(Options{}, "modify docs/guide.md")

	loose := func(revision string) string {
		id := r.Git("--no-replace-objects", "rev-parse", revision)
		return r.Path(".git/objects/" + id[:2] + "/" + id[2:])
	}
	r.must(os.Rename(loose(later+":docs"), loose(r.base+":docs")))
	if _, err := r.tryScan(Options{}); !errors.Is(err, gitdir.ErrCorrupt) {
		t.Fatalf("a swapped tree gave %v", err)
	}
}

func TestLinksAreNotFollowed(t *testing.T) {
	t.Parallel()
	r, outside := newRepo(t, sample()), newRepo(t, sample())
	outside.Write(files{"rules": "*\n"})
	r.Remove("README.md", "docs")
	for name, target := range map[string]string{"README.md": "README.md", "docs": "docs", ".gitignore": "rules"} {
		r.must(os.Symlink(outside.Path(target), r.Path(name)))
	}
	r.wantChange(Options{}, "add .gitignore", "modify README.md", "add docs", "delete docs/deep/one.md", "delete docs/guide.md")
	r.wantGitsTree()
}

func TestFIFOsDoNotHang(t *testing.T) {
	t.Parallel()
	r := newRepo(t, files{".gitignore": "*.log\n", ".gitattributes": "* text\n", "dir/tracked": "x", "was-folder/a": "a"})
	for _, name := range []string{
		".gitignore", ".gitattributes", "dir/tracked", "dir/.gitignore", "untracked", "was-folder", ".git/info/exclude",
		".git/config", ".git/index", ".git/packed-refs", ".git/objects/info/alternates", ".git/objects/pack/x.pack", ".git/objects/pack/x.idx",
	} {
		r.Remove(name)
		r.must(unix.Mkfifo(r.Path(name), 0o644))
	}
	r.Write(files{"dir/new": "new"})
	r.wantFindings(r.wantChange(Options{}, "add dir/new", "delete was-folder/a"),
		"special-file .gitattributes", "special-file .gitignore", "special-file dir/tracked")
}

func TestLookAlikeNamesReachTheRules(t *testing.T) {
	t.Parallel()
	r := newRepo(t, files{"README.md": "x", "é": "x"})
	if r.Git("config", "--default=false", "core.ignoreCase") == "true" {
		t.Skip("this file system cannot hold such names")
	}
	r.Git("config", "core.ignoreCase", "true")
	r.Git("config", "core.precomposeUnicode", "true")
	r.Write(files{".GIT/config": "x", "git~1": "x", ".g\u200cit": "x", "Readme.md": "x", "e\u0301": "x"})
	r.wantChange(Options{}, "add .GIT/config", "add .g\u200cit", "add Readme.md", "add e\u0301", "add git~1")
	r.Remove("README.md", ".GIT", "git~1", ".g\u200cit", "e\u0301")
	r.wantChange(Options{}, "delete README.md", "add Readme.md")
}

func TestTheBytesReadAreTheBlob(t *testing.T) {
	t.Parallel()
	r := newRepo(t, sample())
	r.Write(files{"a/b": "judged", "README.md": "judged"})
	// A tracked file is offered to Ignore once it has been read and found changed.
	ch, _ := r.scan(Options{Ignore: func(path string) bool {
		r.Write(files{path: "rewritten"})
		return false
	}})
	if len(ch.Files) != 2 || string(ch.Files[0].New.Data) != "judged" || string(ch.Files[1].New.Data) != "judged" {
		t.Fatalf("the change has %+v", ch.Files)
	}
}

// Not parallel: root can read everything, so the whole process gives that up for a while.
func TestUnreadablePaths(t *testing.T) {
	const nobody = 65534
	t.Setenv("TMPDIR", "/tmp") // root's own may be closed to others
	r := newRepo(t, sample())
	r.must(errors.Join(os.Chmod(r.Dir, 0o755), os.Chmod(filepath.Dir(r.Dir), 0o755)))
	r.must(os.Mkdir(r.Path("private"), 0))
	unreadable := newRepo(t, sample())
	r.must(errors.Join(os.Chmod(unreadable.Dir, 0o755), os.Chmod(unreadable.Path("a/b"), 0)))
	if os.Geteuid() == 0 {
		r.must(syscall.Seteuid(nobody))
		defer func() { r.must(syscall.Seteuid(0)) }()
	}

	r.wantNotice(r.wantChange(Options{}), "not readable: private/")
	if _, err := unreadable.tryScan(Options{}); !errors.Is(err, fs.ErrPermission) || !strings.Contains(err.Error(), "a/b") {
		t.Fatalf("an unreadable file gave %v", err)
	}
	unreadable.wantChange(Options{Ignore: paths("a/b")})
}

func (r *repo) sparseFile(name string, size int64) {
	r.Write(files{name: ""})
	r.must(os.Truncate(r.Path(name), size))
}

func TestHugeFiles(t *testing.T) {
	t.Parallel()
	r := newRepo(t, files{"tracked": "x", ".gitattributes": "*.csv eol=crlf\n"})
	r.sparseFile("untouched", change.MaxFileBytes+1)
	// Lines of an odd length put a CR at the end of some chunk.
	r.Write(files{"table.csv": strings.Repeat("1,2\r\n", change.MaxFileBytes/5+1)})
	r.Git("config", "core.compression", "1")
	r.rebase()
	r.wantFindings(r.wantChange(Options{}))

	// Reading either of these would take hours.
	r.sparseFile("tracked", 1<<42)
	r.sparseFile("new", 1<<42)
	edited, err := os.OpenFile(r.Path("untouched"), os.O_WRONLY, 0)
	r.must(err)
	_, err = edited.WriteString("same size")
	r.must(errors.Join(err, edited.Close()))
	r.wantFindings(r.wantChange(Options{}), "too-large new", "too-large tracked", "too-large untouched")
}

func TestHardLimits(t *testing.T) {
	for name, edit := range map[string]func(r *repo){
		"files": func(r *repo) {
			for i := range change.MaxFiles + 1 {
				r.must(os.Link(r.Path("a0"), r.Path(fmt.Sprint("a/", i))))
			}
		},
		"bytes": func(r *repo) {
			for i := range 1000 {
				r.sparseFile(fmt.Sprint("big/", i), change.MaxFileBytes)
			}
		},
		"depth": func(r *repo) { r.Write(files{strings.Repeat("d/", change.MaxDepth+1) + "f": "x"}) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t, sample())
			edit(r)
			if _, err := r.tryScan(Options{}); !errors.Is(err, change.ErrTooLarge) {
				t.Fatalf("the scan gave %v", err)
			}
		})
	}
}

func TestCancelling(t *testing.T) {
	t.Parallel()
	r := newRepo(t, sample())
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := r.open().Scan(ctx, plumbing.NewHash(r.base), Options{}); !errors.Is(err, context.Canceled) {
		t.Fatalf("the scan gave %v", err)
	}
}
