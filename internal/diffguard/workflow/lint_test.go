package workflow

import (
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

func TestEveryRuleIsTestedAndDocumented(t *testing.T) {
	source, err := os.ReadFile("rules.go")
	if err != nil {
		t.Fatal(err)
	}
	manual, err := os.ReadFile("../../../docs/workflows.md")
	if err != nil {
		t.Fatal(err)
	}
	declared := regexp.MustCompile(`report\.Rule = "(.+)"`).FindAllSubmatch(source, -1)
	if len(declared) != len(ruleCases()) {
		t.Errorf("%d rules, and cases for %d", len(declared), len(ruleCases()))
	}
	for _, match := range declared {
		if cases := ruleCases()[report.Rule(match[1])]; len(cases.failing) == 0 || len(cases.passing) == 0 {
			t.Errorf("%s lacks a failing or a passing workflow", match[1])
		}
		if !strings.Contains(string(manual), "| `"+string(match[1])+"` |") {
			t.Errorf("docs/workflows.md has no row for %s", match[1])
		}
	}
}

func TestRules(t *testing.T) {
	p := parsePolicy(t, policyText)
	for rule, cases := range ruleCases() {
		for i, workflow := range cases.passing {
			if findings := lint(t, p, workflow).Findings; len(findings) > 0 {
				t.Errorf("%s, passing case %d:%s", rule, i, describe(findings))
			}
		}
		for _, c := range cases.failing {
			// Saved on Windows, a file gives the same findings.
			findings := lint(t, p, c.workflow).Findings
			if saved := lint(t, p, "\ufeff"+strings.ReplaceAll(c.workflow, "\n", "\r\n")).Findings; !slices.Equal(saved, findings) {
				t.Errorf("%s at %q, with a BOM and CRLF:%s\nwithout:%s", rule, c.at, describe(saved), describe(findings))
			}
			lines := strings.Split("\n"+c.workflow, "\n")
			if !slices.ContainsFunc(findings, func(f report.Finding) bool {
				return f.Rule == rule && f.Severity == report.Error && f.Hint != "" && f.Path == nightlyPath && strings.Contains(lines[f.Line], c.at)
			}) {
				t.Errorf("no %s on the line with %q:%s", rule, c.at, describe(findings))
			}
		}
	}
}

func TestAgentsAreFound(t *testing.T) {
	p := parsePolicy(t, policyText)
	for want, steps := range [][]string{
		0: {
			"run: claude --version", "run: codex login --with-api-key", "run: gemini extensions install x", "run: claude mcp add x",
			"run: npm install -g @anthropic-ai/claude-code", "run: npm -g i @openai/codex", "run: command -v claude", "run: which gemini",
			"run: sudo adduser --system codex", "run: sudo -u codex ls", "run: sudo mkdir /opt/claude", "run: docker pull acme/claude",
			"run: docker run -v .:/claude alpine ls", "run: go vet ./gemini", "run: copilot svc deploy", "run: agent start", "run: echo claude -p hi",
			"run: |\n" + indent("cat <<'END'\nclaude -p hi\nEND"), "run: '# claude -p hi'", "uses: acme/robots" + pin, "uses: ./.github/actions/other",
		},
		1: {
			"uses: Anthropics/Claude-Code-Action@v1", "uses: anthropics/claude-code-action/base-action@v1", "uses: anthropics/claude-code-base-action@v1",
			"uses: fork/claude-code-action/.@v1", "uses: https://forge.example/openai/codex-action@v1", `uses: "${{ 'openai/codex-action@v1' }}"`,
			"uses: google-github-actions/run-gemini-cli@v0", "uses: ACME/robot@v1", "uses: acme/robot/sub@v1", "uses: ./.github/actions/helper/",
			"run: claude -p hi", "run: ~/.local/bin/claude -p hi", `run: cl"au"de -p hi`, "run: A=1 codex exec hi", "run: cat x | gemini",
			"run: npx -y @anthropic-ai/claude-code@2 -p hi", "run: npx -p @openai/codex codex exec hi", "run: pnpm dlx @google/gemini-cli -p hi",
			"run: npm exec -- copilot -p hi", "run: gh copilot -p hi", "run: timeout 10m env A=1 cursor-agent -p hi", "run: agent -p hi",
			"run: sudo -u bot codex exec hi", "run: docker run --rm -e KEY acme/tools claude -p hi", "run: aider --message hi",
			`run: out=$(claude -p hi)`, "run: if true; then claude -p hi; fi", `run: bash -ec 'claude -p hi'`, `run: eval "codex exec hi"`,
			"{shell: pwsh, run: '$out = claude.exe -p hi'}", "run: |\n" + indent("claude -p hi\n)"), "parallel: [{run: claude -p hi}]",
		},
		2: {"run: claude -p one && codex exec two"},
	} {
		for _, step := range steps {
			if got := lint(t, p, "on: push\njobs:\n  a:\n    steps:\n      - "+step+"\n"); got.Agents != want || want == 0 && len(got.Findings) > 0 {
				t.Errorf("%s: %d agents, want %d%s", step, got.Agents, want, describe(got.Findings))
			}
		}
	}
}

func TestOtherWorkflowsAreLeftToOtherLinters(t *testing.T) {
	const loose = "on: pull_request_target\nenv: {A: '${{ secrets.A }}'}\njobs: {a: {steps: [{uses: actions/checkout@v4}, {run: npm audit}, {run: npm publish}, {uses: ./}, {uses: ./publish}]}}"
	if findings := lint(t, nil, loose).Findings; len(findings) > 0 {
		t.Error(describe(findings))
	}
}

func TestAnAgentInAScriptIsKnownByItsAudit(t *testing.T) {
	hidden := withAgent("run: python agent.py\n        env: {KEY: '${{ secrets.KEY }}'}")
	if findings := lint(t, nil, hidden).Findings; len(findings) > 0 {
		t.Error(describe(findings))
	}
	for rule, workflow := range map[report.Rule]string{
		Permissions:          edit(hidden, "contents: read", "contents: write"),
		PersistedCredentials: edit(hidden, "persist-credentials: false", "fetch-depth: 0"),
		Injection:            hidden + "      - run: echo ${{ needs.agent.outputs.digest }}\n",
	} {
		if findings := lint(t, nil, workflow).Findings; len(findings) != 1 || findings[0].Rule != rule {
			t.Errorf("want %s:%s", rule, describe(findings))
		}
	}
}

func TestEachJobIsHeldToThePolicyThatItsAuditNames(t *testing.T) {
	second := edit(section("  agent:\n", "  publish:\n"), "  agent:", "  second:")
	workflow := nightly + edit(second, "          agent-outcome:", "          policy: ./.github/docs.yml\n          agent-outcome:")
	policies := map[string]*policy.Policy{policy.DefaultPath: parsePolicy(t, policyText), ".github/docs.yml": parsePolicy(t, "allow: [docs/]")}
	result, err := Lint(nightlyPath, []byte(workflow), func(path string) (*policy.Policy, error) { return policies[path], nil })
	if err != nil || len(result.Findings) != 1 || result.Findings[0].Rule != EditScope || result.Findings[0].Line < strings.Count(nightly, "\n") {
		t.Errorf("%v%s", err, describe(result.Findings))
	}
	if _, err := Lint(nightlyPath, []byte(nightly), func(string) (*policy.Policy, error) { return nil, policy.ErrInvalid }); !errors.Is(err, policy.ErrInvalid) {
		t.Errorf("a broken policy gave %v", err)
	}
}

func TestEditsUnderOtherPolicies(t *testing.T) {
	write := withGemini(`{"maxSessionTurns": 9, "coreTools": ["write_file"]}`)
	copilot := withCommand(`copilot -p "a b" --max-ai-credits 9 --allow-tool write`)
	for _, c := range []struct {
		policy, workflow string
		want             report.Rule
	}{
		{"", withTool("Edit(./src/**)"), ""},
		{"", withTool("Edit"), UnscopedTool},
		{"allow: ['**']", withTool("Edit(./**)"), ""},
		{"comment:", nightly, EditScope},
		{"comment:", write, EditScope},
		{"allow: [docs/]", write, ""},
		{"allow: [docs/]", copilot, ""},
		{"allow: [a.md]", copilot, UnscopedTool},
		{"allow: [a.md]", edit(copilot, "tool write", "tool 'write(b.md)'"), EditScope},
	} {
		var p *policy.Policy
		if c.policy != "" {
			p = parsePolicy(t, c.policy)
		}
		findings := lint(t, p, c.workflow).Findings
		if len(findings) > 1 || len(findings) == 1 && findings[0].Rule != c.want || len(findings) == 0 && c.want != "" {
			t.Errorf("under %q, want %q:%s", c.policy, c.want, describe(findings))
		}
	}
}

func TestWhatWasNotCheckedIsANotice(t *testing.T) {
	for _, workflow := range []string{withInput("settings: .github/claude.json"), withStep("uses: octo/airlock@" + strings.Repeat("0", 40))} {
		if findings := lint(t, nil, workflow).Findings; len(findings) != 1 || findings[0].Severity != report.Notice {
			t.Errorf("want one notice:%s", describe(findings))
		}
	}
}

func TestIsWorkflow(t *testing.T) {
	for path, want := range map[string]bool{
		".github/workflows/a.yml": true, ".GitHub/Workflows/a.YAML": true, ".gitea/workflows/sub/a.yml": true, ".forgejo/workflows/a.yaml": true,
		".github/workflows/README.md": false, ".github/airlock.yml": false, "examples/.github/workflows/a.yml": false, ".github/workflows.yml": false,
	} {
		if IsWorkflow(path) != want {
			t.Errorf("IsWorkflow(%q) is not %v", path, want)
		}
	}
}
