package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/handoff"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
)

const releasedPolicy = docsPolicy + `
validators: {name: check, run: [sh, tools/lint/check.sh]}
pull-request: {title: "docs: {{.title}}", body: "Checked {{.count}} pages. {{.body}}"}
comment: {}
`

func releasedWorld(t *testing.T) *world {
	w := newWorld(t, releasedPolicy, gitrepo.Files{"tools/lint/check.sh": "true\n"})
	// The handoff names its base, so that must be the same commit on every run.
	amend := w.Command("commit", "-q", "--amend", "--no-edit", "--date=@1700000000 +0000")
	amend.Env = append(amend.Env, "GIT_COMMITTER_DATE=@1700000000 +0000")
	must(t, amend.Run())
	w.Git("push", "-qf", w.forge.CloneURL(), "main")
	w.env = append(w.env, "GITHUB_SHA="+w.Head())
	w.forge.OpenIssue("A request", "")
	return w
}

// The files in testdata were written in format 1. Never rewrite them.
func TestAFormat1HandoffIsVerifiedAndPublishedWhole(t *testing.T) {
	t.Parallel()
	const digest = "62b8a0c5af2fe7126acbd50c5a38e00281c5c27135d098c19cec2d56d55fc9bc"
	w := releasedWorld(t)
	must(t, os.CopyFS(w.handoff, os.DirFS("testdata/format1")))
	w.verify(w.clone(), "--digest", digest).Want(0)
	w.publish("--digest", digest, "--issue", "1").Want(0)

	pull := w.forge.Pulls()[0]
	wantEqual(t, "title", pull.Title, "docs: Mend")
	wantIn(t, pull.Body, "Checked 2 pages. One was wrong.\n")
	wantEqual(t, "renderings of the template", strings.Count(pull.Body, "Checked 2"), 1)
	wantEqual(t, "tree", w.forge.Bare.Git("rev-parse", pull.HeadSHA+"^{tree}"), w.edit().WriteTree())
	wantIn(t, w.forge.Comments(1)[0].Body, "Done.")
	binaries.Audit(t, w.Dir, nil, "ledger", w.handoffFile(handoff.LedgerFile)).Want(0, "intact")
}

func TestAFormat1LedgerIsReadWhole(t *testing.T) {
	t.Parallel()
	binaries.Audit(t, ".", nil, "ledger", "testdata/format1-published.jsonl", "--head", "1660501c7d9ba3d9d7ad31ba66f6f7e6c1b331288710c0fdd4e30db916850c18").
		Want(0, "intact: 53 events", "proven", "pull request #2 created")
}
