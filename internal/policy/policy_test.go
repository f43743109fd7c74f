package policy

import (
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/airlock/airlock/internal/report"
)

func parse(t *testing.T, source string) *Policy {
	t.Helper()
	p, err := Parse(DefaultPath, []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "allow:\n  - docs/**\nlimits:\n  lines: 2000\n  bytes: 4MiB\n"
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	swap := func(old, typed string) string { return strings.Replace(clean, old, typed, 1) }
	for name, source := range map[string]string{
		"BOM":              "\ufeff" + clean,
		"UTF-16":           string(wide),
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"no final newline": strings.TrimSuffix(clean, "\n"),
		"document markers": "---\n" + clean + "---\n",
		"a null document":  clean + "--- ~\n",
		"a tag":            swap("2000", "!!int 2,000"),
		"single string":    swap("\n  - docs/**", " docs/**"),
		"dot and slash":    swap("docs/**", "./docs/"),
		"leading slash":    swap("docs/**", "/docs/"),
		"long form":        swap("docs/**", "path: docs/"),
		"4 MB":             swap("4MiB", "4 MB"),
		"4mb":              swap("4MiB", "4mb"),
		"plain bytes":      swap("4MiB", "4194304"),
		"2,000":            swap("2000", "2,000"),
		"quoted number":    swap("2000", `"2000"`),
		"JSON":             `{"allow": ["docs/**"], "limits": {"lines": 2000}}`,
	} {
		t.Run(name, func(t *testing.T) {
			if got, want := parse(t, source), parse(t, clean); !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v\nwant %+v", got, want)
			}
		})
	}
}

func TestErrorsNameThePlaceAndTheFix(t *testing.T) {
	for source, want := range map[string]string{
		"":                               "is empty",
		"limits: {files: 3}":             "allows nothing",
		"allow: [a]\nalow: [b]":          `:2: unknown key "alow"; the valid keys are: allow, deny,`,
		"allow:\n- path: a\n  op: [add]": `:3: allow: unknown key "op"; the valid keys are: path, regex, ops,`,
		"allow: [a]\n\nallow: [b]":       `:3: duplicate key "allow", first on line 1`,
		"allow:\n- a\n- 'docs/[a'":       ":3: allow: \"docs/[a\" is not a valid glob",
		"allow:\n- regex: 'a)|(b'":       ":2: allow.regex: error parsing regexp",
		"allow:\n- *.md":                 "quote a value that starts with *",
		"allow:\n\t- a":                  "spaces, not tabs",
		"```yaml\nallow: a\n```":         "Markdown fence",
		"allow:\u00a0a":                  "no-break",
		"allow: a\nlimits:\n  files:\u00a01\n  lines: 2": "no-break",
		"allow: a\ndeny:\n  - \u00a0b":                   "no-break",
		"allow: a\ndeny: [“b”]":                          "curly quotes",
		"allow:\n- !docs/a.md":                           "under deny",
		"allow: ['!docs']":                               "under deny",
		`allow: ['docs\a.md']`:                           "forward slash",
		"allow: [../a]":                                  "from the repository's root",
		"allow: [docs/**.md]":                            "docs/**/*.md",
		"allow: a.md, b.md":                              "write a list",
		"allow: a\ndeny: |\n  b\n  c":                    "write a list",
		"allow: [{path: a, regex: b}]":                   "either path or regex",
		"allow: [{path: a, ops: []}]":                    "ops is empty",
		"allow: [{path: a, ops: [rename]}]":              "add, modify, delete",
		"allow: [{path: a, permit: [filter]}]":           "not one of: protected,",
		"allow: [{path: a, approval: true}]":             "required, none",
		"allow: a\nlimits: {bytes: 4 parsecs}":           "like 500KiB or 4MiB",
		"allow: a\nlimits: {files: 0}":                   "whole number from 1",
		"allow: a\nlimits: {files: 20001}":               "hard limit",
		"allow: a\nlimits: {lines: 1,000}":               `unknown key "000"`,
		"allow: a\nexpires: 3":                           "with a unit",
		"allow: a\nvalidators: [{run: npm t}]":           "run: [npm, t]",
		"allow: a\nvalidators: [{name: x}]":              "run is missing",
		"allow: a\nsetup: [{run: [x, {diff}]}]":          "quote a value that starts with {",
		"allow: a\nlinks: ['*']":                         "not a host name",
		"allow: a\nlinks: ['a.*.com']":                   "not a host name",
		"allow: a\nlinks: ['*.com']":                     "anyone can register",
		"allow: a\nlinks: ['*.co.uk:443']":               "anyone can register",
		"allow: a\n---\nallow: b":                        "more than one YAML document",
		"comment:\nfollow-up:":                           "needs allow",
		"comment: false":                                 "expected keys with values",

		"allow: a\nvalidators: [{run: x}, {run: x}]":                 "its own name",
		"allow: a\nvalidators: [{run: x, env: [NPM_TOKEN]}]":         "is a token",
		"allow: a\nvalidators: [{run: x, env: [GITHUB_ENV]}]":        "controls the runner",
		"allow: a\npull-request: {branch: 'a..b'}":                   "git accepts",
		"allow: a\npull-request: {signed: true, author: 'A <a@b>'}":  "remove author or signed",
		"allow: a\npull-request: {reviewers: 'octocat hubot'}":       "as a list",
		"allow: a\npull-request: {branch: release, base: 'release'}": "never writes the target",
	} {
		_, err := Parse(DefaultPath, []byte(source))
		if !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", source, err, want)
		}
	}
}

