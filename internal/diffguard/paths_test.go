package diffguard_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/diffguard"
	"github.com/airlock/airlock/internal/policy"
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
		"ignored":      {handMade: true, policy: allowAll + "ignore: [a]", edit: tree{"a": "x\n"}, want: "not-allowed a", says: "never ships"},
		"ops":          {policy: modifyOnly, base: tree{"a": "1\n", "b": "2\n"}, edit: tree{"a": "3\n", "b": gone, "c": "4\n"}, want: "not-allowed b; not-allowed c", says: "list delete under ops"},
		"moved inside": {policy: "allow: [docs/]", base: tree{"a": "x\n"}, edit: tree{"a": gone, "docs/a": "x\n"}, want: "not-allowed a"},
		"never governs": {
			policy: "allow: [docs/, docs/a.md, 'docs/x/*.md', '*.md', 'a*.md', '**/*.md', 'x/**/*.md', 'x/*', 'x/**']", edit: tree{"docs/a.md": "x\n"},
			want: "[not-allowed]; [not-allowed]; [not-allowed]; [not-allowed]", says: "entry docs/a.md never governs a path, as docs/** matches first",
		},
		"is not parsed": {policy: "allow: [docs/]", edit: tree{"a.json": "{"}, want: "not-allowed a.json"},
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
	t.Parallel()
	protectedOf := func(policy string, paths ...string) (protected []string) {
		s := scene{policy: policy, edit: tree{}}
		for _, path := range paths {
			s.edit[path] = "x\n"
		}
		for _, f := range s.check(t).Findings {
			if f.Rule == report.Protected {
				protected = append(protected, f.Path)
			}
		}
		return protected
	}
	steering := []string{
		".github/dependabot.yml", "a/.GitHub/x", ".gitlab-ci.yml", "Jenkinsfile", "web/Package.JSON", "go.sum", "docs/CODEOWNERS",
		"a/b/.gitattributes", ".gitmodules", ".npmrc", ".env", "api/.env.production", ".envrc", ".husky/pre-commit", "pkg/AGENTS.md",
		"CLAUDE.md", ".claude/settings.json", ".mcp.json", "requirements-dev.txt", "requirements/base.txt", "app/App.csproj",
		"build.gradle.kts", "pac\u212aage.json", "package.json.", `a\package.json`, "package.json::$DATA",
	}
	slices.Sort(steering)
	if got := protectedOf(allowAll, steering...); !slices.Equal(got, steering) {
		t.Errorf("only %q are protected, of %q", got, steering)
	}
	if got := protectedOf(permit("protected"), steering...); got != nil {
		t.Errorf("%q are protected though permitted", got)
	}
	plain := []string{"docs/github.md", "a/.gitkeep", "src/hooks/use.ts", "docs/requirements.md", "my-package.json", "env.go", "docs/environment.md"}
	if got := protectedOf(allowAll, plain...); got != nil {
		t.Errorf("%q should not be protected", got)
	}
	if protectedOf("allow: [go.mod]", "go.mod") != nil || protectedOf("self-improvement: [.agents/*.md]", ".agents/a.md") != nil {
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
	for _, name := range []string{"a b", "é→漢", "[id].tsx", "-rf", "..a", "auxiliary.md", "git~2", "می\u200cروم", "❤\ufe0f", strings.Repeat("n", 255)} {
		scenes["plain "+name] = scene{edit: tree{name: ""}}
	}
	for _, name := range []string{`"q"`, "*", ":x", "a:b", "aux.md", "NUL", "com1/a"} {
		scenes["not on Windows "+name] = scene{edit: tree{name: ""}, want: "[path-name " + name + "]"}
	}
	for _, name := range []string{
		"a\nb", "a\x7f", "a\u0085", "a\u202eb", "a \u200bb", "a\u200db", "a\xff", "../a", "./a", `..\a`, ".git/config", "a/.GIT/x",
		"git~1/x", ".g\u200cit/x", ".git./x", ".git /x", ".git::$INDEX_ALLOCATION/x", `a\.git\x`,
		`a\b`, "a.", "a /b", "a./b", strings.Repeat("é", 150),
	} {
		scenes["bad "+name] = scene{handMade: true, policy: permit("protected"), edit: tree{name: link + "x"}, want: "path-name " + name + "; symlink " + name}
	}
	play(t, scenes)
}

