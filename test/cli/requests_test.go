package cli_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/testforge"
)

func sentBy(login string) string { return fmt.Sprintf(`"sender": {"login": %q}, `, login) }

// commentBy is an event in which an account comments on issue 1.
func commentBy(login string, id int, body string) string {
	return sentBy(login) + fmt.Sprintf(`"issue": {"number": 1}, "comment": {"id": %d, "user": {"login": %q}, "body": %q}`, id, login, body)
}

func TestWhoMayAsk(t *testing.T) {
	t.Parallel()
	const (
		fromFork = `"pull_request": {"number": 1, "head": {"repo": {"full_name": "fork/widgets"}}}`
		fromHere = `"pull_request": {"number": 1, "head": {"repo": {"full_name": "acme/widgets"}}}`
		ownPost  = "Done.\n\n<!-- airlock kind=comment policy=other.yml text=0 -->"
	)
	outsider := sentBy("outsider")
	runOf := func(event, repository string) string {
		return outsider + fmt.Sprintf(`"workflow_run": {"id": 1, "event": %q, "head_repository": {"full_name": %q}}`, event, repository)
	}
	for name, c := range map[string]struct{ policy, event, members, refusal string }{
		"a writer":                      {docsPolicy, "issue_comment", commentBy(testforge.Person, 1, "Go"), ""},
		"an outsider":                   {docsPolicy, "issue_comment", commentBy("outsider", 1, "Go"), "outsider has no write access"},
		"an account called write":       {docsPolicy + "requesters: write", "issue_comment", commentBy("write", 1, "Go"), "no write access"},
		"no sender":                     {docsPolicy, "issues", `"issue": {"number": 1}`, "does not say who asked"},
		"a bot":                         {docsPolicy, "pull_request_review", sentBy("lint[bot]") + fromHere, "no write access"},
		"a listed bot":                  {docsPolicy + "requesters: ['Lint[bot]']", "pull_request_review", sentBy("lint[bot]") + fromHere, ""},
		"a user of a listed bot's name": {docsPolicy + "requesters: ['lint[bot]']", "discussion", sentBy("lint") + `"x": 0`, "no write access"},
		"a writer beside a list":        {docsPolicy + "requesters: ['lint[bot]']", "issue_comment", commentBy(testforge.Person, 1, "Go"), ""},
		"anyone":                        {docsPolicy + "requesters: anyone", "issue_comment", commentBy("outsider", 1, "Go"), ""},
		"a policy that only posts":      {"comment:", "issue_comment", commentBy("outsider", 1, "Go"), ""},
		"one that asks for writers":     {"comment:\nrequesters: write", "issue_comment", commentBy("outsider", 1, "Go"), "no write access"},
		"a fork's pull request":         {docsPolicy, "pull_request_target", outsider + fromFork, "no write access"},
		"a deleted fork's":              {docsPolicy, "pull_request_target", outsider + `"pull_request": {"number": 1, "head": {"repo": null}}`, "no write access"},
		"a branch's pull request":       {docsPolicy, "pull_request_target", outsider + fromHere, ""},
		"one that an outsider opened":   {docsPolicy, "pull_request_target", outsider + `"action": "opened", ` + fromHere, "no write access"},
		"one that a writer opened":      {docsPolicy, "pull_request_target", sentBy(testforge.Person) + `"action": "opened", ` + fromHere, ""},
		"one that a bot opened":         {docsPolicy, "pull_request_target", sentBy("dependabot[bot]") + `"action": "opened", ` + fromHere, ""},
		"a schedule":                    {docsPolicy, "schedule", `"schedule": "0 0 * * *"`, ""},
		"the run of a fork's":           {docsPolicy, "workflow_run", runOf("pull_request", "fork/widgets"), "no write access"},
		"the run of a comment":          {docsPolicy, "workflow_run", runOf("issue_comment", "acme/widgets"), "no write access"},
		"the run of a push":             {docsPolicy, "workflow_run", runOf("push", "acme/widgets"), ""},
		"Airlock's own post":            {"comment:", "issue_comment", commentBy(testforge.Person, 1, ownPost), "never a request"},
		"a quote of it":                 {"comment:", "issue_comment", commentBy(testforge.Person, 1, strings.ReplaceAll(ownPost, "\n", "\n> ")), ""},
		"an issue that Airlock filed":   {"comment:", "issues", outsider + fmt.Sprintf(`"action": "opened", "issue": {"number": 1, "user": {"login": "outsider"}, "body": %q}`, ownPost), "never a request"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, c.policy+"\nstatus:").edit()
			w.forge.OpenIssue("A request", "")
			w.accept()
			w.trigger(c.event, c.members)
			if c.refusal == "" {
				w.publish().Want(0)
				return
			}
			w.wantRefused(report.Requester, c.refusal)
			w.wantRefused(report.Requester, c.refusal, "--agent-job", "failure")
		})
	}
}

