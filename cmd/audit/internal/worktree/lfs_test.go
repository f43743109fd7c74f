//go:build e2e

package worktree

import (
	"strings"
	"testing"
)

func TestFilesThatGitLFSWrote(t *testing.T) {
	r := newRepo(t, nil)
	r.Git("lfs", "install", "--local")
	r.Git("lfs", "track", "*.bin")
	r.Write(files{"small.bin": "small", "empty.bin": "", "large.bin": strings.Repeat("large", workspaceBytes)})
	r.rebase()
	if blob := r.Git("show", "HEAD:small.bin"); !strings.Contains(blob, "oid sha256:") {
		t.Fatalf("the blob is %q, not a pointer", blob)
	}
	r.wantChange(Options{})
	r.Write(files{"small.bin": "SMALL"})
	r.wantChange(Options{}, "modify small.bin")
}
