package publishing

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/airlock/airlock/internal/testrig/standin"
)

func pathEnds(suffix string) func(standin.Request) bool {
	return func(r standin.Request) bool { return strings.HasSuffix(r.Path, suffix) }
}

// before acts once, just ahead of the first write to a path.
func (w *world) before(suffix string, act func()) {
	var done atomic.Bool
	w.github.Intercept(func(out http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method != http.MethodGet && strings.HasSuffix(r.URL.Path, suffix) && !done.Swap(true) {
			act()
		}
		next.ServeHTTP(out, r)
	})
}

// fault is how one request of a publish fails.
type fault struct {
	nth         int  // counted from 1; 0 for none
	writesOnly  bool // reads are not counted
	afterEffect bool // the forge acts, and only its reply is lost
	fatal       bool // the forge then stays down, so that the run dies there
}

// through puts a proxy with a fault between publish and any forge, and returns its count of requests.
func (w *world) through(f fault) (count func() int) {
	if w.github != nil {
		w.github.Configure(func(s *standin.Settings) { s.Enterprise = true }) // one host, as with Gitea
	}
	api, err := url.Parse(strings.TrimPrefix(w.Env()[1], "GITHUB_API_URL="))
	if err != nil {
		w.t.Fatal(err)
	}
	forge := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: api.Scheme, Host: api.Host})
	var mu sync.Mutex
	seen, down := 0, false
	proxy := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		counts := !f.writesOnly || r.Method != http.MethodGet
		if counts {
			seen++
		}
		switch {
		case down:
			unavailable(out)
		case counts && seen == f.nth:
			down = f.fatal
			if f.afterEffect {
				forge.ServeHTTP(httptest.NewRecorder(), r)
				panic(http.ErrAbortHandler)
			}
			unavailable(out) // after a dropped write, publish would wait for it to land late
		default:
			forge.ServeHTTP(out, r)
		}
	}))
	w.t.Cleanup(proxy.Close)
	w.env = append(w.env, "GITHUB_SERVER_URL="+proxy.URL, "GITHUB_API_URL="+proxy.URL+api.Path)
	return func() int {
		mu.Lock()
		defer mu.Unlock()
		return seen
	}
}

func unavailable(out http.ResponseWriter) {
	out.Header().Set("Retry-After", "0")
	out.WriteHeader(http.StatusServiceUnavailable)
}

// scenario is a publish that can be replayed on any number of empty forges.
type scenario struct {
	handoff handoff
	args    []string
	setUp   func(*world)
	check   func(*world)
}

// sweep fails each request of a publish in turn, each time on a forge of its
// own. A run must ride out one failure, and a rerun must finish a run that died.
func sweep(t *testing.T, policy string, prepare func(*world) scenario) {
	t.Parallel()
	for name, start := range forges {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			origin := newWorld(t, start(t), policy)
			s := prepare(origin)
			run := func(t *testing.T, f fault) int {
				w := origin.movedTo(t, start(t))
				s.setUp(w)
				direct := w.env
				count := w.through(f)
				result := w.publish(s.handoff, s.args...)
				w.env = direct
				if f.fatal {
					result = w.publish(s.handoff, s.args...)
				}
				result.Want(0)
				s.check(w)
				return count()
			}
			// A read has no effect to come after. On Gitea, which is slow, only replies are lost.
			writes, all := run(t, fault{writesOnly: true}), 0
			if origin.github != nil {
				all = run(t, fault{})
			}
			var faults []fault
			for _, fatal := range []bool{false, true} {
				for nth := 1; nth <= all; nth++ {
					faults = append(faults, fault{nth: nth, fatal: fatal})
				}
				for nth := 1; nth <= writes; nth++ {
					faults = append(faults, fault{nth: nth, writesOnly: true, afterEffect: true, fatal: fatal})
				}
			}
			for _, f := range faults {
				t.Run(fmt.Sprintf("%+v", f), func(t *testing.T) {
					t.Parallel()
					if count := run(t, f); count < f.nth {
						t.Fatalf("the fault never struck: there were %d requests", count)
					}
				})
			}
		})
	}
}

