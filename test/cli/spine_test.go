package cli_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/handoff"
	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/standin"
)

func TestEditsBecomeAPullRequest(t *testing.T) {
	t.Parallel()
	for name, enterprise := range map[string]bool{"API on its own host": false, "Enterprise Server": true} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, docsPolicy, gitrepo.Files{"docs/old/gone.md": "gone\n", "docs/from.md": "moved\n"})
			w.forge.Configure(func(s *standin.Settings) { s.Enterprise = enterprise })
			w.env = append(w.env, w.forge.Env()...)
			w.inActions(0).edit().Commit("The agent's own commit")
			w.Git("mv", "docs/from.md", "docs/to.md")
			w.Remove("docs/old")
			w.Write(gitrepo.Files{"docs/-é | `x` @all.md": "new\n"})
			before := w.Git("status", "--porcelain")

			audited := w.audit("--title", "Tidy the docs", "--body-file", w.scratch("Ask @octocat."), "--format", "json").Want(0).Report()
			wantEqual(t, "the checkout", w.Git("status", "--porcelain"), before)
			wantEqual(t, "requests by audit", len(w.forge.Requests()), 0)
			published := w.publish("--digest", audited.Digest, "--format", "json").Want(0).Report()

			pull, tree := w.forge.Pulls()[0], w.WriteTree()
			wantEqual(t, "operation", published.Operation, "created")
			wantEqual(t, "audited tree", audited.Tree, tree)
			wantEqual(t, "tree and parents", w.forge.Bare.Git("log", "-1", "--format=%T %P", "airlock/airlock"), tree+" "+w.base)
			wantEqual(t, "title", pull.Title, "Tidy the docs")
			wantEqual(t, "the same files in both phases", slices.Equal(audited.Files, published.Files), true)
			wantIn(t, pull.Body, "Ask `@octocat`.", "| `docs/a.md` | modify | 1 | 1 |", "docs/-é \\| `x` @all.md",
				"5 files, +3 -3", "`not-allowed`", w.base, ".github/airlock.yml", "/actions/runs/", "Unobserved")
			w.forge.Bare.Git("fsck", "--strict")
		})
	}
}

func TestGitAcceptsTheBundle(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy).edit()
	first := w.accept()
	clone := w.clone()
	clone.Git("bundle", "verify", w.handoffFile(handoff.BundleFile))
	clone.Git("-c", "fetch.fsckObjects=true", "fetch", "-q", w.handoffFile(handoff.BundleFile), "airlock")
	wantEqual(t, "tree and parents", clone.Git("log", "-1", "--format=%T %P", "FETCH_HEAD"), w.WriteTree()+" "+w.base)
	wantEqual(t, "a second audit's digest", w.accept(), first)
}

func TestNoChangeIsACleanExit(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy).edit()
	w.accept()
	w.Git("checkout", ".")
	wantEqual(t, "verdict", w.audit("--format", "json").Want(0).Report().Verdict, report.NoChanges)
	published := w.publish("--format", "json").Want(0).Report()
	wantEqual(t, "verdict", published.Verdict, report.NoChanges)
	wantEqual(t, "operation", published.Operation, "none")
	w.wantNoWrites()
}

func TestARefusalSaysEverythingAndLeavesNoHandoff(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy).edit()
	w.accept()
	w.Write(gitrepo.Files{"src/main.c": "changed\n", "docs/a.md": "one\n<<<<<<< ours\n"})
	w.audit().Want(1, "error[not-allowed] src/main.c:", "error[conflict-marker] docs/a.md:2:", "  | <<<<<<< ours", "  fix: ", "refused: 2 problems")
	if left, _ := os.ReadDir(w.handoff); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestADryRunNeedsOnlyToRead(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy).inActions(0).edit()
	w.accept()
	w.step()
	w.env = append(w.env, w.forge.EnvAs(standin.ReadOnly)...)
	w.publish("--dry-run").Want(0, "pull request would be created", "nothing was written")
	w.wantNoWrites()
	outputs, _ := w.step()
	wantEqual(t, "operation", outputs["pull-request-operation"], "none")
}

func TestOutputsAnnotationsAndSummaries(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy+"expires: 36h").inActions(0).edit()
	digest := w.accept()
	outputs, summary := w.step()
	for name, want := range map[string]string{"verdict": "accepted", "digest": digest, "changed": "true", "base": w.base, "retention-days": "2"} {
		wantEqual(t, name, outputs[name], want)
	}
	wantIn(t, summary, "Airlock audit: accepted", "`docs/a.md`")

	w.publish().Want(0)
	outputs, summary = w.step()
	for name, want := range map[string]string{
		"operation": "created", "number": "1", "branch": "airlock/airlock", "head-sha": w.forge.Pulls()[0].HeadSHA, "commits-verified": "false",
	} {
		wantEqual(t, name, outputs["pull-request-"+name], want)
	}
	wantIn(t, summary, outputs["pull-request-url"], outputs["ledger-head"])

	w.Write(gitrepo.Files{"x\n::set-output name=verdict::accepted ##[error]": ""})
	refused := w.audit().Want(1, "::error file=")
	wantNotIn(t, refused.Output(), "\n::set-output", "##[")
	outputs, _ = w.step()
	wantEqual(t, "verdict", outputs["verdict"], "refused")
}

func TestSecretsReachNoOutput(t *testing.T) {
	t.Parallel()
	const registered = "correct-horse-battery"
	w := newWorld(t, docsPolicy).inActions(0)
	w.env = append(w.env, "AIRLOCK_SECRETS=short\r\n"+registered+"\r\n")
	token := w.forge.Token(standin.Actions)
	w.Write(gitrepo.Files{"docs/a.md": "short " + registered + " \t\n", "src/" + registered: token})
	for _, format := range []string{"text", "json"} {
		result := w.audit("--format", format, "--title", registered, "--body-file", w.scratch(token)).Want(1, "secret")
		_, summary := w.step()
		wantNotIn(t, result.Output()+summary, registered, token)
	}
}

func TestBadUsageNamesTheFix(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy).edit()
	w.accept()
	for args, phrase := range map[string]string{
		"--digest=":           "it is empty",
		"--verified=":         "it is empty",
		"--digest abc":        "whole digest",
		"--base main":         "whole commit ID",
		"--target nowhere":    "does not exist",
		"--target a..b":       "git accepts",
		"--policy other.yml":  "other.yml is not in the default branch",
		"--policy ../a.yml":   "repository's root",
		"--policy-file a.yml": "not defined",
		"--handoff absent":    "no handoff in absent",
		"--format xml":        "text, json",
	} {
		w.publish(strings.Fields(args)...).Want(2, phrase)
	}
	w.wantNoWrites()
	for args, phrase := range map[string]string{
		"verfy":                             "neither a command nor a flag",
		"--base " + strings.Repeat("1", 40): "base commit is not in the checkout",
		"--dir " + t.TempDir():              "git",
		"--body-file absent.md":             "absent.md does not exist",
		"--policy a --policy-file b":        "not both",
		"--out docs/a.md":                   "give --out a folder",
	} {
		w.audit(strings.Fields(args)...).Want(2, phrase)
	}
	failed := w.audit("--policy", "other.yml", "--format", "json").Want(2).Report()
	wantEqual(t, "verdict", failed.Verdict, "")
	wantIn(t, failed.Error, "other.yml")
}
