package cli_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/standin"
)

func TestOffTheDefaultBranchThePolicyStillComesFromIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy).inActions(0)
	w.Write(gitrepo.Files{policy.DefaultPath: "allow: ['**']"})
	lax := w.Commit("Allow everything")
	w.Write(gitrepo.Files{"src/main.c": "changed\n"})

	w.audit("--base", lax).Want(1, "not-allowed")
	w.env = append(w.env, "GITHUB_SHA="+lax, "GITHUB_REF=refs/heads/topic")
	w.audit().Want(1, "not-allowed")
	w.env = append(w.env, "GITHUB_ACTIONS=")
	w.audit().Want(0)
}

func TestAPolicyFileInTheCheckoutIsNoChange(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy, gitrepo.Files{"src/old.json": "{}"})
	w.Write(gitrepo.Files{
		policy.DefaultPath: "allow: [src/]\nschemas: {src/a.json: new.json, src/b.json: src/old.json}",
		"new.json":         `{"type": "array"}`, "src/a.json": "[]\n",
	})
	w.audit("--policy-file", policy.DefaultPath).Want(0, "accepted: 1 file")
	w.Write(gitrepo.Files{"src/a.json": "{}\n", "src/old.json": "true"})
	w.audit("--policy-file", policy.DefaultPath).Want(1, "error[schema] src/a.json", "error[policy-file] src/old.json")
}

func TestAPolicyThatOnlyPostsNeedsNoCheckout(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "comment:").inActions(0)
	issue := w.forge.OpenIssue("Help", "")
	w.Remove(".git")
	w.env = append(w.env, "GITHUB_SHA=", "GITHUB_EVENT_PATH="+w.scratch(`{"issue": {"number": 1}}`))
	w.audit("--proposals", w.scratch(`{"type": "add_comment", "body": "Try this."}`)).Want(0, "accepted")
	w.publish().Want(0)
	wantIn(t, w.forge.Comments(issue)[0].Body, "Try this.")
}

func TestAChangeOnASyntheticMergeCommitNamesTheFix(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy+"comment:").inActions(0)
	w.edit().accept()
	w.env = append(w.env, "GITHUB_REF=refs/pull/7/merge")
	w.publish().Want(2, "synthetic merge commit", "head.sha")
	w.audit().Want(2, "synthetic merge commit", "head.sha")
	w.Git("checkout", ".")
	w.audit().Want(0, "no changes")
	w.publish().Want(0)
	w.wantNoWrites()
}

func TestAuditsOwnFilesInTheCheckoutAreNoChange(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy).edit()
	w.handoff = w.Path("out")
	w.Write(gitrepo.Files{"docs/body.md": "Why.\n", "result.json": "{}", "proposals.jsonl": ""})
	for range 2 {
		w.audit("--body-file", "docs/body.md", "--result", w.Path("result.json"), "--proposals", "./proposals.jsonl").Want(0, "accepted: 1 file")
	}
	w.Remove("docs/body.md", "result.json", "proposals.jsonl")
	w.audit("--body-file", "docs/a.md").Want(0, "accepted: 1 file")
}

func TestStockActionsLitterPassesUnderAWidePolicy(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "allow: ['**']", gitrepo.Files{"CLAUDE.md": "The target's.\n"}).inActions(0)
	w.Git("update-ref", "refs/remotes/origin/main", w.base)
	w.Write(gitrepo.Files{"CLAUDE.md": "The pull request's.\n"})
	head := w.Commit("A pull request")
	w.env = append(w.env, "GITHUB_EVENT_PATH="+w.scratch(`{"repository": {"default_branch": "main"}, "issue": {"number": 1, "pull_request": {}}}`))
	w.edit().Write(gitrepo.Files{"CLAUDE.md": "The target's.\n", ".gemini/settings.json": "{}", "gha-creds-1.json": "{}"})
	w.audit("--base", head).Want(0, "accepted: 1 file")
}

