package forge_test

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/cli/runner"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/standin"
	"github.com/airlock/airlock/internal/testrig/testforge"
)

// forges start a repository each. The e2e tag adds real Gitea.
var forges = map[string]func(*testing.T) testforge.Forge{
	"github": func(t *testing.T) testforge.Forge { return standin.Start(t, t.TempDir()) },
}

// repository is one on a forge, with a first commit on main, and a checkout of it.
type repository struct {
	testforge.Forge
	t    *testing.T
	work *gitrepo.Repo
	base plumbing.Hash
}

func newRepository(t *testing.T, f testforge.Forge) *repository {
	work := gitrepo.New(t, t.TempDir(), gitrepo.Files{"a.txt": "one\n", "x/y/b.txt": "b\n", "x/y/c.txt": "c\n", "z/d.txt": "d\n"})
	work.Git("push", "-q", f.CloneURL(), "main")
	return &repository{Forge: f, t: t, work: work, base: plumbing.NewHash(work.Head())}
}

func onEachForge(t *testing.T, test func(*testing.T, *repository)) {
	t.Parallel()
	for name, start := range forges {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newRepository(t, start(t)))
		})
	}
}

// push commits files, and sends the commit to a ref.
func (r *repository) push(ref string, files gitrepo.Files) plumbing.Hash {
	r.work.Write(files)
	id := r.work.Commit("Change")
	r.work.Git("push", "-q", r.CloneURL(), "HEAD:refs/"+ref)
	return plumbing.NewHash(id)
}

func (r *repository) client() *forge.Client { return connect(r.t, r.Env()) }

func (r *repository) clientWith(token string) *forge.Client {
	return connect(r.t, append(r.Env(), "GITHUB_TOKEN="+token))
}

