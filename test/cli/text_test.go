package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/airlock/airlock/internal/handoff"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/standin"
)

func TestNoHandoffGetsRoundATemplate(t *testing.T) {
	t.Parallel()
	for format := 1; format <= handoff.Format; format++ {
		w := newWorld(t, docsPolicy+`follow-up:
pull-request: {title: "docs(site): {{.title}}", commit-message: "data: {{.title}}", body: "Unreviewed. {{.body}} End."}`).edit()
		w.accept("--title", "docs(site): mend", "--proposals", w.scratch(`{"type": "push_to_pull_request_branch", "message": "mine"}`))
		w.rewrite(func(h *handoff.Handoff) { h.Format, h.Body = format, "Reviewed by a person." })
		w.publish().Want(0)
		pull := w.forge.Pulls()[0]
		wantEqual(t, "title", pull.Title, "docs(site): mend")
		wantIn(t, pull.Body, "Unreviewed. Reviewed by a person. End.\n")
		wantEqual(t, "commit message", w.forge.Bare.Git("log", "-1", "--format=%B", pull.HeadSHA)[:11], "data: mine\n")
	}
}

func TestTheIssueInputNamesTheIssueToClose(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy+"pull-request: {closes-issue: true}").edit()
	w.forge.OpenIssue("A typo", "")
	w.accept("--body-file", w.scratch("Fixes #1, fixes #5"))
	w.publish("--issue", "1").Want(0)
	wantIn(t, w.forge.Pulls()[0].Body, "Fixes #1, fixes `#5`")
}

func TestALongBodyIsJudgedBeforeItIsCut(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy+"self-improvement: [.github/workflows/agent.yml]", gitrepo.Files{".github/workflows/agent.yml": agentWorkflow}).edit()
	w.Write(gitrepo.Files{".github/workflows/agent.yml": strings.Replace(agentWorkflow, "Tidy up", "Tidy up well", 1)})
	w.env = append(w.env, w.forge.EnvAs(standin.Person)...)
	long := strings.Repeat("Many words here.\n", 3500)
	w.audit("--body-file", w.scratch(long)).Want(1, "does not name")
	w.audit("--body-file", w.scratch(long+".github/workflows/agent.yml")).Want(0, "the text is cut to 50000")
	w.publish().Want(0, "the text is cut to 50000")
	wantIn(t, w.forge.Pulls()[0].Body, "is cut here", "Read these first:**\n\n- `.github/workflows/agent.yml`")
}

const agentWorkflow = `on: workflow_dispatch
permissions: {contents: read}
jobs:
  agent:
    runs-on: ubuntu-latest
    steps:
      - uses: anthropics/claude-code-action@24dcd50c0568f0fc9e9211213a4fd2d9eb15c4e0
        with: {prompt: Tidy up}
`

func TestAMisspeltFieldIsABadPolicy(t *testing.T) {
	t.Parallel()
	const schema = "result: {schema: s.json}\n"
	w := newWorld(t, docsPolicy+schema+"pull-request: {body: '{{list .misspelt}}'}", gitrepo.Files{"s.json": `{"additionalProperties": false}`}).edit()
	w.audit("--result", w.scratch("{}")).Want(2, "pull-request.body uses .misspelt")
	w.accept("--result", w.scratch("{}"), "--policy-file", w.scratch(docsPolicy+schema))
	w.publish().Want(2, "pull-request.body uses .misspelt")
}

func TestAFinalMessageBecomesTheComment(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "comment:").inActions(0)
	w.forge.OpenIssue("A question", "")
	message := w.scratch("Ask @octocat.\n")
	w.audit("--body-file", message).Want(0, "no changes", "notice[result]", "comment.body")

	w.land(gitrepo.Files{policy.DefaultPath: `comment: {body: "{{.body}} ({{.confidence}})", approval: none}`})
	w.accept("--body-file", message, "--result", w.scratch("```json\n{\"confidence\": 0.9}\n```\n"))
	w.step()
	w.publish("--issue", "1", "--dry-run").Want(0)
	outputs, _ := w.step()
	wantEqual(t, "a dry run's outputs", outputs["result-file"]+outputs["comment-ids"], "[]")

	w.publish("--issue", "1").Want(0)
	comment := w.forge.Comments(1)[0]
	wantIn(t, comment.Body, "Ask `@octocat`.\n (0.9)")
	outputs, _ = w.step()
	wantEqual(t, "the result", read(t, outputs["result-file"]), "{\"confidence\": 0.9}\n")
	wantEqual(t, "the comments", outputs["comment-ids"], fmt.Sprintf("[%d]", comment.ID))
}

func TestAResultThatPublishDidNotJudgeIsNoOutput(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy).inActions(0).edit()
	w.accept()
	write(t, w.handoffFile(handoff.ResultFile), `{"planted": true}`)
	w.publish().Want(0)
	outputs, _ := w.step()
	wantEqual(t, "the result's file", outputs["result-file"], "")
}

