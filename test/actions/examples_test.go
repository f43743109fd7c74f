//go:build e2e

package actions

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/testrig"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/standin"
)

// example returns an example's files, and its workflow's text.
func example(t *testing.T, name string) (gitrepo.Files, string) {
	dir, files := filepath.Join(testrig.Root(), "examples", name), gitrepo.Files{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = readFile(t, dir, path)
		}
		return err
	}))
	return files, repinned(files[".github/workflows/"+name+".yml"])
}

const pricesResult = `{"title": "medium costs more", "summary": "Checked three plans.",
  "changes": [{"plan": "medium", "old": 20, "new": 24.5, "source": "https://docs.example.com/pricing"}],
  "improvements": ["Named the currency in .github/workflows/prices.yml."], "unresolved": ["No price for @huge."]}`

func TestExamples(t *testing.T) {
	t.Parallel()
	audit := shared.get(t).audit

	for _, name := range []string{"prices", "triage", "review"} {
		t.Run(name+" passes audit workflow", func(t *testing.T) {
			t.Parallel()
			files, workflow := example(t, name)
			file, dir := ".github/workflows/"+name+".yml", t.TempDir()
			files[file] = strings.ReplaceAll(workflow, strings.Repeat("0", 40), strings.Repeat("a", 40))
			gitrepo.At(t, dir).Write(files)
			execute(t, dir, nil, audit, "workflow", "--format=json", file).succeeds().without("severity", "no agent step", "not in the work tree")
		})
	}

	t.Run("prices", func(t *testing.T) {
		t.Parallel()
		files, workflow := example(t, "prices")
		github := standin.Start(t, t.TempDir())
		github.Configure(func(s *standin.Settings) { s.WorkflowsPermission = true })
		u := newUser(t, github, files)
		u.secrets["AIRLOCK_APP_PRIVATE_KEY"] = github.Token(standin.App)
		agent := "sed -i s/20/24.5/ data/prices.json\n" +
			"sed -i 's/with the prices on/with the dollar prices on/' .github/workflows/prices.yml\n" +
			"tool submit_result '" + pricesResult + "'"

		u.event["inputs"] = map[string]any{"dry-run": "true"}
		u.act("workflow_dispatch", fromFork(workflow), agent).succeeds("Downloaded publish")
		if writes := github.Writes(); slices.ContainsFunc(writes, func(r standin.Request) bool { return r.Role != standin.Person }) {
			t.Errorf("a dry run wrote: %v", writes)
		}

		delete(u.event, "inputs")
		u.act("schedule", fromFork(workflow), agent, "--var", "AIRLOCK_APP_CLIENT_ID=prices").succeeds()
		pull := u.wantPull(".github/workflows/prices.yml\ndata/prices.json", "chore(prices): medium costs more\nChecked three plans.",
			"| Plan | Was | Now | Source |", "| medium | 20 | 24.5 | https://docs.example.com/pricing |",
			"\n\n### Changes to the agent's own instructions\n\n- Named", "\n\n### Unresolved\n\n- No price for `@huge`.", "fresh runner")
		if pull.Author != standin.App.Login() {
			t.Errorf("the author is %s, not the App", pull.Author)
		}

		nothing := `tool submit_result '{"title": "nothing", "summary": "All current.", "changes": [], "improvements": [], "unresolved": []}'`
		u.act("schedule", fromFork(workflow), nothing, "--var", "AIRLOCK_APP_CLIENT_ID=prices").succeeds()
		if state := github.Pulls()[0].State; state != "closed" {
			t.Errorf("after a night with no changes the pull request is %s", state)
		}
	})

	t.Run("prices refuses", func(t *testing.T) {
		t.Parallel()
		files, _ := example(t, "prices")
		repo := gitrepo.New(t, t.TempDir(), files)
		for _, c := range []struct{ prices, result, says string }{
			{`{"large": 50, "medium": 24.5, "small": 5.5}`, pricesResult, "large changed, but the result does not list it"},
			{`{"large": 48, "medium": 24.5}`, pricesResult, "small was removed"},
			{`{"large": 48, "medium": 41, "small": 5.5}`, strings.Replace(pricesResult, "24.5", "41", 1), "more than twofold"},
			{`{"large": 48, "medium": 25, "small": 5.5}`, pricesResult, "a change to medium that the file does not have"},
			{files["data/prices.json"], pricesResult, "a change to medium that the file does not have"},
			{`{"large": 48, "medium": "24.5", "small": 5.5}`, pricesResult, `"schema"`},
			{`{"large": 48, "medium": 24.5, "small": 5.5}`, strings.Replace(pricesResult, "docs.example.com", "example.org", 1), `"result"`},
		} {
			repo.Write(gitrepo.Files{"data/prices.json": c.prices, "result.json": c.result})
			execute(t, repo.Dir, nil, audit, "--policy=.github/airlock/prices.yml", "--result=result.json", "--format=json").fails(c.says)
		}
	})
}
