//go:build e2e

package actions

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/airlock/airlock/internal/testrig/standin"
)

func TestLiveCheck(t *testing.T) {
	t.Parallel()
	// run starts the workflow beside a person's work with similar names, and requires that only that work stays open.
	run := func(u *user, github *standin.Server) outcome {
		id := strconv.FormatInt(github.AddRun(time.Now()), 10)
		u.env["GITHUB_RUN_ID"], u.env["GITHUB_GRAPHQL_URL"] = id, github.APIURL()+"/graphql"
		theirs := "airlock-live/change-" + id + "-11"
		u.Git("push", "-q", github.CloneURL(), u.Git("commit-tree", "-p", "main", "-m", "Mine", "main^^{tree}")+":refs/heads/"+theirs)
		kept := []int{github.OpenPull(theirs, "main", "Mine"), github.OpenIssue("Airlock live check "+id+"-1", "Mine.")}

		ended := u.act("workflow_dispatch", fromFork(readFile(u.t, u.Dir, ".github/workflows/live.yml")), "")

		items := github.Issues()
		for _, pull := range github.Pulls() {
			items = append(items, pull.Issue)
		}
		for _, item := range items {
			if (item.State == "open") != slices.Contains(kept, item.Number) {
				u.t.Errorf("%q is %s", item.Title, item.State)
			}
		}
		if branches := github.Branches(); len(branches) != 2 || branches[theirs] == "" || branches["main"] != u.Head() {
			u.t.Errorf("the branches are %v", branches)
		}
		if _, labels := github.Call(standin.Person, http.MethodGet, "/repos/"+standin.Repository+"/labels", nil); strings.Contains(string(labels), "airlock-live") {
			u.t.Errorf("the labels are %s", labels)
		}
		return ended
	}

	t.Run("every claim holds of the stand-in", func(t *testing.T) {
		t.Parallel()
		u, github := newOwner(t)
		github.Configure(func(s *standin.Settings) {
			s.Rulesets = []standin.Ruleset{{Branches: "main", Rules: []standin.Rule{{Type: "deletion"}}}}
		})
		run(u, github).succeeds("| a stale base is taken, or its refusal is recognised | holds |").without("FAILS", "cannot be shown")
	})

	t.Run("a set-up that fails halfway is cleaned up", func(t *testing.T) {
		t.Parallel()
		u, github := newOwner(t)
		github.Configure(func(s *standin.Settings) { s.NoPullsByActions = true })
		run(u, github).fails("403").without("could not clean up")
	})
}