func TestOutNeverDestroysAFileThatIsNoHandoffs(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy).edit()
	w.handoff = t.TempDir()
	write(t, w.handoffFile("pr-body.md"), "Mine.")
	w.audit().Want(2, "a folder of its own")
	wantEqual(t, "the file", read(t, w.handoffFile("pr-body.md")), "Mine.")
}

func TestALinkInTheCheckoutCannotSupplyTheBody(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy).edit()
	outside := w.scratch("the runner's own")
	must(t, os.Symlink(outside, w.Path("body.md")))
	must(t, os.Symlink(filepath.Dir(outside), w.Path("folder")))
	w.audit("--body-file", "body.md").Want(2, "is a link")
	w.audit("--body-file", "folder/file").Want(2, "is a link")
}

func TestAnAgentWithNothingToSayNeedWriteNoFiles(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy)
	w.audit("--result", "result.json", "--proposals", "proposals.jsonl").Want(0, "no changes", "result.json does not exist", "proposes nothing")
}

func TestAFailedAgentIsNotNoChanges(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy+"pull-request: {close-when-empty: true}").edit()
	w.accept()
	w.publish().Want(0)
	noop, gaveUp := w.scratch(`{"type": "noop", "message": "All is well."}`), w.scratch(`{"type": "report_incomplete", "reason": "No network."}`)
	for _, args := range [][]string{{"--agent-outcome", "failure"}, {"--agent-outcome", "skipped"}, {"--proposals", gaveUp}} {
		wantError(t, w.audit(append(args, "--format", "json")...).Want(1).Report(), report.Unfinished, "the agent")
	}

	w.Git("checkout", ".")
	for _, outcome := range []string{"failure", "cancelled", ""} {
		w.audit("--agent-outcome", outcome, "--proposals", noop).Want(1, "error[unfinished]")
	}
	for _, args := range [][]string{{}, {"--agent-outcome", "skipped", "--proposals", noop}, {"--proposals", gaveUp}} {
		w.accept(args...)
		if len(args) == 2 && args[1] == gaveUp {
			w.publish().Want(1, "the agent gave up")
		} else {
			w.publish().Want(0)
		}
		wantEqual(t, "state", w.forge.Pulls()[0].State, "open")
	}
	w.accept("--proposals", noop)
	w.publish().Want(0)
	wantEqual(t, "state", w.forge.Pulls()[0].State, "closed")
}

func TestTheReportReachesTheSummaryWithNoChange(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy+"pull-request: {body: 'Checked {{.count}} pages.'}").inActions(0)
	w.audit("--result", w.scratch(`{"count": 12}`), "--proposals", w.scratch(`{"type": "noop", "message": "All current."}`)).Want(0, "no changes")
	_, summary := w.step()
	wantIn(t, summary, "Checked 12 pages.", "All current.")
	w.publish().Want(0)
}

func TestPublishAsksAsLittleOfALargeRepository(t *testing.T) {
	t.Parallel()
	cost := func(files gitrepo.Files) (requests, bytes int) {
		w := newWorld(t, docsPolicy, files).edit()
		w.accept()
		w.publish().Want(0)
		for _, request := range w.forge.Requests() {
			wantEqual(t, "role", request.Role, standin.Actions)
			wantNotIn(t, request.String(), "upload-pack")
			requests, bytes = requests+1, bytes+request.BytesIn+request.BytesOut
		}
		return requests, bytes
	}
	many := gitrepo.Files{}
	for i := range 500 {
		many["src/"+string(rune('α'+i%20))+"/"+string(rune('一'+i))] = string(rune('一' + i))
	}
	smallRequests, smallBytes := cost(nil)
	largeRequests, largeBytes := cost(many)
	if largeRequests != smallRequests || largeBytes > smallBytes+100 {
		t.Errorf("%d requests and %d bytes grew to %d and %d", smallRequests, smallBytes, largeRequests, largeBytes)
	}
}
