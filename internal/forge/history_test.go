package forge_test

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/testforge"
)

// inTrips checks how many round trips in sequence a new client takes.
func (r *repository) inTrips(what string, count int, read func(*forge.Client)) {
	r.t.Helper()
	trips := testforge.CountTrips(r.Env(), func(env []string) { read(connect(r.t, env)) })
	want(r.t, "the round trips of "+what+trips.String(), count)(len(trips), nil)
}

func (r *repository) id(revision string) plumbing.Hash {
	return plumbing.NewHash(r.work.Git("rev-parse", revision))
}

func TestContains(t *testing.T) {
	onEachForge(t, func(t *testing.T, r *repository) {
		tip := r.push("heads/main", gitrepo.Files{"a.txt": "two\n"})
		tagged := r.push("tags/main", gitrepo.Files{"a.txt": "three\n"})
		r.work.Git("checkout", "-q", "--orphan", "apart")
		unrelated := r.push("heads/apart", nil)
		for commit, contained := range map[plumbing.Hash]bool{tip: true, tagged: false, unrelated: false, {1}: false} {
			want(t, commit.String(), contained)(r.client().Contains(t.Context(), "main", commit))
		}
		r.inTrips("a base behind the tip", 1, func(c *forge.Client) { want(t, "the base", true)(c.Contains(t.Context(), "main", r.base)) })
		if _, err := r.client().Contains(t.Context(), "absent", r.base); !errors.Is(err, forge.ErrNoBranch) {
			t.Errorf("an absent branch: %v", err)
		}
	})
}

func TestCommitsAndVersionsAgreeWithGit(t *testing.T) {
	onEachForge(t, func(t *testing.T, r *repository) {
		const odd = "x/y/a #?%é/e.txt"
		head := r.push("heads/topic", gitrepo.Files{odd: "e\nf\n"})
		r.inTrips("a commit", 1, func(c *forge.Client) {
			commit, err := c.Commit(t.Context(), head)
			want(t, "its tree and parent", []plumbing.Hash{r.id("HEAD^{tree}"), r.base})(append([]plumbing.Hash{commit.Tree}, commit.Parents...), err)
		})
		r.inTrips("a deep file", 2, func(c *forge.Client) {
			want(t, odd, change.Version{Mode: filemode.Regular, ID: r.id("HEAD:" + odd), Data: []byte("e\nf\n")})(c.Version(t.Context(), head, odd))
		})
		for _, path := range []string{"absent", "x/y", "x/absent/deep/f", "a.txt/below"} {
			want(t, path, change.Version{})(r.client().Version(t.Context(), head, path))
		}
		if _, err := r.client().Version(t.Context(), plumbing.Hash{1}, "x/y/b.txt"); err == nil {
			t.Error("a commit that does not exist passed for one without the file")
		}

		files, err := r.client().CommitDiff(t.Context(), head)
		if err != nil || len(files) != 1 || files[0].Path() != odd || files[0].Lines != 2 {
			t.Errorf("CommitDiff = %v, %v", files, err)
		}
		want(t, "the merge base of one commit", r.base)(r.client().MergeBase(t.Context(), r.pull(r.OpenPull("topic", "main", "A"))))
	})
}

func TestSnapshotBorrowsFromTheForge(t *testing.T) {
	onEachForge(t, func(t *testing.T, r *repository) {
		many := gitrepo.Files{"x/y.txt": "sorts before the folder y\n"}
		for i := range 1100 { // more than a page of Gitea's
			many[fmt.Sprint("x/", i)] = ""
		}
		r.push("heads/main", many)
		objects := change.Objects{}
		snapshot, err := change.NewSnapshot(objects, objects.Add(plumbing.CommitObject, fmt.Appendf(nil, "tree %s\n", r.id("HEAD^{tree}"))))
		if err != nil {
			t.Fatal(err)
		}
		c := r.client()
		fetch := func(kind plumbing.ObjectType, id plumbing.Hash) ([]byte, error) {
			return c.Fetch(t.Context(), kind, id)
		}
		err = snapshot.Borrow(fetch, func() error {
			want(t, "a file", []byte("b\n"))(snapshot.ReadFile("x/y/b.txt"))
			_, err := snapshot.ReadFile("x/absent")
			return err
		})
		if _, after := snapshot.ReadFile("z/d.txt"); !errors.Is(err, fs.ErrNotExist) || !errors.Is(after, change.ErrMissing) {
			t.Errorf("an absent file: %v; a read after borrowing: %v", err, after)
		}
		if _, err := fetch(plumbing.TreeObject, r.base); err == nil {
			t.Error("a commit's ID passed for its tree's")
		}
	})
}
