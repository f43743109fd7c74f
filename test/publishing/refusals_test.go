package publishing

import (
	"net/http"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/testrig/standin"
)

func TestPullRequestsByActionsAreForbidden(t *testing.T) {
	w := onGitHub(t, allowDocs)
	w.github.Configure(func(s *standin.Settings) { s.NoPullsByActions = true })
	summary := w.inActions("GITHUB_STEP_SUMMARY")
	h := w.secondChange()

	got := w.publish(h).Want(3, "Allow GitHub Actions to create and approve pull requests").Report()
	equal(t, "the writes", got.Writes, []report.Write{{Kind: "branch", Action: "created", URL: w.commitURL(w.Branches()[branch])}})
	if got.Operation != "none" || got.PullRequest != nil || strings.Contains(summary(), "/pull/") {
		t.Fatalf("a pull request is claimed: %+v\n%s", got, summary())
	}

	pushed := w.Branches()[branch]
	w.github.Configure(func(s *standin.Settings) { s.NoPullsByActions = false })
	w.deliver(h, "created")
	equal(t, "the head", w.openPull().HeadSHA, pushed)
	contains(t, summary(), "/pull/1")
}

const workflow = "on: workflow_dispatch\npermissions: {}\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n      - run: echo "

func TestWorkflowsPermission(t *testing.T) {
	const path = ".github/workflows/ci.yml"
	w := onGitHub(t, "allow: [docs/**, "+path+"]\n")
	w.advance(files{path: workflow + "one\n"})
	w.publish(w.audit(files{path: workflow + "agent\n"})).Want(3, "may not write workflow files", "workflows permission")

	stale := w.secondChange()
	w.advance(files{path: workflow + "two\n"})
	w.publish(stale).Want(3, "the base is stale", "start a new run")
	w.deliver(w.secondChange(), "created")
}

func TestDeclinedPushNamesTheSetting(t *testing.T) {
	t.Parallel()
	rule := func(kind string) func(*standin.Settings) {
		return func(s *standin.Settings) {
			s.Rulesets = []standin.Ruleset{{Branches: "airlock/**", Rules: []standin.Rule{{Type: kind}}}}
		}
	}
	for want, configure := range map[string]func(*standin.Settings){
		"under Settings > Rules":        rule("creation"),
		"set pull-request.signed: true": rule("required_signatures"),
		"branch protection covers":      func(s *standin.Settings) { s.Protection["airlock/*"] = standin.Protection{} },
		"push protection found":         func(s *standin.Settings) { s.PushProtection = true },
	} {
		t.Run(want, func(t *testing.T) {
			w := onGitHub(t, "allow: [{path: docs/**, permit: [secret]}]\n")
			w.github.Configure(configure)
			got := w.publish(w.audit(files{"docs/a.md": "AKIA" + strings.Repeat("Q7", 8) + "\n"})).Want(3).Report()
			contains(t, got.Error, want)
			equal(t, "branches, pull requests and reported writes", []int{len(w.Branches()), len(w.Pulls()), len(got.Writes)}, []int{1, 0, 0})
		})
	}
}

func TestAnotherBranchIsInTheWay(t *testing.T) {
	onEveryForge(t, allowDocs, func(_ *testing.T, w *world) {
		w.push(w.base + ":refs/heads/airlock")
		w.publish(w.secondChange()).Want(3, "another branch is in the way")
	})
}

func TestIssuesAreOff(t *testing.T) {
	w := onGitHub(t, allowDocs+"issue: {}\n")
	w.github.Configure(func(s *standin.Settings) { s.NoIssues = true })
	h := w.audit(files{"docs/a.md": "first\n"}, w.say(anIssue)...)
	w.untouched(func() { w.publish(h).Want(3, "issues are turned off") })
}

func TestTokenProblems(t *testing.T) {
	w := onGitHub(t, allowDocs)
	h := w.secondChange()
	for role, want := range map[standin.Role]string{standin.ReadOnly: "contents: write", standin.Stranger: "does not accept the token"} {
		w.env = w.github.EnvAs(role)
		w.publish(h).Want(3, want)
	}

	w.env = nil
	token := w.github.Token(standin.Actions)
	w.github.Fail(standin.Fault{Match: standin.Request.IsWrite, Status: http.StatusBadRequest, Message: "No thanks, " + token})
	if output := w.publish(h).Want(3, "No thanks").Output(); strings.Contains(output, token) {
		t.Fatalf("the token is in the output:\n%s", output)
	}
}

func TestReadOnlyTokenOnAFork(t *testing.T) {
	w := onGitHub(t, "comment: {}\n")
	head := w.work("main", "aside", commit(files{"docs/b.md": "theirs\n"}))
	number := w.github.OpenForkPull("stranger", "patch", head)
	w.env = w.github.EnvAs(standin.ReadOnly)
	w.trigger("pull_request", object{
		"repository":   object{"full_name": standin.Repository},
		"pull_request": object{"number": number, "head": object{"sha": head, "repo": object{"full_name": "stranger/widgets"}}},
	})
	w.publish(w.audit(nil, w.say(aComment)...)).Want(3, "from a fork", "workflow_run")
}

func TestPullRequestTargetIsNotBlamedOnTheFork(t *testing.T) {
	w := onGitHub(t, "comment: {}\n")
	w.env = w.github.EnvAs(standin.ReadOnly)
	w.trigger("pull_request_target", object{
		"repository":   object{"full_name": standin.Repository},
		"pull_request": object{"number": w.OpenIssue("One", "Text."), "head": object{"repo": object{"full_name": "stranger/widgets"}}},
	})
	got := w.publish(w.audit(nil, w.say(aComment)...)).Want(3).Report().Error
	equal(t, "the advice", strings.Split(got, ";")[0], "the token lacks a permission")
}