func connect(t *testing.T, env []string) *forge.Client {
	values := map[string]string{}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		values[strings.TrimPrefix(name, "GITHUB_")] = value
	}
	c, err := forge.New(runner.Env{ServerURL: values["SERVER_URL"], APIURL: values["API_URL"], Repository: values["REPOSITORY"], Token: values["TOKEN"]}, func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// want returns a check of a call's two results.
func want[T any](t *testing.T, what string, wanted T) func(T, error) {
	return func(got T, err error) {
		t.Helper()
		if err != nil || !reflect.DeepEqual(got, wanted) {
			t.Errorf("%s: got %+v, %v; want %+v", what, got, err, wanted)
		}
	}
}

func (r *repository) pull(number int) *forge.Pull {
	r.t.Helper()
	pull, err := r.client().Pull(r.t.Context(), number)
	if err != nil {
		r.t.Fatal(err)
	}
	return pull
}

var mayWrite = map[string]bool{
	testforge.Person: true, testforge.Writer: true, strings.ToUpper(testforge.Writer): true,
	testforge.Reader: false, testforge.Outsider: false, "no-such-user": false, "helper[bot]": false, "": false, "../reviewer": false,
}

func TestWriteAccess(t *testing.T) {
	onEachForge(t, func(t *testing.T, r *repository) {
		clients := map[string]*forge.Client{
			"writing": r.client(), "reading": r.clientWith(r.ReadOnlyToken()), "administrator's": r.clientWith(r.TokenOf(testforge.Person)),
		}
		for token, c := range clients {
			for login, writes := range mayWrite {
				want(t, login+" by the "+token+" token", writes)(c.HasWriteAccess(t.Context(), login))
			}
		}
		if _, err := r.clientWith(r.TokenOf(testforge.Outsider)).HasWriteAccess(t.Context(), testforge.Writer); err == nil {
			t.Error("a token that cannot see the repository got an answer")
		}
	})
}

func TestCanPush(t *testing.T) {
	onEachForge(t, func(t *testing.T, r *repository) {
		want(t, "a token that writes", true)(r.client().ReadOnly().CanPush(t.Context()))
		for name, token := range map[string]string{"a read-only token": r.ReadOnlyToken(), "a reader's": r.TokenOf(testforge.Reader), "none": ""} {
			want(t, name, false)(r.clientWith(token).CanPush(t.Context()))
		}
	})
}

func TestReadOnlyClientWritesNothing(t *testing.T) {
	onEachForge(t, func(t *testing.T, r *repository) {
		head := r.push("heads/topic", gitrepo.Files{"a.txt": "two\n"})
		c := r.client().ReadOnly()
		if self, err := c.Self(t.Context()); err != nil || self.Login == "" {
			t.Errorf("Self = %+v, %v", self, err)
		}
		_, err := c.CreatePull(t.Context(), forge.NewPull{Branch: "topic", Target: "main", Title: "A"})
		for _, err := range []error{err, c.Push(t.Context(), "other", plumbing.ZeroHash, head, nil)} {
			if !errors.Is(err, forge.ErrReadOnly) {
				t.Errorf("a write ended with %v", err)
			}
		}
		if len(r.Pulls()) != 0 || len(r.Branches()) != 2 {
			t.Errorf("there are %v and %v", r.Pulls(), r.Branches())
		}
	})
}

func TestMergeScheduled(t *testing.T) {
	onEachForge(t, func(t *testing.T, r *repository) {
		r.push("heads/topic", gitrepo.Files{"a.txt": "two\n"})
		number := r.OpenPull("topic", "main", "A")
		check := func(when string, scheduled bool) {
			want(t, when, scheduled)(r.clientWith(r.ReadOnlyToken()).MergeScheduled(t.Context(), r.pull(number)))
			_, again, err := r.client().Reread(t.Context(), number)
			want(t, when+", reread", scheduled)(again, err)
		}
		check("at first", false)
		for range 55 { // more than a page of Gitea's timeline
			r.CommentAs(testforge.Reader, number, "Waiting.")
		}
		r.ScheduleMerge(number)
		check("scheduled", true)
		r.CancelMerge(number)
		check("cancelled", false)
	})
}

func TestPullsAtACommit(t *testing.T) {
	onEachForge(t, func(t *testing.T, r *repository) {
		r.push("heads/earlier", gitrepo.Files{"a.txt": "two\n"})
		head := r.push("heads/topic", gitrepo.Files{"a.txt": "three\n"})
		r.OpenPull("earlier", "main", "A")
		own, fork := r.OpenPull("topic", "main", "B"), r.OpenPullFromFork("patch", head.String())
		check := func(when string, branches map[int]string) {
			pulls, err := r.client().PullsAt(t.Context(), head)
			got := map[int]string{}
			for _, pull := range pulls {
				got[pull.Number] = pull.Branch()
			}
			want(t, when, branches)(got, err)
		}
		r.CloseItem(own)
		check("closed", map[int]string{fork: ""})
		r.Reopen(own)
		check("reopened", map[int]string{own: "topic", fork: ""})
		r.EditPull(own, "Title", "Body")
		r.CommentAs(testforge.Outsider, own, "Hello.")
		want(t, "the text", "Title Body")(r.pull(own).Title+" "+r.pull(own).Body, nil)
	})
}

func TestChangedBetweenAgreesWithGit(t *testing.T) {
	onEachForge(t, func(t *testing.T, r *repository) {
		r.work.Git("rm", "-q", "z/d.txt", "a.txt")
		r.work.Git("update-index", "--chmod=+x", "x/y/c.txt")
		r.work.Git("checkout", "x/y/c.txt")
		head := r.push("heads/main", gitrepo.Files{"a.txt/new": "new\n", "x/new/e.txt": "e\n"})
		paths := []string{"a.txt", "a.txt/new", "absent/f", "x", "x/new/e.txt", "x/y/b.txt", "x/y/b.txt/below", "x/y/c.txt", "z/d.txt"}
		changed := slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
			return r.work.Git("diff", "--name-only", r.base.String(), head.String(), "--", path) == ""
		})
		want(t, "the paths that git finds changed", 6)(len(changed), nil)
		trips := testforge.CountTrips(r.Env(), func(env []string) {
			want(t, "the changed paths", changed)(connect(t, env).ChangedBetween(t.Context(), r.base, head, paths))
		})
		want(t, "round trips"+trips.String(), 3)(len(trips), nil)
	})
}
