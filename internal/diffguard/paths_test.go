package diffguard_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/diffguard"
	"github.com/airlock/airlock/internal/report"
)

func TestAllowed(t *testing.T) {
	const modifyOnly = "allow: [{path: '*', ops: [modify]}]"
	play(t, map[string]scene{
		"inside":       {policy: "allow: [docs/]", edit: tree{"docs/a/b.md": "x\n"}},
		"outside":      {policy: "allow: [docs/]", edit: tree{"a": "x\n"}, want: "not-allowed a", says: "add the path to allow"},
		"no slash":     {policy: "allow: [docs]", edit: tree{"docs/a": "x\n"}, want: "not-allowed docs/a", says: "write docs/ for"},
		"case":         {policy: "allow: [Docs/*.md]", edit: tree{"docs/a.md": "x\n"}, want: "not-allowed docs/a.md", says: "letter case"},
		"one star":     {policy: "allow: [docs/*.md]", edit: tree{"docs/x/a.md": "x\n"}, want: "not-allowed docs/x/a.md", says: "write docs/**/*.md"},
		"bare star":    {policy: "allow: [docs/*]", edit: tree{"docs/x/a": "x\n"}, want: "not-allowed docs/x/a", says: "write docs/** "},
		"denied":       {policy: allowAll + "deny: [legal]", edit: tree{"legal/a": "x\n"}, want: "not-allowed legal/a", says: "denies"},
		"deny wins":    {policy: "self-improvement: [a]\ndeny: [a]", edit: tree{"a": "x\n"}, want: "not-allowed a"},
		"ignored":      {policy: allowAll + "ignore: [a]", edit: tree{"a": "x\n"}, want: "not-allowed a", says: "never ships"},
		"ops":          {policy: modifyOnly, base: tree{"a": "1\n", "b": "2\n"}, edit: tree{"a": "3\n", "b": gone, "c": "4\n"}, want: "not-allowed b; not-allowed c", says: "list delete under ops"},
		"moved inside": {policy: "allow: [docs/]", base: tree{"a": "x\n"}, edit: tree{"a": gone, "docs/a": "x\n"}, want: "not-allowed a"},
		"the policy": {
			policy: "self-improvement: [.github/airlock.yml]", edit: tree{".github/airlock.yml": "a: 1\n"},
			want: "policy-file .github/airlock.yml",
		},
		"its schema and script": {
			policy: allowAll + "schemas: {d.json: s.json}\nvalidators: [{run: [node, check.mjs]}]",
			base:   tree{"s.json": "{}", "check.mjs": "1\n"}, edit: tree{"s.json": "true", "check.mjs": gone},
			want: "policy-file check.mjs; policy-file s.json",
		},
	})
}

func TestProtected(t *testing.T) {
	isProtected := func(policy, path string) bool {
		findings := scene{policy: policy, edit: tree{path: "x\n"}}.check(t).Findings
		return slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Rule == report.Protected })
	}
	for _, path := range []string{
		".github/dependabot.yml", "a/.GitHub/x", ".gitlab-ci.yml", "Jenkinsfile", "web/Package.JSON", "go.sum", "docs/CODEOWNERS",
		"a/b/.gitattributes", ".gitmodules", ".npmrc", ".env", "api/.env.production", ".envrc", ".husky/pre-commit", "pkg/AGENTS.md",
		"CLAUDE.md", ".claude/settings.json", ".mcp.json", "requirements-dev.txt", "requirements/base.txt", "app/App.csproj",
		"build.gradle.kts", "pac\u212aage.json", "package.json.", `a\package.json`, "package.json::$DATA",
	} {
		if !isProtected(allowAll, path) || isProtected(permit("protected"), path) {
			t.Errorf("%q should be protected unless permitted", path)
		}
	}
	for _, path := range []string{"docs/github.md", "a/.gitkeep", "src/hooks/use.ts", "docs/requirements.md", "my-package.json", "env.go", "docs/environment.md"} {
		if isProtected(allowAll, path) {
			t.Errorf("%q should not be protected", path)
		}
	}
	if isProtected("allow: [go.mod]", "go.mod") || isProtected("self-improvement: [.agents/*.md]", ".agents/a.md") {
		t.Error("an exact path and self-improvement should waive the rule")
	}
}