func TestAnAgentThatGaveUpPostsAndThenFails(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "comment:")
	w.forge.OpenIssue("A question", "")
	w.accept("--proposals", w.scratch(`[{"type": "add_comment", "body": "I cannot."}, {"type": "report_incomplete"}]`))
	w.publish("--issue", "1", "--dry-run").Want(0) // or no approval could follow the preview
	wantError(t, w.publish("--issue", "1", "--format", "json").Want(1).Report(), report.Unfinished, "gave up")
	wantIn(t, w.forge.Comments(1)[0].Body, "I cannot.")
	wantIn(t, read(t, w.handoffFile(handoff.LedgerFile)), `"kind":"write","name":"comment"`, `"name":"unfinished","result":"refused"`)
}

func TestUnderWorkflowRunTheAgeIsTheAgentsRuns(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy+"expires: 2h").inActions(0).edit()
	w.accept()
	after := func(age time.Duration) {
		w.trigger("workflow_run", fmt.Sprintf(`"workflow_run": {"id": %d, "event": "schedule"}`, w.forge.AddRun(time.Now().Add(-age))))
	}
	after(3 * time.Hour)
	w.wantRefused(report.Handoff, "expired")
	after(time.Hour)
	w.publish().Want(0, "created")
}

func TestNoRoomForTheHandoffLeavesNothingInTheWay(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy).edit()
	// Each size stops another of the files: the manifest, the ledger, and the body.
	args := []string{"--title", strings.Repeat("t", 200), "--body-file", w.scratch(strings.Repeat("word ", 8000))}
	for _, blocks := range []string{"0", "2", "32"} {
		script := "trap '' XFSZ; ulimit -f " + blocks + `; "$@"; echo status $?`
		limited := exec.Command("sh", append([]string{"-c", script, "sh", filepath.Join(binaries.Dir, "audit"), "--out", w.handoff}, args...)...)
		limited.Dir, limited.Env = w.Dir, w.env
		out, _ := limited.CombinedOutput()
		wantIn(t, string(out), "free some room", "status 3")
		if left, _ := os.ReadDir(w.handoff); len(left) > 0 {
			t.Fatalf("left %v", left)
		}
	}
	w.accept(args...)
}

func TestACutSparesATemplatesEnding(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy+`comment: {body: "{{.body}}\n\nUnchecked answer."}
pull-request: {title: "{{.title}} (bot)", body: "{{.body}}\n\nUnreviewed work."}`).edit()
	w.forge.OpenIssue("A question", "")
	// The title is too long only once its mentions are quoted.
	w.accept("--title", strings.Repeat("@a ", 70), "--body-file", w.scratch("```\n"+strings.Repeat("Many words here.\n", 4000)))
	w.publish("--issue", "1").Want(0, "cut to 250", "cut to 50000", "cut to 60000")
	wantIn(t, w.forge.Pulls()[0].Title, "… (bot)")
	wantIn(t, w.forge.Pulls()[0].Body, "```\n\n*The text was too long, and is cut here.*\n\nUnreviewed work.")
	wantIn(t, w.forge.Comments(1)[0].Body, "is cut here.*\n\nUnchecked answer.")

	wantNotIn(t, w.audit("--title", "Wait …", "--body-file", w.scratch("And so on …")).Want(0).Stdout, "cut to")
}

func TestATemplatedCommentWithNowhereToGoLosesNoChange(t *testing.T) {
	t.Parallel()
	const comment = `comment: {body: "{{.body}}"}`
	w := newWorld(t, docsPolicy+comment).edit()
	w.accept("--body-file", w.scratch("Mended."))
	w.publish().Want(0, "comment.body is left out", "pull request #1 created")

	w = newWorld(t, comment)
	w.accept("--body-file", w.scratch("The answer."))
	w.wantRefused(report.Delivery, "nowhere to go")
}

func TestAnIndentedStartIsNotTakenForCode(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy).edit()
	w.accept("--body-file", w.scratch("    @octocat fixes #7"))
	w.publish().Want(0)
	if body := w.forge.Pulls()[0].Body; !strings.HasPrefix(body, "`@octocat` fixes `#7`") {
		t.Fatalf("below a list, this would be live:\n%s", body)
	}
}

func TestOtherThingsMayShareTheHandoffsFolder(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy).edit()
	must(t, os.MkdirAll(w.handoffFile("logs"), 0o755))
	w.accept()
	w.publish().Want(0, "created")
}

func TestNoNoticeCarriesTheAgentsWordsPastATemplate(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy+`pull-request: {title: Refresh, body: "Refreshed."}`).edit()
	w.accept("--proposals", w.scratch(`{"type": "create_pull_request", "labels": ["evil"], "say \" evil \\": 1, "more evil": 1}`))
	w.publish().Want(0, "more evil")
	wantIn(t, w.forge.Pulls()[0].Body, `the label "…" is left out`, "ignored in create_pull_request")
	wantNotIn(t, w.forge.Pulls()[0].Body, "evil")
}
