//go:build e2e

package actions

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/standin"
)

// newOwner is a user whose repository is a copy of Airlock, with the release pinned in its last commit.
func newOwner(t *testing.T) (*user, *standin.Server) {
	github := standin.Start(t, t.TempDir())
	u := newUser(t, github, gitrepo.Files{"README.md": "Airlock.\n", ".gitignore": "/dist/\n"})
	u.Git("fetch", "-q", u.airlock, "main")
	u.Git("checkout", "FETCH_HEAD", "--", ".")
	u.push(nil)
	return u, github
}

// push commits files to main.
func (u *user) push(files gitrepo.Files) string {
	u.Write(files)
	commit := u.Commit("Change")
	u.Git("push", "-q", u.forge.CloneURL(), "main")
	return commit
}

func TestReleaseWorkflow(t *testing.T) {
	t.Parallel()
	start := func(t *testing.T) (*user, *standin.Server, func() outcome) {
		u, github := newOwner(t)
		gh, err := filepath.Abs("testdata/bin")
		check(t, err)
		u.env["PATH"], u.env["TEST_RELEASES"], u.env["TEST_BARE"] = gh+":"+os.Getenv("PATH"), t.TempDir(), github.Bare.Dir
		u.event["ref"] = "refs/heads/main"
		return u, github, func() outcome { return u.act("push", readFile(t, u.Dir, ".github/workflows/release.yml"), "") }
	}
	wantRelease := func(u *user, github *standin.Server, commit string) {
		u.t.Helper()
		if tagged := github.Bare.Git("rev-parse", testVersion); tagged != commit {
			u.t.Errorf("the tag is on %s, want %s", tagged, commit)
		}
		mirror := "AIRLOCK_RELEASE_URL=file://" + filepath.Join(u.env["TEST_RELEASES"], testVersion)
		for _, program := range []string{"audit", "publish"} {
			installed, _ := install(u.t, gitrepo.At(u.t, u.airlock), program, mirror)
			installed.succeeds("Downloaded")
		}
	}

	t.Run("a first push that ends in docs, a broken upload and reruns", func(t *testing.T) {
		t.Parallel()
		u, github, run := start(t)
		tip := u.push(gitrepo.Files{"README.md": "Pinned.\n"})

		u.event["ref"] = "refs/heads/topic"
		run().succeeds().without("release not found")
		u.event["ref"] = "refs/heads/main"

		u.env["TEST_UPLOAD_BREAKS"] = "true"
		run().fails("the upload broke")
		if tags := github.Bare.Git("tag"); tags != "" {
			t.Errorf("an unfinished release has the tag %s", tags)
		}
		delete(u.env, "TEST_UPLOAD_BREAKS")
		run().succeeds("attested 2 files")
		wantRelease(u, github, tip)

		u.push(gitrepo.Files{"README.md": "Released.\n"})
		run().succeeds().without("uploaded", "attested")
		u.push(gitrepo.Files{"release/checksums.txt": "other\n"})
		run().fails("pins other binaries")
		wantRelease(u, github, tip)
	})

	t.Run("a push whose sources have moved on", func(t *testing.T) {
		t.Parallel()
		u, github, run := start(t)
		pinning := u.Head()
		u.push(gitrepo.Files{"cmd/audit/later.go": "package main\n"})
		run().succeeds()
		wantRelease(u, github, pinning)
	})

	t.Run("checksums of other binaries", func(t *testing.T) {
		t.Parallel()
		u, github, run := start(t)
		u.push(gitrepo.Files{"release/checksums.txt": strings.Repeat("0", 64) + readFile(t, u.Dir, "release/checksums.txt")[64:]})
		run().fails("-" + strings.Repeat("0", 64)).without("uploaded")
		if tags := github.Bare.Git("tag"); tags != "" {
			t.Errorf("the tags are %s", tags)
		}
	})
}
