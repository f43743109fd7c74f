package gitdir

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/testrig/gitrepo"
)

// withRefs makes a repository with every kind of ref, and enough to fill several blocks of a reftable.
func withRefs(t *testing.T, options ...string) *gitrepo.Repo {
	repo := history(t, 40, options...)
	merge := repo.Git("commit-tree", "-m", "Merge", "-p", "main~1", "-p", "main~5", "main^{tree}")
	script := fmt.Appendf(nil, "create refs/heads/merged %s\ncreate refs/remotes/origin/topic/x main~2\ncreate refs/heads/both main~3\ncreate refs/tags/both main~4\n", merge)
	for i := range 400 {
		script = fmt.Appendf(script, "create refs/heads/many/%d main~%d\n", i, i%40)
	}
	repo.Pipe(string(script), "update-ref", "--stdin")
	repo.Git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/topic/x")
	repo.Git("tag", "-am", "One", "v1", "main~6")
	repo.Git("tag", "-am", "Nested", "nested", "v1")
	repo.Git("fetch", "-q", ".", "both")
	return repo
}

func wantGitsRevisions(t *testing.T, repo *gitrepo.Repo) {
	t.Helper()
	r, head := open(t, repo.Dir), repo.Head()
	revisions := []string{
		"HEAD", "@", "main", "heads/main", "refs/heads/main", "origin", "origin/topic/x", "both", "v1", "nested", "FETCH_HEAD",
		"many/0", "many/250", "many/99", head, head[:7], strings.ToUpper(head[:9]), "HEAD~", "HEAD^", "HEAD~0", "HEAD^0",
		"HEAD~12", "HEAD^^~2", "merged^2", "merged^2~3", "v1^{}", "nested^{commit}~1",
	}
	want := strings.Fields(repo.Git(append([]string{"rev-parse"}, strings.Fields(strings.Join(revisions, "^0 ")+"^0")...)...))
	for i, revision := range revisions {
		if got, err := r.Resolve(revision); err != nil || got.String() != want[i] {
			t.Errorf("%s is %s (%v), want %s", revision, got, err, want[i])
		}
	}
	for _, revision := range []string{
		"", "nothing", "many", "many/7", "main/x", "config", "../config", "refs/../config", head[:3], "HEAD~99", "HEAD^2", "HEAD~x", "HEAD^{tree}",
		"HEAD~99999999999999999999", "^HEAD", strings.Repeat("1", 40), strings.Repeat("0", 40), strings.Repeat("a", 300), repo.Git("rev-parse", "HEAD^{tree}"),
	} {
		if got, err := r.Resolve(revision); !errors.Is(err, ErrRevision) {
			t.Errorf("%q is %s, %v", revision, got, err)
		}
	}
}

// testRefStorage reads refs when fresh, when packed, and from a linked work tree.
func testRefStorage(t *testing.T, repo *gitrepo.Repo) {
	repo.Git("pack-refs", "--all")
	repo.Git("branch", "-D", "many/7")
	repo.Git("branch", "-f", "many/99", "main")
	wantGitsRevisions(t, repo)
	repo.Git("pack-refs", "--all")
	wantGitsRevisions(t, repo)
	linked := gitrepo.At(t, t.TempDir())
	repo.Git("worktree", "add", "-q", "--detach", linked.Dir, "main~2")
	linked.Git("fetch", "-q", ".", "v1")
	wantGitsRevisions(t, linked)
}

func TestRefsInFiles(t *testing.T) {
	t.Parallel()
	testRefStorage(t, withRefs(t))
}

func TestAmbiguousShortID(t *testing.T) {
	t.Parallel()
	repo := history(t, 900)
	seen := map[string]bool{}
	for id := range strings.FieldsSeq(repo.Git("rev-list", "HEAD")) {
		if short := id[:minShortID]; seen[short] {
			if _, err := open(t, repo.Dir).Resolve(short); !errors.Is(err, ErrRevision) || !strings.Contains(err.Error(), "more digits") {
				t.Fatalf("%s gave %v", short, err)
			}
			return
		}
		seen[id[:minShortID]] = true
	}
	t.Fatal("no two commits start alike")
}

func FuzzReftable(f *testing.F) {
	header := "REFT\x01\x00\x10\x00" + strings.Repeat("\x00", 16)
	f.Add([]byte(header+"r\x00\x00\x2f\x00\x23HEAD\x00\x06refs/x\x00\x00\x1c\x00\x01"+header), "HEAD")
	f.Fuzz(func(t *testing.T, table []byte, name string) {
		if found, listed, err := searchReftable(table, named(name)); (err != nil || !listed) && found != (ref{}) || !strings.Contains(string(table), found.target) {
			t.Fatalf("found %+v, %v, %v", found, listed, err)
		}
	})
}