func TestPathNames(t *testing.T) {
	scenes := map[string]scene{
		"case":                {base: tree{"README.md": ""}, edit: tree{"Readme.md": "x\n"}, want: "path-name Readme.md", says: "from README.md"},
		"form":                {base: tree{"caf\u00e9": ""}, edit: tree{"cafe\u0301": ""}, want: "path-name cafe\u0301"},
		"both new":            {edit: tree{"a/É": "", "a/é": ""}, want: "path-name a/É; path-name a/é"},
		"folder, once":        {base: tree{"docs/a": ""}, edit: tree{"Docs/s/b": "", "Docs/s/c": ""}, want: "path-name Docs/s/b", says: "folder Docs"},
		"folder and file":     {base: tree{"docs/a": ""}, edit: tree{"DOCS": ""}, want: "path-name DOCS"},
		"renamed by case":     {base: tree{"a/README": "x\n"}, edit: tree{"a/README": gone, "A/Readme": "x\n"}},
		"old collision":       {base: tree{"a": "", "A": "", "d/x": "", "D/y": ""}, edit: tree{"a": "x\n", "d/z": ""}},
		"across old folders":  {base: tree{"d/x": "", "D/y": ""}, edit: tree{"d/Y": ""}, want: "path-name d/Y", says: "from D/y"},
		"old folders merge":   {base: tree{"d/x": "", "D/s/y": ""}, edit: tree{"d/s/z": ""}},
		"old bad name":        {base: tree{"a\tb": "", "c\xff/d": "", "e\n": ""}, edit: tree{"a\tb": "x\n", "c\xff/e": "", "e\n": gone}},
		"file becomes folder": {base: tree{"a": ""}, edit: tree{"a": gone, "a/b": ""}},
	}
	for _, name := range []string{"a b", `"q"`, "é→漢", "*", "[id].tsx", "-rf", ":x", "..a", "git~2", "می\u200cروم", "❤\ufe0f", "a\\b"} {
		scenes["plain "+name] = scene{edit: tree{name: ""}}
	}
	for _, name := range []string{
		"a\nb", "a\x7f", "a\u0085", "a\u202eb", "a \u200bb", "a\u200db", "a\xff", "../a", "./a", `..\a`, ".git/config", "a/.GIT/x",
		"git~1/x", ".g\u200cit/x", ".git./x", ".git /x", ".git::$INDEX_ALLOCATION/x", `a\.git\x`,
	} {
		scenes["bad "+name] = scene{policy: permit("protected"), edit: tree{name: link + "x"}, want: "path-name " + name + "; symlink " + name}
	}
	play(t, scenes)
}

func TestKinds(t *testing.T) {
	const lfs = "*.png filter=lfs -text\nplain.png -filter\n"
	play(t, map[string]scene{
		"submodules": {
			base: tree{"a": submodule + "1", "b": submodule + "1"}, edit: tree{"a": submodule + "2", "b": gone, "c": submodule + "1"},
			want: "submodule a; submodule b; submodule c",
		},
		"links": {
			base: tree{"a": link + "x", "b": link + "x", "c": link + "x"}, edit: tree{"a": link + "y", "b": gone, "c": "x", "d": link + "x"},
			want: "symlink a; symlink c; symlink d",
		},
		"modes": {
			base: tree{"a": "x\n", "b": executable + "x\n", "c": executable + "x\n", "d": executable + "x\n"},
			edit: tree{"a": executable + "x\n", "b": "x\n", "c": executable + "y\n", "d": gone, "e": executable + "z\n"},
			want: "executable a; executable b; executable e",
		},
		"binary":          {base: tree{"b": "\x00"}, edit: tree{"a": numbered("a", 900) + "\x00", "b": gone, "c": "caf\xe9\n"}, want: "binary a"},
		"permitted":       {policy: permit("symlink, executable, binary"), edit: tree{"a": link + "x ", "b": executable + "x\n", "c": "\x00 \n\n"}},
		"filter":          {base: tree{".gitattributes": lfs, "old.png": "1\n"}, edit: tree{"a/b.png": "\x00", "plain.png": "x\n", "old.png": gone}, want: "filter a/b.png"},
		"base attributes": {policy: permit("protected"), base: tree{".gitattributes": lfs}, edit: tree{".gitattributes": gone, "a.png": "x\n"}, want: "filter a.png"},
	})
}

func TestResult(t *testing.T) {
	result := scene{
		policy: "allow: [{path: 'db/*', approval: required}, {path: '*', permit: [binary]}]\nself-improvement: [notes/*]",
		base:   tree{"a": "1\n2\n3\n", "b": "1\n2"},
		edit:   tree{"a": "1\nx\ny\n3\n", "b": gone, "c": "\x00\n", "db/1.sql": "x\n", "notes/n": ""},
	}.check(t)
	want := []report.File{
		{Path: "a", Status: "modify", Added: 2, Deleted: 1}, {Path: "b", Status: "delete", Deleted: 2},
		{Path: "c", Status: "add", Binary: true}, {Path: "db/1.sql", Status: "add", Added: 1}, {Path: "notes/n", Status: "add"},
	}
	if !slices.Equal(result.Files, want) || !slices.Equal(result.NeedApproval, []string{"db/1.sql"}) || !slices.Equal(result.SelfImproved, []string{"notes/n"}) {
		t.Errorf("got %+v", result)
	}
	ran := func(rule report.Rule) bool {
		return slices.ContainsFunc(result.Checks, func(c report.Check) bool { return c.Rule == rule })
	}
	if !ran(report.Secret) || ran(report.Schema) {
		t.Errorf("the rules that ran: %v", result.Checks)
	}
}

func TestMissingAttributesAreAnError(t *testing.T) {
	const attributes = "* filter=lfs\n"
	in := scene{base: tree{".gitattributes": attributes}, edit: tree{"a": "x\n"}}.input()
	must(diffguard.Check(in))
	objects := in.Change.Base.Used()
	delete(objects, plumbing.ComputeHash(plumbing.BlobObject, []byte(attributes)))
	in.Change = must(change.Load(objects, in.Change.Base.Commit, in.Change.Tree))
	if _, err := diffguard.Check(in); !errors.Is(err, change.ErrMissing) {
		t.Errorf("got %v", err)
	}
}
