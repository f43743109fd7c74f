package publishing

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/testrig/testforge"
)

const allPostsPolicy = labelsPolicy + threadsPolicy + stickyPolicy + "issue: {labels: [bug]}\n"

// discussed gives #1 a label, a person's thread, and an earlier review of the agent's that requests changes.
func (w *world) discussed(earlier handoff) {
	w.CreateLabels("bug", "triage")
	w.Label(1, "triage")
	w.deliver(earlier, "none", "--issue", "1")
	w.StartThread(1, "z.txt", 1, "Hm?")
}

func (w *world) answers() []object {
	threads := w.Threads(1)
	return []object{reply(threads[1].Comments[0].ID, "Because."), resolve(threads[0].ID)}
}

func TestEachOutputTakesFewRoundTrips(t *testing.T) {
	for name, proposals := range map[string]func(*world) []object{
		"comment": func(*world) []object { return []object{aComment} },
		"issue":   func(*world) []object { return []object{anIssue} },
		"labels":  func(*world) []object { return []object{addLabels("bug"), removeLabels("triage")} },
		"review": func(w *world) []object {
			return append(w.answers(), verdict("REQUEST_CHANGES", "Still not."), remark("a.txt", 9, "And this?"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			onEveryForge(t, allPostsPolicy, func(t *testing.T, w *world) {
				w.openFeature()
				w.letAirlockDismiss()
				w.discussed(w.audit(nil, w.say(verdict("REQUEST_CHANGES", "Not yet."), remark("a.txt", 5, "Why?"))...))
				h := w.audit(nil, w.say(proposals(w)...)...)
				limits := []int{6, 3}
				if name == "review" && w.github != nil {
					limits[0]++ // a thread is read again just before it is resolved
				}
				for _, most := range limits {
					trips := testforge.CountTrips(w.Env(), func(env []string) { w.with(env...).deliver(h, "none", "--issue", "1") })
					if len(trips) > most {
						t.Errorf("%d round trips, want at most %d:%s", len(trips), most, trips)
					}
				}
			})
		})
	}
}

func TestReviewsTrafficGrowsNoFasterThanTheReview(t *testing.T) {
	t.Parallel()
	var requests, bytes [2]int
	for i, size := range []int{10, 100} {
		w := newWorld(t, startStandin(t), "review: {max: 100}\n")
		var remarks []object
		for line := 1; line <= size; line++ {
			remarks = append(remarks, remark(fmt.Sprint(line/10, ".txt"), line%10+1, fmt.Sprint("Point ", line)))
		}
		added := files{}
		for file := range size/10 + 1 {
			added[fmt.Sprint(file, ".txt")] = numbered("a", nil)
		}
		w.work("main", "feature", commit(added))
		w.OpenPull("feature", "main", "A feature")
		h := w.audit(nil, w.say(remarks...)...)
		for range 2 {
			count, sent := w.traffic(h, "none", "--issue", "1")
			requests[i], bytes[i] = requests[i]+count, bytes[i]+sent
		}
		equal(t, "the number of threads", len(w.Threads(1)), size)
	}
	equal(t, "the requests for ten times the comments", requests[1], requests[0])
	if bytes[1] > 10*bytes[0] {
		t.Fatalf("%d bytes for 10 comments, and %d for 100", bytes[0], bytes[1])
	}
}

func TestPostsReachTheStepsOutputs(t *testing.T) {
	onEveryForge(t, allPostsPolicy, func(t *testing.T, w *world) {
		w.openFeature()
		w.CreateLabels("bug", "triage")
		w.Label(1, "triage")
		h := w.audit(nil, w.say(aComment, anIssue, addLabels("bug"), removeLabels("triage"), verdict("COMMENT", "Read."))...)
		for _, removed := range []string{`["triage"]`, "[]"} {
			read := w.inActions("GITHUB_OUTPUT")
			w.publish(h, "--issue", "1").Want(0)
			lines := strings.Split(read(), "\n")
			output := func(name string) string {
				return lines[slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, name+"<<") })+1]
			}
			comment, review := w.Comments(1)[0].ID, w.Reviews(1)[0].ID
			got := []string{output("comment-ids"), output("issue-numbers"), output("review-id"), output("labels-added"), output("labels-removed")}
			equal(t, "the outputs", got, []string{fmt.Sprint([]int64{comment}), "[2]", fmt.Sprint(review), `["bug"]`, removed})
			contains(t, output("comment-url"), fmt.Sprint("#issuecomment-", comment))
			contains(t, output("issue-url"), "/issues/2")
			contains(t, output("review-url"), "/1#")
		}
	})
}

func TestFaultSweepOverLabelsThreadsAndStatus(t *testing.T) {
	sweep(t, allPostsPolicy+"status:\n", func(origin *world) scenario {
		origin.openFeature()
		earlier := origin.audit(nil, origin.say(verdict("REQUEST_CHANGES", "Not yet."), remark("a.txt", 5, "Why?"), comment("Old."))...)
		origin.discussed(earlier)
		proposals := []object{comment("New."), addLabels("bug"), removeLabels("triage"), verdict("COMMENT", "Better."), remark("a.txt", 9, "And this?")}
		threads := []string{"a.txt:5 Why?", "z.txt:1 Hm?", "a.txt:9 And this?"}
		if origin.github != nil { // each stand-in gives out the same IDs, and Gitea does not
			proposals = append(proposals, origin.answers()...)
			threads[1] += " Because."
		}
		setUp := func(w *world) {
			w.push("HEAD:refs/heads/feature")
			w.OpenPull("feature", "main", "A feature")
			w.discussed(earlier)
		}
		check := func(w *world) {
			t, comments := w.t, w.Comments(1)
			equal(t, "the labels", w.Labels(1), []string{"bug"})
			equal(t, "the threads", w.threads(), threads)
			equal(t, "the number of comments, with the status", len(comments), 2)
			equal(t, "the sticky comment", words(comments[0].Body), "New.")
			equal(t, "the number of summaries", strings.Count(fmt.Sprint(w.Reviews(1)), "Better."), 1)
			if w.github != nil {
				equal(t, "dismissed and resolved", []any{w.reviewStates()[0], w.Threads(1)[0].Resolved}, []any{"DISMISSED", true})
			}
		}
		return scenario{handoff: origin.audit(nil, origin.say(proposals...)...), args: []string{"--issue", "1"}, setUp: setUp, check: check}
	})
}

func TestReplyWhoseAnswerIsLostIsPostedOnce(t *testing.T) {
	onEveryForge(t, threadsPolicy, func(t *testing.T, w *world) {
		w.openFeature()
		h := w.audit(nil, w.say(reply(w.StartThread(1, "a.txt", 5, "Hm?").Comments[0].ID, "Because."))...)
		path := "/reviews"
		if w.github != nil {
			path = "/replies"
		}
		w.atFirstPost(path, func(out http.ResponseWriter, r *http.Request, forge http.Handler) {
			forge.ServeHTTP(httptest.NewRecorder(), r)
			out.WriteHeader(http.StatusBadGateway)
		}).deliver(h, "none", "--issue", "1")
		equal(t, "the threads", w.threads(), []string{"a.txt:5 Hm? Because."})
	})
}
