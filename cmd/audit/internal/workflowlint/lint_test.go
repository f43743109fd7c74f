package workflowlint

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/testrig/sample"
)

func lintWith(workflow string, find func(string) (*policy.Policy, error)) (Result, error) {
	return Lint(File{Name: sample.Path, Path: sample.Path, Data: []byte(workflow), FindPolicy: find})
}

func lint(t testing.TB, p *policy.Policy, workflow string) Result {
	t.Helper()
	result, err := lintWith(workflow, func(string) (*policy.Policy, error) { return p, nil })
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestEveryRuleIsTestedAndDocumented(t *testing.T) {
	manual, err := os.ReadFile("../../../../docs/workflows.md")
	if err != nil {
		t.Fatal(err)
	}
	if len(rules)-1 != len(ruleCases()) { // TestExceptions has bad-exception
		t.Errorf("%d rules, and cases for %d", len(rules), len(ruleCases()))
	}
	for _, rule := range rules {
		if cases := ruleCases()[rule]; rule != badException && (len(cases.failing) == 0 || len(cases.passing) == 0) {
			t.Errorf("%s lacks a failing or a passing workflow", rule)
		}
		if !strings.Contains(string(manual), "| `"+string(rule)+"` |") {
			t.Errorf("docs/workflows.md has no row for %s", rule)
		}
	}
}

func TestRules(t *testing.T) {
	p := sample.Policy(t, sample.PolicyText)
	for rule, cases := range ruleCases() {
		for i, workflow := range cases.passing {
			if findings := lint(t, p, workflow).Findings; len(findings) > 0 {
				t.Errorf("%s, passing case %d:%s", rule, i, sample.Describe(findings))
			}
		}
		for _, c := range cases.failing {
			// Saved on Windows, a file gives the same findings.
			findings := lint(t, p, c.workflow).Findings
			if saved := lint(t, p, "\ufeff"+strings.ReplaceAll(c.workflow, "\n", "\r\n")).Findings; !slices.Equal(saved, findings) {
				t.Errorf("%s at %q, with a BOM and CRLF:%s\nwithout:%s", rule, c.at, sample.Describe(saved), sample.Describe(findings))
			}
			lines := strings.Split("\n"+c.workflow, "\n")
			if !slices.ContainsFunc(findings, func(f report.Finding) bool {
				return f.Rule == rule && f.Severity == report.Error && f.Hint != "" && f.Path == sample.Path && strings.Contains(lines[f.Line], c.at)
			}) {
				t.Errorf("no %s on the line with %q:%s", rule, c.at, sample.Describe(findings))
			}
		}
	}
}

func TestAgentsAreFound(t *testing.T) {
	p := sample.Policy(t, sample.PolicyText)
	for want, steps := range [][]string{
		0: {
			"run: claude --version", "run: codex login --with-api-key", "run: gemini extensions install x", "run: claude mcp add x",
			"run: npm install -g @anthropic-ai/claude-code", "run: npm -g i @openai/codex", "run: command -v claude", "run: which gemini",
			"run: sudo adduser --system codex", "run: sudo -u codex ls", "run: sudo mkdir /opt/claude", "run: docker pull acme/claude",
			"run: docker run -v .:/claude alpine ls", "run: go vet ./gemini", "run: copilot svc deploy", "run: agent start", "run: echo claude -p hi",
			"run: |\n" + sample.Indent("cat <<'END'\nclaude -p hi\nEND"), "run: '# claude -p hi'", "uses: acme/robots" + sample.Pin, "uses: ./.github/actions/other",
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
			"{shell: pwsh, run: '$out = claude.exe -p hi'}", "run: |\n" + sample.Indent("claude -p hi\n)"), "parallel: [{run: claude -p hi}]",
		},
		2: {"run: claude -p one && codex exec two"},
	} {
		for _, step := range steps {
			if got := lint(t, p, "on: push\njobs:\n  a:\n    steps:\n      - "+step+"\n"); got.Agents != want || want == 0 && len(got.Findings) > 0 {
				t.Errorf("%s: %d agents, want %d%s", step, got.Agents, want, sample.Describe(got.Findings))
			}
		}
	}
}

func TestOtherWorkflowsAreLeftToOtherLinters(t *testing.T) {
	const loose = "on: pull_request_target\nenv: {A: '${{ secrets.A }}'}\njobs: {a: {steps: [{uses: actions/checkout@v4}, {run: npm audit}, {run: npm publish}, {uses: ./}, {uses: ./publish}]}}"
	if findings := lint(t, nil, loose).Findings; len(findings) > 0 {
		t.Error(sample.Describe(findings))
	}
}

func TestAnAgentInAScriptIsKnownByItsAudit(t *testing.T) {
	hidden := sample.WithAgent("run: python agent.py\n        env: {KEY: '${{ secrets.KEY }}'}")
	if findings := lint(t, nil, hidden).Findings; len(findings) > 0 {
		t.Error(sample.Describe(findings))
	}
	for rule, workflow := range map[report.Rule]string{
		permissions:          sample.Edit(hidden, "contents: read", "contents: write"),
		persistedCredentials: sample.Edit(hidden, "persist-credentials: false", "fetch-depth: 0"),
		injection:            hidden + "      - run: echo ${{ needs.agent.outputs.digest }}\n",
	} {
		if findings := lint(t, nil, workflow).Findings; len(findings) != 1 || findings[0].Rule != rule {
			t.Errorf("want %s:%s", rule, sample.Describe(findings))
		}
	}
}

func TestEachJobIsHeldToThePolicyThatItsAuditNames(t *testing.T) {
	second := sample.Edit(sample.Section("  agent:\n", "  publish:\n"), "  agent:", "  second:")
	workflow := sample.Nightly + sample.Edit(second, "          agent-outcome:", "          policy: ./.github/docs.yml\n          agent-outcome:")
	policies := map[string]*policy.Policy{policy.DefaultPath: sample.Policy(t, sample.PolicyText), ".github/docs.yml": sample.Policy(t, "allow: [docs/]")}
	result, err := lintWith(workflow, func(path string) (*policy.Policy, error) { return policies[path], nil })
	if err != nil || len(result.Findings) != 1 || result.Findings[0].Rule != editScope || result.Findings[0].Line < strings.Count(sample.Nightly, "\n") {
		t.Errorf("%v%s", err, sample.Describe(result.Findings))
	}
	if _, err := lintWith(sample.Nightly, func(string) (*policy.Policy, error) { return nil, policy.ErrInvalid }); !errors.Is(err, policy.ErrInvalid) {
		t.Errorf("a broken policy gave %v", err)
	}
}

func TestEditsUnderOtherPolicies(t *testing.T) {
	write := sample.WithGemini(`{"maxSessionTurns": 9, "coreTools": ["write_file"]}`)
	copilot := sample.WithCommand(`copilot -p "a b" --max-ai-credits 9 --allow-tool write`)
	for _, c := range []struct {
		policy, workflow string
		want             report.Rule
	}{
		{"", sample.WithTool("Edit(./src/**)"), ""},
		{"", sample.WithTool("Edit"), unscopedTool},
		{"allow: ['**']", sample.WithTool("Edit(./**)"), ""},
		{"comment:", sample.Nightly, editScope},
		{"comment:", write, editScope},
		{"allow: [docs/]", write, ""},
		{"allow: [docs/]", copilot, ""},
		{"allow: [a.md]", copilot, unscopedTool},
		{"allow: [a.md]", sample.Edit(copilot, "tool write", "tool 'write(b.md)'"), editScope},
	} {
		var p *policy.Policy
		if c.policy != "" {
			p = sample.Policy(t, c.policy)
		}
		findings := lint(t, p, c.workflow).Findings
		if len(findings) > 1 || len(findings) == 1 && findings[0].Rule != c.want || len(findings) == 0 && c.want != "" {
			t.Errorf("under %q, want %q:%s", c.policy, c.want, sample.Describe(findings))
		}
	}
}

func TestWhatWasNotCheckedIsANotice(t *testing.T) {
	for _, workflow := range []string{sample.WithInput("settings: .github/claude.json"), sample.WithStep("uses: octo/airlock@" + strings.Repeat("0", 40))} {
		if findings := lint(t, nil, workflow).Findings; len(findings) != 1 || findings[0].Severity != report.Notice {
			t.Errorf("want one notice:%s", sample.Describe(findings))
		}
	}
}

func TestOneToolIsOneFinding(t *testing.T) {
	for _, tool := range []string{"Bash(git log:*)", "Bash(python3 *)", "Bash(date:*)", "Bash"} {
		if findings := lint(t, nil, sample.WithTool(tool)).Findings; len(findings) != 1 {
			t.Errorf("%s:%s", tool, sample.Describe(findings))
		}
	}
}

func TestAnyoneMayAskWhereNoFileChanges(t *testing.T) {
	open := sample.WithCodex(`allow-users: "*"`)
	for _, c := range []struct {
		policy   *policy.Policy
		workflow string
		want     int
	}{
		{sample.Policy(t, "comment:"), open, 0},
		{nil, sample.Edit(open, "contents: write", "contents: read"), 0},
		{nil, open, 1},
	} {
		if findings := lint(t, c.policy, c.workflow).Findings; len(findings) != c.want {
			t.Errorf("want %d:%s", c.want, sample.Describe(findings))
		}
	}
}

func TestThePolicyOfAPrepareStepHoldsForItsJob(t *testing.T) {
	var asked []string
	workflow := sample.Edit(prepared(sample.Nightly), "mode: prepare", "mode: prepare, policy: own.yml")
	if _, err := lintWith(workflow, func(path string) (*policy.Policy, error) {
		asked = append(asked, path)
		return nil, nil
	}); err != nil || !slices.Equal(asked, []string{"own.yml", policy.DefaultPath}) {
		t.Errorf("asked for %q: %v", asked, err)
	}
}

func TestAWildcardHostOfThePolicyMayBeFetched(t *testing.T) {
	p := sample.Policy(t, sample.PolicyText+"links: ['*.example.org']")
	findings := lint(t, p, sample.WithTool("WebFetch(domain:*.example.org),WebFetch(domain:*.example.net)")).Findings
	if len(findings) != 1 || !strings.Contains(findings[0].Message, "example.net") {
		t.Error(sample.Describe(findings))
	}
}

func TestExceptions(t *testing.T) {
	keyless := sample.With("contents: read", "{contents: read, id-token: write}")
	for exception, want := range map[string][]string{
		"file: ./" + sample.Path + ", rule: permissions":   {"notice[permissions]", "accepts this: keyless"},
		"file: " + sample.Path + ", rule: unpinned":        {"error[permissions]", "notice[bad-exception] .github/airlock.yml", "matches nothing"},
		"file: " + sample.Path + ", rule: permission":      {"error[permissions]", "error[bad-exception] .github/airlock.yml", "not a rule"},
		"file: .github/workflows/b.yml, rule: permissions": {"error[permissions]"},
	} {
		got := sample.Describe(lint(t, sample.Policy(t, sample.PolicyText+"workflow-exceptions: [{reason: keyless, "+exception+"}]"), keyless).Findings)
		lacks := func(text string) bool { return !strings.Contains(got, text) }
		if slices.ContainsFunc(want, lacks) || strings.Count(got, "\n") != strings.Count(strings.Join(want, ""), "[") {
			t.Errorf("%s: want %q:%s", exception, want, got)
		}
	}
}
