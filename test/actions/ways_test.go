//go:build e2e

package actions

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/standin"
	"github.com/airlock/airlock/internal/testrig/testforge"
)

const (
	allowedEdit   = "echo New. >docs/a.md\n"
	forbiddenEdit = allowedEdit + "echo New. >main.go\n"
)

func docs(policy string) gitrepo.Files {
	return gitrepo.Files{".github/airlock.yml": "allow: [docs/*.md]\n" + policy, "docs/a.md": "Old.\n"}
}

func workflow(t *testing.T, name string) string {
	return readFile(t, "testdata/workflows", name+".yml")
}

func TestStepsBuildFromSource(t *testing.T) {
	t.Parallel()
	files := docs("")
	files["go.work"] = "not a workspace"
	u := newUser(t, server.NewRepo(t), files)
	u.airlock = copyProject(t).Dir
	u.env["GOFLAGS"] = "-mod=vendor"
	u.act("push", workflow(t, "steps"), allowedEdit).succeeds("Building audit from source", "Building publish from source")
	u.wantPull("docs/a.md")
}

func TestSteps(t *testing.T) {
	t.Parallel()
	steps := workflow(t, "steps")

	t.Run("opens the pull request and keeps the ledger", func(t *testing.T) {
		t.Parallel()
		u := newUser(t, server.NewRepo(t), docs(""))
		run := u.act("push", steps, allowedEdit).succeeds("Downloaded audit", "Downloaded publish", "for 1 days", "outputs created 1 ")
		u.wantPull("docs/a.md", `--it's "$(echo quoted)"`, "First line.\n\nSecond `line`.")

		head := regexp.MustCompile(`outputs created 1 (\w+)`).FindStringSubmatch(run.output)[1]
		ledgers := u.artifacts("airlock-ledger-*/ledger.jsonl")
		if len(ledgers) != 1 {
			t.Fatalf("the ledgers are %v, want one", ledgers)
		}
		execute(t, "", nil, shared.audit, "ledger", ledgers[0], "--head", head).succeeds()

		// The first attempt's artifact is still there, with the same digest.
		u.env["GITHUB_RUN_ATTEMPT"] = "2"
		u.act("push", steps, allowedEdit).succeeds("downloading 2 artifacts", "outputs none 1 ")
		u.wantPull("docs/a.md")
	})

	t.Run("no change is a success", func(t *testing.T) {
		t.Parallel()
		u := newUser(t, server.NewRepo(t), docs(""))
		u.act("push", steps, "").succeeds("outputs none  ")
		u.wantNothingPublished()
	})

	afterFailure := strings.NewReplacer("continue-on-error: true", "", "agent-outcome: ${{ steps.agent.outcome }}", "",
		"- id: audit", "- id: audit\n        if: always()").Replace(steps)
	for name, c := range map[string]struct{ workflow, agent, says string }{
		"a forbidden path":    {steps, forbiddenEdit, "not-allowed"},
		"the model's key":     {steps, "echo " + modelKey + " >docs/a.md", "Airlock%3A secret"},
		"a failed agent":      {steps, allowedEdit + "false", "Airlock%3A unfinished"},
		"a failed job":        {afterFailure, allowedEdit + "false", "Airlock%3A unfinished"},
		"a mistyped outcome":  {strings.Replace(steps, "steps.agent.outcome", "steps.other.outcome", 1), allowedEdit, "agent-outcome is empty"},
		"a mistyped mode":     {strings.Replace(steps, "    title:", "    mode: check\n          title:", 1), allowedEdit, "mode must be"},
		"a body given twice":  {strings.Replace(steps, "    title:", "    body-file: a\n          title:", 1), allowedEdit, "both set"},
		"verify of no digest": {strings.Replace(steps, "    title:", "    mode: verify\n          name: a\n          title:", 1), "", "verify needs digest"},
	} {
		t.Run(name+" uploads and opens nothing", func(t *testing.T) {
			t.Parallel()
			u := newUser(t, server.NewRepo(t), docs(""))
			u.act("push", c.workflow, c.agent).fails(c.says)
			u.wantNothingPublished()
			if uploaded := u.artifacts("*"); len(uploaded) > 0 {
				t.Errorf("uploaded %v", uploaded)
			}
		})
	}

	t.Run("a dropped output downloads nothing", func(t *testing.T) {
		t.Parallel()
		u := newUser(t, server.NewRepo(t), docs(""))
		u.act("push", strings.Replace(steps, "steps.audit.outputs.digest", "''", 1), allowedEdit).fails("uploaded airlock-", "digest is empty").without("downloading")
		for inputs, says := range map[string]string{
			`name: ""`:            "nothing says which handoff",
			`handoff: ""`:         "nothing says which handoff",
			`name: a, digest: ""`: "digest is empty",
			`digest: "*"`:         "not 64 hexadecimal digits",
		} {
			u.act("push", strings.Replace(workflow(t, "publish"), "INPUTS", inputs, 1), "").fails(says).without("downloading")
		}
		u.act("push", strings.Replace(workflow(t, "publish"), "INPUTS", "name: other", 1), "").fails("downloading 0 artifacts", "no such handoff")
		u.wantNothingPublished()

		// Re-running only the failed job finds the first attempt's artifact.
		digest := strings.Split(filepath.Base(u.artifacts("*")[0]), "-")[1]
		u.env["GITHUB_RUN_ATTEMPT"] = "2"
		again := strings.Replace(workflow(t, "publish"), "INPUTS", "digest: '"+digest+"', dry-run: DRY", 1)
		u.act("push", strings.Replace(again, "DRY", "'yes'", 1), "").fails("dry-run must be true or false")
		u.act("push", strings.Replace(again, "DRY", "true", 1), "").succeeds().without("uploaded")
		u.wantNothingPublished()
		u.act("push", strings.Replace(again, "DRY", "''", 1), "").succeeds()
		u.wantPull("docs/a.md")
	})

	t.Run("a matrix pairs by name", func(t *testing.T) {
		t.Parallel()
		u := newUser(t, server.NewRepo(t), docs(""))
		for _, attempt := range []string{"1", "2"} {
			u.env["GITHUB_RUN_ATTEMPT"] = attempt
			u.act("push", workflow(t, "matrix"), "").succeeds()
			pulls := u.forge.Pulls()
			if len(pulls) != 2 {
				t.Fatalf("%d pull requests, want 2", len(pulls))
			}
			for _, pull := range pulls {
				page := "docs/" + pull.Head[len(pull.Head)-1:] + ".md"
				if got := u.changed(pull); got != page || u.Git("show", "FETCH_HEAD:"+page) != "Attempt "+attempt+"." {
					t.Errorf("%s changes %s, and should hold attempt %s of %s", pull.Head, got, attempt, page)
				}
			}
		}
	})

	t.Run("a re-run of the failed jobs takes each name's latest attempt", func(t *testing.T) {
		t.Parallel()
		u := newUser(t, server.NewRepo(t), docs(""))
		for _, attempt := range []string{"2", "10", "9"} {
			u.env["GITHUB_RUN_ATTEMPT"] = attempt
			u.act("push", workflow(t, "matrix"), "", "--job", "agent", "--matrix", "page:a").succeeds()
		}
		u.env["GITHUB_RUN_ATTEMPT"] = "11"
		u.act("push", strings.Replace(workflow(t, "publish"), "INPUTS", "name: docs/*", 1), "").succeeds("downloading 3 artifacts")
		u.wantPull("docs/a.md")
		if got := u.Git("show", "FETCH_HEAD:docs/a.md"); got != "Attempt 10." {
			t.Errorf("published %q", got)
		}
	})

	t.Run("two legs with one name lose no work", func(t *testing.T) {
		t.Parallel()
		u := newUser(t, server.NewRepo(t), docs(""))
		u.act("push", strings.ReplaceAll(workflow(t, "matrix"), "docs/?", "docs/*"), "").fails("already exists")
	})

	t.Run("a folder takes the artifact's place", func(t *testing.T) {
		t.Parallel()
		u := newUser(t, server.NewRepo(t), docs(""))
		u.act("push", workflow(t, "folder"), allowedEdit).succeeds().without("uploaded", "downloading")
		u.wantPull("docs/a.md")
	})
}

