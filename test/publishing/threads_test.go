package publishing

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/airlock/airlock/internal/testrig"
	"github.com/airlock/airlock/internal/testrig/gitea"
	"github.com/airlock/airlock/internal/testrig/standin"
)

const threadsPolicy = "review: {request-changes: true, replies: 5, resolve: true}\n"

func remark(path string, line int, body string) object {
	return object{"type": "create_pull_request_review_comment", "path": path, "line": line, "body": body}
}

func verdict(event, body string) object {
	return object{"type": "submit_pull_request_review", "event": event, "body": body}
}

func reply(to int64, body string) object {
	return object{"type": "reply_to_pull_request_review_comment", "comment_id": to, "body": body}
}

func resolve(thread string) object {
	return object{"type": "resolve_pull_request_review_thread", "thread_id": thread}
}

// openFeature has the person open #1, which adds two files of thirty lines.
func (w *world) openFeature() {
	w.work("main", "feature", commit(files{"a.txt": numbered("a", nil), "z.txt": numbered("z", nil)}))
	w.OpenPull("feature", "main", "A feature")
}

func (w *world) pushToFeature(edits files) {
	w.awaitHead(w.work("feature", "feature", commit(edits)))
}

// threads shows each thread of #1 in a line.
func (w *world) threads() (shown []string) {
	for _, thread := range w.Threads(1) {
		line := []string{fmt.Sprint(thread.Path, ":", thread.Line)}
		for _, c := range thread.Comments {
			line = append(line, words(c.Body))
		}
		shown = append(shown, strings.Join(line, " "))
	}
	return shown
}

func (w *world) reviewStates() (states []string) {
	for _, review := range w.Reviews(1) {
		states = append(states, review.State)
	}
	return states
}

func (w *world) letAirlockDismiss() {
	if repo, isGitea := w.Forge.(*gitea.Repo); isGitea {
		repo.Call(http.MethodPut, "/collaborators/"+gitea.Bot, object{"permission": "admin"}, nil)
	}
}

func TestPushRepeatsNoThread(t *testing.T) {
	onEveryForge(t, threadsPolicy, func(t *testing.T, w *world) {
		w.openFeature()
		w.StartThread(1, "z.txt", 3, "A person's.")
		w.post(remark("a.txt", 5, "Check this."), remark("a.txt", 20, "Check this."), remark("z.txt", 9, "Typo."), remark("README.md", 1, "Stale."))

		w.pushToFeature(files{"a.txt": "new 1\nnew 2\n" + numbered("a", nil), "z.txt": numbered("z", map[int]string{9: "still a typo"})})
		h := w.audit(nil, w.say(
			remark("a.txt", 1, "Check this."), remark("a.txt", 7, "Check this."), remark("a.txt", 22, "Check this."),
			remark("z.txt", 9, "Typo."), remark("README.md", 2, "Stale."), remark("z.txt", 4, "A person's."),
		)...)
		w.deliver(h, "none", "--issue", "1")
		equal(t, "the threads", w.threads(), []string{
			"z.txt:3 A person's.", "a.txt:5 Check this.", "a.txt:20 Check this.", "z.txt:9 Typo.", "a.txt:1 Check this.", "z.txt:4 A person's.",
		})
		lacks(t, w.Reviews(1)[2].Body, "Stale.")
		w.quiet(func() {
			equal(t, "a rerun's writes", did(w.deliver(h, "none", "--issue", "1")), []string{"review exists"})
		})
	})
}

