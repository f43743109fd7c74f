//go:build e2e

package actions

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/testrig"
	"github.com/airlock/airlock/internal/testrig/gitea"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/testforge"
)

// way turns a workflow that ends in the publish action into the one to run.
type way func(workflow string) string

// viaReusable calls the reusable workflow with the publish action's inputs.
func viaReusable(workflow string) string {
	agent, publish, _ := strings.Cut(workflow, "\n  publish:\n")
	head, step, _ := strings.Cut(publish, "    steps:\n")
	_, inputs, _ := strings.Cut(step, "        with:\n")
	return fromFork(agent + "\n  publish:\n" + regexp.MustCompile(`(?m)^    (runs-on|timeout-minutes):.*\n`).ReplaceAllString(head, "") +
		"    uses: " + strings.Replace(airlockPin, "@", "/"+reusableWorkflow+"@", 1) + "\n" +
		"    with:\n" + regexp.MustCompile(`(?m)^    `).ReplaceAllString(inputs, ""))
}

func bothWays(t *testing.T, name string, test func(*testing.T, way)) {
	for wayName, through := range map[string]way{"action": func(workflow string) string { return workflow }, "reusable": viaReusable} {
		t.Run(name+"/"+wayName, func(t *testing.T) {
			t.Parallel()
			test(t, through)
		})
	}
}

// setUp is a user on Gitea with the files that audit init wrote.
type setUp struct {
	*user
	gitea    *gitea.Repo
	workflow string
}

// newSetUp runs audit init for a job, and adds lines to its policy.
func newSetUp(t *testing.T, job, policyLines string, allow ...string) setUp {
	dir, name := t.TempDir(), job
	policy := ".github/airlock/" + job + ".yml"
	if job == "change" {
		name, policy = "airlock", ".github/airlock.yml"
	}
	execute(t, dir, nil, append([]string{shared.get(t).audit, "init", "--job", job, "--action", airlockPin}, allow...)...).succeeds()
	repo := server.NewRepo(t)
	files := gitrepo.Files{policy: readFile(t, dir, policy) + policyLines, "docs/a.md": "Old.\n"}
	return setUp{newUser(t, repo, files), repo, readFile(t, dir, ".github/workflows", name+".yml")}
}

// get returns Gitea's own record of something, as its events carry it.
func (s setUp) get(format string, args ...any) (record map[string]any) {
	s.gitea.Call(http.MethodGet, fmt.Sprintf(format, args...), nil, &record)
	return record
}

func (s setUp) happens(action, sender string, records map[string]any) {
	s.event = records
	records["action"], records["sender"], records["repository"] = action, map[string]any{"login": sender}, s.get("")
}

// pushTopic commits files to a person's branch.
func (u *user) pushTopic(files gitrepo.Files) string {
	u.Git("checkout", "-q", "-B", "topic", cmp.Or(u.forge.Branches()["topic"], "main"))
	u.Write(files)
	head := u.Commit("A person's work")
	u.Git("push", "-q", u.forge.CloneURL(), "topic")
	u.Git("checkout", "-q", "main")
	return head
}

// ask comments on an issue or a pull request, and makes that the event.
func (s setUp) ask(login string, number int) {
	var comment map[string]any
	s.gitea.CallAs(login, http.MethodPost, fmt.Sprintf("/issues/%d/comments", number), map[string]any{"body": "@claude mend the typo"}, &comment)
	s.happens("created", login, map[string]any{"comment": comment, "issue": s.get("/issues/%d", number)})
}

// askOnPull opens a person's pull request, and asks there.
func (s setUp) askOnPull(login string) (number int, head string) {
	head = s.pushTopic(gitrepo.Files{"docs/b.md": "A tpyo.\n", "main.go": "package main\n"})
	number = s.forge.OpenPull("topic", "main", "A person's title")
	s.ask(login, number)
	return number, head
}

// wantAnswers requires that Airlock wrote one comment with each phrase, and no other.
func (u *user) wantAnswers(number int, phrases ...string) {
	u.t.Helper()
	answers := slices.DeleteFunc(u.forge.Comments(number), func(c testforge.Comment) bool { return c.Author != gitea.Bot })
	if !slices.EqualFunc(answers, phrases, func(c testforge.Comment, phrase string) bool { return strings.Contains(c.Body, phrase) }) {
		u.t.Errorf("the answers are %v, want %q", answers, phrases)
	}
}

func (s setUp) wantHead(head string) {
	s.t.Helper()
	if branches := s.forge.Branches(); len(branches) != 2 || branches["topic"] != head {
		s.t.Errorf("the branches are %v, want topic at %s", branches, head)
	}
}

const mends = `tool get_task | grep "mend the typo"
	sed -i s/tpyo/typo/ docs/b.md
	tool add_comment '{"body": "I mended it."}'
`