func TestFaultSweepOverAFirstPublish(t *testing.T) {
	sweep(t, everythingPolicy, func(origin *world) scenario {
		h := origin.everything()
		return scenario{handoff: h, args: []string{"--issue", "1"}, check: func(w *world) { w.wantOneOfEverything(h) }, setUp: func(w *world) {
			w.push("HEAD:refs/heads/feature")
			w.OpenPull("feature", "main", "A feature")
		}}
	})
}

func TestFaultSweepOverAnUpdate(t *testing.T) {
	sweep(t, allowDocs, func(origin *world) scenario {
		first, second := origin.audit(files{"docs/a.md": "first\n"}), origin.secondChange()
		return scenario{handoff: second, setUp: func(w *world) {
			w.deliver(first, "created")
			w.EditPull(1, "Wait: "+w.openPull().Title, w.openPull().Body+"\nMine.")
		}, check: func(w *world) {
			w.wantBranch(branch, second)
			equal(w.t, "the title", only(w.t, "pull requests", w.Pulls()).Title, "Wait: Second")
			equal(w.t, "how often a person's words stand", strings.Count(w.openPull().Body, "Mine."), 1)
		}}
	})
}

func TestFaultSweepOverACommitOnAPersonsPullRequest(t *testing.T) {
	sweep(t, anyPullPolicy, func(origin *world) scenario {
		origin.personsPull(files{"docs/b.md": "theirs\n"})
		h := origin.secondChange()
		return scenario{handoff: h, args: []string{"--pull", "1"}, check: func(w *world) { w.wantBranch("feature", h) }, setUp: func(w *world) {
			w.push(h.base + ":refs/heads/feature")
			w.OpenPull("feature", "main", "A feature")
		}}
	})
}

func TestFaultSweepOverARunWithoutAChange(t *testing.T) {
	t.Parallel()
	for state, policy := range map[string]string{"open": allowDocs, "closed": closingPolicy} {
		t.Run(state, func(t *testing.T) {
			sweep(t, policy, func(origin *world) scenario {
				first, older := origin.thirdChange(), origin.secondChange()
				return scenario{handoff: origin.audit(nil, origin.say(noop)...), setUp: func(w *world) {
					w.inRun(800).deliver(first, "created")
					w.env = []string{"GITHUB_RUN_ID=1000"}
				}, check: func(w *world) {
					equal(w.t, "the state", only(w.t, "pull requests", w.Pulls()).State, state)
					w.wantOutranked(older)
				}}
			})
		})
	}
}

func TestDeadRunsPushDoesNotPassForThePullRequestsText(t *testing.T) {
	w := onGitHub(t, allowDocs)
	first := w.propose()
	w.github.Fail(standin.Fault{Match: pathEnds("/pulls/1"), Status: http.StatusBadRequest})
	w.publish(w.secondChange()).Want(3)
	w.deliver(first, "updated")
	w.wantBranch(branch, first)
}

func TestRateLimitsAreWaitedOut(t *testing.T) {
	w := onGitHub(t, allowDocs)
	h := w.secondChange()
	isCreation := func(r standin.Request) bool { return r.IsWrite() && pathEnds("/pulls")(r) }
	for _, limit := range []struct {
		standin.Fault
		match func(standin.Request) bool
	}{
		{standin.PrimaryLimit(http.StatusForbidden, 0), pathEnds("/branches/main")},
		{standin.SecondaryLimit(http.StatusTooManyRequests, 0), pathEnds("/git-receive-pack")},
		{standin.SecondaryLimit(http.StatusForbidden, 0), isCreation},
	} {
		limit.Match = limit.match
		w.github.Fail(limit.Fault)
	}
	result := w.publish(h).Want(0)
	equal(t, "the number of waits", strings.Count(result.Stderr, "limiting the rate"), 3)
	equal(t, "the title", w.openPull().Title, "Second")

	spent := standin.PrimaryLimit(http.StatusTooManyRequests, 50*time.Minute)
	spent.Count = 1000 // a limit that is used up turns every request away
	w.github.Fail(spent)
	w.publish(h).Want(3, "rate limit is used up; rerun the job in")
}
