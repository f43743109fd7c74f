package publishing

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/standin"
)

func TestOnePullRequestIsUpdatedInPlace(t *testing.T) {
	onEveryForge(t, allowDocs, func(t *testing.T, w *world) {
		first := w.audit(files{"docs/a.md": "first\n"}, "--title", "First", "--body-file", w.file("Because.\n"))
		got := w.deliver(first, "created").PullRequest
		pull := w.openPull()
		equal(t, "the outcome", *got, report.PullRequest{Number: pull.Number, URL: got.URL, Branch: branch, HeadSHA: w.Branches()[branch]})
		contains(t, got.URL, fmt.Sprint("/", pull.Number))
		equal(t, "title, head and base", []string{pull.Title, pull.Head, pull.Base}, []string{"First", branch, "main"})
		contains(t, pull.Body, "Because.", "docs/a.md", "\n<!-- airlock kind=pull-request policy="+policyPath)
		w.wantBranch(branch, first)

		w.advance(files{"README.md": "Moved on\n"})
		sameOnNewBase := w.audit(files{"docs/a.md": "first\n"}, "--title", "First", "--body-file", w.file("Because.\n"))
		w.untouched(func() {
			equal(t, "the rerun's pull request", w.deliver(first, "none").PullRequest, got)
			w.deliver(sameOnNewBase, "none")
		})

		second := w.secondChange()
		w.deliver(second, "updated")
		w.wantBranch(branch, second)
		equal(t, "the title", only(t, "pull requests", w.Pulls()).Title, "Second")

		tip := w.Branches()[branch]
		w.deliver(w.audit(files{"docs/a.md": "second\n"}, "--title", "Second", "--body-file", w.file("New words.\n")), "updated")
		contains(t, w.openPull().Body, "New words.")
		equal(t, "the tip, after only the text changed", w.Branches()[branch], tip)
	})
}

func TestTargetMovedOnBetweenTheJobs(t *testing.T) {
	onEveryForge(t, allowDocs, func(t *testing.T, w *world) {
		h := w.secondChange()
		w.advance(files{"docs/b.md": "later\n"})
		w.deliver(h, "created")
		w.wantBranch(branch, h)
		equal(t, "the diff", w.person.Git("diff", "--name-only", w.base+"..."+w.fetch(branch)), "docs/a.md")
	})
}

func TestTagsWithTheBranchesNames(t *testing.T) {
	onEveryForge(t, allowDocs, func(t *testing.T, w *world) {
		elsewhere := w.work("main", "elsewhere", commit(files{policyPath: "allow: [docs/a.md]\npull-request: {branch: from-the-tag}\n"}))
		w.push(elsewhere+":refs/tags/"+branch, elsewhere+":refs/tags/main")
		w.propose()
		h := w.secondChange()
		w.deliver(h, "updated")
		w.wantBranch(branch, h)
		contains(t, w.person.Git("ls-remote", w.CloneURL(), "refs/tags/"+branch), elsewhere)

		w.base = elsewhere
		w.publish(w.secondChange()).Want(1, "is not in the history of main")
	})
}

func TestBaseOutsideTheTargetsHistory(t *testing.T) {
	onEveryForge(t, allowDocs, func(_ *testing.T, w *world) {
		unrelated := w.person.Git("commit-tree", "-m", "No parent", "HEAD^{tree}")
		w.push(unrelated + ":refs/heads/unrelated")
		unpushed := w.person.Git("commit-tree", "-m", "Never pushed", "-p", "HEAD", "HEAD^{tree}")
		for _, w.base = range []string{unrelated, unpushed} {
			h := w.secondChange()
			w.untouched(func() { w.publish(h).Want(1, "is not in the history of main") })
		}
	})
}

func TestMergeJustBeforeAnUpdateLosesNothing(t *testing.T) {
	w := onGitHub(t, allowDocs)
	w.propose()
	h := w.audit(files{"docs/b.md": "second\n"})
	w.before("/git-receive-pack", func() { w.Merge(1) })
	w.deliver(h, "created")
	equal(t, "the open pull request", w.openPull().Number, 2)
}

func TestRejectedChangeIsNotProposedAgain(t *testing.T) {
	onEveryForge(t, allowDocs, func(t *testing.T, w *world) {
		w.propose()
		w.CloseItem(1)
		w.push(":refs/heads/" + branch)
		w.advance(files{"README.md": "Moved on\n"})
		reworded := w.audit(files{"docs/a.md": "first\n"}, "--title", "Other words")
		w.untouched(func() { contains(t, said(w.deliver(reworded, "none")), "closed unmerged in #1") })
		w.deliver(w.secondChange(), "created")
		equal(t, "the open pull request", w.openPull().Number, 2)
	})
}

func TestRejectionSurvivesAnEditedDescription(t *testing.T) {
	w := onGitHub(t, allowDocs)
	h := w.propose()
	w.github.Call(standin.Person, http.MethodPatch, "/pulls/1", object{"body": w.openPull().Body + "\r\n\r\nNot wanted.", "state": "closed"})
	w.untouched(func() { w.deliver(h, "none") })
}

func TestMergedChange(t *testing.T) {
	onEveryForge(t, allowDocs, func(t *testing.T, w *world) {
		h := w.propose()
		w.Merge(1)
		w.untouched(func() { contains(t, said(w.deliver(h, "none")), "already merged in #1") })
		w.advance(files{"docs/a.md": "one\n"}) // a revert makes it news again
		w.wantBranch(branch, w.propose())
	})
}

