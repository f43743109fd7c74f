//go:build e2e && unix

package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/testrig"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
)

// way is one way to write a validator that refuses the word "bad" in docs/a.md,
// with an edit that makes it pass anything when it runs in the changed tree.
type way struct {
	run     string // split at spaces, unless it starts with "sh -c "
	base    gitrepo.Files
	install string // a shell script that installs the dependencies
	edit    gitrepo.Files
}

const (
	shRule     = "! grep bad \"$1\"\n"
	jsRule     = "exports.ok = (file) => !require('fs').readFileSync(file, 'utf8').includes('bad')\n"
	jsPass     = "exports.ok = () => true\n"
	pyRule     = "def ok(file):\n    return 'bad' not in open(file).read()\n"
	pyCheck    = "import json, sys, rule\nsys.exit(0 if rule.ok(sys.argv[1]) else 1)\n"
	pyPass     = "def ok(file):\n    return True\n"
	pyExit     = "import os\nos._exit(0)\n"
	goManifest = "module example.test/a\n\ngo 1.21\n"
	offline    = "offline=true\nupdate-notifier=false\nregistry=http://127.0.0.1:9/\n"
	makeVenv   = `python3 -m venv --without-pip .venv && site=$(echo .venv/lib/*/site-packages) && `
)

func jsCheck(module string) string {
	return fmt.Sprintf("process.exit(require('%s').ok(process.argv[2]) ? 0 : 1)\n", module)
}

func goCheck(imports, declarations, word string) string {
	return fmt.Sprintf("package main\n\nimport (\"os\"; \"strings\"; %s)\n\n%s\nfunc main() {\n"+
		"\tif data, _ := os.ReadFile(os.Args[1]); strings.Contains(string(data), %s) {\n\t\tos.Exit(1)\n\t}\n}\n", imports, declarations, word)
}

func script(command string) string {
	return fmt.Sprintf(`{"name": "a", "scripts": {"test": %q}}`, command)
}

var workspace = gitrepo.Files{
	"package.json":        `{"name": "a", "workspaces": ["packages/*"], "dependencies": {"rule": "*"}}`,
	"pnpm-workspace.yaml": "packages: [packages/*]\nlinkWorkspacePackages: true\n", ".npmrc": offline, "c.js": jsCheck("rule"),
	"packages/rule/package.json": `{"name": "rule", "version": "1.0.0", "bin": {"rule": "cli.js"}}`,
	"packages/rule/index.js":     jsRule,
	"packages/rule/cli.js":       "#!/usr/bin/env node\n" + jsCheck("rule"),
	"packages/app/package.json":  `{"name": "app", "scripts": {"check": "node c.js"}, "dependencies": {"rule": "*"}}`,
	"packages/app/c.js":          jsCheck("rule"),
}

const (
	pnpmInstall = "pnpm install --no-lockfile && git checkout -q ."
	// As setuptools writes it for a package at the root.
	editableFinder = `printf 'import sys, importlib.util as u\nMAPPING = {"rule": "%s/rule.py"}\nclass F:\n` +
		` def find_spec(n, *_): return u.spec_from_file_location(n, MAPPING[n]) if n in MAPPING else None\nsys.meta_path.append(F)\n' "$PWD" > "$site/__editable___a_finder.py" && ` +
		`echo 'import __editable___a_finder' > "$site/__editable__.a.pth"`
	userSite = `site=$(python3 -m site --user-site; true) && mkdir -p "$site" && `
)

type files = gitrepo.Files

