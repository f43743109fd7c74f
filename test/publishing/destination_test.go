package publishing

import (
	"fmt"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/testrig/standin"
	"github.com/airlock/airlock/internal/testrig/testforge"
)

const anyPullPolicy = allowDocs + "follow-up: {pulls: any}\ncomment: {}\n"

// personsPull opens #1 from the branch "feature", asks for a fix there, and has the next agent start from its head.
func (w *world) personsPull(edits files) {
	w.t.Helper()
	w.base = w.work("main", "feature", commit(edits))
	w.askOn(w.OpenPull("feature", "main", "A feature"))
}

func (w *world) askOn(number int) {
	w.trigger("issue_comment", object{
		"sender":  object{"login": testforge.Writer},
		"issue":   object{"number": number, "pull_request": object{}},
		"comment": object{"id": 1, "body": "Please fix it.", "user": object{"login": testforge.Writer}},
	})
}

// addCommit publishes onto #1, and has the next agent start from there.
func (w *world) addCommit(h handoff, args ...string) {
	w.t.Helper()
	w.deliver(h, "updated", args...)
	w.wantBranch("feature", h)
	w.base = w.fetch("feature")
	w.awaitHead(w.base)
}

// unbased is a handoff for a workflow that gives publish no --base.
func unbased(h handoff) handoff {
	h.base = ""
	return h
}

func TestACommentBecomesACommitOnAPersonsPullRequest(t *testing.T) {
	onEveryForge(t, anyPullPolicy, func(t *testing.T, w *world) {
		w.personsPull(files{"src/main.go": "outside the policy\n"})
		before := w.openPull()
		h := w.audit(files{"docs/a.md": "fixed\n"}, w.say(aComment)...)
		w.untouched(func() { w.deliver(unbased(h), "updated", "--dry-run") })
		got := w.deliver(unbased(h), "updated")
		w.wantBranch("feature", h)
		head := w.Branches()["feature"]
		equal(t, "the commit's link", got.Writes[0].URL, w.commitURL(head))
		w.awaitHead(head)
		w.untouched(func() {
			equal(t, "the link on a rerun", w.deliver(unbased(h), "none").Writes[0].URL, w.commitURL(head))
		})

		after := w.openPull()
		equal(t, "the title and the description", []string{after.Title, after.Body}, []string{before.Title, before.Body})
		only(t, "comments", w.Comments(1))
	})
}

func TestOnlyTheAgentsCommitsCountOnAPersonsPullRequest(t *testing.T) {
	lines := func(n int) string { return strings.Repeat("-- line\n", n) }
	const policy = "allow: [{path: docs/new/**, ops: [add]}, docs/*.md]\nfollow-up: {pulls: any, max: 4}\nlimits: {lines: 10, files: 3}\n"
	onEveryForge(t, policy, func(_ *testing.T, w *world) {
		w.personsPull(files{"docs/b.md": lines(50), "1": "", "2": "", "3": ""})
		w.addCommit(w.audit(files{"docs/new/c.md": lines(4)}))
		w.addCommit(w.auditOn(1, files{"docs/new/c.md": lines(2)})) // its own new file, which counts as it now stands
		w.addCommit(w.audit(files{"docs/b.md": lines(53)}))

		w.base = w.work("feature", "feature", commit(files{"docs/b.md": lines(90)}))
		w.awaitHead(w.base)
		w.publish(w.audit(files{"docs/b.md": lines(96)})).Want(1, "too-large", "11 lines")
		w.publish(w.audit(files{"docs/d.md": "d\n", "docs/e.md": "e\n"})).Want(1, "too-large", "4 files")
		w.addCommit(w.audit(files{"docs/b.md": lines(95)}))
		w.publish(w.audit(files{"docs/b.md": lines(94)})).Want(1, "follow-up.max")
	})
}

