package cli_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/testrig"
	"github.com/airlock/airlock/internal/testrig/golden"
)

func TestTheReferenceEqualsTheHelp(t *testing.T) {
	t.Parallel()
	var pages strings.Builder
	add := func(command string, help testrig.Result) {
		text, _, _ := strings.Cut(help.Want(0).Stdout, "\nExit status")
		pages.WriteString("\n### `" + command + "`\n\n```text\n" + text + "```\n")
	}
	audit := binaries.Audit(t, t.TempDir(), nil, "--help")
	add("audit", audit)
	_, commands, _ := strings.Cut(audit.Stdout, "Commands:\n")
	for _, name := range regexp.MustCompile(`(?m)^  (\w+)`).FindAllStringSubmatch(commands, -1) {
		add("audit "+name[1], binaries.Audit(t, t.TempDir(), nil, name[1], "--help"))
	}
	add("publish", binaries.Publish(t, nil, "--help"))
	golden.Section(t, filepath.Join(testrig.Root(), "docs", "reference.md"), "commands", pages.String()+"\n")
}

func TestTheReadmeShowsWhatTheDemoPrints(t *testing.T) {
	t.Parallel()
	demo := exec.Command("go", "run", "./examples/demo")
	demo.Dir = testrig.Root()
	out, err := demo.CombinedOutput()
	wantIn(t, string(out), "pull request #1 created", "Airlock evidence", "chore(prices): correct the spelling\n    Test: Describe the plans", "**Airlock:** done")
	must(t, err)
	refusal := regexp.MustCompile(`(?s)    error\[.*refused: .*?\n`).FindString(string(out))
	refusal = regexp.MustCompile(`(?m)^    `).ReplaceAllString(refusal, "")
	golden.Section(t, filepath.Join(testrig.Root(), "README.md"), "refusal", "```text\n"+refusal+"```\n")
}
