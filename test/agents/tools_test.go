package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/standin"
	"github.com/airlock/airlock/internal/testrig/testforge"
)

const resultSchema = `{"type": "object", "required": ["checked"], "properties": {"checked": {"type": "integer"}}}`

func (s tools) names() string {
	listed, err := s.ListTools(s.t.Context(), nil)
	must(s.t, err)
	var names []string
	for _, tool := range listed.Tools {
		names = append(names, tool.Name)
	}
	return strings.Join(slices.Sorted(slices.Values(names)), " ")
}

func TestABadCallNamesItsFixAndRecordsNothing(t *testing.T) {
	t.Parallel()
	w, server := onGitHub(t, "comment:\nlabels: {allowed: [bug, 'area/*']}\n")
	issue := w.OpenIssue("Crash", "It crashes.")
	w.CreateLabels("bug")
	agent := w.ask(testforge.Outsider, issue, "Any news?").begin().serve()
	server.ClearRequests()
	wantEqual(t, "tools", agent.names(), "add_comment add_labels check get_diff get_task missing_data missing_tool noop report_incomplete")

	agent.refuses("create_issue", object{"title": "a", "body": "b"})
	agent.refuses("get_diff", nil, "no pull request")
	agent.refuses("get_task", object{"page": 9}, "the last page is 1")
	agent.refuses("add_comment", nil, "has no body", "fix: give it body")
	agent.refuses("add_comment", object{"body": []int{1}}, "write it as a JSON string")
	wantNotIn(t, agent.refuses("add_comment", object{"body": "Use " + credential}, "error[secret]"), credential)
	agent.refuses("add_labels", object{"labels": []string{"urgent"}}, "bug, area/*")
	if _, err := os.Stat(filepath.Join(w.brief, "proposals.jsonl")); err == nil {
		t.Fatal("a bad call was recorded")
	}

	agent.call("add_labels", object{"labels": []string{"bug", "urgent"}, "type": "create_issue"}, `"urgent" is left out`, "Recorded")
	wantNotIn(t, agent.call("add_comment", object{"body": "Seen."}), "urgent")
	w.serve().call("add_comment", object{"body": "Seen."}, "Recorded") // retried, on a server that has started again
	agent.refuses("add_comment", object{"body": "And more."}, "the policy allows 1")
	agent.call("check", nil, "accepted")
	wantEqual(t, "the server's requests", len(server.Requests()), 0)

	w.audit().Want(0)
	w.publish().Want(0)
	wantEqual(t, "comments", len(w.Comments(issue)), 2)
	wantEqual(t, "labels", fmt.Sprint(w.Labels(issue)), "[bug]")
}

func TestParallelCallsKeepToTheCap(t *testing.T) {
	t.Parallel()
	w, _ := onGitHub(t, "issue: {max: 10}\n")
	agent := w.begin().serve()
	var calls sync.WaitGroup
	var recorded atomic.Int32
	for i := range 30 {
		calls.Go(func() {
			if _, refused := agent.try("create_issue", object{"title": fmt.Sprint("Issue ", i), "body": "Text."}); !refused {
				recorded.Add(1)
			}
		})
		calls.Go(func() {
			if answer, refused := agent.try("check", nil); refused {
				t.Error(answer)
			}
		})
	}
	calls.Wait()
	wantEqual(t, "recorded", recorded.Load(), 10)
	w.audit().Want(0)
	w.publish().Want(0)
	wantEqual(t, "issues", len(w.Issues()), 10)
}

func TestAReviewIsHeldToTheDiffAndTheThreadsOfTheBrief(t *testing.T) {
	onEachForge(t, func(t *testing.T, forge testforge.Forge) {
		w := newWorld(t, forge, "review: {replies: 2, resolve: true}\n")
		w.branch("topic", gitrepo.Files{"src/main.c": strings.NewReplacer("line 10\n", "ten\n", "line 30\n", "").Replace(numbered(40))})
		pull := w.OpenPull("topic", "main", "Topic")
		theirs := w.StartThread(pull, "src/main.c", 9, "Why? <!-- HIDDEN -->")
		agent := w.ask(testforge.Person, pull, "@agent review").begin().serve()
		wantNotIn(t, agent.call("get_task", nil, "## Review thread "+theirs.ID, "maintainer> Why?", `data> "src/main.c"`), "HIDDEN", "You began")

		const inline = "create_pull_request_review_comment"
		agent.refuses(inline, object{"path": "src/main.c", "line": 25, "body": "x"}, "would do are 27 to 32, 7 to 13")
		agent.refuses(inline, object{"path": "src/main.c", "start_line": 10, "line": 28, "body": "x"}, "in one hunk")
		agent.refuses(inline, object{"path": "src/main.c", "line": 29, "side": "LEFT", "body": "x"}, "deleted lines that would do are 30 to 30")
		agent.refuses(inline, object{"path": "docs/a.md", "line": 1, "body": "x"}, "does not change")
		agent.refuses("reply_to_pull_request_review_comment", object{"comment_id": 999999, "body": "x"}, "no review thread has")
		agent.refuses("resolve_pull_request_review_thread", object{"thread_id": theirs.ID}, "that you began")
		agent.call(inline, object{"path": "src/main.c", "line": 13, "body": "On the edge."})
		agent.call(inline, object{"path": "src/main.c", "line": 30, "side": "LEFT", "body": "Gone."})
		agent.call("reply_to_pull_request_review_comment", object{"comment_id": theirs.Comments[0].ID, "body": "Because."})
		agent.call("submit_pull_request_review", object{"body": "First thoughts."})
		agent.call("submit_pull_request_review", object{"body": "Second thoughts."})
		w.audit().Want(0)
		w.publish().Want(0)

		reviews := fmt.Sprint(w.Reviews(pull))
		wantIn(t, reviews, "Second thoughts.")
		wantNotIn(t, reviews, "First thoughts.")
		threads := w.Threads(pull)
		wantEqual(t, "threads", len(threads), 3)
		wantIn(t, threads[0].Comments[1].Body, "Because.")

		agent = w.ask(testforge.Person, pull, "@agent look again").begin().serve()
		_, canResolve := forge.(*standin.Server) // Gitea cannot
		wantEqual(t, "offered", strings.Contains(agent.call("get_task", nil, "outsider> On the edge."), "may resolve it"), canResolve)
		_, refused := agent.try("resolve_pull_request_review_thread", object{"thread_id": threads[1].ID})
		wantEqual(t, "resolved", !refused, canResolve)
	})
}