func TestAnotherAgentsCommitsDoNotCount(t *testing.T) {
	const policy, other = allowDocs + "follow-up: {pulls: any, max: 1}\nlimits: {files: 1}\n", ".github/other.yml"
	w := onGitHub(t, policy)
	w.advance(files{other: policy})
	w.personsPull(files{"docs/b.md": "theirs\n"})
	w.addCommit(w.audit(files{"docs/c.md": "c\n"}))
	w.addCommit(w.audit(files{"docs/d.md": "d\n"}, "--policy", other), "--policy", other)
}

func TestAPullRequestThatTakesNoCommitStillGetsAnAnswer(t *testing.T) {
	t.Parallel()
	for want, arrange := range map[string]func(*world) (number int){
		"comes from a fork": func(w *world) int { return w.OpenPullFromFork("feature", w.base) },
		"is not open":       func(w *world) int { w.CloseItem(1); return 1 },
		"merged unread":     func(w *world) int { w.ScheduleMerge(1); return 1 },
		"has moved on": func(w *world) int {
			w.awaitHead(w.work("feature", "feature", commit(files{"docs/b.md": "later\n"})))
			return 1
		},
		"is the default branch": func(w *world) int {
			w.push(w.base + "~:refs/heads/stable")
			w.advance(files{"README.md": "Moved on\n"})
			return w.OpenPull("main", "stable", "Release")
		},
	} {
		t.Run(want, func(t *testing.T) {
			onEveryForge(t, anyPullPolicy, func(t *testing.T, w *world) {
				w.personsPull(files{"docs/b.md": "theirs\n"})
				number := arrange(w)
				w.askOn(number)
				change := w.audit(files{"docs/a.md": "fixed\n"}, w.say(aComment)...)
				w.untouched(func() { w.publish(unbased(change)).Want(1, want) })
				w.deliver(unbased(w.audit(nil, w.say(aComment)...)), "none")
				only(t, "comments", w.Comments(number))
			})
		})
	}
}

func TestNoCommitOnAPersonsProtectedOrTargetBranch(t *testing.T) {
	w := onGitHub(t, anyPullPolicy)
	w.personsPull(files{"docs/b.md": "theirs\n"})
	h := w.secondChange()
	rule := func(kind string) {
		w.github.Configure(func(s *standin.Settings) {
			s.Rulesets = []standin.Ruleset{{Branches: "**", Rules: []standin.Rule{{Type: kind}}}}
		})
	}
	w.untouched(func() {
		w.publish(h, "--target", "feature").Want(1, "is the target branch")
		w.publish(h, "--target", "release").Want(1, "targets main, not release")
		w.github.Configure(func(s *standin.Settings) { s.Protection["feature"] = standin.Protection{} })
		w.publish(h).Want(1, "is a protected branch")
		w.github.Configure(func(s *standin.Settings) { clear(s.Protection) })
		rule("pull_request")
		w.publish(h).Want(1, "is a protected branch")
	})
	rule("deletion")
	w.addCommit(h)
}

func TestAPersonsPullRequestMayHaveAnyTarget(t *testing.T) {
	w := onGitHub(t, anyPullPolicy)
	w.push(w.base + ":refs/heads/release")
	w.base = w.work("main", "feature", commit(files{"docs/b.md": "theirs\n"}))
	w.askOn(w.OpenPull("feature", "release", "A backport"))
	w.addCommit(w.secondChange())
}

func TestSigningVerificationAndApprovalOnAPersonsPullRequest(t *testing.T) {
	w := onGitHub(t, allowDocs+"follow-up: {pulls: any, approval: required}\npull-request: {signed: true}\nverify: required\nvalidators: [{name: check, run: ['true']}]\n")
	w.personsPull(files{"docs/b.md": "theirs\n"})
	h := w.secondChange()
	w.untouched(func() {
		w.publish(h, "--approve", h.digest).Want(1, "rerun on a fresh runner")
		w.publish(h, "--verified", h.digest).Want(1, "requires approval for follow-up")
	})
	got := w.deliver(h, "updated", "--verified", h.digest, "--approve", h.digest)
	equal(t, "whether it is signed", got.PullRequest.Verified, true)
	w.wantBranch("feature", h)
}

