package publishing

import (
	"fmt"
	"slices"
	"testing"

	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/testforge"
)

// traffic counts the requests and bytes of one publish.
func (w *world) traffic(h handoff, operation string, args ...string) (requests, bytes int) {
	w.t.Helper()
	w.github.ClearRequests()
	w.deliver(h, operation, args...)
	for _, request := range w.github.Requests() {
		bytes += request.BytesIn + request.BytesOut
	}
	w.t.Logf("%s: %d bytes in %v", operation, bytes, w.github.Requests())
	return len(w.github.Requests()), bytes
}

func TestTrafficDoesNotGrowWithTheRepository(t *testing.T) {
	small := onGitHub(t, allowDocs+"issue: {}\n")
	large := newWorld(t, startStandin(t), allowDocs+"issue: {}\n")
	large.base = large.work("main", "main", func(r *gitrepo.Repo) {
		for i := range 300 {
			r.Write(files{fmt.Sprintf("src/%d.txt", i): fmt.Sprintln(i)})
		}
		r.Commit("Grow")
	})
	other := large.work("main", "other", commit(files{"README.md": "Other\n"}))
	for i := range 120 {
		large.github.OpenForkPull("stranger", fmt.Sprint("patch-", i), other)
		large.OpenIssue("An issue", "Text.")
	}

	var bytes [2]int
	for i, w := range []*world{small, large} {
		first := w.audit(files{"docs/a.md": "first\n"})
		var requests []int
		for _, step := range []struct {
			handoff   handoff
			operation string
		}{{first, "created"}, {first, "none"}, {w.secondChange(), "updated"}, {w.audit(nil, w.say(anIssue)...), "none"}} {
			count, size := w.traffic(step.handoff, step.operation)
			requests, bytes[i] = append(requests, count), bytes[i]+size
		}
		equal(t, "the requests to create, rerun, update and file an issue", requests, []int{12, 8, 14, 6})
	}
	if bytes[1] > bytes[0]*21/20 {
		t.Fatalf("%d bytes for the small repository, and %d for the large one", bytes[0], bytes[1])
	}
}

func TestRoundTripsInSequence(t *testing.T) {
	onEveryForge(t, allowDocs+"follow-up: {pulls: any}\n", func(t *testing.T, w *world) {
		within := func(limit int, h handoff, operation string, args ...string) {
			t.Helper()
			trips := testforge.CountTrips(w.Env(), func(env []string) {
				counted := *w
				counted.env = slices.Concat(env, w.env)
				counted.deliver(h, operation, args...)
			})
			if len(trips) > limit {
				t.Errorf("%s took %d round trips, want at most %d:%v", operation, len(trips), limit, trips)
			}
			t.Logf("%s: %d", operation, len(trips))
		}
		w.trigger("issues", object{"sender": object{"login": testforge.Writer}, "issue": object{"number": 9}})
		first := w.secondChange()
		w.advance(files{"README.md": "Moved on\n"})
		if w.github != nil {
			within(5, first, "created")
		} else {
			within(6, first, "created")
		}
		within(3, first, "none")
		within(6, w.followUp(files{"docs/a.md": "again\n"}), "updated", "--pull", "1")

		w.personsPull(files{"docs/b.md": "theirs\n"})
		within(6, w.thirdChange(), "updated")
	})
}