func TestVerdictAndItsDismissal(t *testing.T) {
	onEveryForge(t, threadsPolicy, func(t *testing.T, w *world) {
		w.openFeature()
		first := w.audit(nil, w.say(verdict("REQUEST_CHANGES", "Not yet."), remark("a.txt", 5, "Why?"))...)
		w.inRun(10).deliver(first, "none", "--issue", "1")
		review := only(t, "reviews", w.Reviews(1))
		equal(t, "state and summary", []string{review.State, words(review.Body)}, []string{"CHANGES_REQUESTED", "Not yet."})
		equal(t, "the threads", w.threads(), []string{"a.txt:5 Why?"})

		w.pushToFeature(files{"z.txt": "mended\n"})
		w.quiet(func() { w.inRun(11).deliver(first, "none", "--issue", "1") })
		second := w.audit(nil, w.say(verdict("APPROVE", "Good now."))...)
		r := w.inRun(12).deliver(second, "none", "--issue", "1")
		if w.github == nil {
			contains(t, said(r), "still stands", "only an administrator")
			w.letAirlockDismiss()
			equal(t, "the writes", did(w.inRun(12).deliver(second, "none", "--issue", "1")), []string{"review exists", "dismissal created"})
		} else {
			equal(t, "the writes", did(r), []string{"review created", "dismissal created"})
			equal(t, "the states", w.reviewStates(), []string{"DISMISSED", "COMMENTED"})
		}
		w.quiet(func() {
			equal(t, "a rerun's writes", did(w.inRun(12).deliver(second, "none", "--issue", "1")), []string{"review exists"})
			w.inRun(10).deliver(first, "none", "--issue", "1")
		})

		w.inRun(13).deliver(first, "none", "--issue", "1")
		equal(t, "the state when the fault is back", w.reviewStates()[2], "CHANGES_REQUESTED")
		w.quiet(func() { w.inRun(12).deliver(second, "none", "--issue", "1") })
		r = w.inRun(9).post(verdict("REQUEST_CHANGES", "Late."))
		contains(t, said(r), "a newer run has reviewed since")
		equal(t, "the writes of a late run", did(r), []string{"review created"})
		equal(t, "the last states", w.reviewStates()[2:], []string{"CHANGES_REQUESTED", "COMMENTED"})
	})
}

func TestOnlyItsOwnRequestIsDismissed(t *testing.T) {
	const other = ".github/other.yml"
	w := onGitHub(t, threadsPolicy)
	w.advance(files{other: threadsPolicy})
	w.openFeature()
	w.deliver(w.audit(nil, append(w.say(verdict("REQUEST_CHANGES", "No.")), "--policy", other)...), "none", "--issue", "1", "--policy", other)
	w.post(verdict("REQUEST_CHANGES", "No."))
	w.github.Call(standin.PAT, http.MethodPost, "/pulls/1/reviews", object{"event": "REQUEST_CHANGES", "body": w.Reviews(1)[1].Body})
	thread := w.StartThread(1, "a.txt", 1, "Hm?")
	w.post(reply(thread.Comments[0].ID, "An answer is no review."))
	equal(t, "the states", w.reviewStates()[:3], []string{"CHANGES_REQUESTED", "CHANGES_REQUESTED", "CHANGES_REQUESTED"})
	w.post(verdict("COMMENT", "Yes."))
	equal(t, "the states", w.reviewStates()[:3], []string{"CHANGES_REQUESTED", "DISMISSED", "CHANGES_REQUESTED"})
}

func TestRequestForChangesOnItsOwnPullRequestComments(t *testing.T) {
	onEveryForge(t, allowDocs+threadsPolicy, func(t *testing.T, w *world) {
		w.propose()
		h := w.audit(nil, w.say(verdict("REQUEST_CHANGES", "Not yet."), remark("docs/a.md", 1, "Why?"))...)
		contains(t, said(w.deliver(h, "none", "--issue", "1")), "only comments")
		equal(t, "the states", w.reviewStates(), []string{"COMMENTED"})
		equal(t, "the threads", w.threads(), []string{"docs/a.md:1 Why?"})
		w.quiet(func() { w.deliver(h, "none", "--issue", "1") })
	})
}

