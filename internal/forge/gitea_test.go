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
	repo.MoveToOrganization()
	repo.AddTeam("write", gitea.Bot, testforge.Writer)
	for login, writes := range mayWrite {
		want(t, login+" where all teams write", writes)(r.clientWith(r.ReadOnlyToken()).HasWriteAccess(t.Context(), login))
	}

	want(t, "a team's member can push", true)(r.client().CanPush(t.Context()))

	repo.AddTeam("read", testforge.Reader)
	for login, writes := range mayWrite {
		want(t, login+" by an administrator", writes)(r.clientWith(r.TokenOf(testforge.Person)).HasWriteAccess(t.Context(), login))
	}
	want(t, "a member of the token's team", true)(r.client().HasWriteAccess(t.Context(), testforge.Writer))
	want(t, "an outsider", false)(r.client().HasWriteAccess(t.Context(), testforge.Outsider))
	writes, err := r.client().HasWriteAccess(t.Context(), testforge.Reader)
	if writes || err == nil || !strings.Contains(err.Error(), "an owner of the organization") {
		t.Errorf("a member of a team that reads: %t, %v", writes, err)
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

func TestGiteaNamesAMissingScope(t *testing.T) {
	t.Parallel()
	repo := giteaServer.NewRepo(t)
	c := newRepository(t, repo).clientWith(repo.NewToken(gitea.Bot, "read:user"))
	_, err := c.HasWriteAccess(t.Context(), testforge.Writer)
	if err == nil || !strings.Contains(err.Error(), "lacks a scope") || !strings.Contains(err.Error(), "read:repository") {
		t.Errorf("the error is %v", err)
	}
}
