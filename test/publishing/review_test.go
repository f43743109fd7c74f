package publishing

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/standin"
)

func inline(path, side string, start, line int) object {
	c := object{
		"type": "create_pull_request_review_comment", "path": path, "side": side, "line": line,
		"body": fmt.Sprintf("About %s %s %d-%d.", path, side, start, line),
	}
	if start != 0 {
		c["start_line"] = start
	}
	return c
}

// numbered is thirty lines, of which some are replaced.
func numbered(name string, replaced map[int]string) string {
	var text strings.Builder
	for i := 1; i <= 30; i++ {
		line, ok := replaced[i]
		if !ok {
			line = fmt.Sprint(name, " line ", i)
		}
		text.WriteString(line + "\n")
	}
	return text.String()
}

func TestReviewIsCheckedAgainstTheRealDiff(t *testing.T) {
	const quoted = `docs/é "q".md`
	onEveryForge(t, "review: {}\n", func(t *testing.T, w *world) {
		w.advance(files{"q.sql": numbered("q", map[int]string{5: "-- a/old"}), "old.txt": numbered("r", nil)})
		head := w.work("main", "feature", func(r *gitrepo.Repo) {
			r.Remove("old.txt", "docs/b.md")
			commit(files{
				"q.sql":   numbered("q", map[int]string{5: "++ b/new", 25: "@@ -1 +1 @@"}),
				"new.txt": numbered("r", map[int]string{10: "changed"}),
				"logo":    "\x00\x01", quoted: "no final newline",
			})(r)
		})
		w.OpenPull("feature", "main", "A feature")
		if w.github != nil {
			w.github.Configure(func(s *standin.Settings) { s.MaxPerPage = 2 })
		}

		shown := []object{
			inline("q.sql", "RIGHT", 0, 5), inline("q.sql", "LEFT", 0, 5), inline("q.sql", "RIGHT", 2, 8), inline("q.sql", "RIGHT", 0, 28),
			inline("new.txt", "RIGHT", 0, 10), inline("old.txt", "LEFT", 0, 10), inline("docs/b.md", "LEFT", 0, 1), inline(quoted, "RIGHT", 0, 1),
		}
		hidden := []object{
			inline("q.sql", "RIGHT", 0, 9), inline("q.sql", "RIGHT", 5, 25), inline("q.sql", "LEFT", 0, 15), inline("old.txt", "RIGHT", 0, 10),
			inline("logo", "RIGHT", 0, 1), inline("docs/b.md", "RIGHT", 0, 1), inline("README.md", "RIGHT", 0, 1),
			{"type": "create_pull_request_review_comment", "path": "x` @octocat", "line": 1, "body": "A strange name."},
		}
		contains(t, said(w.deliver(w.audit(nil, w.say(slices.Concat(shown, hidden)...)...), "none", "--issue", "1")), "8 of 16")

		review := only(t, "reviews", w.Reviews(1))
		equal(t, "the commit", review.CommitID, head)
		var places []string
		for _, c := range review.Comments {
			places = append(places, fmt.Sprint(c.Path, " ", c.Side, " ", c.Line))
		}
		equal(t, "the inline comments", places, []string{
			"q.sql RIGHT 5", "q.sql LEFT 5", "q.sql RIGHT 8", "q.sql RIGHT 28", "new.txt RIGHT 10", "new.txt LEFT 10", "docs/b.md LEFT 1", quoted + " RIGHT 1",
		})
		if w.github != nil {
			equal(t, "the range's start", review.Comments[2].StartLine, 2)
		}
		for _, c := range hidden {
			contains(t, review.Body, c["body"].(string))
		}
		contains(t, review.Body, "``x` @octocat``", "lines 5 to 25")
	})
}

func TestReviewIsOfTheEventsHead(t *testing.T) {
	onEveryForge(t, "review: {}\n", func(t *testing.T, w *world) {
		read := w.work("main", "feature", commit(files{"docs/b.md": "two\nthree\n"}))
		w.OpenPull("feature", "main", "A feature")
		w.awaitHead(w.work("feature", "feature", commit(files{"docs/a.md": "later\n"})))
		w.trigger("pull_request", object{"pull_request": object{"number": 1, "head": object{"sha": read}}})
		w.deliver(w.audit(nil, w.say(inline("docs/b.md", "RIGHT", 0, 2), inline("docs/a.md", "RIGHT", 0, 1))...), "none")

		review := only(t, "reviews", w.Reviews(1))
		equal(t, "the commit", review.CommitID, read)
		contains(t, review.Body, "About docs/a.md")
		if w.github != nil {
			equal(t, "the inline comment", only(t, "inline comments", review.Comments).Path, "docs/b.md")
		} else {
			contains(t, review.Body, "About docs/b.md") // Gitea shows no diff of an earlier head
		}
	})
}

