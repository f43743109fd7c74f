package worktree

import (
	"os"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
)

type files = gitrepo.Files

// TestMain keeps the developer's own git settings out of the scans.
func TestMain(m *testing.M) {
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME"} {
		if err := os.Setenv(name, os.DevNull); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// repo is a checkout, and the commit that it is measured against.
type repo struct {
	*gitrepo.Repo
	t    testing.TB
	base string
}

func newRepo(t testing.TB, content files) *repo {
	r := gitrepo.New(t, t.TempDir(), content)
	return &repo{Repo: r, t: t, base: r.Head()}
}

// rebase commits the work so far, and measures from there.
func (r *repo) rebase() { r.base = r.Commit("Base") }

// clone makes a fresh checkout, as git writes one.
func (r *repo) clone(options ...string) *repo {
	r.Git("config", "uploadpack.allowFilter", "true")
	dir := r.t.TempDir()
	r.Git(append(append([]string{"clone", "-q"}, options...), "file://"+r.Dir, dir)...)
	return &repo{Repo: gitrepo.At(r.t, dir), t: r.t, base: r.base}
}

func (r *repo) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *repo) open() *Checkout {
	r.t.Helper()
	c, err := Open(r.Dir)
	r.must(err)
	r.t.Cleanup(func() { r.must(c.Close()) })
	return c
}

func (r *repo) tryScan(o Options) (*Scan, error) {
	return r.open().Scan(r.t.Context(), plumbing.NewHash(r.base), o)
}

// scan also loads the change, which proves that every new object is there.
func (r *repo) scan(o Options) (*change.Change, []report.Finding) {
	r.t.Helper()
	scan, err := r.tryScan(o)
	r.must(err)
	for id, object := range scan.New {
		if plumbing.ComputeHash(object.Type, object.Data) != id {
			r.t.Fatalf("the new object %s does not hash to its ID", id)
		}
	}
	ch, err := change.Load(scan.New.Over(r.open()), plumbing.NewHash(r.base), scan.Tree)
	r.must(err)
	return ch, scan.Findings
}

// wantChange takes lines such as "add a.txt", in order of path.
func (r *repo) wantChange(o Options, want ...string) []report.Finding {
	r.t.Helper()
	ch, findings := r.scan(o)
	var got []string
	for _, f := range ch.Files {
		got = append(got, string(f.Status())+" "+f.Path)
	}
	if strings.Join(got, "\n") != strings.Join(want, "\n") {
		r.t.Fatalf("the change is %q, want %q", got, want)
	}
	return findings
}

func (r *repo) wantGitsTree() []report.Finding {
	r.t.Helper()
	ch, findings := r.scan(Options{})
	if want := r.WriteTree(); ch.Tree.String() != want {
		for _, f := range ch.Files {
			r.t.Logf("%s %q: %o %q", f.Status(), f.Path, uint32(f.New.Mode), f.New.Data)
		}
		r.t.Fatalf("the tree differs from git's, which has:\n%s", r.Git("diff", "--cached", "--raw", "--no-renames", r.base))
	}
	if report.Refuses(findings) {
		r.t.Fatalf("findings: %+v", findings)
	}
	return findings
}

// wantFindings takes lines such as "special-file a.txt".
func (r *repo) wantFindings(findings []report.Finding, want ...string) {
	r.t.Helper()
	var got []string
	for _, f := range findings {
		got = append(got, strings.TrimSpace(string(f.Rule)+" "+f.Path))
	}
	if strings.Join(got, "\n") != strings.Join(want, "\n") {
		r.t.Fatalf("findings: %+v, want %q", findings, want)
	}
}

func (r *repo) wantNotice(findings []report.Finding, message string) {
	r.t.Helper()
	r.wantFindings(findings, "ignored")
	if findings[0].Severity != report.Notice || findings[0].Message != message {
		r.t.Fatalf("the notice is %+v, want %q", findings[0], message)
	}
}

func paths(names ...string) func(string) bool {
	return func(path string) bool {
		for _, name := range names {
			if path == name || strings.HasPrefix(path, name+"/") {
				return true
			}
		}
		return false
	}
}

func everything(string) bool { return true }