func TestMention(t *testing.T) {
	t.Parallel()
	bothWays(t, "a writer's comment adds one commit and one reply", func(t *testing.T, through way) {
		s := newSetUp(t, "mention", "", "docs/**")
		number, head := s.askOnPull(testforge.Person)
		s.act("issue_comment", through(s.workflow), mends).succeeds()

		s.Git("fetch", "-q", s.forge.CloneURL(), "topic")
		if parent, text := s.Git("rev-parse", "FETCH_HEAD^"), s.Git("show", "FETCH_HEAD:docs/b.md"); parent != head || text != "A typo." {
			t.Errorf("the commit sits on %s, not %s, or holds %q", parent, head, text)
		}
		if pulls := s.forge.Pulls(); len(pulls) != 1 || pulls[0].Title != "A person's title" {
			t.Errorf("the pull requests are %v", pulls)
		}
		s.wantAnswers(number, "I mended it.", s.Git("rev-parse", "--short=7", "FETCH_HEAD"))
	})

	bothWays(t, "a reader's comment adds nothing", func(t *testing.T, through way) {
		s := newSetUp(t, "mention", "", "docs/**")
		number, head := s.askOnPull(testforge.Reader)
		s.act("issue_comment", through(s.workflow), mends).fails("requester", "Downloaded publish").without("Run the agent")
		s.wantHead(head)
		s.wantAnswers(number)
	})

	bothWays(t, "a refused run and its failed re-run leave one status", func(t *testing.T, through way) {
		s := newSetUp(t, "mention", "", "docs/**")
		number, head := s.askOnPull(testforge.Person)
		s.act("issue_comment", through(s.workflow), mends+"echo >>main.go").fails().without("downloading")
		s.wantAnswers(number, "not-allowed")
		s.act("issue_comment", through(s.workflow), mends+"false").fails().without("downloading")
		s.wantAnswers(number, "failed")
		s.wantHead(head)
	})

	bothWays(t, "a comment that asks nothing starts nothing", func(t *testing.T, through way) {
		s := newSetUp(t, "mention", "", "docs/**")
		number, _ := s.askOnPull(testforge.Person)
		s.event["comment"].(map[string]any)["body"] = "Looks good."
		always := regexp.MustCompile(`(?m)^    if: \$\{\{ .*needs\.agent.*$`).ReplaceAllString(s.workflow, "    if: always()")
		if always == s.workflow {
			t.Fatal("the publishing job has no condition to replace")
		}
		s.act("issue_comment", through(always), mends).succeeds().without("Run the agent", "downloading")
		s.wantAnswers(number)
	})

	t.Run("a refusal in verify leaves a status", func(t *testing.T) {
		t.Parallel()
		s := newSetUp(t, "mention", "validators: [{run: [test, -e, .git/agent-was-here]}]\n", "docs/**")
		number, head := s.askOnPull(testforge.Person)
		s.act("issue_comment", viaReusable(s.workflow), mends+"touch .git/agent-was-here").fails("uploaded airlock-")
		s.wantAnswers(number, "validator")
		s.wantHead(head)
	})

	t.Run("a refusal in the preview leaves a status", func(t *testing.T) {
		t.Parallel()
		s := newSetUp(t, "mention", "verify: required\n", "docs/**")
		number, head := s.askOnPull(testforge.Person)
		s.act("issue_comment", viaReusable(s.workflow)+"      verify: false\n      environment: agents\n", mends).fails("uploaded airlock-")
		s.wantAnswers(number, "verify")
		s.wantHead(head)
	})

	t.Run("a handoff that cannot be downloaded leaves a status", func(t *testing.T) {
		t.Parallel()
		s := newSetUp(t, "mention", "", "docs/**")
		number, head := s.askOnPull(testforge.Person)
		s.env["TEST_ARTIFACTS_DOWN"] = "true"
		s.act("issue_comment", s.workflow, mends).fails("the handoff could not be downloaded")
		s.wantAnswers(number, "/actions/runs/")
		s.wantHead(head)
	})

	t.Run("a token that can push stops the agent's job", func(t *testing.T) {
		t.Parallel()
		s := newSetUp(t, "mention", "", "docs/**")
		_, head := s.askOnPull(testforge.Person)
		s.secrets["GITHUB_TOKEN"] = s.secrets["WRITE_TOKEN"]
		s.act("issue_comment", s.workflow, mends).fails("can push").without("Run the agent")
		s.wantHead(head)
	})
}

