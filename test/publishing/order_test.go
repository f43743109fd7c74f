package publishing

import (
	"net/http"
	"testing"

	"github.com/airlock/airlock/internal/testrig/standin"
)

func (w *world) thirdChange() handoff {
	w.t.Helper()
	return w.audit(files{"docs/a.md": "third\n"}, "--title", "Third")
}

// wantOutranked publishes as an older run, and wants nothing done and that said.
func (w *world) wantOutranked(h handoff) {
	w.t.Helper()
	w.untouched(func() { contains(w.t, said(w.inRun(900).deliver(h, "none")), "the later run 1000") })
}

func TestAnOlderRunNeverReplacesOrClosesANewerOnesWork(t *testing.T) {
	onEveryForge(t, closingPolicy, func(_ *testing.T, w *world) {
		older, newer := w.secondChange(), w.thirdChange()
		w.inRun(900).deliver(older, "created")
		w.inRun(1000).deliver(newer, "updated")
		w.wantOutranked(older)
		w.wantOutranked(w.audit(files{"docs/a.md": "third\n"}, "--title", "Third", "--body-file", w.file("Older words.")))
		w.wantOutranked(w.audit(nil, w.say(noop)...))
		w.wantBranch(branch, newer)

		w.awaitHead(w.Branches()[branch])
		w.Merge(1)
		w.push(":refs/heads/" + branch)
		w.wantOutranked(older)
	})
}

func TestANewerRunOutranksWhateverItFound(t *testing.T) {
	t.Parallel()
	for name, newerRun := range map[string]func(w *world, first handoff){
		"the same change":   func(w *world, first handoff) { w.deliver(first, "none") },
		"nothing":           func(w *world, _ handoff) { w.deliver(w.audit(nil), "none") },
		"a reason to close": func(w *world, _ handoff) { w.deliver(w.audit(nil, w.say(noop)...), "closed") },
		"a follow-up": func(w *world, _ handoff) {
			w.awaitHead(w.deliver(w.followUp(files{"docs/c.md": "more\n"}), "updated", "--pull", "1").PullRequest.HeadSHA)
		},
	} {
		t.Run(name, func(t *testing.T) {
			onEveryForge(t, closingPolicy+"follow-up: {}\n", func(_ *testing.T, w *world) {
				newerRun(w.inRun(1000), w.inRun(800).propose())
				w.wantOutranked(w.secondChange())
			})
		})
	}
}

func TestARunThatSaysNothingOfTheTargetOutranksNone(t *testing.T) {
	w := onGitHub(t, closingPolicy)
	w.inRun(800).propose()
	elsewhere := w.inRun(1000)
	elsewhere.base = w.work("main", "aside", commit(files{"docs/b.md": "mine\n"}))
	w.untouched(func() {
		elsewhere.deliver(elsewhere.audit(nil, w.say(noop)...), "none")
		w.inRun(1000).deliver(w.audit(nil, "--agent-outcome", "skipped"), "none")
	})
	w.inRun(900).deliver(w.secondChange(), "updated")
}

func TestANewerRunOvertakesAnOlderOne(t *testing.T) {
	t.Parallel()
	t.Run("before its push", func(t *testing.T) {
		w := onGitHub(t, allowDocs)
		w.inRun(800).propose()
		newer := w.thirdChange()
		w.inRun(1000).overtake("/git-receive-pack", newer)
		w.inRun(900).deliver(w.secondChange(), "none")
		w.wantBranch(branch, newer)
		equal(t, "the title", w.openPull().Title, "Third")
	})
	t.Run("with the same change as before", func(t *testing.T) {
		w := onGitHub(t, allowDocs)
		first := w.inRun(800).propose()
		w.inRun(1000).overtake("/git-receive-pack", first)
		contains(t, said(w.inRun(900).deliver(w.secondChange(), "none")), "taken back")
		w.wantBranch(branch, first)
	})
	t.Run("before its text", func(t *testing.T) {
		w := onGitHub(t, allowDocs)
		w.inRun(800).propose()
		newer := w.thirdChange()
		w.inRun(1000).overtake("/pulls/1", newer)
		contains(t, said(w.inRun(900).publish(w.secondChange()).Want(0).Report()), "rerun the run 1000")
		w.wantBranch(branch, newer)
		equal(t, "the title", w.openPull().Title, "Third")
		contains(t, w.openPull().Body, "Rerun the run 1000")

		w.inRun(1000).deliver(newer, "updated")
		lacks(t, w.openPull().Body, "Rerun")
	})
}