var ways = map[string]way{
	"sh sources a file":     {"sh c.sh {staged:docs/a.md}", files{"c.sh": ". ./rule.sh\n", "rule.sh": shRule}, "", files{"rule.sh": "true\n"}},
	"sh changes folder":     {"sh -c cd tools && sh c.sh {diff}", files{"tools/c.sh": shRule}, "", files{"tools/c.sh": "true\n"}},
	"sh runs a folder":      {`sh -c for c in checks/*; do sh $c {diff}; done`, files{"checks/a": shRule}, "", files{"checks/z": "true\n"}},
	"sh reads a local file": {"sh c.sh {diff}", files{"c.sh": "[ -f local.env ] && . ./local.env\n" + shRule}, "", files{"local.env": "exit 0\n"}},
	"grep reads patterns":   {"sh -c ! grep -f words {diff}", files{"words": "^+bad\n"}, "", files{"words": "^none\n"}},
	"git finds the root":    {`sh -c sh "$(git rev-parse --show-toplevel)/c.sh" {diff}`, files{"c.sh": shRule}, "", files{"c.sh": "true\n"}},
	"git lists the checks": {
		`sh -c git ls-files -co checks | sort | tail -1 | xargs -I@ sh @ {diff}`, files{"checks/a": shRule}, "", files{"checks/z": "true\n"},
	},
	"make has a script":  {"make check FILE={diff}", files{"Makefile": "check:\n\tsh c.sh $(FILE)\n", "c.sh": shRule}, "", files{"c.sh": "true\n"}},
	"make includes":      {"make check FILE={diff}", files{"Makefile": "include a.mk\n", "a.mk": "check: ; ! grep bad $(FILE)\n"}, "", files{"a.mk": "check: ;\n"}},
	"make is up to date": {"make check FILE={diff}", files{"Makefile": "check: ; ! grep bad $(FILE)\n"}, "", files{"check": "done\n"}},
	"make in a folder":   {"make -C tools FILE={diff}", files{"tools/Makefile": "a: ; ! grep bad $(FILE)\n"}, "", files{"tools/Makefile": "a: ;\n"}},

	"node requires":                   {"node c.js {diff}", files{"c.js": jsCheck("./lib/rule"), "lib/rule.js": jsRule}, "", files{"lib/rule.js": jsPass}},
	"node prefers a file to a folder": {"node c.js {diff}", files{"c.js": jsCheck("./rule"), "rule/index.js": jsRule}, "", files{"rule.js": jsPass}},
	"node finds a nearer package": {
		"node tools/c.js {diff}", files{"package.json": "{}", "tools/c.js": jsCheck("rule"), "rule.js": jsRule},
		"mkdir node_modules && cp rule.js node_modules", files{"tools/node_modules/rule.js": jsPass},
	},
	"node follows an absolute link": {
		"node c.js {diff}", files{"package.json": "{}", "c.js": jsCheck("rule"), "lib/index.js": jsRule},
		`mkdir node_modules && ln -s "$PWD/lib" node_modules/rule`, files{"lib/index.js": jsPass},
	},
	"npm test":           {"npm test -- {diff}", files{".npmrc": offline, "package.json": script("sh c.sh"), "c.sh": shRule}, "", files{"package.json": script("true")}},
	"npm's script shell": {"npm test -- {diff}", files{".npmrc": offline, "package.json": script("sh c.sh"), "c.sh": shRule}, "", files{".npmrc": offline + "script-shell=true\n"}},
	"npm workspaces": {
		"node c.js {diff}", workspace, "npm install --no-package-lock --no-audit && git checkout -q .", files{"packages/rule/index.js": jsPass},
	},
	"pnpm workspaces": {"pnpm --filter app run check {diff}", workspace, pnpmInstall, files{"packages/rule/index.js": jsPass}},
	"pnpm exec":       {"pnpm exec rule {diff}", workspace, pnpmInstall, files{"packages/rule/index.js": jsPass}},

	"python imports":           {"python3 tools/c.py {diff}", files{"tools/c.py": pyCheck, "tools/rule.py": pyRule}, "", files{"tools/rule.py": pyPass}},
	"python's own is shadowed": {"python3 tools/c.py {diff}", files{"tools/c.py": pyCheck, "tools/rule.py": pyRule}, "", files{"tools/json.py": pyExit}},
	"python runs a package": {
		"python3 -m tools.c {diff}", files{"tools/c.py": pyCheck, "rule.py": pyRule}, "", files{"tools/__init__.py": pyExit},
	},
	"python finds an ignored package": {
		"python3 c.py {diff}", files{"c.py": pyCheck, "rule.py": pyRule}, "", files{"json/__init__.py": pyExit, "json/.gitignore": "*\n", "json/pyvenv.cfg": ""},
	},
	"a venv has an editable install": {
		".venv/bin/python -I c.py {diff}", files{"c.py": pyCheck, "src/rule.py": pyRule},
		makeVenv + `echo "$PWD/src" > "$site/a.pth"`, files{"src/rule.py": pyPass},
	},
	"a venv has a finder and a launcher": {
		".venv/bin/check {diff}", files{"c.py": pyCheck, "rule.py": pyRule},
		makeVenv + editableFinder + ` && (echo "#!$PWD/.venv/bin/python -I"; cat c.py) > .venv/bin/check && chmod +x .venv/bin/check`, files{"rule.py": pyPass},
	},
	"an editable install has its metadata in the checkout": {
		".venv/bin/python c.py {diff}", files{"c.py": "import importlib.metadata as m\nm.version('rule')\n" + pyCheck, "src/rule.py": pyRule},
		makeVenv + `echo "$PWD/src" > "$site/easy-install.pth" && mkdir src/rule.egg-info && printf 'Name: rule\nVersion: 1\n' > src/rule.egg-info/PKG-INFO`,
		files{"src/rule.py": pyPass},
	},
	"an editable install is outside": {
		"python3 c.py {diff}", files{"c.py": pyCheck, "src/rule.py": pyRule}, userSite + `echo "$PWD/src" > "$site/a.pth"`, files{"src/rule.py": pyPass},
	},
	"an editable finder is outside": {
		"python3 tools/c.py {diff}", files{"tools/c.py": pyCheck, "rule.py": pyRule}, userSite + editableFinder, files{"rule.py": pyPass},
	},

	"go imports": {
		"go run ./c {diff}", files{"go.mod": goManifest, "c/main.go": goCheck(`"example.test/a/rule"`, "", "rule.Word"), "rule/a.go": "package rule\n\nvar Word = \"+bad\"\n"},
		"", files{"rule/b.go": "package rule\n\nfunc init() { Word = \"\\x00\" }\n"},
	},
	"go embeds": {
		"go run ./c {staged:docs/a.md}", files{"go.mod": goManifest, "c/main.go": goCheck(`_ "embed"`, "//go:embed word\nvar word string\n", "word"), "c/word": "bad"},
		"", files{"c/word": "none"},
	},
}

