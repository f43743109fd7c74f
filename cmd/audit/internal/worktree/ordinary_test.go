package worktree

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
)

func sample() files {
	return files{
		"README.md": "hello\n", "a.b": "1\n", "a/b": "2\n", "a0": "3\n", "docs/guide.md": "guide\n",
		"docs/deep/one.md": "one\n", "src/main.go": "package main\n", "src/only/last.go": "package only\n",
	}
}

func TestEditsGiveGitsTree(t *testing.T) {
	for name, edit := range map[string]func(r *repo){
		"nothing": func(*repo) {},
		"odd names": func(r *repo) {
			for _, name := range []string{"a b", `q"uo'te`, "é", "e\u0301", "→", "漢字/語", "*", "[x", "-rf", ":colon", "tab\t", "new\nline", "\xff", `back\slash`} {
				r.Write(files{name: name})
			}
		},
		"unstaged, staged and committed on a branch": func(r *repo) {
			r.Git("switch", "-qc", "work")
			r.Write(files{"one": "1"})
			r.Commit("One")
			r.Write(files{"two": "2", "README.md": "staged"})
			r.Git("add", "-A")
			r.Write(files{"three": "3", "README.md": "unstaged"})
		},
		"rename and copy":       func(r *repo) { r.Git("mv", "docs", "manual"); r.Write(files{"copy": "hello\n"}) },
		"empty file and folder": func(r *repo) { r.Write(files{"empty": ""}); r.must(os.MkdirAll(r.Path("x/y"), 0o755)) },
		"file to folder":        func(r *repo) { r.Remove("a0"); r.Write(files{"a0/x": "x"}) },
		"file to empty folder":  func(r *repo) { r.Remove("a0"); r.must(os.Mkdir(r.Path("a0"), 0o755)) },
		"folder to file":        func(r *repo) { r.Remove("a"); r.Write(files{"a": "x"}) },
		"last file of a folder": func(r *repo) { r.Remove("src/only/last.go") },
		"everything deleted":    func(r *repo) { r.Remove("README.md", "a.b", "a", "a0", "docs", "src") },
		"mode":                  func(r *repo) { r.must(os.Chmod(r.Path("a/b"), 0o744)); r.must(os.Chmod(r.Path("a0"), 0o655)) },
		"links":                 func(r *repo) { r.Remove("a0"); r.must(os.Symlink("gone", r.Path("a0"))) },
		"a folder past the read buffer": func(r *repo) {
			big := strings.Repeat("x", workspaceBytes)
			r.Write(files{"a/1": big[1:], "a/2": big, "a/3": big + "x", "a/4": "4"})
			r.rebase()
			r.Write(files{"a/2": "y" + big[1:], "a/3": big + "y", "a/4": "5", "a/5": big + big})
		},
		"a .git that is no repository": func(r *repo) { r.Write(files{"new/.git/x": "x", "new/y": "y", "a/.git": "junk"}) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRepo(t, sample())
			edit(r)
			r.wantFindings(r.wantGitsTree())
		})
	}
}

func TestKindsOfCheckout(t *testing.T) {
	t.Parallel()
	origin := newRepo(t, sample())
	origin.Write(files{"docs/guide.md": "second\n"})
	origin.rebase()
	configured := func(args ...string) func(*repo) *repo {
		return func(r *repo) *repo {
			r = r.clone()
			r.Git(args...)
			return r
		}
	}
	for name, checkOut := range map[string]func(r *repo) *repo{
		"shallow":     func(r *repo) *repo { return r.clone("--depth=1") },
		"blobless":    func(r *repo) *repo { return r.clone("--filter=blob:none") },
		"treeless":    func(r *repo) *repo { return r.clone("--filter=tree:0") },
		"alternates":  func(r *repo) *repo { return r.clone("--reference", r.Dir) },
		"separate":    func(r *repo) *repo { return r.clone("--separate-git-dir", r.t.TempDir()+"/git") },
		"index v4":    configured("update-index", "--index-version=4"),
		"split index": configured("update-index", "--split-index"),
		"detached":    configured("switch", "-q", "--detach"),
		"linked": func(r *repo) *repo {
			dir := r.t.TempDir()
			r.clone().Git("worktree", "add", "-q", dir)
			return &repo{Repo: gitrepo.At(r.t, dir), t: r.t, base: r.base}
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := checkOut(&repo{Repo: gitrepo.At(t, origin.Dir), t: t, base: origin.base})
			c, err := Open(r.Path("docs/deep"))
			r.must(err)
			defer c.Close()
			if head, err := c.Resolve("HEAD"); err != nil || head.String() != r.base {
				t.Fatalf("HEAD is %s, %v", head, err)
			}
			r.Write(files{"docs/guide.md": "third\n", "new/file": "new\n"})
			r.Remove("a")
			r.wantGitsTree()
		})
	}
}