func TestInsideACompositeAction(t *testing.T) {
	t.Parallel()
	u := newUser(t, server.NewRepo(t), docs(""))
	const result = `echo '{"title": "Renew a"}' >result.json`
	u.act("push", workflow(t, "composite"), forbiddenEdit+result).fails("not-allowed")
	u.wantNothingPublished()

	run := u.act("push", workflow(t, "composite"), allowedEdit+"audit\n"+result).succeeds("/pulls/1")
	u.wantPull("docs/a.md", "Renew a")
	if n := strings.Count(run.output, "Downloaded audit"); n != 1 {
		t.Errorf("audit was installed %d times in one job", n)
	}
}

// openPullRequest opens a person's pull request, and makes that the event.
func (u *user) openPullRequest(files gitrepo.Files) (number int, head string) {
	head = u.pushTopic(files)
	number = u.forge.OpenPull("topic", "main", "A person's title")
	u.event["action"], u.event["number"], u.event["sender"] = "opened", number, map[string]any{"login": testforge.Person}
	u.event["pull_request"] = map[string]any{
		"number": number,
		"base":   map[string]any{"ref": "main", "sha": u.Head()},
		"head":   map[string]any{"ref": "topic", "sha": head, "repo": u.event["repository"]},
	}
	return number, head
}