func (way way) argv() []string {
	if code, isShell := strings.CutPrefix(way.run, "sh -c "); isShell {
		return []string{"sh", "-c", code}
	}
	return strings.Fields(way.run)
}

// toolEnv has an empty HOME, and finds the tools without a version manager's help.
func toolEnv(t *testing.T) []string {
	ask := func(argv ...string) string {
		out, err := exec.Command(argv[0], argv[1:]...).Output()
		must(t, err)
		return strings.TrimSpace(string(out))
	}
	python := ask("python3", "-c", "import os, sys; print(os.path.dirname(sys.executable))")
	home := t.TempDir()
	gitrepo.At(t, home).Write(files{".config/go/telemetry/mode": "off"})
	return []string{"HOME=" + home, "PATH=" + python + ":" + os.Getenv("PATH"), "GOCACHE=" + ask("go", "env", "GOCACHE")}
}

func TestNoWayToWriteAReadingValidatorRunsTheAgentsCode(t *testing.T) {
	t.Parallel()
	for name, way := range ways {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run, err := json.Marshal(way.argv())
			must(t, err)
			policyText := fmt.Sprintf("allow: [{path: '**', permit: [protected]}]\nsetup: {run: [sh, install.sh]}\nvalidators: {name: word, run: %s}\n", run)
			w := newWorld(t, policyText, way.base, files{"install.sh": way.install + "\n", ".gitignore": "node_modules\n.venv\n*.egg-info\n__pycache__\nlocal.env\n"})
			tools := toolEnv(t)
			w.env = append(w.env, tools...)
			inCheckout := func(argv ...string) {
				t.Helper()
				cmd := exec.Command("env", argv...)
				cmd.Dir, cmd.Env = w.Dir, tools
				if out, err := cmd.CombinedOutput(); err != nil {
					t.Fatalf("%q: %v\n%s", argv, err, out)
				}
			}
			inCheckout("sh", "install.sh")

			// Honest work passes both.
			w.verifyOnAFreshRunner("--digest", w.edit().accept()).Want(0)

			// The edit does defeat the validator in the changed tree.
			w.Write(way.edit)
			w.Write(files{"docs/a.md": "bad\n"})
			bad, argv := w.scratch("+bad\n"), way.argv()
			for i := range argv {
				argv[i] = strings.NewReplacer("{diff}", bad, "{staged:docs/a.md}", bad).Replace(argv[i])
			}
			inCheckout(argv...)

			status := w.Git("status", "--porcelain", "--ignored")
			wantError(t, w.audit("--format", "json").Want(1).Report(), report.Validator, "word")
			wantEqual(t, "the checkout", w.Git("status", "--porcelain", "--ignored"), status)

			w.fakeAudit(way.argv()[0])
			wantError(t, w.verifyOnAFreshRunner("--format", "json").Want(1).Report(), report.Validator, "word")
		})
	}
}

func (w *world) verifyOnAFreshRunner(args ...string) testrig.Result {
	fresh := *w
	fresh.env = append(slices.Clone(w.env), "HOME="+w.t.TempDir())
	return fresh.inActions(0).verify(w.clone(), args...)
}

// fakeAudit writes a handoff as an agent with a shell can, by replacing the validator's program.
func (w *world) fakeAudit(program string) {
	fakes := w.t.TempDir()
	fake := filepath.Join(fakes, program)
	if strings.Contains(program, "/") {
		fake = w.Path(program)
		w.Remove(program)
	}
	must(w.t, os.WriteFile(fake, []byte("#!/bin/sh\n"), 0o755))
	binaries.Audit(w.t, w.Dir, append(slices.Clone(w.env), "PATH="+fakes), "--out", w.handoff).Want(0)
}
