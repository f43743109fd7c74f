package cli_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/airlock/airlock/internal/handoff"
	"github.com/airlock/airlock/internal/handoff/ledger"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/testrig"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/standin"
)

var otherDigest = strings.Repeat("0", 64)

// The validator runs a tool that setup installs, and that the agent's machine can fake.
const verifiedPolicy = docsPolicy + `
setup: {run: [sh, setup.sh]}
validators: {name: spelling, run: [sh, check.sh]}
`

func newVerifiedWorld(t *testing.T, policyText, content string) *world {
	w := newWorld(t, policyText, gitrepo.Files{
		".gitignore": "tool.sh\n", "check.sh": "sh tool.sh\n",
		"setup.sh": "grep -q two docs/a.md && echo '! grep wurd docs/a.md' > tool.sh\n",
	})
	w.Write(gitrepo.Files{"docs/a.md": content, "tool.sh": "true\n"})
	return w
}

func (w *world) verify(checkout *gitrepo.Repo, args ...string) testrig.Result {
	w.t.Helper()
	return binaries.Audit(w.t, checkout.Dir, w.env, append([]string{"verify", "--handoff", w.handoff}, args...)...)
}

func TestVerifyCatchesAFakedValidator(t *testing.T) {
	t.Parallel()
	w := newVerifiedWorld(t, verifiedPolicy, "wurd word\n")
	w.verify(w.clone(), "--digest", w.accept()).Want(1, "error[validator]", "wurd word")

	w.publish().Want(0)
	wantIn(t, w.forge.Pulls()[0].Body, "reported by the agent's job", "`spelling`")
	wantNotIn(t, w.forge.Pulls()[0].Body, "fresh runner")
}

func TestOnlyTheWorkflowsWordCountsAsVerified(t *testing.T) {
	t.Parallel()
	w := newVerifiedWorld(t, verifiedPolicy+"verify: required", "the word\n")
	digest := w.accept()
	w.verify(w.Repo).Want(2, "clean checkout")
	w.verify(w.clone(), "--digest", otherDigest).Want(1, "error[handoff]")
	fresh := w.clone()
	w.verify(fresh, "--digest", digest).Want(0)
	wantEqual(t, "the applied tree", fresh.WriteTree(), w.WriteTree())

	w.wantRefused(report.Verify, "fresh runner")
	w.wantRefused(report.Verify, "another handoff", "--verified", otherDigest)
	w.publish("--verified", digest).Want(0)
	wantIn(t, w.forge.Pulls()[0].Body, "rerun on a fresh runner")

	w.land(gitrepo.Files{policy.DefaultPath: verifiedPolicy + "verify: required # and stricter"})
	w.wantRefused(report.Verify, "earlier policy", "--verified", digest)
}

func TestVerifyTakesNoOtherPolicysHandoff(t *testing.T) {
	t.Parallel()
	w := newVerifiedWorld(t, verifiedPolicy, "the word\n")
	w.accept("--policy-file", w.scratch(docsPolicy))
	w.verify(w.clone()).Want(1, "another policy")
}

func TestAValidatorRunsOnlyUnchangedAndCannotAlterWhatShips(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "allow: ['**']\nignore: [tools]\nvalidators: {run: [sh, tools/check.sh]}",
		gitrepo.Files{"tools/check.sh": "echo rewritten > docs/a.md\n"}).edit()
	judged := w.WriteTree()
	w.accept()
	wantEqual(t, "the file on disk", read(t, w.Path("docs/a.md")), "rewritten\n")
	wantEqual(t, "tree", w.publish("--format", "json").Want(0).Report().Tree, judged)

	w.Git("update-index", "--assume-unchanged", "tools/check.sh")
	w.Write(gitrepo.Files{"tools/check.sh": "echo ran > docs/a.md\n"})
	w.audit().Want(1, "error[policy-file] tools/check.sh")
	wantEqual(t, "the file on disk", read(t, w.Path("docs/a.md")), "rewritten\n")
}

func TestAMissingValidatorIsNotAPass(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy+"validators: {run: no-such-program}")
	w.audit().Want(0, "no changes")
	wantEqual(t, "verdict", w.edit().audit("--format", "json").Want(3, "no-such-program").Report().Verdict, "")
}

const approvalPolicy = "allow: [{path: docs/a.md, approval: required}, docs/]\n"

func newApprovalWorld(t *testing.T, age time.Duration) (w *world, digest string) {
	w = newWorld(t, approvalPolicy).inActions(age).edit()
	w.forge.Configure(func(s *standin.Settings) {
		s.Environments = map[string]standin.Environment{"gate": {Reviewers: []string{"octocat"}}, "other": {Reviewers: []string{"octocat"}}, "open": {}}
	})
	return w, w.accept()
}

