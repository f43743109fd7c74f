// Package cli_test runs the real binaries from a checkout to a pull request.
package cli_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/testrig"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/standin"
)

var binaries testrig.Binaries

func TestMain(m *testing.M) { os.Exit(testrig.Main(m, &binaries)) }

const docsPolicy = "allow: [docs/]\n"

// world is a repository on the stand-in, and an agent's checkout of it.
type world struct {
	*gitrepo.Repo
	t       *testing.T
	forge   *standin.Server
	base    string
	handoff string
	env     []string
	runID   int64
	runner  string // the folder of the runner's files, in Actions
}

func newWorld(t *testing.T, policyText string, more ...gitrepo.Files) *world {
	t.Helper()
	files := gitrepo.Files{policy.DefaultPath: policyText, "docs/a.md": "one\ntwo\n", "src/main.c": "int main;\n"}
	for _, extra := range more {
		maps.Copy(files, extra)
	}
	w := &world{Repo: gitrepo.New(t, t.TempDir(), files), t: t, forge: standin.Start(t, t.TempDir()), handoff: filepath.Join(t.TempDir(), "handoff")}
	w.base = w.Head()
	w.Git("push", "-q", w.forge.CloneURL(), "main")
	w.forge.ClearRequests()
	w.env = append(w.forge.Env(), "GITHUB_SHA="+w.base)
	return w
}

// inActions makes the binaries see a run on the default branch that began age ago.
func (w *world) inActions(age time.Duration) *world {
	w.runner, w.runID = w.t.TempDir(), w.forge.AddRun(time.Now().Add(-age))
	w.env = append(w.env, "GITHUB_ACTIONS=true", "GITHUB_REF=refs/heads/main", "GITHUB_EVENT_NAME=push", fmt.Sprint("GITHUB_RUN_ID=", w.runID),
		"GITHUB_EVENT_PATH="+w.scratch(`{"repository": {"default_branch": "main"}}`),
		"GITHUB_OUTPUT="+filepath.Join(w.runner, "output"), "GITHUB_STEP_SUMMARY="+filepath.Join(w.runner, "summary"))
	return w
}

// trigger makes the binaries see an event with these members.
func (w *world) trigger(name, members string) {
	payload := `{"repository": {"default_branch": "main", "full_name": "` + standin.Repository + `"}, ` + members + "}"
	w.env = append(w.env, "GITHUB_EVENT_NAME="+name, "GITHUB_EVENT_PATH="+w.scratch(payload))
}

// scratch writes a file outside the checkout.
func (w *world) scratch(content string) string {
	file := filepath.Join(w.t.TempDir(), "file")
	write(w.t, file, content)
	return file
}

// clone is a fresh checkout of the default branch.
func (w *world) clone() *gitrepo.Repo {
	clone := gitrepo.At(w.t, w.t.TempDir())
	clone.Git("clone", "-q", "--depth=1", w.forge.CloneURL(), ".")
	return clone
}

// land commits files to the default branch, as a person would while the agent works.
func (w *world) land(files gitrepo.Files) {
	clone := w.clone()
	clone.Write(files)
	clone.Commit("Move on")
	clone.Git("push", "-q")
	w.forge.ClearRequests()
}

func (w *world) edit() *world {
	w.Write(gitrepo.Files{"docs/a.md": "one\n2\n"})
	return w
}

func (w *world) audit(args ...string) testrig.Result {
	w.t.Helper()
	return binaries.Audit(w.t, w.Dir, w.env, append([]string{"--out", w.handoff}, args...)...)
}

// accept audits, and returns the handoff's digest.
func (w *world) accept(args ...string) string {
	w.t.Helper()
	return w.audit(append(args, "--format", "json")...).Want(0).Report().Digest
}

func (w *world) publish(args ...string) testrig.Result {
	w.t.Helper()
	return binaries.Publish(w.t, w.env, append([]string{"--handoff", w.handoff}, args...)...)
}

// wantRefused publishes, and checks that a rule refused and that nothing was written.
func (w *world) wantRefused(rule report.Rule, phrase string, args ...string) {
	w.t.Helper()
	w.forge.ClearRequests()
	wantError(w.t, w.publish(append(args, "--format", "json")...).Want(1).Report(), rule, phrase)
	w.wantNoWrites()
}

func (w *world) wantNoWrites() {
	w.t.Helper()
	if writes := w.forge.Writes(); len(writes) > 0 {
		w.t.Fatalf("the forge was written: %v", writes)
	}
}

func wantError(t *testing.T, r report.Report, rule report.Rule, phrase string) {
	t.Helper()
	if r.Verdict != report.Refused || !slices.ContainsFunc(r.Findings, func(f report.Finding) bool {
		return f.Rule == rule && f.Severity == report.Error && f.Hint != "" && strings.Contains(f.Path+": "+f.Message, phrase)
	}) {
		t.Fatalf("want a refusal by %s with %q, got %s: %+v", rule, phrase, r.Verdict, r.Findings)
	}
}

// step returns what the last step left for the runner, and clears it for the next.
func (w *world) step() (outputs map[string]string, summary string) {
	output, summaryFile := filepath.Join(w.runner, "output"), filepath.Join(w.runner, "summary")
	outputs = map[string]string{}
	for _, entry := range regexp.MustCompile(`(?m)^([a-z-]+)<<\S+\n(.*)\n`).FindAllStringSubmatch(read(w.t, output), -1) {
		outputs[entry[1]] = entry[2]
	}
	summary = read(w.t, summaryFile)
	write(w.t, output, "")
	write(w.t, summaryFile, "")
	return outputs, summary
}

func (w *world) handoffFile(name string) string { return filepath.Join(w.handoff, name) }

func read(t *testing.T, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	must(t, err)
	return string(data)
}

func write(t *testing.T, file, content string) {
	t.Helper()
	must(t, os.WriteFile(file, []byte(content), 0o644))
}

func replaceIn(t *testing.T, file, old, replacement string) {
	t.Helper()
	wantIn(t, read(t, file), old)
	write(t, file, strings.Replace(read(t, file), old, replacement, 1))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantIn(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Fatalf("%q is not in:\n%s", phrase, text)
		}
	}
}

func wantNotIn(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			t.Fatalf("%q is in:\n%s", phrase, text)
		}
	}
}

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}