func TestCheckPutsOffTheResultAndRunsNoneOfTheAgentsCode(t *testing.T) {
	t.Parallel()
	ran := filepath.Join(t.TempDir(), "ran")
	w, _ := onGitHub(t, `
allow: [docs/]
result: {schema: result.json}
pull-request: {title-match: '^docs:'}
validators:
  - {name: reads, run: [sh, polite.sh, "{diff}"]}
  - {name: runs, run: [sh, build.sh]}
`, gitrepo.Files{"result.json": resultSchema, "polite.sh": "! grep rude \"$1\"\n", "build.sh": "touch " + ran + "\n"})
	agent := w.begin().serve()

	w.checkout.Write(gitrepo.Files{"docs/a.md": "one \n", "src/main.c": "\n"})
	agent.refuses("check", nil, "error[not-allowed] src/main.c", "error[whitespace] docs/a.md:1")
	w.checkout.Git("checkout", "src/main.c")
	w.checkout.Write(gitrepo.Files{"docs/a.md": "rude\n"})
	agent.refuses("check", nil, "error[validator]", "+rude")
	w.checkout.Write(gitrepo.Files{"docs/a.md": "kind\n"})
	agent.call("check", nil, "accepted", "the result is still to come", `"runs" runs the changed tree`)
	if _, err := os.Stat(ran); err == nil {
		t.Fatal("check ran the changed tree")
	}
	w.audit().Want(1, "error[result]")

	agent.refuses("submit_result", object{"checked": "all"}, "/checked")
	agent.call("submit_result", object{"checked": 1})
	agent.call("submit_result", object{"checked": 2})
	agent.refuses("create_pull_request", object{"title": "Mend"}, "does not match ^docs:")
	agent.call("create_pull_request", object{"title": "docs: first", "body": "Text."})
	agent.call("create_pull_request", object{"title": "docs: second", "body": "Text."})
	wantNotIn(t, agent.call("check", nil), "still to come")
	w.audit().Want(0)
	wantIn(t, read(t, filepath.Join(w.handoff, "handoff.json")), `\"checked\":2`)
	w.publish().Want(0)
	wantEqual(t, "title", w.Pulls()[0].Title, "docs: second")
}

func TestAResultThatIsNoObjectIsOneArgument(t *testing.T) {
	t.Parallel()
	w, _ := onGitHub(t, "comment:\nresult: {schema: result.json}\n", gitrepo.Files{"result.json": `{"type": "array", "items": {"type": "integer"}}`})
	agent := w.begin().serve()
	agent.refuses("submit_result", nil, "give the whole result as result")
	agent.refuses("submit_result", object{"result": `["a"]`}, "/0")
	agent.call("submit_result", object{"result": "[1]"})
	agent.call("submit_result", object{"result": []int{2}})
	wantEqual(t, "result", read(t, filepath.Join(w.brief, "result.json")), "[2]")
}

func TestCheckLikeAuditSetsAsideWhatClaudesActionRestores(t *testing.T) {
	t.Parallel()
	w, _ := onGitHub(t, mentionPolicy, gitrepo.Files{"CLAUDE.md": "On main.\n"})
	w.branch("topic", gitrepo.Files{"CLAUDE.md": "On the branch.\n"})
	w.ask(testforge.Person, w.OpenPull("topic", "main", "Topic"), "@claude go").begin()
	w.checkout.Git("fetch", "-q", "--depth=1", w.CloneURL(), "main:refs/remotes/origin/main")
	w.checkout.Write(gitrepo.Files{"CLAUDE.md": "On main.\n", "docs/b.md": "new\n"})
	w.audit().Want(0, "accepted: 1 file")
	w.serve().call("check", nil, "accepted: 1 file")
}
