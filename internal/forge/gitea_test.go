//go:build e2e

package forge_test

import (
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/testrig/gitea"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/testforge"
)

var giteaServer gitea.Server

func TestMain(m *testing.M) {
	forges["gitea"] = func(t *testing.T) testforge.Forge { return giteaServer.NewRepo(t) }
	defer giteaServer.Stop()
	m.Run()
}

func TestWriteAccessInAGiteaOrganization(t *testing.T) {
	t.Parallel()
	repo := giteaServer.NewRepo(t)
	r := newRepository(t, repo)
	repo.MoveToOrganization(map[string]string{gitea.Bot: "write", testforge.Reader: "read"})
	for login, writes := range mayWrite {
		want(t, login, writes)(r.client().HasWriteAccess(t.Context(), login))
	}
	for name, token := range map[string]string{"a token that cannot see teams": r.ReadOnlyToken(), "a job's token": repo.StartJob().Token} {
		for _, login := range []string{testforge.Reader, testforge.Outsider, testforge.Writer, testforge.Person} {
			writes, err := r.clientWith(token).HasWriteAccess(t.Context(), login)
			t.Logf("%s, %s: %t, %v", name, login, writes, err)
		}
	}
}

func TestGiteaJobToken(t *testing.T) {
	t.Parallel()
	repo := giteaServer.NewRepo(t)
	r := newRepository(t, repo)
	c := r.clientWith(repo.StartJob().Token)
	want(t, "a job with contents: read can push", true)(c.CanPush(t.Context()))
	want(t, "job tokens are scoped", false)(c.Features().ScopedJobTokens, nil)
	for login, writes := range mayWrite {
		want(t, login, writes)(c.HasWriteAccess(t.Context(), login))
	}

	head := r.push("heads/topic", gitrepo.Files{"a.txt": "two\n"})
	if err := c.Push(t.Context(), "own", plumbing.ZeroHash, head, nil); err != nil {
		t.Fatal(err)
	}
	for _, private := range []bool{true, false} {
		repo.Call("PATCH", "", map[string]any{"private": private}, nil)
		_, err := c.CreatePull(t.Context(), forge.NewPull{Branch: "own", Target: "main", Title: "A"})
		if err == nil || !strings.Contains(err.Error(), "personal access token") {
			t.Errorf("opening a pull request, private %t: %v", private, err)
		}
	}
}
