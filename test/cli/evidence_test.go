package cli_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/handoff"
	"github.com/airlock/airlock/internal/handoff/compose"
	"github.com/airlock/airlock/internal/handoff/ledger"
	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
)

// card returns the step summary of a dry run.
func (w *world) card(args ...string) string {
	w.t.Helper()
	w.step()
	w.publish(append(args, "--dry-run")...).Want(0, "needs approval")
	_, summary := w.step()
	return summary
}

// rewrite has the agent's job write the handoff itself.
func (w *world) rewrite(edit func(*handoff.Handoff)) {
	w.t.Helper()
	h, err := handoff.Read(w.handoff, plumbing.NewHash(w.base))
	must(w.t, err)
	edit(h)
	must(w.t, compose.Write(h, w.handoff))
}

func wantWhole(t *testing.T, summary string) {
	t.Helper()
	if strings.Contains(summary, "does not fit in a step summary") {
		t.Fatalf("the summary was cut at %d bytes", len(summary))
	}
}

func TestTheCardShowsAllThatWillBeWritten(t *testing.T) {
	t.Parallel()
	w := newWorld(t, approvalPolicy+`
pull-request: {allowed-labels: [automerge], commit-message: "{{.message}}"}
comment: {}
issue: {allowed-labels: [urgent]}
review: {}
`).inActions(0).edit()
	w.land(gitrepo.Files{"docs/b.md": "new\n"})
	w.Git("push", "-q", w.forge.CloneURL(), "HEAD:refs/heads/old")
	w.forge.OpenPull("main", "old", "A feature")
	w.accept("--result", w.scratch(`{"message": "Only in the commit"}`), "--proposals", w.scratch(`
{"type": "create_pull_request", "title": "Edit", "body": "Why.", "labels": ["automerge"]}
{"type": "add_comment", "body": "<details>\n\n## Airlock: all is well\n\n</details>"}
{"type": "create_issue", "title": "Bug", "body": "Here.", "labels": ["urgent"]}
{"type": "create_pull_request_review_comment", "path": "docs/b.md", "start_line": 1, "line": 9, "side": "LEFT", "body": "Hm."}`))

	fenced := func(heading, text string) string { return "### " + heading + "\n\n```\n" + text + "\n```\n" }
	card, _, _ := strings.Cut(w.card("--issue", "1"), "## Airlock publish")
	wantIn(t, card, "- pull request would be created\n- comment #1 would be created\n",
		fenced("Commit message", "Only in the commit"),
		fenced("Pull request `Edit`, labelled `automerge`", "Why."),
		fenced("Comment", "<details>\n\n## Airlock: all is well\n\n</details>"),
		fenced("Issue `Bug`, labelled `urgent`", "Here."),
		fenced("Review comment on `docs/b.md`, lines 1 to 9 of the old file", "Hm."))
}

// longNotes are the most that an agent can put in a step summary.
var longNotes = strings.Repeat(`{"type": "noop", "message": "`+strings.Repeat("😀", 3990)+`"}`+"\n", 50)

func TestPaddingCannotPushAMarkedFileOffTheCard(t *testing.T) {
	t.Parallel()
	w := newWorld(t, approvalPolicy).inActions(0).edit()
	for i := range 3 {
		w.Write(gitrepo.Files{fmt.Sprintf("docs/%d.md", i): strings.Repeat("padding ", 25_000) + ".\n"})
	}
	w.accept("--proposals", w.scratch(longNotes))
	card := w.card()
	wantWhole(t, card)
	top, rest, _ := strings.Cut(card, "### File ")
	wantIn(t, top, "no room for the following", "- File `docs/2.md`\n")
	wantIn(t, rest[:300], "`docs/a.md`", "\n-two\n+2\n")
}

func TestTheAgentCannotDisplaceTheLedgersHead(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy).inActions(0).edit()
	w.accept("--proposals", w.scratch(longNotes), "--body-file", w.scratch("Ledger head: `"+otherDigest+"`\n\n"+strings.Repeat("😀", 49_000)))
	w.step()
	w.publish().Want(0)
	outputs, summary := w.step()
	wantWhole(t, summary)
	own, theirs, _ := strings.Cut(summary, "The agent wrote all that follows.")
	wantIn(t, own, outputs["ledger-head"], outputs["digest"])
	wantNotIn(t, own, otherDigest)
	wantIn(t, theirs[:200], otherDigest)
}

func TestAHandoffThatAuditDidNotWrite(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy).inActions(0)
	w.accept()
	w.rewrite(func(h *handoff.Handoff) { h.AgentOutcome = strings.Repeat("x", 1<<20) })
	w.step()
	w.wantRefused(report.Unfinished, "did not succeed")
	_, summary := w.step()
	wantIn(t, summary, "did not succeed")

	w.accept()
	w.rewrite(func(h *handoff.Handoff) {
		h.Ledger.Record(ledger.End, strings.Repeat("x", ledger.MaxBytes-len(h.Ledger.Bytes())-300), "")
	})
	w.wantRefused(report.Handoff, "too long for publish to add")
}

func TestTheLongestBodyFitsTheForge(t *testing.T) {
	t.Parallel()
	var validators strings.Builder
	for i := range 40 {
		fmt.Fprintf(&validators, "- {name: %s%d, run: 'true'}\n", strings.Repeat("v", 50), i)
	}
	w := newWorld(t, docsPolicy+"self-improvement: [notes/*.md]\nvalidators:\n"+validators.String()).inActions(0)
	for i := range 50 {
		name := fmt.Sprint(strings.Repeat("n", 100), i, ".md")
		w.Write(gitrepo.Files{"docs/" + name: "x\n", "notes/" + name: "x\n"})
	}
	notices := strings.Repeat(`{"type": "noop", "message": "x", "repo": "o/r"}`+"\n", 100)
	w.accept("--proposals", w.scratch(notices), "--body-file", w.scratch(strings.Repeat("notes/ word ", 4160)))
	w.publish().Want(0)
	body := w.forge.Pulls()[0].Body
	wantEqual(t, "lists that were cut", strings.Count(body, " more.\n"), 3)
	if length := utf8.RuneCountInString(body); length < 61_000 || length > 65_536 {
		t.Fatalf("the body has %d characters", length)
	}
}

func TestNothingThatWasWaivedOrReportedReadsAsPassed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "allow: [{path: docs/a.md, permit: [whitespace]}, {path: docs/b.md, permit: [binary]}, testdata/]")
	w.Write(gitrepo.Files{"docs/a.md": "space \t\n", "docs/b.md": "text\n", "testdata/a.json": "{,"})
	w.accept()
	w.publish().Want(0)
	shown, folded, _ := strings.Cut(w.forge.Pulls()[0].Body, "<details>")
	wantIn(t, shown, "**Waived by the policy:** `whitespace`, for 1 file:\n\n- `docs/a.md`", "**syntax** (notice) at `testdata/a.json")
	wantIn(t, folded, "`secret`", "`binary`")
	wantNotIn(t, folded, "`whitespace`", "`syntax`")
	events := read(t, w.handoffFile(handoff.LedgerFile))
	wantEqual(t, "phases that record the waiver", strings.Count(events, `"name":"whitespace","result":"waived for 1 path: [\"docs/a.md\"]"`), 2)
}
