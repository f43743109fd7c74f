package workflow

import (
	_ "embed"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

//go:embed testdata/nightly.yml
var nightly string

const (
	nightlyPath = ".github/workflows/nightly.yml"
	pin         = "@4444444444444444444444444444444444444444"
	policyText  = `
allow: [data/prices.json, docs/*.md, guides/**, tools/*.sh, {regex: 'locales/[a-z]{2}\.json'}]
deny: [docs/legal.md]
ignore: [notes/]
validators:
  - {name: prices, run: [node, scripts/check.mjs, "{staged:data/prices.json}"]}
  - {name: drift, run: [node, scripts/drift.mjs, "{base:data/prices.json}"]}
self-improvement: [.github/workflows/nightly.yml]
agents: [acme/robot, aider, ./.github/actions/helper]
`
)

func parsePolicy(t testing.TB, text string) *policy.Policy {
	t.Helper()
	p, err := policy.Parse(policy.DefaultPath, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// edit replaces the first of each old text with the new one that follows it.
func edit(text string, oldNew ...string) string {
	for pair := range slices.Chunk(oldNew, 2) {
		if !strings.Contains(text, pair[0]) {
			panic("the workflow has no " + pair[0])
		}
		text = strings.Replace(text, pair[0], pair[1], 1)
	}
	return text
}

func with(oldNew ...string) string { return edit(nightly, oldNew...) }

// section returns the workflow from one text up to the next.
func section(start, end string) string {
	_, rest, _ := strings.Cut(nightly, start)
	between, _, _ := strings.Cut(rest, end)
	return start + between
}

func withTool(tool string) string { return with(`"Read,`, `"Read,`+tool+`,`) }

func withFlag(flag string) string { return with("--model sonnet", "--model sonnet "+flag) }

func withInput(input string) string {
	return with("          prompt:", "          "+input+"\n          prompt:")
}

func withStep(step string) string {
	return with("      - name: Prepare", "      - "+step+"\n      - name: Prepare")
}

func withPublishStep(step string) string { return nightly + "      - " + step + "\n" }

func withScript(script string) string { return with("run: echo ready", "run: |\n"+indent(script)) }

func indent(text string) string { return "          " + strings.ReplaceAll(text, "\n", "\n          ") }

// withAgent puts another step in the place of Claude's.
func withAgent(step string) string {
	return with(section("uses: anthropics/", "      - id: audit"), step+"\n", "          secrets: ${{ secrets.ANTHROPIC_API_KEY }}\n", "")
}

func withCommand(script string) string { return withAgent("run: |\n" + indent(script)) }

func withGemini(settings string) string {
	return withAgent("uses: google-github-actions/run-gemini-cli" + pin + "\n        with:\n" +
		"          gemini_api_key: ${{ secrets.KEY }}\n          prompt: Check the prices.\n          settings: |\n  " + indent(settings))
}

func withCodex(input string) string {
	return withAgent("uses: openai/codex-action" + pin + "\n        with:\n" +
		"          openai-api-key: ${{ secrets.KEY }}\n          prompt: Check the prices.\n          " + input)
}

func lint(t testing.TB, p *policy.Policy, workflow string) Result {
	t.Helper()
	result, err := Lint(nightlyPath, []byte(workflow), func(string) (*policy.Policy, error) { return p, nil })
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func describe(findings []report.Finding) string {
	var out strings.Builder
	for _, f := range findings {
		out.WriteString("\n  " + string(f.Severity) + "[" + string(f.Rule) + "] " + f.Place() + ": " + f.Message)
	}
	return out.String()
}
