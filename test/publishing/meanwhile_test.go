package publishing

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/airlock/airlock/internal/testrig/standin"
)

// after acts once, when the first write to a path has taken effect. If status is not 0, publish gets that for a reply.
func (w *world) after(suffix string, status int, act func()) {
	var done atomic.Bool
	w.github.Intercept(func(out http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodGet || !strings.HasSuffix(r.URL.Path, suffix) || done.Swap(true) {
			next.ServeHTTP(out, r)
			return
		}
		answer := httptest.NewRecorder()
		next.ServeHTTP(answer, r)
		act()
		if status != 0 {
			out.WriteHeader(status)
			return
		}
		out.Header().Set("Content-Type", answer.Header().Get("Content-Type"))
		out.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(out) // publish's exit status shows a failure
	})
}

func (w *world) addToDescription() { w.EditPull(1, w.openPull().Title, w.openPull().Body+"\n\nMine.") }

func TestEditAfterALostReplyToTheUpdateStays(t *testing.T) {
	w := onGitHub(t, allowDocs)
	w.propose()
	w.after("/pulls/1", http.StatusBadGateway, w.addToDescription)
	equal(t, "the writes", did(w.deliver(w.secondChange(), "updated")), []string{"branch updated", "pull-request updated"})
	contains(t, w.openPull().Body, "Mine.")
}

func TestTitleRewrittenJustAfterTheUpdateStays(t *testing.T) {
	w := onGitHub(t, allowDocs)
	w.propose()
	w.after("/pulls/1", 0, func() { w.EditPull(1, "Do not merge", w.openPull().Body) })
	w.deliver(w.secondChange(), "updated")
	equal(t, "the title", w.openPull().Title, "Do not merge")
}

func TestPullRequestEditedAfterALostReplyIsReportedAsCreated(t *testing.T) {
	w := onGitHub(t, allowDocs)
	w.after("/pulls", http.StatusBadGateway, w.addToDescription)
	w.propose()
}

func TestPullRequestClosedAfterALostReplyIsNotOpenedAgain(t *testing.T) {
	w := onGitHub(t, allowDocs)
	w.after("/pulls", http.StatusServiceUnavailable, func() { w.CloseItem(1) })
	w.propose()
	equal(t, "the state", only(t, "pull requests", w.Pulls()).State, "closed")
}

func TestReopeningAfterALostReplyStands(t *testing.T) {
	w := onGitHub(t, closingPolicy)
	w.propose()
	w.after("/pulls/1", http.StatusBadGateway, func() { w.Reopen(1) })
	w.deliver(w.audit(nil, w.say(noop)...), "closed")
	w.openPull()
}

func TestStickyCommentEditedAfterALostReplyKeepsTheEdit(t *testing.T) {
	w := onGitHub(t, stickyPolicy)
	w.OpenIssue("A question", "Why?")
	w.post(comment("Old."))
	w.after("/comments/1002", http.StatusBadGateway, func() { w.EditComment(1002, w.Comments(1)[0].Body+"\n\nMine.") })
	w.post(comment("New."))
	contains(t, only(t, "comments", w.Comments(1)).Body, "New.", "Mine.")
}

func TestStickyCommentIsReadAgainAfterAWriteThatIsNotReported(t *testing.T) {
	w := onGitHub(t, allowDocs+stickyPolicy)
	saying := func(text string) handoff { return w.audit(files{"docs/a.md": "first\n"}, w.say(comment(text))...) }
	w.inRun(1).deliver(saying("Old."), "created", "--issue", w.json(w.OpenIssue("A question", "Why?")))
	sticky := only(t, "comments", w.Comments(1))
	w.after("/pulls/2", 0, func() { w.EditComment(sticky.ID, sticky.Body+"\n\nMine.") })
	w.inRun(2).deliver(saying("New."), "none", "--issue", "1")
	contains(t, only(t, "comments", w.Comments(1)).Body, "New.", "Mine.")
}

func TestPushThatAPersonBuildsOnAtOnceIsDescribed(t *testing.T) {
	t.Parallel()
	for name, status := range map[string]int{"with a reply": 0, "without one": http.StatusBadGateway} {
		t.Run(name, func(t *testing.T) {
			w := onGitHub(t, allowDocs)
			w.propose()
			h := w.secondChange()
			var theirs string
			w.after("/git-receive-pack", status, func() { theirs = w.work(branch, branch, commit(files{"docs/b.md": "mine\n"})) })
			equal(t, "the writes", did(w.deliver(h, "updated")), []string{"branch updated", "pull-request updated"})
			equal(t, "the title and the head", []string{w.openPull().Title, w.openPull().HeadSHA}, []string{"Second", theirs})
		})
	}
}

func TestPushThatLandsLateIsReported(t *testing.T) {
	w := onGitHub(t, allowDocs)
	w.propose()
	var first *http.Request
	w.github.Intercept(func(out http.ResponseWriter, r *http.Request, next http.Handler) {
		switch {
		case !strings.HasSuffix(r.URL.Path, "/git-receive-pack"):
		case first == nil:
			body, _ := io.ReadAll(r.Body)
			first = r.Clone(context.Background())
			first.Body = io.NopCloser(bytes.NewReader(body))
			out.WriteHeader(http.StatusGatewayTimeout)
			return
		default:
			next.ServeHTTP(httptest.NewRecorder(), first)
		}
		next.ServeHTTP(out, r)
	})
	equal(t, "the writes", did(w.deliver(w.secondChange(), "updated")), []string{"branch updated", "pull-request updated"})
}

func TestPullRequestReopenedDuringThePushKeepsItsCommits(t *testing.T) {
	w := onGitHub(t, allowDocs)
	w.propose()
	theirs := w.work(branch, branch, commit(files{"docs/b.md": "mine\n"}))
	w.CloseItem(1)
	w.before("/git-receive-pack", func() { w.Reopen(1) })
	contains(t, said(w.deliver(w.secondChange(), "held")), "#1 was reopened during the push")
	equal(t, "the title and the head", []string{w.openPull().Title, w.openPull().HeadSHA}, []string{"First", theirs})
}

func TestLabelRemovedAfterARunDiedStaysOff(t *testing.T) {
	w := onGitHub(t, allowDocs+"pull-request: {labels: [agent]}\n")
	h := w.secondChange()
	w.github.Fail(standin.Fault{Match: pathEnds("/pulls/1"), Status: http.StatusUnauthorized})
	w.publish(h).Want(3)
	w.Unlabel(1, "agent")
	w.deliver(h, "none")
	equal(t, "the number of labels", len(w.Labels(1)), 0)
}

func TestThreadAnsweredDuringTheRunStaysOpen(t *testing.T) {
	w := onGitHub(t, threadsPolicy)
	w.openFeature()
	w.post(remark("a.txt", 5, "Why?"))
	thread := only(t, "threads", w.Threads(1))
	asked := object{"id": 7, "body": "Tidy up.", "updated_at": "2020-01-01T00:00:00Z"}
	w.trigger("issue_comment", object{"action": "created", "issue": object{"number": 1}, "comment": asked, "sender": object{"login": "maintainer"}})
	w.after("/replies", 0, func() { w.Reply(1, thread, "It is not mended.") })
	contains(t, said(w.post(reply(thread.Comments[0].ID, "Mended."), resolve(thread.ID))), "someone has written there since")
	equal(t, "whether it is resolved", w.Threads(1)[0].Resolved, false)
}