func TestSparseCheckouts(t *testing.T) {
	for name, set := range map[string][]string{
		"cone":         {"--cone", "docs/deep"},
		"sparse index": {"--cone", "--sparse-index", "docs/deep"},
		"patterns":     {"--no-cone", "/README.md", "docs/", "!guide.md"},
		"any depth":    {"--no-cone", "*.md"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRepo(t, sample()).clone("--filter=blob:none", "--no-checkout")
			r.Git(append([]string{"sparse-checkout", "set"}, set...)...)
			r.Git("checkout", "-q", "main")
			r.wantChange(Options{Guarded: paths("src/main.go")})
			r.Remove("docs/deep")
			r.Write(files{"README.md": "edited\n", "src/new.go": "outside the set\n"})
			r.wantChange(Options{}, "modify README.md", "delete docs/deep/one.md", "add src/new.go")
		})
	}
}

func TestRuleFilesThatWereNeverFetched(t *testing.T) {
	t.Parallel()
	r := newRepo(t, files{".gitignore": "*.log\n", "docs/a.md": "a\n", "far/.gitattributes": "* text\n"}).clone("--filter=blob:none", "--no-checkout")
	r.Git("sparse-checkout", "set", "--no-cone", "/docs/")
	r.Git("read-tree", "-mu", "HEAD")
	r.Write(files{"docs/b.md": "b\n"})
	r.wantNotice(r.wantChange(Options{}, "add docs/b.md"), "not applied, since this sparse checkout never fetched it: .gitignore")

	r.Write(files{"far/new.txt": "x\r\n"})
	if _, err := r.tryScan(Options{}); !errors.Is(err, change.ErrMissing) || !strings.Contains(err.Error(), ".gitattributes") {
		t.Fatalf("without the attributes, the scan gave %v", err)
	}
}

func TestModeAndLinkHints(t *testing.T) {
	t.Parallel()
	origin := newRepo(t, files{"bin/run": "x", "bin/data": "y"})
	origin.must(os.Chmod(origin.Path("bin/run"), 0o755))
	origin.must(os.Symlink("data", origin.Path("bin/link")))
	origin.rebase()
	r := origin.clone("-c", "core.symlinks=false")
	r.Git("config", "core.fileMode", "false")
	r.must(os.Chmod(r.Path("bin/run"), 0o644))
	r.must(os.Chmod(r.Path("bin/data"), 0o755))
	r.wantChange(Options{})
	r.wantChange(Options{Guarded: paths("bin/link")}, "modify bin/link")
	r.Write(files{"bin/run": "edited", "bin/link": "run", "bin/new": "z"})
	r.must(os.Chmod(r.Path("bin/new"), 0o755))
	r.wantGitsTree()
}

func TestSubmodules(t *testing.T) {
	t.Parallel()
	library, origin := newRepo(t, sample()), newRepo(t, sample())
	origin.Git("-c", "protocol.file.allow=always", "submodule", "-q", "add", library.Dir, "vendor/lib")
	origin.rebase()
	origin.clone().wantChange(Options{})
	origin.wantChange(Options{})
	origin.Write(files{"vendor/lib/README.md": "dirty"})
	origin.wantChange(Options{})
	gitrepo.At(t, origin.Path("vendor/lib")).Commit("Move")
	origin.wantChange(Options{Ignore: paths("vendor")})
	origin.wantGitsTree()
	origin.Remove("vendor")
	origin.wantChange(Options{}, "delete vendor/lib")

	r := newRepo(t, sample())
	gitrepo.New(t, r.Path("tools/nested"), files{"x": "x"})
	gitrepo.New(t, r.Path("docs"), nil)
	r.wantFindings(r.wantChange(Options{}), "submodule tools/nested")
	r.wantFindings(r.wantChange(Options{Ignore: paths("tools")}))
}

