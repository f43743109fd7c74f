package scaffold

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/cmd/audit/internal/workflowlint"
	"github.com/airlock/airlock/internal/diffguard/workflow"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/testrig/seeded"
)

var fork = Action{"acme/gate", strings.Repeat("a1", 20)}

func TestAnyPathsGiveASetupThatPassesTheLint(t *testing.T) {
	pieces := []string{"a", "docs/", "**/", "*", "?", ".md", "{x,y}", "[id]", "(shop)", " ", "é", `"`, "'", "$HOME", "${{ secrets.A }}", "`", "#", ": ", ",", `\*`, "\n", "-", "~"}
	seeded.Check(t, func(t *rapid.T) {
		glob := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 6), func(parts []string) string { return strings.Join(parts, "") + "z" }).
			Filter(func(glob string) bool { return new(policy.Pattern).UnmarshalText([]byte(glob)) == nil })
		s := Setup{
			Job:   rapid.SampledFrom([]Job{Change, Mention, FixCI}).Draw(t, "job"),
			Agent: rapid.SampledFrom([]Agent{Claude, Codex, Gemini}).Draw(t, "agent"), Name: rapid.SampledFrom([]string{"", "true", "my_bot-2"}).Draw(t, "name"),
			Paths: rapid.SliceOfN(glob, 1, 3).Draw(t, "paths"), Action: fork,
		}
		files, err := s.Files()
		if err != nil {
			t.Fatal(err)
		}
		p, err := policy.Parse(files[0].Path, []byte(files[0].Text))
		if err != nil {
			t.Fatal(err)
		}
		for i, path := range s.Paths {
			if got := p.Allow[i].Path.Glob(); got != path {
				t.Fatalf("the policy allows %q, not %q", got, path)
			}
		}
		find := func(path string) (*policy.Policy, error) {
			if path != p.Path {
				return nil, errors.New("the workflow names " + path)
			}
			return p, nil
		}
		edits := "Edit(./" + strings.Join(workflowlint.EditScopes(p), "),Edit(./") + ")"
		writtenOut := strings.Replace(files[1].Text, `"${{ steps.prepare.outputs.tools }}"`, `"`+edits+`"`, 1)
		for _, text := range []string{files[1].Text, writtenOut} {
			result, err := workflowlint.Lint(workflowlint.File{Name: files[1].Path, Data: []byte(text), FindPolicy: find})
			if err != nil || result.Agents != 1 || len(result.Findings) > 0 {
				t.Fatalf("%v %+v\n%s", err, result, text)
			}
		}
	})
}

func TestThePolicysCommentedExamplesWork(t *testing.T) {
	for _, agent := range []Agent{Claude, Codex, Gemini} {
		files, err := Setup{Job: Change, Agent: agent, Paths: []string{"docs/"}, Action: fork}.Files()
		if err != nil {
			t.Fatal(err)
		}
		text := files[0].Text
		for _, start := range []string{"deny:", "schemas:", "validators:", "  - name", "    run:", "links:", "self-improvement:", "reviewers:", "draft:"} {
			text = strings.Replace(text, "# "+start, start, 1)
		}
		p, err := policy.Parse(files[0].Path, []byte(text))
		if err != nil || len(p.Validators) != 1 || !p.PullRequest.Draft {
			t.Fatalf("%v\n%s", err, text)
		}
		reworded := strings.Replace(files[1].Text, "Your task:", "Your job:", 1)
		if findings := workflow.CheckChange(p, files[1].Path, []byte(files[1].Text), []byte(reworded), files[1].Path, nil); len(findings) > 0 {
			t.Errorf("%s cannot reword its prompt: %+v", agent, findings)
		}
	}
}

func TestInitWritesAllOrNothing(t *testing.T) {
	outside := t.TempDir()
	for name, obstruct := range map[string]func(github string) error{
		"policy":        func(github string) error { return os.WriteFile(github+"/airlock.yml", []byte("mine"), 0o644) },
		"workflow":      func(github string) error { return os.MkdirAll(github+"/workflows/airlock.yml", 0o755) },
		"dangling link": func(github string) error { return os.Symlink("absent", github+"/airlock.yml") },
		"file as dir":   func(github string) error { return os.WriteFile(github+"/workflows", nil, 0o644) },
		"link outside":  func(github string) error { return os.Symlink(outside, github+"/workflows") },
	} {
		dir := t.TempDir()
		github := filepath.Join(dir, ".github")
		if err := errors.Join(os.Mkdir(github, 0o755), obstruct(github)); err != nil {
			t.Fatal(err)
		}
		before := listing(t, dir)
		if _, err := Init(dir, Setup{Job: Change, Agent: Claude, Paths: []string{"a.md"}, Action: fork}); err == nil || !strings.Contains(err.Error(), "nothing was written") {
			t.Errorf("%s: %v", name, err)
		}
		if after := listing(t, dir); !slices.Equal(before, after) || len(listing(t, outside)) != 1 {
			t.Errorf("%s: %q became %q", name, before, after)
		}
	}
}

func listing(t *testing.T, dir string) (entries []string) {
	t.Helper()
	if err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		entries = append(entries, path+" "+string(content))
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return entries
}

func TestBadChoicesAreUsageErrors(t *testing.T) {
	for _, s := range []Setup{
		{}, {Paths: []string{"../a"}}, {Paths: []string{"!a"}}, {Paths: []string{"\xff"}},
		{Paths: []string{"a"}, Name: "../x"}, {Paths: []string{"a"}, Name: "a b"}, {Job: Review, Paths: []string{"a"}},
	} {
		if _, err := s.Files(); !errors.Is(err, report.ErrUsage) {
			t.Errorf("%+v: %v", s, err)
		}
	}
}

func TestBuiltAction(t *testing.T) {
	build := &debug.BuildInfo{Main: debug.Module{Path: "github.com/acme/gate/v2"}}
	if got := BuiltAction(build, ""); got != (Action{"acme/gate", Placeholder}) {
		t.Errorf("with no revision: %v", got)
	}
	build.Settings = []debug.BuildSetting{{Key: "vcs.revision", Value: fork.Commit}}
	if got := BuiltAction(build, ""); got != fork {
		t.Errorf("with a revision: %v", got)
	}
}