func TestKinds(t *testing.T) {
	farNUL := numbered("a", 900) + "x\x00\n"
	const lfs = "*.png filter=lfs -text\nplain.png -filter\n"
	play(t, map[string]scene{
		"submodules": {
			base: tree{"a": submodule + "1", "b": submodule + "1"}, edit: tree{"a": submodule + "2", "b": gone, "c": submodule + "1"},
			handMade: true, want: "submodule a; submodule b; submodule c",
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
		"binary":              {base: tree{"b": "\x00"}, edit: tree{"a": numbered("a", 900) + "\x00", "b": gone, "c": "caf\xe9\n"}, want: "binary a"},
		"an old NUL":          {base: tree{"a": farNUL}, edit: tree{"a": "new\n" + strings.Replace(farNUL, "x\x00", "y\x00", 1)}},
		"an old NUL, moved":   {base: tree{"a": farNUL}, edit: tree{"a": gone, "b": farNUL + "new\n"}},
		"moved, and one more": {base: tree{"a": farNUL}, edit: tree{"a": gone, "b": farNUL + "\x00\n"}, want: "binary b"},
		"moved, and hiding":   {base: tree{"a": farNUL}, edit: tree{"a": gone, "b": farNUL + "\u202e\n"}, want: "hidden-text b:902"},
		"one more NUL":        {base: tree{"a": farNUL}, edit: tree{"a": farNUL + "\x00\n"}, want: "binary a:902"},
		"a NUL comes up":      {base: tree{"a": farNUL}, edit: tree{"a": "x\x00\n"}, want: "binary a"},
		"beside an old NUL":   {base: tree{"a": farNUL}, edit: tree{"a": farNUL + "\u202e\n"}, want: "hidden-text a:902"},
		"permitted":           {policy: permit("symlink, executable, binary"), edit: tree{"a": link + "x ", "b": executable + "x\n", "c": "\x00 \n\n"}},
		"filter":              {base: tree{".gitattributes": lfs, "old.png": "1\n"}, edit: tree{"a/b.png": "\x00", "plain.png": "x\n", "old.png": gone}, want: "filter a/b.png"},
		"base attributes":     {policy: permit("protected"), base: tree{".gitattributes": lfs}, edit: tree{".gitattributes": gone, "a.png": "x\n"}, want: "filter a.png"},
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

func TestApprovalHoldsFromAnyEntry(t *testing.T) {
	result := scene{policy: "allow: [docs/, {path: docs/a.md, approval: required}]", edit: tree{"docs/a.md": "x\n", "docs/b.md": "x\n"}}.check(t)
	if !slices.Equal(result.NeedApproval, []string{"docs/a.md"}) {
		t.Errorf("got %v", result.NeedApproval)
	}
}

// Each rule that permit takes must be waived for the file that breaks it, and for no other.
func TestWaiversAreRecorded(t *testing.T) {
	t.Parallel()
	faults := map[report.Rule][2]string{
		report.Protected: {"go.mod", "x\n"}, report.Symlink: {"a", link + "x"}, report.Executable: {"a", executable + "x\n"},
		report.Binary: {"a", "\x00"}, report.Whitespace: {"a", "x \n"}, report.ConflictMarker: {"a", "<<<<<<< x\n"},
		report.HiddenText: {"a", "\u202e\n"}, report.Syntax: {"a.json", "{"}, report.Secret: {"a", token()},
	}
	waivers := func(s scene) (waived []report.Check) {
		return slices.DeleteFunc(s.check(t).Checks, func(c report.Check) bool { return len(c.Waived) == 0 })
	}
	for _, rule := range report.Rules() {
		var waiver policy.Waiver
		if waiver.UnmarshalText([]byte(rule)) != nil {
			continue
		}
		path, content := faults[rule][0], faults[rule][1]
		s := scene{edit: tree{path: content, "fine.json": "1\n"}}
		if slices.ContainsFunc(s.check(t).Checks, func(c report.Check) bool { return c.Rule == rule }) {
			t.Errorf("%s refuses, yet is among the checks", rule)
		}
		s.policy = permit(string(rule))
		if got, want := fmt.Sprint(waivers(s)), fmt.Sprintf("[{%s [%s]}]", rule, path); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for lines, want := range map[int]string{1000: "[]", 1001: "[{too-large [a]}]"} {
		s := scene{policy: "allow: [{path: a, generated: true}]", edit: tree{"a": numbered("a", lines)}}
		if got := fmt.Sprint(waivers(s)); got != want {
			t.Errorf("%d generated lines: got %s, want %s", lines, got, want)
		}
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
