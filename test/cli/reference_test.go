package cli_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/testrig"
	"github.com/airlock/airlock/internal/testrig/golden"
)

// A flag that an earlier command has, with the same meaning, is only named.
func TestTheReferenceEqualsTheHelp(t *testing.T) {
	t.Parallel()
	var pages strings.Builder
	listed := map[string]bool{}
	add := func(help testrig.Result) {
		text := help.Want(0).Stdout
		summary, _, _ := strings.Cut(text, "\n")
		usage := regexp.MustCompile(`Usage: (.*)`).FindStringSubmatch(text)[1]
		fmt.Fprintf(&pages, "\n### `%s`\n\n%s\n", strings.Replace(usage, " [flags]", "", 1), summary)
		var rows, repeated []string
		for _, flag := range regexp.MustCompile(`(?m)^  (--[\w-]+).*\n`).FindAllStringSubmatch(text, -1) {
			row, name := flag[0], flag[1]
			switch {
			case name == "--version":
			case listed[row]:
				repeated = append(repeated, "`"+name+"`")
			default:
				rows = append(rows, strings.TrimLeft(row, " "))
			}
			listed[row] = true
		}
		if len(rows) > 0 {
			fmt.Fprintf(&pages, "\n```text\n%s```\n", strings.Join(rows, ""))
		}
		if len(repeated) > 0 {
			fmt.Fprintf(&pages, "\nAs above: %s.\n", strings.Join(repeated, ", "))
		}
	}
	audit := binaries.Audit(t, t.TempDir(), nil, "--help")
	add(audit)
	_, commands, _ := strings.Cut(audit.Stdout, "Commands:\n")
	for _, name := range regexp.MustCompile(`(?m)^  (\w+)`).FindAllStringSubmatch(commands, -1) {
		add(binaries.Audit(t, t.TempDir(), nil, name[1], "--help"))
	}
	add(binaries.Publish(t, nil, "--help"))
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
