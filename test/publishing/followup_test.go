package publishing

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/standin"
)

const followUpPolicy = allowDocs + "follow-up: {max: 2}\n"

// followUp runs an agent on the pull request's head.
func (w *world) followUp(edits files, args ...string) handoff {
	w.t.Helper()
	onHead := *w
	onHead.base = w.fetch(branch)
	return onHead.audit(edits, args...)
}

// awaitHead waits for the forge to take a push into #1, which Gitea does in the background.
func (w *world) awaitHead(head string) {
	w.t.Helper()
	w.Pulls() // the stand-in catches up when asked
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if strings.HasPrefix(w.person.Git("ls-remote", w.CloneURL(), "refs/pull/1/head"), head) {
			return
		}
	}
	w.t.Fatalf("#1 never reached %s", head)
}

func TestFollowUpsAreFastForwardsAndCapped(t *testing.T) {
	onEveryForge(t, followUpPolicy, func(t *testing.T, w *world) {
		first := w.propose()
		for i := range 2 {
			h := w.followUp(files{"docs/a.md": fmt.Sprintln("follow-up", i)}, "--title", "Address the review")
			rival := w.followUp(files{"docs/a.md": "another on the same head\n"})
			head := w.deliver(h, "updated", "--pull", "1").PullRequest.HeadSHA
			equal(t, "the head", head, w.Branches()[branch])
			w.wantBranch(branch, h)
			w.awaitHead(head)
			w.untouched(func() {
				w.deliver(h, "none", "--pull", "1")
				w.publish(rival, "--pull", "1").Want(1, "has moved on")
			})
		}
		equal(t, "the title", w.openPull().Title, "First")

		third := w.followUp(files{"docs/a.md": "one too many\n"})
		w.untouched(func() {
			w.publish(third, "--pull", "1").Want(1, "follow-up.max")
			w.deliver(first, "none") // the nightly run does not undo them
		})
		second := w.secondChange()
		w.deliver(second, "updated")
		w.wantBranch(branch, second)
	})
}

func TestFollowUpOnAPersonsCommitDoesNotHideIt(t *testing.T) {
	onEveryForge(t, followUpPolicy, func(t *testing.T, w *world) {
		w.propose()
		theirs := w.work(branch, branch, commit(files{"docs/b.md": "mine\n"}))
		w.awaitHead(theirs)
		h := w.followUp(files{"docs/c.md": "more\n"})
		w.deliver(h, "updated", "--pull", "1")
		contains(t, said(w.deliver(w.secondChange(), "held")), theirs[:12])
		w.wantBranch(branch, h)
	})
}

func TestFollowUpOnlyOnTheAgentsOwnOpenPullRequest(t *testing.T) {
	onEveryForge(t, followUpPolicy, func(_ *testing.T, w *world) {
		w.propose()
		stale := w.followUp(files{"docs/c.md": "more\n"})
		w.awaitHead(w.work(branch, branch, commit(files{"docs/b.md": "mine\n"})))
		w.work("main", "feature", commit(files{"docs/b.md": "feature\n"}))
		w.push("HEAD:refs/heads/" + branch + "-lookalike")
		refused := map[int]string{
			1:                                       "base",
			w.OpenPull("feature", "main", "Theirs"): "outside the policy's",
			w.OpenPull(branch+"-lookalike", "main", "Theirs"): "was not opened by",
			w.OpenIssue("An issue", "Text."):                  "is not a pull request",
		}
		w.untouched(func() {
			for number, want := range refused {
				w.publish(stale, "--pull", fmt.Sprint(number)).Want(1, want)
			}
		})
		w.CloseItem(1)
		w.publish(stale, "--pull", "1").Want(1, "is not open")
	})
}

func TestFollowUpNeedsItsSection(t *testing.T) {
	w := onGitHub(t, allowDocs)
	w.propose()
	w.publish(w.followUp(files{"docs/c.md": "more\n"}), "--pull", "1").Want(1, "allows no follow-up")
}