func TestTheDestinationOfAFailedRun(t *testing.T) {
	onEveryForge(t, anyPullPolicy+"status:\n", func(t *testing.T, w *world) {
		main := w.base
		w.personsPull(files{"docs/b.md": "theirs\n"})
		failedOn := func(branch, head string) {
			repository := object{"full_name": "acme/widgets", "default_branch": "main"}
			w.trigger("workflow_run", object{"repository": repository, "workflow_run": object{
				"id": 5, "event": "push", "head_sha": head, "head_branch": branch, "head_repository": repository,
			}})
		}
		failedOn("feature", w.base)
		w.addCommit(w.audit(files{"docs/a.md": "fixed\n"}, w.say(aComment)...))
		equal(t, "the number of comments, with the status", len(w.Comments(1)), 2)

		w.push(main + ":refs/heads/stable")
		w.advance(files{"README.md": "Broken\n"})
		w.OpenPull("main", "stable", "Release")
		failedOn("main", w.base)
		equal(t, "the branch", w.deliver(w.secondChange(), "created").PullRequest.Branch, branch)
	})
}

func TestWithoutAnyPullTheEventsPullRequestIsNoDestination(t *testing.T) {
	w := onGitHub(t, followUpPolicy)
	h := w.secondChange()
	w.personsPull(files{"docs/b.md": "theirs\n"})
	equal(t, "the branch", w.deliver(h, "created").PullRequest.Branch, branch)
	w.publish(w.secondChange(), "--pull", "1").Want(1, "follow-up.pulls: any")
}

func TestFollowUpGuards(t *testing.T) {
	w := onGitHub(t, followUpPolicy)
	w.propose()
	h := w.followUp(files{"docs/c.md": "more\n"})
	fork := w.OpenPullFromFork(branch, h.base)
	w.EditPull(fork, "First", w.Pulls()[0].Body)
	w.push(w.base + ":refs/heads/release")
	onMain := w.secondChange()
	w.untouched(func() {
		w.publish(h, "--pull", fmt.Sprint(fork)).Want(1, "comes from a fork")
		w.publish(h, "--pull", "1", "--target", "release").Want(1, "targets main, not release")
		w.publish(h, "--pull", "1", "--base", w.base).Want(1, `"rule": "base"`)
		w.publish(onMain, "--pull", "1", "--base", w.base).Want(1, "never its head")
		w.github.Configure(func(s *standin.Settings) { s.Protection["airlock/*"] = standin.Protection{} })
		w.publish(h, "--pull", "1").Want(1, "is a protected branch")
	})
	w.github.Configure(func(s *standin.Settings) { clear(s.Protection) })
	w.deliver(h, "updated", "--pull", "1", "--base", h.base)
}

func TestTheBaseInAnotherRepository(t *testing.T) {
	const policy = allowDocs + "validators: [{name: check, run: [sh, tools/check.sh]}]\n"
	onEveryForge(t, policy, func(_ *testing.T, w *world) {
		there := []string{"--repository", w.variable("GITHUB_REPOSITORY")}
		w.env = []string{"GITHUB_REPOSITORY=acme/home", "GITHUB_SHA=" + strings.Repeat("1", 40)}
		w.advance(files{"tools/check.sh": "true\n"})
		for path, content := range (files{"docs/a.md": "theirs\n", "docs/.gitattributes": "*.png binary\n", "tools/check.sh": ": new\n"}) {
			stale := unbased(w.secondChange())
			w.advance(files{path: content})
			w.untouched(func() { w.publish(stale, there...).Want(1, path+" has changed on main") })
		}

		h := w.secondChange()
		w.base = w.work("main", "aside", commit(files{"docs/b.md": "unjudged\n"}))
		w.publish(unbased(w.secondChange()), there...).Want(1, "is not in the history of main")

		w.advance(files{"docs/b.md": "unrelated\n"})
		w.deliver(unbased(h), "created", there...)
		w.wantBranch(branch, h)
	})
}