func TestReusableWorkflow(t *testing.T) {
	t.Parallel()
	reusable := fromFork(workflow(t, "reusable"))
	const rerun = "fresh runner"

	t.Run("verifies and opens the pull request", func(t *testing.T) {
		t.Parallel()
		u := newUser(t, server.NewRepo(t), docs("verify: required\nvalidators: [{run: [grep, New, docs/a.md]}]\n"))
		u.act("push", reusable, forbiddenEdit).fails("not-allowed")
		u.act("push", workflow(t, "reusable"), allowedEdit).fails("set airlock-repository and airlock-ref")
		u.act("push", strings.Replace(reusable, "environment: agents", "verify: false", 1), allowedEdit).fails("Airlock%3A verify")
		u.act("push", strings.Replace(reusable, "environment: agents", "dry-run: true", 1), allowedEdit).succeeds("outputs accepted  .")
		u.wantNothingPublished()

		u.act("push", reusable, allowedEdit).succeeds("outputs accepted created 1.").without("let this run through")
		u.wantPull("docs/a.md", rerun)
	})

	t.Run("a validator that passed only in the agent's job stops it", func(t *testing.T) {
		t.Parallel()
		u := newUser(t, server.NewRepo(t), docs("validators: [{run: [test, -e, .git/agent-was-here]}]\n"))
		run := u.act("push", reusable, allowedEdit+"touch .git/agent-was-here").fails("uploaded airlock-", "Airlock%3A validator")
		if n := strings.Count(run.output, "| downloading"); n != 1 {
			t.Errorf("the handoff was downloaded %d times, want only by verify", n)
		}
		u.wantNothingPublished()
	})

	t.Run("follows up as an App", func(t *testing.T) {
		t.Parallel()
		github := standin.Start(t, t.TempDir())
		u := newUser(t, github, docs("follow-up:\n"))
		u.secrets["WRITE_TOKEN"] = github.Token(standin.App)
		asApp := strings.NewReplacer("      token:", "      app-private-key:", "environment:", "app-client-id: app\n      environment:").Replace(reusable)
		u.act("push", asApp, allowedEdit).succeeds("outputs accepted created 1.")

		head := u.wantPull("docs/a.md").HeadSHA
		u.act("push", strings.NewReplacer(
			"# v7.0.1", "\n        with: {ref: '"+head+"'}",
			"- id: audit", "- id: audit\n        with: {base: '"+head+"'}",
			"environment:", "pull: '1'\n      base: '"+head+"'\n      environment:",
		).Replace(asApp), "echo New. >docs/b.md").succeeds("outputs accepted updated 1.")
		if added := github.Bare.Git("diff", "--name-only", head, github.Pulls()[0].HeadSHA); added != "docs/b.md" {
			t.Errorf("the follow-up changes %q", added)
		}
	})

	t.Run("verify runs nothing from a base that the agent's job chose", func(t *testing.T) {
		t.Parallel()
		u := newUser(t, server.NewRepo(t), gitrepo.Files{".github/airlock.yml": "issue:\nvalidators: [{run: [sh, check.sh]}]\n", "check.sh": "false\n"})
		u.Git("checkout", "-q", "-b", "other")
		u.Write(gitrepo.Files{"check.sh": "true\n"})
		other := u.Commit("Pass anything")
		u.Git("push", "-q", u.forge.CloneURL(), "other")
		u.Git("checkout", "-q", "main")
		u.act("push", strings.NewReplacer(
			"# v7.0.1", "\n        with: {ref: '"+other+"'}",
			"- id: audit", "- id: audit\n        with: {base: '"+other+`', proposals: '{"type": "create_issue", "title": "A", "body": "B"}'}`,
		).Replace(reusable), "").fails("uploaded airlock-", "Airlock%3A base")
		if issues := u.forge.Issues(); len(issues) > 0 {
			t.Errorf("the issues are %v", issues)
		}
	})

	t.Run("reviews from a checkout of the merge commit", func(t *testing.T) {
		t.Parallel()
		u := newUser(t, server.NewRepo(t), gitrepo.Files{".github/airlock.yml": "comment:\nvalidators: [{run: [test, -e, main.go]}]\n"})
		number, _ := u.openPullRequest(gitrepo.Files{"main.go": "package main\n"})
		merge := u.Git("commit-tree", "-p", "main", "-p", "topic", "-m", "Merge", "topic^{tree}")
		u.Git("push", "-q", u.forge.CloneURL(), merge+":refs/heads/merge")
		u.Git("checkout", "-q", merge)
		proposes := "- id: audit\n        with: {proposals: '" + `{"type": "add_comment", "body": "Fine."}` + "'}"
		u.act("pull_request", strings.NewReplacer("on: push", "on: pull_request", "- id: audit", proposes).Replace(reusable), "").succeeds()
		u.wantAnswers(number, "Fine.")
	})

	t.Run("adds an approved commit to a person's pull request", func(t *testing.T) {
		t.Parallel()
		github := standin.Start(t, t.TempDir())
		github.Configure(func(s *standin.Settings) {
			s.Environments = map[string]standin.Environment{"agents": {Reviewers: []string{"octocat"}}}
		})
		u := newUser(t, github, docs("follow-up: {pulls: any}\nverify: required\npull-request: {approval: required, signed: true}\nstatus:\n"))
		run := github.AddRun(time.Now())
		u.env["GITHUB_RUN_ID"] = strconv.FormatInt(run, 10)
		number, head := u.openPullRequest(gitrepo.Files{"main.go": "package main\n"})
		prepared := strings.NewReplacer(
			"on: push", "on: pull_request",
			"      - uses: actions/checkout", "      - {id: prepare, uses: "+airlockPin+", with: {mode: prepare}}\n      - uses: actions/checkout",
			"# v7.0.1", "\n        with: {ref: '${{ steps.prepare.outputs.base }}'}",
		).Replace(reusable)

		u.act("pull_request", prepared, allowedEdit).fails("let this run through", "nobody approved")
		if comments := github.Comments(number); len(comments) != 1 || !strings.Contains(comments[0].Body, "approval") {
			t.Errorf("the comments are %v, want one status", comments)
		}
		digest := strings.Split(filepath.Base(u.artifacts("*")[0]), "-")[1]
		github.Approve(run, standin.Approval{Login: "octocat", Environment: "agents", Comment: digest})
		u.act("pull_request", prepared, allowedEdit).succeeds("outputs accepted updated 1.", "pull-request-commits-verified=true")
		if added := github.Bare.Git("log", "--format=", "--name-only", head+"..topic"); added != "docs/a.md" || len(github.Comments(number)) != 1 {
			t.Errorf("the agent added %q, and the comments are %v", added, github.Comments(number))
		}
	})

	// Gitea has no approvals, so this runs on the stand-in.
	t.Run("waits for approval of the digest", func(t *testing.T) {
		t.Parallel()
		github := standin.Start(t, t.TempDir())
		github.Configure(func(s *standin.Settings) {
			s.Environments = map[string]standin.Environment{"agents": {Reviewers: []string{"octocat"}}}
		})
		u := newUser(t, github, docs("expires: 3d\npull-request: {approval: required}\n"))
		run := github.AddRun(time.Now())
		u.env["GITHUB_RUN_ID"] = strconv.FormatInt(run, 10)

		waited := u.act("push", reusable, allowedEdit).fails("for 3 days", "let this run through", "nobody approved")
		u.wantNothingPublished()
		artifact := u.artifacts("*")[0]
		digest := strings.Split(filepath.Base(artifact), "-")[1]
		waited.fails("Summary", digest)
		check(t, os.RemoveAll(artifact))

		github.Approve(run, standin.Approval{Login: "octocat", Environment: "agents", Comment: digest})
		u.act("push", reusable, allowedEdit).succeeds("outputs accepted created 1.")
		u.wantPull("docs/a.md", "octocat")
	})
}
