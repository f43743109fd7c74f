package publishing

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/airlock/airlock/internal/testrig/standin"
)

func TestForgesRefusalOfAReview(t *testing.T) {
	const internal, tooLarge = "An internal error occurred, please try again.", "Diff entry z.txt diff is too large"
	both := []string{"a.txt:5 One.", "z.txt:5 Two."}
	for name, c := range map[string]struct {
		detail  string
		lands   func(w *world, r *http.Request, forge http.Handler)
		threads []string
		listed  bool
		notice  string
		states  []string
	}{
		"an internal error": {detail: internal, threads: both, states: []string{"CHANGES_REQUESTED"}},
		"a large file":      {detail: tooLarge, threads: both[:1], listed: true, notice: tooLarge, states: []string{"CHANGES_REQUESTED"}},
		"the verdict":       {detail: "Can not request changes on your own pull request", threads: both, notice: "only comments", states: []string{"COMMENTED"}},
		"though it landed": {detail: internal, threads: both, states: []string{"CHANGES_REQUESTED"}, lands: func(_ *world, r *http.Request, forge http.Handler) {
			forge.ServeHTTP(httptest.NewRecorder(), r)
		}},
		"half submitted": {detail: tooLarge, threads: both[:1], listed: true, states: []string{"CHANGES_REQUESTED", "COMMENTED"}, lands: landHalf("REQUEST_CHANGES")},
		"half pending":   {detail: internal, threads: both, states: []string{"CHANGES_REQUESTED"}, lands: landHalf("")},
	} {
		t.Run(name, func(t *testing.T) {
			onEveryForge(t, threadsPolicy, func(t *testing.T, w *world) {
				w.openFeature()
				h := w.audit(nil, w.say(verdict("REQUEST_CHANGES", "Not yet."), remark("a.txt", 5, "One."), remark("z.txt", 5, "Two."))...)
				r := w.atFirstPost("/reviews", func(out http.ResponseWriter, r *http.Request, forge http.Handler) {
					if c.lands != nil {
						c.lands(w, r, forge)
					}
					refuseWith(out, http.StatusUnprocessableEntity, c.detail)
				}).deliver(h, "none", "--issue", "1")

				equal(t, "the threads", w.threads(), c.threads)
				equal(t, "the states", w.reviewStates(), c.states)
				equal(t, "the number of writes", len(r.Writes), len(c.states))
				var all strings.Builder
				for _, review := range w.Reviews(1) {
					all.WriteString(review.Body)
				}
				bodies := all.String()
				counts := []any{strings.Count(bodies, "Not yet."), strings.Count(bodies, "One."), strings.Count(bodies, "Two.") == 1}
				equal(t, "the summary and comments in the bodies", counts, []any{1, 0, c.listed})
				contains(t, said(r), c.notice)
				lacks(t, said(r), "tell the agent")
				w.quiet(func() { w.deliver(h, "none", "--issue", "1") })
			})
		})
	}
}

// landHalf passes on a review with only its first comment. Without an event, it stays pending.
func landHalf(event string) func(*world, *http.Request, http.Handler) {
	return func(w *world, r *http.Request, _ http.Handler) {
		var review object
		if err := json.UnmarshalRead(r.Body, &review); err != nil {
			w.t.Error(err)
		}
		review["comments"], review["event"] = review["comments"].([]any)[:1], event
		if event == "" {
			delete(review, "event")
		}
		w.postAsAirlock("/pulls/1/reviews", review)
	}
}

func TestLastingInternalErrorIsTheForges(t *testing.T) {
	w := onGitHub(t, threadsPolicy)
	w.openFeature()
	w.github.Fail(standin.Fault{Match: submitsReview, Count: 99, Status: http.StatusUnprocessableEntity, Message: "An internal error occurred"})
	result := w.publish(w.audit(nil, w.say(remark("a.txt", 5, "One."))...), "--issue", "1").Want(3, "An internal error occurred")
	lacks(t, result.Output(), "tell the agent")
	equal(t, "the number of reviews", len(w.Reviews(1)), 0)
}

func TestFileWithoutAPatchIsNotBlamedOnTheAgent(t *testing.T) {
	w := onGitHub(t, threadsPolicy)
	w.work("main", "feature", commit(files{"large.txt": strings.Repeat("A line of a large file.\n", 30_000)}))
	w.OpenPull("feature", "main", "A feature")
	findings := said(w.post(remark("large.txt", 5, "Why?")))
	contains(t, findings, "the forge does not show all of the diff")
	lacks(t, findings, "tell the agent")
	contains(t, only(t, "reviews", w.Reviews(1)).Body, "Why?")
}

func TestPersonsDraftUnderTheSameAccountIsLeftAlone(t *testing.T) {
	onEveryForge(t, threadsPolicy, func(_ *testing.T, w *world) {
		w.openFeature()
		w.postAsAirlock("/pulls/1/reviews", object{"body": "A draft.", "comments": []object{w.onLine("a.txt", 1, "Not ready to say this.")}})
		h := w.audit(nil, w.say(remark("a.txt", 5, "One."))...)
		w.quiet(func() { w.publish(h, "--issue", "1").Want(3, "has an unfinished review on #1; submit or discard it") })
	})
}
