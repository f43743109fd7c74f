package gitea

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/airlock/airlock/internal/testrig/testforge"
)

// EditComment replaces a comment's text as the person.
func (r *Repo) EditComment(id int64, body string) {
	r.t.Helper()
	r.Call(http.MethodPatch, fmt.Sprintf("/issues/comments/%d", id), fields{"body": body}, nil)
}

// CreateLabels adds to the repository's labels.
func (r *Repo) CreateLabels(labels ...string) {
	r.t.Helper()
	existing := r.labels("/labels?limit=50")
	for _, name := range labels {
		if existing[name] == 0 {
			r.Call(http.MethodPost, "/labels", fields{"name": name, "color": "#cccccc"}, nil)
		}
	}
}

// labels maps the names in a list of labels to their IDs.
func (r *Repo) labels(path string) map[string]int64 {
	r.t.Helper()
	var listed []struct {
		ID   int64
		Name string
	}
	r.Call(http.MethodGet, path, nil, &listed)
	ids := map[string]int64{}
	for _, label := range listed {
		ids[label.Name] = label.ID
	}
	return ids
}

// Labels lists the labels on an issue or a pull request, sorted.
func (r *Repo) Labels(number int) []string {
	r.t.Helper()
	var issue record
	r.Call(http.MethodGet, fmt.Sprintf("/issues/%d", number), nil, &issue)
	return slices.Sorted(slices.Values(names(issue.Labels)))
}

// Label adds labels as the person.
func (r *Repo) Label(number int, labels ...string) {
	r.t.Helper()
	r.Call(http.MethodPost, fmt.Sprintf("/issues/%d/labels", number), fields{"labels": labels}, nil)
}

// Unlabel removes a label as the person.
func (r *Repo) Unlabel(number int, name string) {
	r.t.Helper()
	path := fmt.Sprintf("/issues/%d/labels", number)
	r.Call(http.MethodDelete, fmt.Sprint(path, "/", r.labels(path)[name]), nil, nil)
}

// Threads gathers the submitted comments on each line, as Gitea's view of the diff does.
func (r *Repo) Threads(number int) (threads []testforge.Thread) {
	r.t.Helper()
	var inline []record
	for _, review := range r.list(fmt.Sprintf("/pulls/%d/reviews?", number)) {
		if review.State != "PENDING" {
			inline = append(inline, r.get("/pulls/%d/reviews/%d/comments", number, review.ID)...)
		}
	}
	slices.SortFunc(inline, func(a, b record) int { return cmp.Compare(a.ID, b.ID) })
	for _, c := range inline {
		begun := testforge.Thread{ID: strconv.FormatInt(c.ID, 10), Path: c.Path, Side: "RIGHT", Line: c.Position}
		if c.Position == 0 {
			begun.Side, begun.Line = "LEFT", c.OriginalPosition
		}
		at := slices.IndexFunc(threads, func(t testforge.Thread) bool {
			return t.Path == begun.Path && t.Side == begun.Side && t.Line == begun.Line
		})
		if at < 0 {
			at, threads = len(threads), append(threads, begun)
		}
		threads[at].Comments = append(threads[at].Comments, testforge.Comment{ID: c.ID, Author: c.User.Login, Body: c.Body})
	}
	return threads
}

// StartThread posts a review of one comment as the person.
func (r *Repo) StartThread(number int, path string, line int, body string) testforge.Thread {
	r.t.Helper()
	r.Reply(number, testforge.Thread{Path: path, Side: "RIGHT", Line: line}, body)
	threads := r.Threads(number)
	return threads[len(threads)-1]
}

// Reply comments on a thread's line as the person, which is all that the API offers.
func (r *Repo) Reply(number int, thread testforge.Thread, body string) {
	r.t.Helper()
	position := map[string]string{"LEFT": "old_position", "RIGHT": "new_position"}[thread.Side]
	comment := fields{"path": thread.Path, position: thread.Line, "body": body}
	r.Call(http.MethodPost, fmt.Sprintf("/pulls/%d/reviews", number), fields{"event": "COMMENT", "comments": []fields{comment}}, nil)
}