func TestApprovalFailsClosed(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		approval            standin.Approval
		environment, phrase string
	}{
		"rejected":          {standin.Approval{Login: "octocat", Environment: "gate", Comment: "DIGEST", Rejected: true}, "gate", "nobody approved"},
		"by a bot":          {standin.Approval{Login: "helper[bot]", Environment: "gate", Comment: "DIGEST"}, "gate", "nobody approved"},
		"other environment": {standin.Approval{Login: "octocat", Environment: "other", Comment: "DIGEST"}, "gate", "nobody approved"},
		"no digest":         {standin.Approval{Login: "octocat", Environment: "gate", Comment: "Fine."}, "gate", "does not quote"},
		"other digest":      {standin.Approval{Login: "octocat", Environment: "gate", Comment: otherDigest}, "gate", "does not quote"},
		"no reviewers":      {standin.Approval{Login: "octocat", Environment: "open", Comment: "DIGEST"}, "open", "no required reviewers"},
	} {
		t.Run(name, func(t *testing.T) {
			w, digest := newApprovalWorld(t, 0)
			c.approval.Comment = strings.ReplaceAll(c.approval.Comment, "DIGEST", digest)
			w.forge.Approve(w.runID, c.approval)
			w.wantRefused(report.Approval, c.phrase, "--environment", c.environment)
		})
	}
}

func TestAPersonApprovesTheDigestOnTheCard(t *testing.T) {
	t.Parallel()
	w, digest := newApprovalWorld(t, time.Hour)
	w.step()
	w.publish("--dry-run").Want(0, "needs approval")
	outputs, card := w.step()
	wantEqual(t, "approval-required", outputs["approval-required"], "true")
	wantIn(t, card, "approval needed", "\n"+digest+"\n", "- `docs/a.md`", "\n-two\n+2\n")

	w.wantRefused(report.Approval, "docs/a.md")
	w.wantRefused(report.Approval, "inside Actions", "--approve", digest)
	w.forge.Approve(w.runID, standin.Approval{Login: "octocat", Environment: "gate", Comment: "Read it: " + digest})
	w.publish("--environment", "gate").Want(0, "created")
	wantIn(t, w.forge.Pulls()[0].Body, "**Approved** by `octocat`")

	w.land(gitrepo.Files{policy.DefaultPath: approvalPolicy + "# changed"})
	w.wantRefused(report.Approval, "binds the policy")
}

func TestAnOperatorApprovesFromATerminal(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "issue: {approval: required}")
	digest := w.accept("--proposals", w.scratch(`{"type": "create_issue", "title": "Bug", "body": "Here."}`))
	w.publish("--dry-run").Want(0, "`--approve`", digest, "### Issue `Bug`\n\n```\nHere.\n```")
	w.wantRefused(report.Approval, "approval for issue")
	w.wantRefused(report.Approval, "another handoff", "--approve", otherDigest)
	w.publish("--approve", digest).Want(0)
	wantEqual(t, "issues", len(w.forge.Issues()), 1)
}

func TestUnmarkedWorkWaitsForNobody(t *testing.T) {
	t.Parallel()
	w := newWorld(t, approvalPolicy).inActions(0)
	w.Write(gitrepo.Files{"docs/b.md": "new\n"})
	w.accept()
	w.publish().Want(0, "created")
}

func TestAHandoffExpiresByTheForgesClock(t *testing.T) {
	t.Parallel()
	w, digest := newApprovalWorld(t, 25*time.Hour)
	w.forge.Approve(w.runID, standin.Approval{Login: "octocat", Environment: "gate", Comment: digest})
	w.wantRefused(report.Handoff, "expired")

	w = newWorld(t, docsPolicy+"expires: 1h").inActions(2 * time.Hour).edit()
	w.accept()
	w.wantRefused(report.Handoff, "the policy allows 1h")
}

func TestTheLedgerRunsThroughBothPhases(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy).edit()
	w.accept("--title", "Private words")
	head := w.publish("--format", "json").Want(0).Report().LedgerHead
	file := w.handoffFile(handoff.LedgerFile)
	check := func(args ...string) testrig.Result {
		return binaries.Audit(t, w.Dir, nil, append([]string{"ledger", file}, args...)...)
	}
	rows := strings.Join(strings.Fields(check("--head", head).Want(0, "intact").Stdout), " ")
	wantIn(t, rows, "reported audit check secret: passed", "proven publish check secret: passed",
		"proven publish write pull-request: pull request #1 created", "unobserved audit control the agent's network")
	wantNotIn(t, check().Want(0).Stdout+read(t, file), "proven", "Private words")
	check("--head", otherDigest).Want(1, "does not reach the given head")

	replaceIn(t, file, strings.SplitAfter(read(t, file), "\n")[4], "")
	check().Want(1, "event 5 is missing")
	check("--format", "json").Want(1, `"line": 5`)
}

func TestOneWideEventDoesNotWidenEveryRow(t *testing.T) {
	t.Parallel()
	var l ledger.Ledger
	l.Begin(ledger.Audit, strings.Repeat("wide", 1000)+"\tx", "")
	l.Record(ledger.Kind(strings.Repeat("wide", 1000)), "", "")
	for range 100 {
		l.Record(ledger.End, "a\tb", "")
	}
	file := filepath.Join(t.TempDir(), handoff.LedgerFile)
	write(t, file, string(l.Bytes()))
	if size := len(binaries.Audit(t, t.TempDir(), nil, "ledger", file).Want(0).Stdout); size > 10_000 {
		t.Errorf("printed %d bytes", size)
	}
}
