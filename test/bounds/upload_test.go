//go:build linux

package bounds_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/standin"
)

func TestALargeUploadIsNotHeldBesideTheChange(t *testing.T) {
	for name, signed := range map[string]bool{"pushed": false, "signed": true} {
		t.Run(name, func(t *testing.T) {
			text := fmt.Sprintf("allow: [{path: '*', permit: [binary]}]\npull-request: {signed: %t}\n%s", signed, wideLimits)
			repo, forge := gitrepo.New(t, t.TempDir(), gitrepo.Files{policy.DefaultPath: text}), standin.Start(t, t.TempDir())
			repo.Git("push", "-q", forge.Bare.Dir, "main")
			noise := make([]byte, 39<<20) // which no deflating shrinks, and just fits GitHub's API
			for i := range 2 {
				_, _ = rand.NewChaCha8([32]byte{byte(i)}).Read(noise)
				repo.Write(gitrepo.Files{fmt.Sprint(i): string(noise)})
			}
			env, out := append(forge.Env(), "GITHUB_SHA="+repo.Head()), filepath.Join(t.TempDir(), "handoff")
			binaries.Audit(t, repo.Dir, env, "--out", out).Want(0)

			isUpload := func(r standin.Request) bool { return r.Method == http.MethodPost && filepath.Base(r.Path) != "graphql" }
			forge.Fail(standin.Fault{Match: isUpload, Status: http.StatusServiceUnavailable})
			capped(t, 224).Publish(t, env, "--handoff", out).Want(0, "created")
			if got, want := forge.Bare.Git("rev-parse", "airlock/airlock^{tree}"), repo.WriteTree(); got != want {
				t.Errorf("the branch has the tree %s, not %s", got, want)
			}
		})
	}
}
