package setup

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/airlock/airlock/internal/testrig"
	"github.com/airlock/airlock/internal/testrig/golden"
)

// examplesCommit is the Airlock that the examples use. After a change, run this test with UPDATE_DOCS=1.
const examplesCommit = "cecbf27890daf6fed2950d45950baa44a02d22d9"

// jobs has, for each job, the paths that its example may change.
var jobs = map[string][]string{
	"change":  {"docs/**", "README.md"},
	"mention": {"src/**", "docs/**"},
	"review":  nil,
	"triage":  nil,
	"fix-ci":  {"src/**"},
}

func TestTheExamplesAreWhatInitWrites(t *testing.T) {
	for job, paths := range jobs {
		dir := t.TempDir()
		args := slices.Concat([]string{"init", "--job", job, "--action", "airlock/airlock@" + examplesCommit}, paths)
		for _, file := range written(t, binaries.Audit(t, dir, nil, args...)) {
			text, err := os.ReadFile(filepath.Join(dir, file))
			if err != nil {
				t.Fatal(err)
			}
			golden.File(t, filepath.Join(testrig.Root(), "examples", job, file), string(text))
		}
	}
}

func TestThePricesExampleHasTheSamePin(t *testing.T) {
	file := filepath.Join(testrig.Root(), "examples/prices/.github/workflows/prices.yml")
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	golden.File(t, file, regexp.MustCompile(`(/airlock\S*@)\w+`).ReplaceAllString(string(text), "${1}"+examplesCommit))
}

// written returns the paths of the policy and the workflow that a run of init wrote.
func written(t *testing.T, init testrig.Result) []string {
	t.Helper()
	match := regexp.MustCompile(`^wrote (.+)\nwrote (.+)\n`).FindStringSubmatch(init.Want(0, "Next:").Stdout)
	if match == nil {
		t.Fatalf("init printed %s", init.Stdout)
	}
	return match[1:]
}
