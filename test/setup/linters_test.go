//go:build e2e

package setup

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/testrig"
)

func (p project) run(command ...string) (string, error) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = p.Dir
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// gitHubsParser returns the command that runs testdata/parse.mjs. Node cannot load the parser unless it is bundled.
func gitHubsParser(t *testing.T) []string {
	t.Helper()
	if os.Getenv("AIRLOCK_PARSER") == "" {
		t.Fatal("AIRLOCK_PARSER must name the folder in which .ci/run installs @actions/languageservice and esbuild")
	}
	modules, bundle := filepath.Join(os.Getenv("AIRLOCK_PARSER"), "node_modules"), filepath.Join(t.TempDir(), "parse.mjs")
	esbuild := exec.Command(filepath.Join(modules, ".bin", "esbuild"), "testdata/parse.mjs", "--bundle", "--platform=node", "--format=esm", "--outfile="+bundle,
		"--banner:js=import {createRequire} from 'node:module'; const require = createRequire(import.meta.url);")
	esbuild.Env = append(os.Environ(), "NODE_PATH="+modules)
	if out, err := esbuild.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return []string{"node", bundle, testrig.Root()}
}

func TestEverySetupPassesOtherLinters(t *testing.T) {
	p, workflows := eachSetup(t)
	parser := gitHubsParser(t)
	prices := filepath.Join(testrig.Root(), "examples/prices/.github/workflows/prices.yml")
	for _, linter := range [][]string{{"actionlint", prices}, {"zizmor", "--offline", "--strict-collection", "--persona", "pedantic"}, append(parser, prices)} {
		if out, err := p.run(slices.Concat(linter, workflows)...); err != nil {
			t.Errorf("%s: %v\n%s", linter[0], err, out)
		}
	}

	// The parser does see our two actions.
	const mention = ".github/workflows/mention-claude.yml"
	p.replace(mention, "mode: prepare", "mood: prepare")
	p.replace(mention, "agent-job:", "agents-job:")
	p.replace(mention, "outputs.mcp-config", "outputs.mcp")
	out, err := p.run(append(parser, mention)...)
	if err == nil || !strings.Contains(out, "'mood'") || !strings.Contains(out, "'agents-job'") || !strings.Contains(out, "no output mcp") {
		t.Errorf("three mistakes gave %v\n%s", err, out)
	}
}