func TestTheOtherJobs(t *testing.T) {
	t.Parallel()
	bothWays(t, "a new issue is labelled", func(t *testing.T, through way) {
		s := newSetUp(t, "triage", "")
		s.gitea.Call(http.MethodPost, "/labels", map[string]any{"name": "bug", "color": "#ff0000"}, nil)
		number := s.forge.OpenIssue("A fault", "It crashes.")
		s.happens("opened", testforge.Person, map[string]any{"issue": s.get("/issues/%d", number)})
		s.act("issues", through(s.workflow), `tool get_task | grep "It crashes."
			tool add_labels '{"labels": ["bug"]}'
			tool add_comment '{"body": "Look at main.go."}'`).succeeds()

		s.wantAnswers(number, "Look at main.go.")
		if labels := s.forge.Issues()[0].Labels; !slices.Equal(labels, []string{"bug"}) {
			t.Errorf("the labels are %v", labels)
		}
	})

	bothWays(t, "a second push repeats no thread of the review", func(t *testing.T, through way) {
		s := newSetUp(t, "review", "")
		const divides = `tool get_diff | grep "var n"
			tool create_pull_request_review_comment '{"path": "main.go", "line": 3, "body": "This divides by zero."}'
			tool submit_pull_request_review '{"body": "I read it all."}'
		`
		want := []testforge.ReviewComment{{Path: "main.go", Side: "RIGHT", Line: 3, Body: "This divides by zero."}}
		review := func(action, head, agent string, reviews int) {
			pull := s.get("/pulls/1")
			pull["head"].(map[string]any)["sha"] = head // Gitea notes a push in the background
			s.happens(action, testforge.Person, map[string]any{"number": 1, "pull_request": pull})
			s.act("pull_request", through(s.workflow), agent).succeeds()
			var threads []testforge.ReviewComment
			for _, r := range s.forge.Reviews(1) {
				threads = append(threads, r.Comments...)
			}
			same := func(got, want testforge.ReviewComment) bool {
				return got.Path == want.Path && got.Line == want.Line && got.Side == want.Side && strings.HasPrefix(got.Body, want.Body)
			}
			if got := s.forge.Reviews(1); len(got) != reviews || !slices.EqualFunc(threads, want, same) {
				t.Fatalf("the reviews are %v, want %d with the threads %v", got, reviews, want)
			}
		}
		head := s.pushTopic(gitrepo.Files{"main.go": "package main\n\nvar n = 1 / 0\n"})
		s.forge.OpenPull("topic", "main", "Divide")
		review("opened", head, divides, 1)

		want = append(want, testforge.ReviewComment{Path: "other.go", Side: "RIGHT", Line: 1, Body: "This is another package."})
		review("synchronize", s.pushTopic(gitrepo.Files{"other.go": "package other\n"}),
			divides+`tool create_pull_request_review_comment '{"path": "other.go", "line": 1, "body": "This is another package."}'`, 2)
	})

	bothWays(t, "a docs change opens a pull request in a second repository", func(t *testing.T, through way) {
		home := newUser(t, server.NewRepo(t), gitrepo.Files{"main.go": "package main\n"})
		other := newUser(t, server.NewRepo(t), docs(""))
		home.act("push", through(workflow(t, "elsewhere")), `echo New. >"docs site/docs/a.md"
			tool check | grep docs/a.md`, "--var", "DOCS="+other.env["GITHUB_REPOSITORY"]).succeeds()
		other.wantPull("docs/a.md", home.env["GITHUB_REPOSITORY"]+"/actions/runs/")
		home.wantNothingPublished()
	})

	t.Run("an App's token reaches the second repository", func(t *testing.T) {
		t.Parallel()
		home := newUser(t, server.NewRepo(t), gitrepo.Files{"main.go": "package main\n"})
		other := newUser(t, server.NewRepo(t), docs("verify: required\n"))
		name := other.env["GITHUB_REPOSITORY"]
		asApp := viaReusable(workflow(t, "elsewhere")) + "      app-client-id: app\n    secrets:\n      app-private-key: ${{ secrets.WRITE_TOKEN }}\n"
		home.act("push", asApp, `echo New. >"docs site/docs/a.md"`, "--var", "DOCS="+name).succeeds("a token for " + name + ".")
		other.wantPull("docs/a.md")
	})

	t.Run("a change opens a pull request", func(t *testing.T) {
		t.Parallel()
		s := newSetUp(t, "change", "", "docs/**")
		const agent = allowedEdit + `tool get_task | grep -F 'docs/**'
			tool check
			tool create_pull_request '{"title": "Renew a", "body": "It was old."}'`

		s.event["inputs"] = map[string]any{"dry-run": "true"}
		s.act("workflow_dispatch", s.workflow, agent).succeeds("no changes").without("Downloaded publish")
		s.wantNothingPublished()

		s.event["inputs"] = map[string]any{"dry-run": "false"}
		s.act("workflow_dispatch", s.workflow, agent).succeeds()
		s.wantPull("docs/a.md", "Renew a\n", "It was old.")
	})

	t.Run("a later job gets the result and what was posted", func(t *testing.T) {
		t.Parallel()
		u := newUser(t, server.NewRepo(t), gitrepo.Files{
			".github/airlock.yml": "result: {schema: result.json}\ncomment:\nissue:\n", "result.json": `{"type": "object"}`,
		})
		u.forge.OpenIssue("A report", "")
		u.act("push", fromFork(workflow(t, "later")), `printf '{\r\n  "text": "one\\ntwo"\r\n}'`).
			succeeds(`later: "one\ntwo" [2] [`, "/issues/2", "/issues/1#issuecomment-")
	})
}

func TestTheWorkflowForGitea(t *testing.T) {
	t.Parallel()
	sample := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(readFile(t, testrig.Root(), "docs/gitea.md"))[1]
	u := newUser(t, server.NewRepo(t), docs(""))
	u.secrets["AIRLOCK_TOKEN"] = u.secrets["WRITE_TOKEN"]
	u.act("workflow_dispatch", repinned(sample), allowedEdit).succeeds("uploaded handoff").without("uploaded airlock-")
	u.wantPull("docs/a.md")
}