func TestLimitsHoldForTheWholePullRequest(t *testing.T) {
	t.Parallel()
	lines := func(n int) string { return strings.Repeat("-- line\n", n) }
	for name, c := range map[string]struct {
		limits      string
		first       func(*gitrepo.Repo)
		over, under files
	}{
		"files": {"files: 2", func(r *gitrepo.Repo) { r.Write(files{"docs/c.md": "c\n", "docs/d.md": "d\n"}) },
			files{"docs/e.md": "e\n"}, files{"docs/d.md": "again\n"}},
		"lines": {"lines: 10", func(r *gitrepo.Repo) { r.Write(files{"docs/é \"c\".md": lines(6)}) },
			files{"docs/d.md": lines(5)}, files{"docs/d.md": lines(4)}},
		"lines of one file": {"lines: 10", func(r *gitrepo.Repo) { r.Write(files{"docs/a.md": "one\n" + lines(6)}) },
			files{"docs/a.md": "one\n" + lines(11)}, files{"docs/a.md": "one\n" + lines(10)}},
		"a rename": {"lines: 4", func(r *gitrepo.Repo) {
			r.Git("mv", "docs/a.md", "docs/moved.md") // which counts for nothing
			r.Write(files{"docs/c.md": lines(2)})
		}, files{"docs/d.md": lines(3)}, files{"docs/d.md": lines(2)}},
		"binary bytes": {"bytes: 100", func(r *gitrepo.Repo) { r.Write(files{"docs/c.bin": strings.Repeat("\x00", 92)}) },
			files{"docs/d.md": lines(2)}, files{"docs/d.md": lines(1)}},
	} {
		t.Run(name, func(t *testing.T) {
			onEveryForge(t, "allow: [{path: docs/**, permit: [binary]}]\nfollow-up: {}\nlimits: {"+c.limits+"}\n", func(_ *testing.T, w *world) {
				w.deliver(w.auditWork(c.first), "created")
				w.publish(w.followUp(c.over), "--pull", "1").Want(1, "too-large")
				w.deliver(w.followUp(c.under), "updated", "--pull", "1")
			})
		})
	}
}

func TestEarlierCommitsEarnNoTrustForWorkflows(t *testing.T) {
	const path = ".github/workflows/ci.yml"
	onEveryForge(t, "allow: [docs/**, "+path+"]\nfollow-up: {}\n", func(_ *testing.T, w *world) {
		w.advance(files{path: workflow + "one\n"})
		w.propose()
		widened := strings.Replace(workflow, "permissions: {}", "permissions: {contents: write}", 1)
		w.awaitHead(w.work(branch, branch, commit(files{path: widened + "one\n"})))
		h := w.followUp(files{path: widened + "two\n"})
		w.untouched(func() { w.publish(h, "--pull", "1").Want(1, `"workflow"`, "contents") })
	})
}

func TestFollowUpIsRefusedWhenAListIsIncomplete(t *testing.T) {
	w := onGitHub(t, followUpPolicy)
	w.propose()
	h := w.followUp(files{"docs/c.md": "more\n"})
	for total, want := range map[string]string{"commits": "cannot be counted", "changed_files": "limits cannot be checked"} {
		w.github.Intercept(func(out http.ResponseWriter, r *http.Request, next http.Handler) {
			reply := httptest.NewRecorder()
			next.ServeHTTP(reply, r)
			out.Header().Set("Content-Type", reply.Header().Get("Content-Type"))
			out.WriteHeader(reply.Code)
			_, _ = out.Write(regexp.MustCompile(`"`+total+`":\d+`).ReplaceAll(reply.Body.Bytes(), []byte(`"`+total+`":4000`)))
		})
		w.untouched(func() { w.publish(h, "--pull", "1").Want(1, want) })
	}
	w.github.Intercept(nil)
	w.github.Fail(standin.Fault{Match: pathEnds("/pulls/1/commits"), Status: http.StatusForbidden})
	w.untouched(func() { w.publish(h, "--pull", "1").Want(1, "cannot be counted") })
}

func TestFollowUpLosesToAPersonsPush(t *testing.T) {
	w := onGitHub(t, followUpPolicy)
	w.propose()
	h := w.followUp(files{"docs/c.md": "more\n"})
	theirs := w.work(branch, "aside", commit(files{"docs/b.md": "mine\n"}))
	w.before("/git-receive-pack", func() { w.github.Bare.Git("update-ref", "refs/heads/"+branch, theirs) })
	w.publish(h, "--pull", "1").Want(1, "has moved on")
	equal(t, "the tip", w.Branches()[branch], theirs)
}

func TestADryRunUnderAnotherAccountKnowsThePullRequest(t *testing.T) {
	w := onGitHub(t, followUpPolicy)
	w.env = w.github.EnvAs(standin.App)
	first := w.propose()
	h := w.followUp(files{"docs/a.md": "follow-up\n"})
	w.untouched(func() {
		w.env = w.github.EnvAs(standin.ReadOnly)
		w.deliver(first, "none", "--dry-run")
		w.deliver(h, "updated", "--dry-run", "--pull", "1")
		w.env = w.github.EnvAs(standin.Actions)
		w.publish(h, "--pull", "1").Want(1, "was not opened by")
	})
}