func TestOddBaseTrees(t *testing.T) {
	t.Parallel()
	r := newRepo(t, files{"old/a": "a", "b": "b"})
	raw := func(mode, name, id string) string {
		hash := plumbing.NewHash(id)
		return mode + " " + name + "\x00" + string(hash[:])
	}
	tree := func(content string) string {
		return r.Pipe(content, "hash-object", "-t", "tree", "-w", "--literally", "--stdin")
	}
	old := tree(raw("100664", "a", r.Git("rev-parse", "HEAD:old/a")))
	root := tree(raw("100644", "b", r.Git("rev-parse", "HEAD:b")) + raw("40000", "empty", tree("")) + raw("040000", "old", old))
	r.base = r.Git("commit-tree", "-m", "Odd", root)
	if ch, _ := r.scan(Options{}); ch.Tree.String() != root {
		t.Fatalf("an untouched checkout has the tree %s, not %s", ch.Tree, root)
	}
	r.Write(files{"old/new": "new"})
	r.wantChange(Options{}, "add old/new")
}

func TestOpenAndScanNameTheCause(t *testing.T) {
	t.Parallel()
	sha256 := gitrepo.At(t, t.TempDir())
	sha256.Git("init", "-q", "--object-format=sha256")
	if _, err := Open(sha256.Dir); !errors.Is(err, ErrUnsupported) || !strings.Contains(err.Error(), "sha256") {
		t.Errorf("a SHA-256 repository gave %v", err)
	}
	if _, err := Open(t.TempDir()); !errors.Is(err, ErrNoCheckout) {
		t.Errorf("a plain folder gave %v", err)
	}
	origin := newRepo(t, sample())
	origin.Commit("Later")
	r := origin.clone("--depth=1")
	if _, err := r.open().Resolve(r.base); !errors.Is(err, ErrRevision) || !strings.Contains(err.Error(), "fetch-depth") {
		t.Errorf("resolving a missing base gave %v", err)
	}
	if _, err := r.tryScan(Options{}); !errors.Is(err, change.ErrMissing) {
		t.Errorf("scanning against a missing base gave %v", err)
	}
}

// The file system here tells cases apart, so one that does not is played by a function.
func TestNamesInAnotherSpelling(t *testing.T) {
	entry := func(name string) change.Entry {
		return change.Entry{Name: name, Mode: filemode.Regular, ID: plumbing.ComputeHash(plumbing.BlobObject, []byte(name))}
	}
	tracked := func(name string, k kind) item {
		return item{name: name, listed: listed{name: name, kind: k}, was: entry(name)}
	}
	fresh := func(name string) item { return item{name: name, listed: listed{name: name, kind: regular}} }
	items := []item{
		tracked("README.md", absent), fresh("readme.md"), tracked("é", absent), fresh("e\u0301"),
		tracked("Twin", absent), tracked("twin", regular), tracked("gone", absent), fresh("stray"),
	}
	describe := func(items []item) (out []string) {
		for _, it := range items {
			out = append(out, fmt.Sprintf("%s was=%s kind=%d twins=%d", it.name, it.was.Name, it.kind, len(it.twins)))
		}
		return out
	}
	if got := describe(respell(slices.Clone(items), nil, func(_, _ string) bool { return false })); !slices.Equal(got, describe(items)) {
		t.Errorf("where names are exact, items became %q", got)
	}
	want := []string{
		"README.md was=README.md kind=2 twins=0", "é was=é kind=2 twins=0", "Twin was=Twin kind=1 twins=0",
		"twin was=twin kind=2 twins=1", "gone was=gone kind=0 twins=0", "stray was= kind=2 twins=1",
	}
	if got := describe(respell(items, []change.Entry{entry("stray")}, func(_, _ string) bool { return true })); !slices.Equal(got, want) {
		t.Errorf("where names fold, items became %q", got)
	}
}
