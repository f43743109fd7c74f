package publishing

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/testrig/testforge"
)

func (w *world) variable(name string) string {
	for _, entry := range w.Env() {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}

// postAsAirlock sends a request with the token that publish uses, to a path below the repository's.
func (w *world) postAsAirlock(path string, body object) {
	w.t.Helper()
	address := w.variable("GITHUB_API_URL") + "/repos/" + w.variable("GITHUB_REPOSITORY") + path
	request, err := http.NewRequest(http.MethodPost, address, strings.NewReader(w.json(body)))
	if err != nil {
		w.t.Fatal(err)
	}
	request.Header = http.Header{"Authorization": {"Bearer " + w.variable("GITHUB_TOKEN")}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		w.t.Fatal(err)
	}
	defer response.Body.Close()
	if answer, _ := io.ReadAll(response.Body); response.StatusCode >= http.StatusMultipleChoices {
		w.t.Fatalf("POST %s: %s: %s", path, response.Status, answer)
	}
}

// onLine is an inline comment as this forge's API takes it.
func (w *world) onLine(path string, line int, body string) object {
	if w.github == nil {
		return object{"path": path, "new_position": line, "body": body}
	}
	return object{"path": path, "line": line, "side": "RIGHT", "body": body}
}

// atFirstPost returns a world in whose publish a hook takes the first POST to a path.
func (w *world) atFirstPost(suffix string, hook testforge.Hook) *world {
	var done atomic.Bool
	proxy := testforge.NewProxy(w.Env(), func(out http.ResponseWriter, r *http.Request, forge http.Handler) {
		if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, suffix) && !done.Swap(true) {
			hook(out, r, forge)
			return
		}
		forge.ServeHTTP(out, r)
	})
	w.t.Cleanup(proxy.Close)
	return w.with(proxy.Env()...)
}

func (w *world) with(env ...string) *world {
	other := *w
	other.env = slices.Concat(w.env, env)
	return &other
}

func refuseWith(out http.ResponseWriter, status int, detail string) {
	out.Header().Set("Content-Type", "application/json")
	out.WriteHeader(status)
	fmt.Fprintf(out, `{"message": %q, "errors": [%q]}`, http.StatusText(status), detail)
}

// post has an agent propose posts, and publishes them on #1.
func (w *world) post(proposals ...object) report.Report {
	w.t.Helper()
	return w.deliver(w.audit(nil, w.say(proposals...)...), "none", "--issue", "1")
}

// quiet is like untouched, and also watches all that is on #1.
func (w *world) quiet(do func()) {
	w.t.Helper()
	state := func() string {
		shown := fmt.Sprintf("%+v %v", w.Comments(1), w.Labels(1))
		if slices.ContainsFunc(w.Pulls(), func(p testforge.Pull) bool { return p.Number == 1 }) {
			shown += fmt.Sprintf("%+v %+v", w.Reviews(1), w.Threads(1))
		}
		return shown
	}
	before := state()
	w.untouched(do)
	equal(w.t, "the posts", state(), before)
}

// did lists a report's writes in short.
func did(r report.Report) (writes []string) {
	for _, write := range r.Writes {
		shown := write.Kind + " " + write.Action
		if write.Kind == "label" {
			shown += " " + write.Name
		}
		writes = append(writes, shown)
	}
	return writes
}
