package publishing

import (
	"net/http"
	"testing"
	"time"

	"github.com/airlock/airlock/internal/testrig/standin"
)

const labelsPolicy = "labels: {allowed: [bug, fresh, 'area/*'], removable: [triage, 'needs *', '..'], max: 5}\n"

func addLabels(names ...string) object    { return object{"type": "add_labels", "labels": names} }
func removeLabels(names ...string) object { return object{"type": "remove_labels", "labels": names} }

func (w *world) issueToTriage() {
	w.CreateLabels("bug", "area/Docs", "triage", "needs a/b? 100%", "keep", "..")
	w.OpenIssue("Broken", "It is.")
	w.Label(1, "triage", "needs a/b? 100%", "keep", "..")
}

func TestLabelsAreAddedAndRemoved(t *testing.T) {
	onEveryForge(t, labelsPolicy, func(t *testing.T, w *world) {
		w.issueToTriage()
		h := w.audit(nil, w.say(addLabels("BUG", "area/docs", "area/invented"), removeLabels("triage", "needs a/b? 100%", "..", "keep", "needs absent"))...)
		want := []string{"label added bug", "label added area/Docs", "label removed triage", "label removed needs a/b? 100%", "label removed .."}
		w.quiet(func() { equal(t, "a dry run's writes", did(w.deliver(h, "none", "--issue", "1", "--dry-run")), want) })
		w.publish(h).Want(1, "no issue or pull request triggered this run")
		w.publish(h, "--issue", "99").Want(2, "#99")

		r := w.deliver(h, "none", "--issue", "1")
		equal(t, "the writes", did(r), want)
		contains(t, said(r), `"area/invented" is left out, as the repository has none`)
		equal(t, "the labels", w.Labels(1), []string{"area/Docs", "bug", "keep"})
		w.quiet(func() {
			equal(t, "a rerun's writes", did(w.deliver(h, "none", "--issue", "1")), []string{"label exists bug", "label exists area/Docs"})
		})
	})
}

func TestNamedLabelThatDoesNotExist(t *testing.T) {
	onEveryForge(t, labelsPolicy, func(t *testing.T, w *world) {
		w.OpenIssue("Broken", "It is.")
		r := w.post(addLabels("fresh"))
		if w.github != nil {
			equal(t, "the labels", w.Labels(1), []string{"fresh"})
			return
		}
		contains(t, said(r), "did not get the labels fresh")
		equal(t, "the number of writes", len(r.Writes), 0)
	})
}

func TestRerunLeavesLabelsAsAPersonSetThem(t *testing.T) {
	onEveryForge(t, labelsPolicy, func(t *testing.T, w *world) {
		w.issueToTriage()
		eventAt := func(when time.Time) {
			w.trigger("issues", object{"action": "labeled", "issue": object{"number": 1, "updated_at": when.Format(time.RFC3339)}})
		}
		eventAt(time.Now().Add(-time.Hour))
		h := w.audit(nil, w.say(addLabels("bug"), removeLabels("triage"))...)
		w.deliver(h, "none")
		w.Unlabel(1, "bug")
		w.Label(1, "triage")
		w.quiet(func() { contains(t, said(w.deliver(h, "none")), `"bug" stays as it is`, `"triage" stays as it is`) })

		eventAt(time.Now().Add(time.Hour))
		equal(t, "the writes for a new request", did(w.deliver(h, "none")), []string{"label added bug", "label removed triage"})
	})
}

func TestMissingPermissionForAPostIsNamed(t *testing.T) {
	w := onGitHub(t, labelsPolicy+threadsPolicy)
	w.openFeature()
	w.post(remark("a.txt", 5, "Why?"))
	w.CreateLabels("bug")
	w.Label(1, "triage")
	thread := only(t, "threads", w.Threads(1))
	reader := w.with(w.github.EnvAs(standin.ReadOnly)...)
	for _, c := range []struct {
		proposal object
		fix      string
	}{
		{addLabels("bug"), "issues: write, or for a pull request pull-requests: write"},
		{removeLabels("triage"), "issues: write, or for a pull request pull-requests: write"},
		{verdict("COMMENT", "Fine."), "pull-requests: write"},
		{reply(thread.Comments[0].ID, "Because."), "pull-requests: write"},
		{resolve(thread.ID), "pull-requests: write and contents: write"},
	} {
		reader.publish(w.audit(nil, w.say(c.proposal)...), "--issue", "1").Want(3, "give the job "+c.fix)
	}

	w.github.Fail(standin.Fault{Match: pathEnds("/issues/1/labels"), Status: http.StatusForbidden})
	w.publish(w.audit(nil, w.say(addLabels("bug"), removeLabels("triage"))...), "--issue", "1").Want(3)
	equal(t, "the labels after the adding failed", w.Labels(1), []string{"triage"})
}