func TestAliasesCannotMultiplyWork(t *testing.T) {
	source := fmt.Sprintf("allow: [&e {path: a, ops: [%s]}%s]", strings.Repeat("add,", 5000), strings.Repeat(", *e", 5000))
	if _, err := Parse(DefaultPath, []byte(source)); !errors.Is(err, ErrInvalid) {
		t.Errorf("got %v", err)
	}
}

func TestPatterns(t *testing.T) {
	for entry, paths := range map[string]map[string]bool{
		"docs/*.md":     {"docs/a.md": true, "docs/.a.md": true, "docs/x/a.md": false, "x/docs/a.md": false, "Docs/a.md": false},
		"docs/":         {"docs/a": true, "docs/x/y": true, "docs": false, "docsx/a": false},
		"'*/docs/'":     {"x/docs/a": true, "x/docs": false},
		"docs":          {"docs": true, "docs/a": false},
		"./":            {"a": true, "a/b": true},
		"'app/[id]/'":   {"app/[id]/page.tsx": true},
		"'app/[id].ts'": {"app/[id].ts": true},
		"{regex: a|b}":  {"a": true, "b": true, "ab": false, "x/b": false, "a\nb": false},
	} {
		p := parse(t, "allow: ["+entry+"]")
		for path, want := range paths {
			if got := p.EntryFor(path) != nil; got != want {
				t.Errorf("%s on %q: got %v", entry, path, got)
			}
		}
	}
}

func TestTheFirstEntryGoverns(t *testing.T) {
	p := parse(t, `
allow: [{path: a.md, max-lines: 1}, {path: "*.md", max-lines: 2}, {path: b.md, max-lines: 3}, go.mod, "*.sum"]
deny: [secrets]
ignore: [.github, notes]
self-improvement: [.agents/*.md]`)
	if a, b := p.EntryFor("a.md").MaxLines, p.EntryFor("b.md").MaxLines; a != 1 || b != 2 {
		t.Errorf("max-lines are %d and %d", a, b)
	}
	for path, want := range map[string]bool{"go.mod": true, "go.sum": false, ".agents/a.md": true, "other": false} {
		if p.Waives(report.Protected, path) != want {
			t.Errorf("protected waived for %s: want %v", path, want)
		}
	}
	if !p.Denies("secrets/a/b") || p.Denies("secrets.md") || !p.Ignores("notes/a") || p.Ignores(DefaultPath) {
		t.Error("deny and ignore must cover folders, and ignore must not cover the policy")
	}
}

