package publishing

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

const stickyPolicy = "comment: {sticky: true, max: 3}\n"

func TestStickyCommentKeepsAPersonsWords(t *testing.T) {
	onEveryForge(t, stickyPolicy, func(t *testing.T, w *world) {
		w.OpenIssue("A question", "Why?")
		w.post(comment("Old."))
		edit := func(change func(string) string) {
			sticky := only(t, "comments", w.Comments(1))
			w.EditComment(sticky.ID, change(sticky.Body))
		}
		edit(func(body string) string { return "Above.\r\n\r\n" + body + "\r\n\r\nBelow." })
		w.post(comment("- [ ] New."))
		body := only(t, "comments", w.Comments(1)).Body
		contains(t, body, "Above.", "New.", "Below.")
		lacks(t, body, "Old.")

		edit(func(body string) string { return strings.Replace(body, "New.", "New, and I agree.", 1) })
		w.post(comment("Newest."))
		contains(t, only(t, "comments", w.Comments(1)).Body, "Above.", "I agree.", "Newest.", "Below.")

		edit(func(body string) string { return strings.Repeat("Notes. ", 5000) + "\n\n" + body })
		h := w.audit(nil, w.say(comment(strings.Repeat("Long. ", 8000)))...)
		w.deliver(h, "none", "--issue", "1")
		w.quiet(func() { w.deliver(h, "none", "--issue", "1") })
		contains(t, w.Comments(1)[0].Body, "Notes.")
		contains(t, w.Comments(1)[1].Body, "Long.")
	})
}

func TestOlderRunDoesNotReplaceAStickyComment(t *testing.T) {
	onEveryForge(t, stickyPolicy, func(t *testing.T, w *world) {
		w.OpenIssue("A question", "Why?")
		w.inRun(800).post(comment("Fine."))
		w.inRun(1000).post(comment("Fine."))
		w.quiet(func() { contains(t, said(w.inRun(900).post(comment("Broken."))), "is from a newer run") })
		w.inRun(1100).post(comment("Broken."))
		equal(t, "the text", words(only(t, "comments", w.Comments(1)).Body), "Broken.")
	})
}

func TestRacingStickyCommentsEndWithTheNewerText(t *testing.T) {
	onEveryForge(t, stickyPolicy, func(t *testing.T, w *world) {
		for number, runs := range [][2]int{{900, 1000}, {1000, 900}} {
			on := fmt.Sprint(w.OpenIssue("A question", "Why?"))
			slow, quick := w.audit(nil, w.say(comment(fmt.Sprint("Run ", runs[0])))...), w.audit(nil, w.say(comment(fmt.Sprint("Run ", runs[1])))...)
			w.atFirstPost("/comments", func(out http.ResponseWriter, r *http.Request, forge http.Handler) {
				w.inRun(runs[1]).publish(quick, "--issue", on)
				forge.ServeHTTP(out, r)
			}).inRun(runs[0]).deliver(slow, "none", "--issue", on)
			equal(t, "the text", words(only(t, "comments", w.Comments(number+1)).Body), "Run 1000")
		}
	})
}

func TestStickyCommentsOverflowIsKept(t *testing.T) {
	w := onGitHub(t, stickyPolicy)
	w.OpenIssue("A question", "Why?")
	long := strings.Repeat(" word", 5000)
	h := w.audit(nil, w.say(comment("One"+long), comment("Two"+long), comment("Three"+long))...)
	contains(t, said(w.deliver(h, "none", "--issue", "1")), "do not fit in the sticky comment")
	w.quiet(func() { w.deliver(h, "none", "--issue", "1") })
	contains(t, w.Comments(1)[0].Body, "One"+long, "Two"+long)
	contains(t, w.Comments(1)[1].Body, "Three"+long)
}

func TestStatusIsEditedButNeverByAnOlderRun(t *testing.T) {
	onEveryForge(t, "comment: {}\nstatus:\n", func(t *testing.T, w *world) {
		w.OpenIssue("A question", "Why?")
		ask := func(id int) {
			w.trigger("issue_comment", object{"action": "created", "issue": object{"number": 1}, "comment": object{"id": id, "body": "Please."}})
		}
		h := w.audit(nil, w.say(noop)...)
		ask(7)
		w.inRun(900).publish(h, "--agent-job", "failure")
		failed := only(t, "comments", w.Comments(1)).Body
		w.inRun(1000).deliver(h, "none")
		lacks(t, only(t, "comments", w.Comments(1)).Body, words(failed))
		w.quiet(func() {
			contains(t, said(w.inRun(900).publish(h, "--agent-job", "failure").Report()), "is from a newer run")
			w.inRun(1000).deliver(h, "none")
			ask(8)
			equal(t, "a dry run's writes", did(w.inRun(1100).deliver(h, "none", "--dry-run")), []string{"status created"})
		})
		w.inRun(1100).deliver(h, "none")
		equal(t, "the number of comments for two requests", len(w.Comments(1)), 2)
	})
}

func TestDuplicateStaysWithAPersonsWords(t *testing.T) {
	onEveryForge(t, "comment: {}\nissue: {}\n", func(t *testing.T, w *world) {
		w.OpenIssue("A question", "Why?")
		h := w.audit(nil, w.say(aComment, anIssue)...)
		w.deliver(h, "none", "--issue", "1")
		text, issue := w.Comments(1)[0].Body, w.Issues()[1]
		for _, body := range []string{text, text + "\n\nA person's note.", strings.Replace(text, "fine", "wrong", 1)} {
			w.postAsAirlock("/issues/1/comments", object{"body": body})
		}
		for _, body := range []string{issue.Body, issue.Body, "A person's note.\n\n" + issue.Body} {
			w.postAsAirlock("/issues", object{"title": issue.Title, "body": body})
		}
		w.Comment(4, "I am on it.")

		contains(t, said(w.deliver(h, "none", "--issue", "1")), "is a duplicate, but stays", "#4 is a duplicate of #2", "#5 is a duplicate of #2")
		equal(t, "the number of comments", len(w.Comments(1)), 3)
		contains(t, fmt.Sprint(w.Comments(1)), "A person's note.", "Looks wrong.")
		var states []string
		for _, issue := range w.Issues()[1:] {
			states = append(states, issue.State)
		}
		equal(t, "the issues' states", states, []string{"open", "closed", "open", "open"})
		w.Reopen(3)
		w.quiet(func() { w.deliver(h, "none", "--issue", "1") })
	})
}

func TestPostThatLandsLateIsNotDoubled(t *testing.T) {
	for suffix, proposal := range map[string]object{"/comments": aComment, "/issues": anIssue, "/reviews": remark("a.txt", 5, "Why?")} {
		t.Run(suffix[1:], func(t *testing.T) {
			onEveryForge(t, "comment: {}\nissue: {}\nreview: {}\n", func(t *testing.T, w *world) {
				w.openFeature()
				landed := make(chan struct{})
				w.atFirstPost(suffix, func(out http.ResponseWriter, r *http.Request, forge http.Handler) {
					body, _ := io.ReadAll(r.Body)
					late := r.Clone(t.Context())
					late.Body = io.NopCloser(bytes.NewReader(body))
					time.AfterFunc(3*time.Second, func() {
						forge.ServeHTTP(httptest.NewRecorder(), late)
						close(landed)
					})
					out.WriteHeader(http.StatusGatewayTimeout)
				}).post(proposal)
				<-landed
				equal(t, "the number of posts", len(w.Comments(1))+len(w.Issues())+len(w.Reviews(1)), 1)
			})
		})
	}
}
