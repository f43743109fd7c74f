package worktree

import (
	"io/fs"
	"maps"
	"os"
	"testing"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/airlock/airlock/internal/change"
)

// onDisk describes every path but .git.
func (r *repo) onDisk() files {
	all := files{}
	r.must(fs.WalkDir(os.DirFS(r.Dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if path == ".git" {
			return fs.SkipDir
		}
		r.must(err)
		info, err := entry.Info()
		r.must(err)
		content, _ := os.Readlink(r.Path(path))
		if entry.Type().IsRegular() {
			data, err := os.ReadFile(r.Path(path))
			r.must(err)
			content = string(data)
		}
		all[path] = (info.Mode() &^ 0o077).String() + " " + content
		return nil
	}))
	return all
}

func TestApplyWritesWhatGitWould(t *testing.T) {
	for _, setting := range []string{"core.symlinks=true", "core.symlinks=false", "core.autocrlf=true"} {
		t.Run(setting, func(t *testing.T) {
			t.Parallel()
			r := newRepo(t, sample())
			r.Write(files{".gitattributes": "*.bat eol=crlf ident\n*.rc working-tree-encoding=UTF-16LE\n"})
			r.must(os.Symlink("README.md", r.Path("link")))
			r.rebase()
			fresh := r.clone("-c", setting)
			r.Remove("a", "a0", "src", "link")
			r.Write(files{"a": "now a file\n", "a0/x": "now a folder\n", "link": "no link\n", "new/run.bat": "$Id$\nx\n", "new/app.rc": "a\x00"})
			r.must(os.Symlink("guide.md", r.Path("docs/link")))
			r.must(os.Chmod(r.Path("a.b"), 0o755))
			ch, _ := r.scan(Options{})
			r.must(fresh.open().Apply(ch))
			r.Commit("Change")
			if got, want := fresh.onDisk(), r.clone("-c", setting).onDisk(); !maps.Equal(got, want) {
				t.Fatalf("the work tree holds\n%q, want\n%q", got, want)
			}
		})
	}
}

func TestApplyStaysInTheWorkTree(t *testing.T) {
	t.Parallel()
	r := newRepo(t, sample())
	ch, _ := r.scan(Options{})
	r.must(os.Symlink("docs", r.Path("inner")))
	r.must(os.Symlink(t.TempDir(), r.Path("outer")))
	before := r.onDisk()
	for _, path := range []string{"inner/guide.md", "outer/x", "../x", "/x", ".git/config", "a/.GIT/x", "a/../a0"} {
		for _, version := range []change.Version{{}, {Mode: filemode.Regular, Data: []byte("x")}} {
			ch.Files = []*change.File{{Path: path, New: version}}
			if err := r.open().Apply(ch); err == nil {
				t.Errorf("%s was accepted", path)
			}
		}
	}
	if !maps.Equal(r.onDisk(), before) {
		t.Fatal("the work tree changed")
	}
}