func TestReviewOfAnIssueIsRefusedBeforeAnyWrite(t *testing.T) {
	onEveryForge(t, everythingPolicy, func(t *testing.T, w *world) {
		h := w.everything()
		number := w.OpenIssue("An issue", "Text.")
		w.untouched(func() { w.publish(h, "--issue", fmt.Sprint(number)).Want(1, "is not a pull request") })
		equal(t, "the number of comments", len(w.Comments(number)), 0)
	})
}

func TestRefusedAnchorsFallBackToABodyThatFits(t *testing.T) {
	w := onGitHub(t, everythingPolicy)
	w.everything()
	var comments []object
	for i := range 4 {
		c := inline("docs/b.md", "RIGHT", 0, 2)
		c["body"] = fmt.Sprint("Point ", i, strings.Repeat(" word", 5000))
		comments = append(comments, c)
	}
	w.github.Fail(standin.Fault{Match: submitsReview, Status: http.StatusUnprocessableEntity, Message: "Line could not be resolved"})
	h := w.audit(nil, w.say(comments...)...)
	findings := said(w.deliver(h, "none", "--issue", "1"))
	contains(t, findings, "the forge refused inline comments", "Line could not be resolved", "a further review")
	lacks(t, findings, "tell the agent")

	reviews := w.Reviews(1)
	equal(t, "the number of reviews", len(reviews), 2)
	contains(t, reviews[0].Body, "Point 0", "Point 1")
	contains(t, reviews[1].Body, "Point 2", "Point 3")
	for _, review := range reviews {
		if size := utf8.RuneCountInString(review.Body); size > 65_536 {
			t.Fatalf("a body has %d characters", size)
		}
	}
	w.untouched(func() { w.deliver(h, "none", "--issue", "1") })
}

func TestReviewerWithNoRemarksPostsNothing(t *testing.T) {
	w := onGitHub(t, everythingPolicy)
	w.everything()
	h := w.audit(nil, append(w.say(noop), "--result", w.file(`{"summary": "All is well."}`))...)
	w.untouched(func() { equal(t, "the verdict", string(w.deliver(h, "none", "--issue", "1").Verdict), "no-changes") })
}

func TestPendingReviewIsNotTakenForAStaleAnchor(t *testing.T) {
	w := onGitHub(t, everythingPolicy)
	h := w.everything()
	w.github.Fail(standin.Fault{Match: submitsReview, Status: http.StatusUnprocessableEntity, Message: "User can only have one pending review per pull request"})
	w.deliver(h, "created", "--issue", "1")
	w.wantOneOfEverything(h)
}

func submitsReview(r standin.Request) bool { return r.IsWrite() && pathEnds("/reviews")(r) }

func TestEventsHeadSaysNothingOfAnotherPullRequest(t *testing.T) {
	onEveryForge(t, allowDocs+"review: {}\nfollow-up: {pulls: any}\n", func(t *testing.T, w *world) {
		eventHead := w.work("main", "feature", commit(files{"docs/a.md": "changed\n"}))
		w.OpenPull("feature", "main", "The event's")
		head := w.work("main", "other", commit(files{"docs/b.md": "two\nthree\n"}))
		w.OpenPull("other", "main", "Another")
		w.trigger("pull_request", object{"pull_request": object{"number": 1, "head": object{"sha": eventHead}}})
		w.deliver(w.audit(nil, w.say(inline("docs/b.md", "RIGHT", 0, 2))...), "none", "--issue", "2")

		review := only(t, "reviews", w.Reviews(2))
		equal(t, "the commit", review.CommitID, head)
		equal(t, "the line", only(t, "inline comments", review.Comments).Line, 2)
		equal(t, "the number of reviews of the event's pull request", len(w.Reviews(1)), 0)
	})
}
