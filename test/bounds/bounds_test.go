//go:build linux

// Package bounds_test gives both binaries the costliest work that their limits admit.
package bounds_test

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/testrig"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/standin"
)

var binaries testrig.Binaries

func TestMain(m *testing.M) { os.Exit(testrig.Main(m, &binaries)) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// capped is the binaries behind limits that the kernel enforces: a process that passes one dies.
func capped(t *testing.T, mebibytes int) testrig.Binaries {
	t.Helper()
	const cpuSeconds = 30 // many times what linear work takes, and far less than quadratic
	dir := t.TempDir()
	for _, name := range []string{"audit", "publish"} {
		// A build with cgo reserves a stack for each thread, which would count though it is never used.
		script := fmt.Sprintf("#!/bin/sh\nulimit -s 512 && ulimit -d %d && ulimit -t %d && exec '%s' \"$@\"\n", mebibytes<<10, cpuSeconds, filepath.Join(binaries.Dir, name))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(script), 0o755))
	}
	return testrig.Binaries{Dir: dir}
}

const wideLimits = "limits: {files: 20000, lines: 2000000000, bytes: 256MiB}\n"

const allowAll = "allow: ['**']\n"

// costly is work for both binaries. What audit refuses reaches publish in a handoff that was made under a lax policy.
type costly struct {
	policy     string // allows everything by default
	base, edit gitrepo.Files
	refusal    string // "" if it is accepted
}

func (c costly) run(t *testing.T) {
	const lax = ".github/lax.yml"
	base := gitrepo.Files{
		policy.DefaultPath: cmp.Or(c.policy, allowAll) + wideLimits,
		lax:                "allow: [{path: '**', permit: [syntax, whitespace]}]\n" + wideLimits,
	}
	maps.Copy(base, c.base)
	repo, forge := gitrepo.New(t, t.TempDir(), base), standin.Start(t, t.TempDir())
	repo.Git("push", "-q", forge.Bare.Dir, "main")
	repo.Write(c.edit)
	env, out := append(forge.Env(), "GITHUB_SHA="+repo.Head()), filepath.Join(t.TempDir(), "handoff")

	status, bounded := 0, capped(t, 512)
	if c.refusal != "" {
		status = 1
	}
	bounded.Audit(t, repo.Dir, env, "--out", out).Want(status, c.refusal)
	if c.refusal != "" {
		bounded.Audit(t, repo.Dir, env, "--out", out, "--policy", lax).Want(0)
		manifest := filepath.Join(out, "handoff.json")
		claims, err := os.ReadFile(manifest)
		must(t, err)
		must(t, os.WriteFile(manifest, bytes.Replace(claims, []byte(lax), []byte(policy.DefaultPath), 1), 0o644))
	}
	bounded.Publish(t, env, "--handoff", out, "--dry-run").Want(status, c.refusal)
}

func lines(format string, n int) string {
	var text []byte
	for i := range n {
		text = fmt.Appendf(text, format, i)
	}
	return string(text)
}

func TestTheCapKills(t *testing.T) {
	w := gitrepo.New(t, t.TempDir(), gitrepo.Files{policy.DefaultPath: allowAll + wideLimits})
	w.Write(gitrepo.Files{"docs/a.md": strings.Repeat("a", 60<<20)})
	capped(t, 512).Audit(t, w.Dir, nil).Want(0)
	if result := capped(t, 50).Audit(t, w.Dir, nil); result.Status == 0 {
		t.Errorf("audit held 60 MiB under a cap of 50:\n%s", result.Output())
	}
}

