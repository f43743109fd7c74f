package worktree

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestIgnoredButTracked(t *testing.T) {
	t.Parallel()
	r := newRepo(t, files{"build/keep/a": "a", "build/b": "b", "x.log": "x"})
	r.Write(files{".gitignore": "build/\n*.log\n!new\n"})
	r.rebase()
	r.Write(files{"build/keep/a": "edited", "build/keep/new": "n", "build/more/c": "c", "x.log": "edited", "y.log": "y"})
	r.Remove("build/b")
	r.wantFindings(r.wantGitsTree())
	r.Git("add", "-f", "y.log")
	r.wantChange(Options{}, "delete build/b", "modify build/keep/a", "modify x.log")
}

func TestIgnoredFoldersAreNotEntered(t *testing.T) {
	t.Parallel()
	r := newRepo(t, files{".gitignore": "node_modules\n"})
	// Entering any of these would break the limit on depth.
	for _, dir := range []string{"node_modules", ".venv", "scratch"} {
		r.Write(files{dir + strings.Repeat("/d", 300): "x"})
	}
	r.Write(files{".venv/.gitignore": "*\n"})
	r.wantChange(Options{Ignore: paths("scratch")})
}

func TestOneNoticeNamesWhatWasHidden(t *testing.T) {
	t.Parallel()
	r := newRepo(t, files{".gitignore": "*.log\n"})
	r.Write(files{
		".git/info/exclude": "notes.txt\ntmp/\n*.log\n", "notes.txt": "n", "tmp/a": "a", "a.log": "the base hides this",
		".ruff_cache/.gitignore": "*\n", ".ruff_cache/0.1/x": "x", ".ruff_cache/TAG": "x", "work.txt": "w",
	})
	r.wantNotice(r.wantGitsTree(), "hidden by ignore rules that are not in the base: .ruff_cache/, notes.txt, tmp/")
	for i := range 30 {
		r.Write(files{fmt.Sprintf("d%d/notes.txt", i): "n"})
	}
	if findings := r.wantGitsTree(); len(findings) != 1 || !strings.HasSuffix(findings[0].Message, " and 13 more") {
		t.Fatalf("findings: %+v", findings)
	}
}

func TestTheCheckoutCannotUnignore(t *testing.T) {
	t.Parallel()
	r := newRepo(t, files{".gitignore": ".env\nout/\n", "sub/a": "a"})
	r.Write(files{".gitignore": "", "sub/.gitignore": "!.env\n", ".env": "x", "sub/.env": "x", "out/a": "x"})
	r.wantNotice(r.wantChange(Options{}, "modify .gitignore", "add sub/.gitignore"), "still ignored by the base's rules: .env, out/, sub/.env")
}

func TestPolicyIgnore(t *testing.T) {
	t.Parallel()
	r := newRepo(t, files{"notes/a": "a", "notes/b": "b", "notes/c": "c", "notes/d/e": "e", "notes/big": "f", "notes/check.sh": "g", "gone/check.sh": "h", "gone/i": "i"})
	r.Remove("notes/b", "notes/c", "notes/d", "gone")
	r.Write(files{"notes/a": "edited", "notes/c/now-a-folder": "x", "notes/d": "now a file", "notes/new": "x", "notes/check.sh": "edited"})
	r.must(os.Truncate(r.Path("notes/big"), 1<<30))
	r.wantFindings(r.wantChange(Options{Ignore: paths("notes", "gone")}))
	r.wantChange(Options{Ignore: paths("notes", "gone"), Guarded: paths("notes/check.sh", "gone/check.sh")}, "delete gone/check.sh", "modify notes/check.sh")
}

func TestLitterNeverShips(t *testing.T) {
	t.Parallel()
	r := newRepo(t, sample())
	r.Git("remote", "add", "origin", "https://x-access-token:placeholder@forge.invalid/o/r.git")
	r.Git("config", "user.name", "claude[bot]")
	r.Write(files{
		"docs/guide.md": "work\n", "gha-creds-0a1b.json": "{}", ".claude-pr/CLAUDE.md": "x", ".bashrc": "", ".env": "", "package.json": "",
		".gemini/telemetry.log": "x", "gemini-artifacts/stdout.log": "x",
	})
	r.wantNotice(r.wantChange(Options{Allowed: everything}, "modify docs/guide.md"),
		"left by an agent action: .bashrc, .claude-pr/, .env, .gemini/telemetry.log, gemini-artifacts/stdout.log, gha-creds-0a1b.json, package.json")
}

func TestAllowedEditsAreWork(t *testing.T) {
	t.Parallel()
	r := newRepo(t, files{".gemini/settings.json": "{}", "src/a": "a"})
	r.Write(files{
		".gemini/settings.json": "{ }", ".gemini/commands/review.toml": "x", ".nojekyll": "", ".claude/commands": "", "src/.bashrc": "",
		".npmrc": "not empty", "src/.gitkeep": "", "empty.txt": "",
	})
	r.wantChange(Options{}, "add .npmrc", "add empty.txt", "add src/.gitkeep")
	all := []string{
		"add .claude/commands", "add .gemini/commands/review.toml", "modify .gemini/settings.json", "add .nojekyll",
		"add .npmrc", "add empty.txt", "add src/.bashrc", "add src/.gitkeep",
	}
	r.wantChange(Options{Allowed: everything}, all...)
	r.wantChange(Options{Guarded: everything}, all...)
}

func TestFilesResetToTheTargetBranch(t *testing.T) {
	t.Parallel()
	r := newRepo(t, files{"CLAUDE.md": "main", ".husky/pre-commit": "main", "other.md": "main"})
	r.Git("update-ref", "refs/remotes/origin/main", "HEAD")
	r.Remove(".husky")
	r.Write(files{"CLAUDE.md": "pull request", ".claude/settings.json": "{}", "other.md": "pull request"})
	r.rebase()
	r.Remove(".claude")
	r.Git("checkout", "origin/main", "--", ".")
	reverts := []string{"delete .claude/settings.json", "add .husky/pre-commit", "modify CLAUDE.md", "modify other.md"}
	r.wantChange(Options{Target: "main"}, "modify other.md")
	r.wantChange(Options{}, reverts...)
	r.wantChange(Options{Target: "never-fetched"}, reverts...)
	r.wantChange(Options{Target: "main", Allowed: everything}, reverts...)

	// The action's snapshots show that the reverts are its own.
	r.Write(files{".claude-pr/CLAUDE.md": "pull request", ".git/info/exclude": "/.claude-pr/\n"})
	r.wantChange(Options{Target: "main", Allowed: everything}, "modify other.md")
	r.wantChange(Options{Target: "main", Guarded: paths(".husky/pre-commit")}, "add .husky/pre-commit", "modify other.md")
	r.Write(files{"CLAUDE.md": "the agent's"})
	r.wantChange(Options{Target: "main"}, "modify CLAUDE.md", "modify other.md")
}