func TestAScheduledMergeHoldsThePullRequest(t *testing.T) {
	onEveryForge(t, closingPolicy+"follow-up: {}\n", func(t *testing.T, w *world) {
		first := w.propose()
		w.ScheduleMerge(1)
		second, followUp := w.secondChange(), w.followUp(files{"docs/c.md": "more\n"})
		contains(t, said(w.deliver(second, "held")), "the merge of #1 is scheduled")
		w.untouched(func() {
			w.deliver(first, "none")
			w.deliver(w.audit(nil, w.say(noop)...), "held")
			w.publish(followUp, "--pull", "1").Want(1, "merged unread")
		})
		w.wantBranch(branch, first)
		only(t, "comments", w.Comments(1))

		w.CancelMerge(1)
		w.deliver(second, "updated")
	})
}

func TestAPushIsTakenBackIfAPersonActsDuringIt(t *testing.T) {
	t.Parallel()
	t.Run("an update", func(t *testing.T) {
		onEveryForge(t, allowDocs, func(t *testing.T, w *world) {
			first := w.propose()
			w.beforePush(func() { w.ScheduleMerge(1) })
			contains(t, said(w.deliver(w.secondChange(), "held")), "taken back")
			w.wantBranch(branch, first)
			equal(t, "the title", w.openPull().Title, "First")
		})
	})
	for want, act := range map[string]func(*world, int){"merged unread": (*world).ScheduleMerge, "is not open": (*world).Merge} {
		t.Run("a follow-up that "+want, func(t *testing.T) {
			onEveryForge(t, followUpPolicy, func(_ *testing.T, w *world) {
				first := w.propose()
				w.beforePush(func() { act(w, 1) })
				w.publish(w.followUp(files{"docs/c.md": "more\n"}), "--pull", "1").Want(1, want)
				w.wantBranch(branch, first)
			})
		})
	}
}

func TestAFinishedPullRequestIsNeverEdited(t *testing.T) {
	t.Parallel()
	for name, finish := range map[string]func(*world, int){"merged": (*world).Merge, "closed": (*world).CloseItem} {
		t.Run(name, func(t *testing.T) {
			onEveryForge(t, allowDocs, func(t *testing.T, w *world) {
				w.propose()
				before := w.openPull()
				w.beforePush(func() { finish(w, 1) })
				w.deliver(w.audit(files{"docs/b.md": "second\n"}, "--title", "Second"), "created")
				after := w.Pulls()[0]
				equal(t, "the title and the description", []string{after.Title, after.Body}, []string{before.Title, before.Body})
				equal(t, "the new one's title", w.openPull().Title, "Second")
			})
		})
	}
}

func TestAChangeMergedBeforeItsDescriptionIsNotProposedAgain(t *testing.T) {
	w := onGitHub(t, allowDocs)
	w.propose()
	second := w.secondChange()
	w.github.Fail(standin.Fault{Match: pathEnds("/pulls/1"), Status: http.StatusBadRequest})
	w.publish(second).Want(3)
	w.Merge(1)
	w.push(":refs/heads/" + branch)
	w.untouched(func() { contains(t, said(w.deliver(second, "none")), "already merged in #1") })
}

func TestClosingWaitsForApproval(t *testing.T) {
	onEveryForge(t, allowDocs+"pull-request: {close-when-empty: true, approval: required}\n", func(_ *testing.T, w *world) {
		empty, h := w.audit(nil, w.say(noop)...), w.secondChange()
		w.untouched(func() { w.deliver(empty, "none") }) // with nothing to close, nobody is asked
		w.deliver(h, "created", "--approve", h.digest)
		w.untouched(func() { w.publish(empty).Want(1, "requires approval for pull-request.close-when-empty") })
		w.deliver(empty, "closed", "--approve", empty.digest)
	})
}

func TestAReopenedPullRequestIsNotClosedAgain(t *testing.T) {
	onEveryForge(t, closingPolicy, func(t *testing.T, w *world) {
		w.propose()
		empty := w.audit(nil, w.say(noop)...)
		w.deliver(empty, "closed")
		w.Reopen(1)
		w.untouched(func() { w.deliver(empty, "none") })
		w.deliver(w.secondChange(), "updated")
		lacks(t, w.openPull().Body, "Airlock closed")
	})
}