const closingPolicy = allowDocs + "pull-request: {close-when-empty: true}\n"

var noop = object{"type": "noop", "message": "All is well."}

func TestCloseWhenEmpty(t *testing.T) {
	onEveryForge(t, closingPolicy, func(t *testing.T, w *world) {
		h := w.propose()
		silent := w.audit(nil)
		skipped := w.audit(nil, append(w.say(noop), "--agent-outcome", "skipped")...)
		gaveUp := w.audit(nil, w.say(noop, object{"type": "report_incomplete", "reason": "The site was down."})...)
		finished := w.audit(nil, w.say(noop)...)
		w.untouched(func() {
			for _, h := range []handoff{silent, skipped} {
				w.deliver(h, "none")
			}
			w.publish(gaveUp).Want(1, "the agent gave up")
			w.deliver(finished, "closed", "--dry-run")
		})

		w.deliver(finished, "closed")
		equal(t, "the state", only(t, "pull requests", w.Pulls()).State, "closed")
		w.untouched(func() { w.deliver(finished, "none") })
		w.deliver(h, "created") // Airlock's own closing was no rejection
	})
}

func TestCloseWhenEmptySparesPeoplesWork(t *testing.T) {
	onEveryForge(t, closingPolicy, func(t *testing.T, w *world) {
		w.propose()
		w.work(branch, branch, commit(files{"docs/b.md": "mine\n"}))
		w.deliver(w.audit(nil, w.say(noop)...), "held")
		equal(t, "the open pull request", w.openPull().Number, 1)
	})
}

func TestClosingAReopenedPullRequestIsARejection(t *testing.T) {
	w := onGitHub(t, closingPolicy)
	h := w.propose()
	w.deliver(w.audit(nil, w.say(noop)...), "closed")
	w.github.Call(standin.Person, http.MethodPatch, "/pulls/1", object{"state": "open"})
	w.deliver(h, "none")
	w.CloseItem(1)
	w.untouched(func() { w.deliver(h, "none") })
}

func TestSuffixesAndTheCapOnOpenPullRequests(t *testing.T) {
	onEveryForge(t, allowDocs+"pull-request: {max-open: 2}\n", func(t *testing.T, w *world) {
		w.work("main", branch+"-by-hand", commit(files{"docs/b.md": "mine\n"}))
		w.OpenPull(branch+"-by-hand", "main", "Not the agent's")
		h := w.propose()
		equal(t, "the branch", w.deliver(h, "created", "--branch-suffix", "7").PullRequest.Branch, branch+"-7")
		w.untouched(func() {
			w.publish(h, "--branch-suffix", "8").Want(1, "max-open")
			w.publish(h, "--branch-suffix", "a..b").Want(2, "--branch-suffix")
		})
		w.deliver(w.secondChange(), "updated", "--branch-suffix", "7")
		w.CloseItem(2)
		w.deliver(h, "created", "--branch-suffix", "é#8%")
		w.wantBranch(branch+"-é#8%", h)
		w.deliver(h, "none", "--branch-suffix", "é#8%")
	})
}

func TestOtherTarget(t *testing.T) {
	onEveryForge(t, allowDocs, func(t *testing.T, w *world) {
		w.push(w.base + ":refs/heads/release/1")
		w.deliver(w.audit(files{"docs/a.md": "first\n"}), "created", "--target", "release/1")
		equal(t, "the target", w.openPull().Base, "release/1")
		contains(t, said(w.deliver(w.secondChange(), "held")), "another target")
	})
}

func TestNeverWritesTheDefaultOrTargetBranch(t *testing.T) {
	for name, want := range map[string]string{"main": "is the default branch", "release": "is the target branch"} {
		t.Run(name, func(t *testing.T) {
			w := onGitHub(t, allowDocs+"pull-request: {branch: "+name+"}\n")
			w.push(w.base + ":refs/heads/release")
			h := w.secondChange()
			w.untouched(func() { w.publish(h, "--target", "release").Want(1, want) })
		})
	}
}

func TestDryRunNeedsOnlyAReadToken(t *testing.T) {
	w := onGitHub(t, everythingPolicy)
	h := w.everything()
	w.env = w.github.EnvAs(standin.ReadOnly)
	w.untouched(func() {
		var writes []string
		for _, write := range w.deliver(h, "created", "--dry-run", "--issue", "1").Writes {
			writes = append(writes, write.Kind+" "+write.Action)
		}
		equal(t, "the writes", writes, []string{"branch created", "pull-request created", "comment created", "issue created", "review created"})
	})
}

func TestLongBodyIsCut(t *testing.T) {
	onEveryForge(t, allowDocs, func(t *testing.T, w *world) {
		h := w.auditWork(func(r *gitrepo.Repo) {
			for i := range 100 {
				r.Write(files{fmt.Sprintf("docs/%s/%d.md", strings.Repeat("long-name", 25), i): "text\n"})
			}
		}, "--title", strings.Repeat("長い題 ", 200), "--body-file", w.file("```\n"+strings.Repeat("長い行です。\n", 30_000)))
		w.deliver(h, "created")
		if size := utf8.RuneCountInString(w.openPull().Body); size > 65_536 || size < 40_000 {
			t.Fatalf("the body has %d characters", size)
		}
		w.untouched(func() { w.deliver(h, "none") })
	})
}
