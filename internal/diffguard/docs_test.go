package diffguard_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/testrig"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
)

var (
	ruleConstant = regexp.MustCompile(`Rule = "([a-z-]+)"`)
	baseFileRow  = regexp.MustCompile("(?m)^\\| `([^`]+)` \\| `([^`]+)` \\|$")
	fencedBlock  = regexp.MustCompile("(?s)```(yaml|console)\n(.*?)```")
	digestLine   = regexp.MustCompile(`(?m)^digest: .*\n`)
)

func read(path string) string { return string(must(os.ReadFile(filepath.Join(testrig.Root(), path)))) }

// ruleSource is the code that names the rules on a change, and that which names the others.
func ruleSource(t *testing.T) (onChanges, others string) {
	onChanges, others, found := strings.Cut(read("internal/report/finding.go"), "// The rules on the rest of a run.")
	if !found {
		t.Fatal("finding.go no longer marks where the rules on a change end")
	}
	return onChanges, others
}

func TestEveryNamedRuleRuns(t *testing.T) {
	onChanges, others := ruleSource(t)
	everything := scene{policy: "allow: [{path: a, lines-match: x}]\nschemas: {d: s}", base: tree{"s": "{}"}, edit: tree{"a": "x\n"}}
	ran := []report.Rule{report.SpecialFile, report.Validator} // these need a checkout
	for _, check := range everything.check(t).Checks {
		ran = append(ran, check.Rule)
	}
	for _, rule := range ruleConstant.FindAllStringSubmatch(onChanges, -1) {
		if !slices.Contains(ran, report.Rule(rule[1])) {
			t.Errorf("%s is not in the table of rules", rule[1])
		}
	}
	for _, rule := range ruleConstant.FindAllStringSubmatch(onChanges+others, -1) {
		if !slices.Contains(report.Rules(), report.Rule(rule[1])) {
			t.Errorf("%s is not in report.Rules", rule[1])
		}
	}
}

// TestRulesPage runs each example in docs/rules.md with the real audit, and compares all that it prints.
func TestRulesPage(t *testing.T) {
	t.Parallel()
	sections := map[string]string{}
	for section := range strings.SplitSeq(read("docs/rules.md"), "\n## ") {
		title, text, _ := strings.Cut(section, "\n")
		sections[strings.Trim(title, "`")] = text
	}
	onChanges, others := ruleSource(t)
	needExamples := ruleConstant.FindAllStringSubmatch(onChanges, -1)
	for _, rule := range ruleConstant.FindAllStringSubmatch(others, -1) {
		if sections[rule[1]] != "" {
			needExamples = append(needExamples, rule)
		} else if !strings.Contains(sections["Other findings"], "| `"+rule[1]+"` |") {
			t.Errorf("%s is not in the table of other findings", rule[1])
		}
	}

	for _, rule := range needExamples {
		t.Run(rule[1], func(t *testing.T) {
			files, session := gitrepo.Files{policy.DefaultPath: "allow: ['**']\n"}, ""
			for _, row := range baseFileRow.FindAllStringSubmatch(sections["The examples"], -1) {
				files[row[1]] = row[2] + "\n"
			}
			for _, block := range fencedBlock.FindAllStringSubmatch(sections[rule[1]], -1) {
				if block[1] == "yaml" {
					files[policy.DefaultPath] = block[2]
				} else {
					session = block[2]
				}
			}
			if !strings.Contains(session, "["+rule[1]+"]") {
				t.Fatal("no example shows this rule")
			}
			if got := replay(gitrepo.New(t, t.TempDir(), files), session); got != session {
				t.Errorf("the page should show\n%s", got)
			}
		})
	}
}

// replay runs a session's commands, and returns them with their output.
func replay(repo *gitrepo.Repo, session string) string {
	var transcript strings.Builder
	for line := range strings.Lines(session) {
		if command, ok := strings.CutPrefix(line, "$ "); ok {
			cmd := exec.Command("sh", "-c", command)
			cmd.Dir = repo.Dir
			cmd.Env = append(gitrepo.Env(), "PATH="+binaries.Dir+string(os.PathListSeparator)+os.Getenv("PATH"),
				"GITHUB_SERVER_URL=http://127.0.0.1:1", "GITHUB_API_URL=http://127.0.0.1:1")
			out, _ := cmd.CombinedOutput() // a refusal fails, and any other failure prints why
			transcript.WriteString(line + digestLine.ReplaceAllString(string(out), ""))
		}
	}
	return transcript.String()
}
