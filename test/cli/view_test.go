//go:build unix

package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
)

func TestAReadingValidatorWritesOnlyToItsOwnView(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy+`
validators:
  - {name: writes, run: [sh, -c, "git apply {diff} && echo x | tee -a src/main.c docs/a.md node_modules/a new && git add -A"]}
  - {name: sees the base, run: [sh, -c, "test -f {diff} && test -z \"$(git status --porcelain)\" && grep -q two docs/a.md && ! grep x node_modules/a"]}
  - {name: sees the change, run: [grep, -q, "2", docs/a.md]}
`, gitrepo.Files{".gitignore": "node_modules\n"})
	w.Write(gitrepo.Files{"node_modules/a": "a\n"})
	tmp := t.TempDir()
	w.env = append(w.env, "TMPDIR="+tmp)
	before := w.edit().Git("diff") + w.Git("status", "--porcelain") + w.Git("count-objects")
	w.accept()
	wantEqual(t, "the checkout", w.Git("diff")+w.Git("status", "--porcelain")+w.Git("count-objects"), before)
	wantEqual(t, "the dependency", read(t, w.Path("node_modules/a")), "a\n")
	left, err := os.ReadDir(tmp)
	must(t, err)
	wantEqual(t, "temporary files", len(left), 0)
}

// Each reader but the last writes in one way, and the next must not see it.
func TestWhatAReaderWritesIsUndone(t *testing.T) {
	t.Parallel()
	const pristine = `test -z "$(git --no-optional-locks status --porcelain)" && test "$(ls node_modules)" = a && test -x src/run`
	lines := []string{docsPolicy, "setup: {run: [sh, -c, 'mkdir node_modules && echo a > node_modules/a']}", "validators:"}
	for i, write := range []string{
		"echo x > new && mkdir -p a/b && echo x > a/b/c && echo x > node_modules/new",
		"git apply {diff}",
		"echo 'int niam;' > src/main.c && touch -r docs/a.md src/main.c",
		"chmod -x src/run",
		"rm -r src",
		"mv docs old && mv src docs && mv old src",
		"rm -r src && ln -s $TMPDIR src",
		"rm -r src && touch src && rm docs/a.md && mkdir -p docs/a.md/b",
		"git apply {diff} && git add -A && git -c user.name=a -c user.email=a@example.test commit -qm Applied",
		"grep -q two docs/a.md",
	} {
		lines = append(lines, fmt.Sprintf("  - {name: reader %d, run: [sh, -c, %q, '{diff}']}", i, pristine+" && "+write))
	}
	lines = append(lines, "  - {name: sees the change, run: [sh, -c, 'grep -q 2 docs/a.md && grep -q main src/main.c && ! test -e new']}")
	w := newWorld(t, strings.Join(lines, "\n"), gitrepo.Files{".gitignore": "node_modules\n", "src/run": "true\n"})
	must(t, os.Chmod(w.Path("src/run"), 0o755))
	w.commitBase()
	w.Git("push", "-q", w.forge.CloneURL(), "main")
	w.Write(gitrepo.Files{"node_modules/a": "a\n"})
	w.edit().accept()
	w.verify(w.clone()).Want(0)
	w.inActions(0).verify(w.clone()).Want(0)
}

func TestReadersShareAViewAndVerifyOnARunnerNeedsNone(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy+`
validators:
  - {name: a, env: [LOG], run: [sh, -c, "pwd -P >> $LOG; ! test -e gen", "{diff}"]}
  - {name: b, env: [LOG], run: [sh, -c, "pwd -P >> $LOG", "{diff}"]}
`)
	folders := func(run func()) []string {
		log := w.scratch("")
		w.env = append(w.env, "LOG="+log)
		run()
		return strings.Fields(read(t, log))
	}
	seen := folders(func() { w.edit().accept() })
	wantEqual(t, "the second reader's folder", seen[1], seen[0])

	fresh := w.inActions(0).clone()
	root := fresh.Git("rev-parse", "--show-toplevel")
	seen = folders(func() { w.verify(fresh).Want(0) })
	wantEqual(t, "the readers' folders", strings.Join(seen, " "), root+" "+root)

	// A handoff in the checkout is the agent's.
	fresh = w.clone()
	must(t, os.CopyFS(fresh.Path("gen"), os.DirFS(w.handoff)))
	w.handoff = fresh.Path("gen")
	w.verify(fresh).Want(0)
}

func TestAReaderSeesOnlyTheUntrackedPathsThatItAsksFor(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy+`
validators:
  - {name: before, run: [sh, -c, "! test -e gen", "{diff}"]}
  - {name: asks, run: [sh, -c, "cd gen && test -e a", "{diff}"], installed: [gen/]}
  - {name: after, run: [sh, -c, "! test -e gen", "{diff}"]}
`, gitrepo.Files{".gitignore": "gen\n"})
	w.Write(gitrepo.Files{"gen/a": "a\n"})
	w.edit().accept()
}

