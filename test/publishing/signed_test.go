package publishing

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	gitobject "github.com/go-git/go-git/v5/plumbing/object"

	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/standin"
)

const signedPolicy = `allow: [{path: docs/**, permit: [executable, symlink, binary, whitespace]}]
pull-request: {signed: true}
follow-up: {}
`

func TestSignedCommitHasTheAuditedTree(t *testing.T) {
	w := onGitHub(t, signedPolicy)
	w.advance(files{"docs/folder/x": "x\n", "docs/file": "f\n", "docs/last/only": "o\n", "docs/run": "run\n"})
	w.github.Configure(func(s *standin.Settings) {
		s.Rulesets = []standin.Ruleset{{Branches: "**", Rules: []standin.Rule{{Type: "required_signatures"}}}}
	})
	h := w.auditWork(func(r *gitrepo.Repo) {
		r.Remove("docs/folder", "docs/file", "docs/last", "docs/b.md")
		r.Write(files{
			"docs/copy.md": "one\n", "docs/moved.md": "two\n", "docs/folder": "now a file\n", "docs/file/inside": "now a folder\n",
			`docs/"é" → *.md`: "quoted\n", "docs/empty": "", "docs/binary": "\x00\xff", "docs/binary-too": "\x00\xff",
			"docs/latin-1": "caf\xe9\n", "docs/windows": "\ufeffa\r\nb\r\n",
		})
		if os.Chmod(r.Path("docs/run"), 0o755) != nil || os.Symlink("a.md", r.Path("docs/link")) != nil {
			t.Fatal("cannot make an executable and a link")
		}
	})
	equal(t, "verified", w.deliver(h, "created").PullRequest.Verified, true)
	w.wantBranch(branch, h)
	w.untouched(func() { equal(t, "verified on a rerun", w.deliver(h, "none").PullRequest.Verified, true) })

	second := w.secondChange()
	equal(t, "verified after an update", w.deliver(second, "updated").PullRequest.Verified, true)
	w.wantBranch(branch, second)

	followUp := w.followUp(files{"docs/c.md": "more\n"})
	equal(t, "verified after a follow-up", w.deliver(followUp, "updated", "--pull", "1").PullRequest.Verified, true)
	w.wantBranch(branch, followUp)
}

func TestNeverFallsBackToUnsigned(t *testing.T) {
	w := onGitHub(t, signedPolicy)
	w.env = w.github.EnvAs(standin.PAT)
	w.publish(w.secondChange()).Want(1, "did not sign")
	equal(t, "the number of branches", len(w.Branches()), 1)
}

func TestAnotherTreeIsRefused(t *testing.T) {
	w := onGitHub(t, signedPolicy)
	w.github.Intercept(func(out http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/git/trees") {
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(bytes.ReplaceAll(body, []byte("100644"), []byte("100755"))))
		}
		next.ServeHTTP(out, r)
	})
	w.publish(w.secondChange()).Want(1, "not the audited")
	equal(t, "the number of branches", len(w.Branches()), 1)
}

func TestTurningSignedOnReplacesAnUnsignedCommit(t *testing.T) {
	w := onGitHub(t, allowDocs)
	w.propose()
	w.advance(files{policyPath: signedPolicy})
	h := w.audit(files{"docs/a.md": "first\n"}, "--title", "First")
	equal(t, "verified", w.deliver(h, "updated").PullRequest.Verified, true)
}

func TestASignedCommitThatGitHubAlteredIsRefused(t *testing.T) {
	t.Parallel()
	for name, alter := range map[string]func(*gitobject.Commit){
		"parent":  func(c *gitobject.Commit) { c.ParentHashes = nil },
		"message": func(c *gitobject.Commit) { c.Message = "Altered. " + c.Message },
	} {
		t.Run(name, func(t *testing.T) {
			w := onGitHub(t, signedPolicy)
			w.github.Configure(func(s *standin.Settings) { s.AlterCommit = alter })
			w.publish(w.secondChange()).Want(1, "altered the commit's parent or message")
			equal(t, "the number of branches", len(w.Branches()), 1)
		})
	}
}