func TestRepliesAndResolutions(t *testing.T) {
	const other = ".github/other.yml"
	onEveryForge(t, threadsPolicy, func(t *testing.T, w *world) {
		w.advance(files{other: threadsPolicy})
		w.openFeature()
		w.work("main", "second", commit(files{"b.txt": "one\n"}))
		elsewhere := w.StartThread(w.OpenPull("second", "main", "Another"), "b.txt", 1, "Elsewhere.")
		w.post(remark("a.txt", 5, "Why?"))
		w.deliver(w.audit(nil, append(w.say(remark("a.txt", 9, "Another agent's.")), "--policy", other)...), "none", "--issue", "1", "--policy", other)
		w.StartThread(1, "z.txt", 1, w.Threads(1)[0].Comments[0].Body) // a person's copy, marker and all
		w.Reply(1, w.Threads(1)[0], "Why not?")
		threads := w.Threads(1)

		h := w.audit(nil, w.say(
			reply(threads[0].Comments[1].ID, "Because."), reply(threads[2].Comments[0].ID, "Because."), reply(elsewhere.Comments[0].ID, "Astray."),
			resolve(threads[0].ID), resolve(threads[1].ID), resolve(threads[2].ID), resolve(elsewhere.ID),
		)...)
		want := []string{"reply created", "reply created", "resolution created"}
		if w.github == nil {
			want = want[:2]
		}
		w.quiet(func() { equal(t, "a dry run's writes", did(w.deliver(h, "none", "--issue", "1", "--dry-run")), want) })
		r := w.deliver(h, "none", "--issue", "1")
		equal(t, "the writes", did(r), want)
		equal(t, "the threads", w.threads(), []string{"a.txt:5 Why? Why not? Because.", "a.txt:9 Another agent's.", "z.txt:1 Why? Because."})
		contains(t, said(r), "no review thread of #1 has that comment", "has none with that ID",
			threads[1].ID+" was not resolved, as Airlock did not begin it", threads[2].ID+" was not resolved, as Airlock did not begin it")
		if w.github == nil {
			contains(t, said(r), threads[0].ID+" was not resolved, as this forge's API cannot")
		}
		for i, thread := range w.Threads(1) {
			equal(t, "whether "+thread.ID+" is resolved", thread.Resolved, i == 0 && w.github != nil)
		}
		equal(t, "the other pull request's thread", only(t, "threads", w.Threads(2)), elsewhere)
		w.quiet(func() { w.deliver(h, "none", "--issue", "1") })
	})
}

func TestThreadWithWordsTheAgentHasNotReadStaysOpen(t *testing.T) {
	w := onGitHub(t, threadsPolicy)
	w.openFeature()
	w.post(remark("a.txt", 5, "Why?"))
	thread := only(t, "threads", w.Threads(1))
	w.Reply(1, thread, "This is not mended yet.")
	asked := object{"id": 7, "body": "Tidy up.", "updated_at": time.Now().Add(-time.Hour).Format(time.RFC3339)}
	w.trigger("issue_comment", object{"action": "created", "issue": object{"number": 1}, "comment": asked})
	w.quiet(func() { contains(t, said(w.post(resolve(thread.ID))), "someone has written there since") })
}

func TestOwnInlineCommentsAndRepliesAreNoRequests(t *testing.T) {
	w := onGitHub(t, threadsPolicy)
	w.openFeature()
	w.post(remark("a.txt", 5, "Agent, go on."), reply(w.StartThread(1, "z.txt", 1, "Hm?").Comments[0].ID, "Agent, go on."))
	reviews := w.Reviews(1) // the person's, the agent's, and the one around its reply
	h := w.audit(nil, w.say(noop)...)
	setOffBy := func(event, key string, id int64, author, body string) testrig.Result {
		post := object{"id": id, "body": body, "user": object{"login": author}}
		w.trigger(event, object{"pull_request": object{"number": 1}, "sender": object{"login": author}, key: post})
		return w.publish(h)
	}
	const refusal = "a post of Airlock's own"
	setOffBy("pull_request_review", "review", reviews[0].ID, reviews[0].Author, "").Want(0)
	for _, review := range reviews[1:] {
		setOffBy("pull_request_review", "review", review.ID, review.Author, review.Body).Want(1, refusal)
		setOffBy("pull_request_review_comment", "comment", 1, review.Author, review.Comments[0].Body).Want(1, refusal)
	}
}