func TestALargeViewIsRemovedAfterAuditEnds(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy+"validators: {run: [cat, '{diff}']}", gitrepo.Files{".gitignore": "node_modules\n"})
	for i := range 2000 {
		w.Write(gitrepo.Files{fmt.Sprint("node_modules/", i): ""})
	}
	tmp := t.TempDir()
	w.env = append(w.env, "TMPDIR="+tmp)
	w.edit().accept()
	for began := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		left, err := os.ReadDir(tmp)
		must(t, err)
		if len(left) == 0 {
			return
		}
		if time.Since(began) > 2*time.Minute {
			t.Fatalf("left behind: %v", left)
		}
	}
}

func TestVerifyRunsNoCodeOfTheAgentsBeforeTheReadersPass(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy+`
setup: {run: [sh, -c, "mkdir node_modules && echo '! grep bad $1' > node_modules/rule"]}
validators:
  - {name: tests, run: [sh, -c, "cat docs/test.sh | sh"]}
  - {name: word, run: [sh, node_modules/rule, "{diff}"]}
`, gitrepo.Files{".gitignore": "node_modules\n"})
	w.Write(gitrepo.Files{"docs/a.md": "bad\n", "docs/test.sh": "echo true > node_modules/rule\n", "node_modules/rule": "true\n"})
	w.accept()
	fresh := w.clone()
	wantError(t, w.verify(fresh, "--format", "json").Want(1).Report(), report.Validator, "word")
	wantIn(t, read(t, fresh.Path("node_modules/rule")), "grep bad")
}

func TestUnderAPolicyThatOnlyPostsValidatorsSeeTheBase(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "comment:\nvalidators: {name: word, run: [sh, check.sh, '{proposals}']}", gitrepo.Files{"check.sh": "! grep bad \"$1\"\n"})
	w.Write(gitrepo.Files{"check.sh": "true\n"})
	w.accept("--proposals", w.scratch(`{"type": "add_comment", "body": "good"}`))
	w.audit("--proposals", w.scratch(`{"type": "add_comment", "body": "bad"}`)).Want(1, "error[validator]")
}

func TestWhatIsInstalledInTheView(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy+`
validators:
  run: [sh, -c, "find . -type f ! -path './.git*' | sort | xargs; : {diff} bin/lint; exit 1"]
  installed: [web/*/dist/, gen/a.txt]
`, gitrepo.Files{".gitignore": "node_modules\nbin\ndist\ngen\nout\nvenv\n", "web/app/package.json": "{}"})
	for _, file := range []string{"bin/lint", "gen/a.txt", "web/app/dist/a", "web/app/node_modules/a", "web/node_modules/a", "out/a", "venv/a", "docs/new.md"} {
		w.Write(gitrepo.Files{file: "x\n"})
	}
	findings := w.audit("--format", "json").Want(1).Report().Findings
	wantEqual(t, "the view", findings[len(findings)-1].Excerpt,
		"./bin/lint ./docs/a.md ./gen/a.txt ./src/main.c ./web/app/dist/a ./web/app/node_modules/a ./web/app/package.json")
}

func TestAProgramThatPathFindsInTheCheckoutIsTheBases(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy+`
validators:
  - {name: a linked folder, run: [sh, -c, "check {diff}"]}
  - {name: a linked program, run: [global, "{diff}"]}
`, gitrepo.Files{"docs/check": "#!/bin/sh\nexit 1\n"})
	must(t, os.Chmod(w.Path("docs/check"), 0o755))
	w.commitBase()
	outside := t.TempDir()
	must(t, os.Symlink(w.Path("docs"), outside+"/tools"))
	must(t, os.Symlink(w.Path("docs/check"), outside+"/global"))
	w.env = append(w.env, "PATH="+outside+":"+outside+"/tools:"+os.Getenv("PATH"))
	w.Write(gitrepo.Files{"docs/check": "#!/bin/sh\n"})
	w.audit().Want(1, `"a linked folder" failed (exit status 1)`, `"a linked program" failed (exit status 1)`)
}

func TestATemporaryFolderInTheCheckoutIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy+"validators: {run: [cat, '{diff}']}")
	w.env = append(w.env, "TMPDIR="+filepath.Join(w.Dir, "src"))
	w.edit().audit().Want(3, "set TMPDIR")
}

func TestAMisspeltPlaceholderStopsEverything(t *testing.T) {
	t.Parallel()
	w := newWorld(t, docsPolicy+"validators: [{run: [touch, ran]}, {run: [cat, '{dfif}']}]")
	w.edit().audit().Want(2, "{dfif} is not a placeholder")
	wantNotIn(t, w.Git("status", "--porcelain"), "ran")
}