func TestCostlyWorkStaysWithin512MiB(t *testing.T) {
	const tooCostly = "more work than one"
	repeat := strings.Repeat
	dense := gitrepo.Files{}
	for i := range 20 {
		dense[fmt.Sprintf("%d.yaml", i)] = "[" + repeat("a,", 499_000) + "a]\n"
	}
	schema := func(text, content, refusal string) costly {
		return costly{policy: "allow: ['**']\nschemas: {d.json: s}\n", base: gitrepo.Files{"s": text}, edit: gitrepo.Files{"d.json": content}, refusal: refusal}
	}
	file := func(name, content, refusal string) costly {
		return costly{edit: gitrepo.Files{name: content}, refusal: refusal}
	}
	var shapes []string // that the schema library's hash cannot tell apart
	for i := range 1 << 14 {
		bits := fmt.Sprintf("%014b", i)
		shapes = append(shapes, "["+strings.NewReplacer("0", "[],[],", "1", "[[]],").Replace(bits)+"0]")
	}
	const entry = "  '@scope/name-%d@1.2.3':\n    resolution: {integrity: sha512-%088[1]d}\n    engines: {node: '>=18'}\n    dependencies:\n      left-pad: 1.3.0\n"
	for name, c := range map[string]costly{
		"carriage returns":   file("a", repeat("\r ", 2_000_000), "error[whitespace]"),
		"dense YAML":         {edit: dense, refusal: tooCostly},
		"forbidden YAML":     {policy: "allow: [docs/]\n", edit: dense, refusal: "refused: 20 problems"},
		"YAML pairs":         file("a.yaml", "["+repeat("a: b,", 65_000)+"]\n", ""),
		"YAML lists in turn": file("a.yaml", repeat("[a,a,a,a,a,a,a,a,a] ", 45_000)+"\n", "error[syntax]"),
		"YAML comments":      file("a.yaml", lines("%d: b # c\n", 200_000), ""),
		"a lockfile":         file("lock.yaml", "packages:\n"+lines(entry, 10_000), ""),
		"TOML tables":        file("a.toml", lines("k%d = 1\n", 19_000)+repeat("[[t]]\n", 400_000), tooCostly),
		"TOML values":        file("a.toml", "a = ["+repeat("{},", 370_000)+"]\n", ""),
		"JSON keys":          file("a.json", "{"+lines(`"%d":0,`, 1_200_000)+`"":0}`, ""),
		"Go statements":      file("a.go", "package a;func a(){"+repeat("a;", 1_100_000)+"}", ""),
		"Go nesting":         file("a.go", "package a;var a="+repeat("func(){", 200_000), "error[syntax]"),
		"a recursive schema": schema(`{"anyOf": [{"type": "array", "items": {"$ref": "#"}}, {"type": "array", "items": {"$ref": "#"}}]}`, repeat("[", 18)+"1"+repeat("]", 18), tooCostly),
		"many violations":    schema(`{"items": {"minimum": 5, "multipleOf": 2}}`, "["+repeat("1,", 300_000)+"1]", "violations"),
		"YAML ends":          file("a.yaml", "["+repeat("a\n...\n", 1_000_000), tooCostly),
		"YAML closers":       file("a.yaml", "[a"+repeat("]", 4_000_000), "error[syntax]"),
		"alike items":        schema(`{"uniqueItems": true}`, "["+strings.Join(shapes, ",")+"]", tooCostly),
		"many edits":         {base: gitrepo.Files{"a": repeat("a\nb\n", 2<<20)}, edit: gitrepo.Files{"a": repeat("a\nc\n", 2<<20)}},
	} {
		t.Run(name, c.run)
	}
}

func TestTheLargestChangeStaysWithin512MiB(t *testing.T) {
	rows := lines("%0120d\n", 520_000) // 60 MiB
	costly{
		base: gitrepo.Files{"a": rows, "b": rows[121:]},
		edit: gitrepo.Files{
			"a": "x\n" + rows + "y\n", "b": rows[242:],
			"c.yaml": "[" + strings.Repeat("a: b,", 65_000) + "]\n", "d.go": "package a;func a(){" + strings.Repeat("a;", 1_100_000) + "}",
		},
		refusal: "more work than one file",
	}.run(t)
}