func TestTheStatusSaysHowEachRequestEnded(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy+"status:").inActions(0)
	w.forge.OpenIssue("A request", "")
	w.trigger("issue_comment", commentBy(testforge.Person, 7, "Go"))
	says := func(phrases ...string) {
		t.Helper()
		comments := w.forge.Comments(1)
		wantEqual(t, "comments", len(comments), 1)
		wantIn(t, comments[0].Body, append(phrases, fmt.Sprint("/actions/runs/", w.runID))...)
		wantNotIn(t, comments[0].Body, "evil")
	}
	withoutHandoff := func(status int, args ...string) { binaries.Publish(t, w.env, args...).Want(status) }

	w.forge.ClearRequests()
	withoutHandoff(0, "--agent-job", "skipped")
	withoutHandoff(1, "--agent-job", "failure", "--dry-run")
	w.wantNoWrites()
	withoutHandoff(1, "--agent-job", "failure")
	says("the agent's job failed")
	withoutHandoff(1, "--agent-job", "cancelled")
	says("cancelled or ran out of time")

	w.Write(gitrepo.Files{"evil.sh": "evil \n"})
	w.step()
	w.audit().Want(1)
	outputs, _ := w.step()
	withoutHandoff(1, "--agent-job", "failure", "--refused", outputs["refused-rules"]+",@evil")
	says("refused by the rule", "`not-allowed`")
	w.publish().Want(2)
	says("publishing failed")
	w.accept("--policy-file", w.scratch("allow: [{path: '**', permit: [whitespace]}]"))
	w.publish().Want(1)
	says("refused by the rule", "`not-allowed`")

	w.Remove("evil.sh")
	w.accept("--proposals", w.scratch(`{"type": "report_incomplete", "reason": "evil"}`))
	w.publish().Want(1)
	says("gave up")
	w.accept()
	w.publish().Want(0)
	says("nothing to publish")
	w.accept("--proposals", w.scratch(`[{"type": "noop", "message": "evil"}, {"type": "missing_tool", "tool": "evil"}]`))
	w.publish().Want(0)
	says("nothing to publish", "2 notes", "`noop`, `missing_tool`")
	w.accept("--agent-outcome", "skipped")
	w.publish().Want(0)
	says("step was skipped")
	w.edit().accept()
	w.publish().Want(0)
	says("done", "pull request #2 created", "/pull/2")
	w.publish().Want(0)
	says("left the branch as it was", "/pull/2")
	withoutHandoff(1, "--agent-job", "failure")
	says("this attempt published nothing")

	person := w.clone()
	person.Git("pull", "-q", "origin", "airlock/airlock")
	person.Write(gitrepo.Files{"docs/b.md": "by hand\n"})
	person.Commit("By hand")
	person.Git("push", "-q", "origin", "HEAD:airlock/airlock")
	w.Write(gitrepo.Files{"docs/a.md": "another\n"})
	w.accept()
	w.publish().Want(0)
	says("held back", "/pull/2")

	w.trigger("issue_comment", commentBy(testforge.Person, 8, "Again"))
	withoutHandoff(1, "--agent-job", "failure")
	wantEqual(t, "comments after a second request", len(w.forge.Comments(1)), 2)
}

func TestTheStatusHidesNoDroppedPost(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "status:\nlabels: {allowed: ['area/*']}").inActions(0)
	w.forge.OpenIssue("A request", "")
	w.trigger("issue_comment", commentBy(testforge.Person, 7, "Go"))
	// The policy drops one label, and the forge lacks the other.
	w.accept("--proposals", w.scratch(`{"type": "add_labels", "labels": ["evil", "area/evil"]}`))
	w.publish().Want(0)
	wantIn(t, w.forge.Comments(1)[0].Body, "Not all went as the agent asked", "2 notices")
	wantNotIn(t, w.forge.Comments(1)[0].Body, "evil")
}

func TestTheStatusNamesTheWritesBeforeARefusal(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy+"status:\nfollow-up:").edit()
	w.accept()
	w.publish().Want(0)
	w.Git("fetch", "-q", w.forge.CloneURL(), "airlock/airlock")
	w.Git("reset", "-q", "--hard", "FETCH_HEAD")
	w.Write(gitrepo.Files{"docs/b.md": "more\n"})
	w.accept("--pull", "1", "--base", w.Head())
	var once sync.Once
	proxy := testforge.NewProxy(w.forge.Env(), func(out http.ResponseWriter, r *http.Request, forge http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/git-receive-pack") {
			once.Do(func() { w.forge.ScheduleMerge(1) })
		}
		forge.ServeHTTP(out, r)
	})
	t.Cleanup(proxy.Close)
	w.env = append(w.env, proxy.Env()...)
	w.publish("--pull", "1").Want(1, "merged unread")
	status := w.forge.Comments(1)[0].Body
	wantIn(t, status, "refused by the rule `follow-up`, after these writes", "branch updated", "branch restored")
	wantNotIn(t, status, "published nothing")
}

func TestAnAnswerToAQuestionOutranksNoRequestedChange(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy).inActions(0).edit()
	w.forge.OpenIssue("A request", "")
	publishAsRun := func(id int, phrase string) {
		w.env = append(w.env, fmt.Sprint("GITHUB_RUN_ID=", id))
		w.trigger("issue_comment", commentBy(testforge.Person, id, "Go"))
		w.accept()
		w.publish().Want(0, phrase)
	}
	publishAsRun(100, "pull request #2 created")
	w.Git("checkout", "-q", ".")
	publishAsRun(300, "no changes")
	w.Write(gitrepo.Files{"docs/a.md": "the slow fix\n"})
	publishAsRun(200, "pull request #2 updated")
}
