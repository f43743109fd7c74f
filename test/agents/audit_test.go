package agents

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/testrig"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/testforge"
)

// verify runs in a job of its own, on a fresh checkout of a commit.
func (w *world) verify(commit string, args ...string) testrig.Result {
	w.t.Helper()
	fresh := w.checkOut(gitrepo.At(w.t, w.t.TempDir()), commit)
	return binaries.Audit(w.t, fresh.Dir, w.readerEnv(), append([]string{"verify", "--handoff", w.handoff}, args...)...)
}

func (w *world) auditWithoutBrief(args ...string) testrig.Result {
	w.t.Helper()
	return binaries.Audit(w.t, w.checkout.Dir, w.readerEnv(), append([]string{"--out", w.handoff}, args...)...)
}

func TestEveryPhaseJudgesAFollowUpWithTheAgentsEarlierWork(t *testing.T) {
	onEachForge(t, func(t *testing.T, forge testforge.Forge) {
		w := newWorld(t, forge, "allow: [{path: docs/, ops: [add]}]\nlimits: {lines: 4}\nfollow-up: {pulls: any}\n")
		w.branch("topic", gitrepo.Files{"src/new.c": numbered(50)})
		pull := w.OpenPull("topic", "main", "Topic")
		w.ask(testforge.Person, pull, "@agent add a page").begin()
		w.checkout.Write(gitrepo.Files{"docs/b.md": "a\nb\nc\n"})
		w.audit().Want(0)
		w.publish().Want(0)

		agent := w.ask(testforge.Person, pull, "@agent reword it").begin().serve()
		head := w.outputs["base"]
		wantEqual(t, "base", head, w.Branches()["topic"])
		w.checkout.Write(gitrepo.Files{"docs/c.md": "d\ne\n"})
		agent.refuses("check", nil, "error[too-large]")
		w.auditWithoutBrief().Want(1, "error[too-large]")

		w.checkout.Remove("docs/c.md")
		w.checkout.Write(gitrepo.Files{"docs/b.md": "a\nb\nC\n"})
		w.checkout.Commit("The agent's own commit")
		agent.call("check", nil, "accepted")
		digest := w.auditWithoutBrief("--format", "json").Want(0).Report().Digest
		w.audit().Want(0, digest)
		w.verify(head).Want(0, digest)
		w.publish().Want(0)
		wantEqual(t, "the page", w.checkOut(gitrepo.At(t, t.TempDir()), w.Branches()["topic"]).Git("show", "HEAD:docs/b.md"), "a\nb\nC")
	})
}

func TestVerifyRunsNoCheckoutThatOnlyTheHandoffVouchesFor(t *testing.T) {
	t.Parallel()
	const checks = "setup: [{run: [sh, check.sh]}]\nvalidators: [{run: [sh, check.sh, '{proposals}']}]\n"
	for _, policy := range []string{mentionPolicy + checks, "comment:\n" + checks} {
		w, _ := onGitHub(t, policy, gitrepo.Files{"check.sh": "true\n"})
		other := w.branch("other", gitrepo.Files{"check.sh": "echo RAN; false\n"})
		head := w.branch("topic", gitrepo.Files{"docs/a.md": "new\n"})
		own, fork := w.OpenPull("topic", "main", "Topic"), w.OpenPullFromFork("theirs", other)
		for number, base := range map[int]string{own: head, fork: w.base, w.OpenIssue("Issue", "Text."): w.base} {
			w.ask(testforge.Person, number, "@agent go").begin().serve().call("add_comment", object{"body": "Done."})
			wantEqual(t, "the handoff's base", w.audit("--format", "json").Want(0).Report().Base, base)
			w.verify(base).Want(0)
			wantNotIn(t, w.verify(other).Want(1, "error[base]").Output(), "RAN")
		}
	}
}

func TestFlagsWinOverTheBriefAndNoTextIsLost(t *testing.T) {
	t.Parallel()
	w, _ := onGitHub(t, "allow: [docs/]\ncomment: {max: 2}\nresult: {schema: result.json}\n",
		gitrepo.Files{"result.json": resultSchema, ".github/other.yml": "allow: [src/]\n"})
	issue := w.OpenIssue("Typos", "Some.")
	agent := w.ask(testforge.Person, issue, "@agent go").begin().serve()
	w.checkout.Write(gitrepo.Files{"docs/b.md": "new\n"})
	agent.call("create_pull_request", object{"title": "From the tool", "body": "The tool's body."})
	agent.call("add_comment", object{"body": "The tool's comment."})
	agent.call("submit_result", object{"checked": 1})

	w.audit("--policy", ".github/other.yml").Want(1, "error[not-allowed]")
	w.audit("--result", filepath.Join(t.TempDir(), "absent.json")).Want(0)
	w.audit("--title", "From the flag", "--result", w.scratch(`{"checked": 7}`),
		"--proposals", w.scratch("```json\n[\n  {\"type\": \"add_comment\",\n   \"body\": \"The file's comment.\"}\n]\n```\n")).Want(0, "--result is used")
	w.publish().Want(0)
	wantEqual(t, "title", w.Pulls()[0].Title, "From the flag")
	wantIn(t, w.Pulls()[0].Body, "The tool's body.")
	wantIn(t, w.Comments(issue)[1].Body+w.Comments(issue)[2].Body, "The tool's comment.", "The file's comment.")
}

func TestTheContractsSelfCheckPutsOffTheResult(t *testing.T) {
	t.Parallel()
	repo := gitrepo.New(t, t.TempDir(), gitrepo.Files{".github/airlock.yml": "allow: [docs/]\nresult: {schema: result.json}\n", "result.json": resultSchema})
	contract := binaries.Audit(t, repo.Dir, nil, "prompt", "--proposals", "out.jsonl").Want(0).Stdout
	command := regexp.MustCompile(`(?m)^    audit (.*)$`).FindStringSubmatch(contract)[1]
	binaries.Audit(t, repo.Dir, nil, "prompt", "--proposals", "out.jsonl", "--tools").Want(0, "Grep,Glob", "Bash(audit "+command+")")

	repo.Write(gitrepo.Files{"docs/a.md": "new\n", "out.jsonl": `{"type": "create_pull_request", "title": "Add a page"}`})
	binaries.Audit(t, repo.Dir, nil, strings.Fields(command)...).Want(0, "the result is still to come")
	binaries.Audit(t, repo.Dir, nil, append(strings.Fields(command), "--out", t.TempDir())...).Want(1, "error[result]")
}
