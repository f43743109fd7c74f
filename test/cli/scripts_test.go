//go:build unix

package cli_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
)

// commitBase makes the work so far the base of the next audit.
func (w *world) commitBase() {
	w.base = w.Commit("Add the checks")
	w.env = append(w.env, "GITHUB_SHA="+w.base)
}

// wantScriptRefused edits a script so that it would leave a mark if it ran.
func (w *world) wantScriptRefused(script string, rule report.Rule) {
	w.t.Helper()
	w.Write(gitrepo.Files{script: "touch ran\n"})
	wantError(w.t, w.audit("--format", "json").Want(1).Report(), rule, script)
	if _, err := os.Stat(w.Path("ran")); err == nil {
		w.t.Fatal("the edited script ran")
	}
}

func TestAScriptBehindALinkIsGuarded(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		link, target, policy string
		rule                 report.Rule
	}{
		"the file":   {"check.sh", "docs/check.sh", "validators: {run: [sh, check.sh]}", report.PolicyFile},
		"its folder": {"tools", "docs", "validators: {run: [sh, tools/check.sh]}", report.PolicyFile},
		"ignored":    {"check.sh", "docs/check.sh", "validators: {run: [sh, check.sh]}\nignore: docs/check.sh", report.NotAllowed},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, docsPolicy+c.policy, gitrepo.Files{"docs/check.sh": "true\n"})
			must(t, os.Symlink(c.target, w.Path(c.link)))
			w.commitBase()
			w.edit().accept()
			w.wantScriptRefused("docs/check.sh", c.rule)
		})
	}
}

func TestPublishGuardsAScriptBehindALink(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		run, script string
		links       map[string]string
	}{
		"the file":       {"sh, tools/bin/check.sh", "docs/check.sh", map[string]string{"tools/bin/check.sh": "../../docs/check.sh"}},
		"a chain":        {"sh, tools/bin/check.sh", "docs/check.sh", map[string]string{"tools/bin": "../src/next", "src/next": "../docs/"}},
		"out of a link":  {"sh, tools/bin/check.sh", "docs/check.sh", map[string]string{"tools/bin/check.sh": "up/../docs/check.sh", "tools/bin/up": "../../src"}},
		"a Go package":   {"go, run, ./tools/bin", "docs/new.go", map[string]string{"tools/bin": "../docs"}},
		"a Go file":      {"go, run, ./tools/bin", "docs/check.sh", map[string]string{"tools/bin/main.go": "../../docs/check.sh"}},
		"beside a cycle": {"sh, -c, 'src/a; src/b'", "docs/check.sh", map[string]string{"src/a": "a", "src/b": "../docs/check.sh"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, docsPolicy+"validators: {name: check, run: ["+c.run+"]}", gitrepo.Files{"docs/check.sh": "true\n"})
			for link, target := range c.links {
				must(t, os.MkdirAll(filepath.Dir(w.Path(link)), 0o755))
				must(t, os.Symlink(target, w.Path(link)))
			}
			w.commitBase()
			w.Git("push", "-q", w.forge.CloneURL(), "main")
			laxer := w.scratch("allow: [{path: docs/, permit: [syntax]}]\nvalidators: {name: check, run: [sh, -c, exit]}")

			w.edit().accept("--policy-file", laxer)
			w.publish("--dry-run").Want(0)

			w.wantScriptRefused(c.script, report.PolicyFile)
			w.accept("--policy-file", laxer)
			w.wantRefused(report.PolicyFile, c.script)
		})
	}
}

func TestAScriptInASubmoduleIsGuarded(t *testing.T) {
	t.Parallel()
	tools := gitrepo.New(t, t.TempDir(), gitrepo.Files{"bin/check.sh": "true\n", "notes": "one\n"})
	w := newWorld(t, docsPolicy+"validators: [{run: [sh, tools/bin/check.sh]}, {name: built, run: [sh, tools/bin/built.sh]}]")
	w.Git("-c", "protocol.file.allow=always", "submodule", "-q", "add", tools.Dir, "tools")
	w.commitBase()
	w.Write(gitrepo.Files{"tools/notes": "dirty\n", "tools/bin/built.sh": "true\n"})
	w.edit().accept()
	w.wantScriptRefused("tools/bin/check.sh", report.PolicyFile)
	w.Remove("tools/.git")
	w.wantScriptRefused("tools/bin/check.sh", report.PolicyFile)
}