func TestScriptsAreToldFromData(t *testing.T) {
	for run, want := range map[string][]string{
		"./check.sh data":                                 {"check.sh"},
		"node check.mjs data":                             {"check.mjs"},
		"node --no-warnings -r ./hook.js check.js":        {"hook.js", "check.js"},
		"node --import=./hook.js check.js data":           {"hook.js", "check.js"},
		"python3 -X utf8 check.py data":                   {"check.py"},
		"python3 -m json.tool data":                       nil,
		"node --check data":                               nil,
		"bash -e check.sh data":                           {"check.sh"},
		"env A=b sh check.sh data":                        {"check.sh"},
		"go run ./check.go data":                          {"check.go"},
		"go run ./tools/check data":                       {"tools/check/main.go"},
		"pnpm exec tsx check.ts data":                     {"check.ts"},
		"jq -r -f check.jq data":                          {"check.jq"},
		"python3.12 -I check.py data":                     {"check.py"},
		"python3 -m tools.check data":                     {"tools/check.py", "tools/check/__main__.py"},
		"bash -euo pipefail check.sh data":                {"check.sh"},
		"sh -c A=b\t./one.sh\tdata&&node\t'two.js'\tdata": {"one.sh", "two.js"},
		"sh -c if\tgrep\t'(data|x)';then\t./check.sh;fi":  {"check.sh"},
		"bash -ec ./check.sh data":                        {"check.sh"},
		"timeout -k 5 1m node check.js data":              {"check.js"},
		"deno run --config deno.json check.ts data":       {"check.ts"},
		"uv run --group dev python check.py data":         {"check.py"},
		"npx -p tsx tsx check.ts data":                    {"check.ts"},
		"pnpm -r exec node check.js data":                 {"check.js"},
		"perl -n check.pl data":                           {"check.pl"},
		"php -l data":                                     nil,
		"go run -tags x a.go b.go data":                   {"a.go", "b.go"},
		"make data":                                       {"Makefile"},
		"make -f check.mk data":                           {"check.mk"},
		"grep -q word data":                               nil,
		"node {staged:check.mjs} {staged:data} --fix":     {"check.mjs"},
	} {
		p := parse(t, fmt.Sprintf(`{allow: data, validators: {run: ["%s"]}}`, strings.ReplaceAll(run, " ", `", "`)))
		for _, path := range append([]string{"data"}, want...) {
			if p.Owns(path) != slices.Contains(want, path) {
				t.Errorf("%s: Owns(%s) = %v", run, path, p.Owns(path))
			}
		}
	}
}

func TestLoadReadsSchemasAndBindsThem(t *testing.T) {
	files := map[string]string{
		DefaultPath:     "allow: a.json\nschemas: {a.json: s/list.json, b.json: s/item.json}",
		"s/list.json":   "\ufeff" + `{"items": {"$ref": "item.json"}}`,
		"s/item.json":   `{"type": "string"}`,
		"s/secret.json": `{}`,
	}
	load := func() (*Policy, error) {
		return Load(func(path string) ([]byte, error) {
			if content, ok := files[path]; ok {
				return []byte(content), nil
			}
			return nil, fs.ErrNotExist
		}, DefaultPath, "the base")
	}
	first, err := load()
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := first.Schemas[0].Schema.Validate([]any{"a", "b", 2.0, "d", "e", "f", "g", "h", "i", "j", 10.0}, nil); len(got) != 2 || got[0].Pointer != "/2" {
		t.Errorf("violations: %v", got)
	}
	files["s/item.json"] = `{"type": "number"}`
	if second, err := load(); err != nil || second.Digest == first.Digest {
		t.Errorf("a changed schema must change the digest: %v", err)
	}
	for content, want := range map[string]string{
		`{"$ref": "secret.json"}`:          "only to schemas that the policy names",
		`{"$ref": "file:///s/list.json"}`:  "only to schemas that the policy names",
		`{"$ref": "http://127.0.0.1:1/a"}`: "only to schemas that the policy names",
		`{"type": "text"}`:                 "not a valid JSON Schema",
		`{`:                                "s/item.json is not valid JSON",
	} {
		files["s/item.json"] = content
		if _, err := load(); !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", content, err)
		}
	}
	delete(files, "s/item.json")
	if _, err := load(); !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), "s/item.json is not in the base") {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("allow: [a, {regex: b, ops: add}]\nvalidators: {run: [node, -r]}\nlimits: {bytes: 1k}\ncomment:")
	f.Add("allow: &a [*a]\nschemas: {a: b}\ndeny: {regex: x}")
	f.Fuzz(func(t *testing.T, source string) {
		p, err := Parse(DefaultPath, []byte(source))
		if err != nil && !errors.Is(err, ErrInvalid) {
			t.Fatalf("an error that is not the author's to fix: %v", err)
		}
		if err == nil && (p.Limits.Files < 1 || !p.Owns(DefaultPath)) {
			t.Fatalf("an unfinished policy: %+v", p)
		}
	})
}
