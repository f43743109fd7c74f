// Package sample has a workflow that keeps to every rule, its policy, and ways to vary it.
package sample

import (
	_ "embed" // for Nightly
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

// Nightly runs Claude Code on a schedule.
//
//go:embed nightly.yml
var Nightly string

// Its path, an agent's text that names it, a pin for other actions, and its policy.
const (
	Path       = ".github/workflows/nightly.yml"
	Named      = "I tuned " + Path + "."
	Pin        = "@4444444444444444444444444444444444444444"
	PolicyText = `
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

// Policy parses a policy.
func Policy(t testing.TB, text string) *policy.Policy {
	t.Helper()
	p, err := policy.Parse(policy.DefaultPath, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// Edit replaces the first of each old text with the new one that follows it.
func Edit(text string, oldNew ...string) string {
	for pair := range slices.Chunk(oldNew, 2) {
		if !strings.Contains(text, pair[0]) {
			panic("the workflow has no " + pair[0])
		}
		text = strings.Replace(text, pair[0], pair[1], 1)
	}
	return text
}

// With is [Edit] on [Nightly].
func With(oldNew ...string) string { return Edit(Nightly, oldNew...) }

// Section returns the workflow from one text up to the next.
func Section(start, end string) string {
	_, rest, _ := strings.Cut(Nightly, start)
	between, _, _ := strings.Cut(rest, end)
	return start + between
}

// WithTool allows Claude one more tool.
func WithTool(tool string) string { return With(`"Read,`, `"Read,`+tool+`,`) }

// WithFlag gives Claude one more flag.
func WithFlag(flag string) string { return With("--model sonnet", "--model sonnet "+flag) }

// WithInput gives Claude's action one more input.
func WithInput(input string) string {
	return With("          prompt:", "          "+input+"\n          prompt:")
}

// WithStep adds a step before the agent.
func WithStep(step string) string {
	return With("      - name: Prepare", "      - "+step+"\n      - name: Prepare")
}

// WithPublishStep adds a step to the job that publishes.
func WithPublishStep(step string) string { return Nightly + "      - " + step + "\n" }

// WithScript runs a script before the agent.
func WithScript(script string) string { return With("run: echo ready", "run: |\n"+Indent(script)) }

// Indent makes a text a step's block scalar.
func Indent(text string) string { return "          " + strings.ReplaceAll(text, "\n", "\n          ") }

// WithAgent puts another step in the place of Claude's.
func WithAgent(step string) string {
	return With(Section("uses: anthropics/", "      - id: audit"), step+"\n", "          secrets: ${{ secrets.ANTHROPIC_API_KEY }}\n", "")
}

// WithCommand runs a script in the agent's place.
func WithCommand(script string) string { return WithAgent("run: |\n" + Indent(script)) }

// WithGemini runs Gemini's action with these settings.
func WithGemini(settings string) string {
	return WithAgent("uses: google-github-actions/run-gemini-cli" + Pin + "\n        with:\n" +
		"          gemini_api_key: ${{ secrets.KEY }}\n          prompt: Check the prices.\n          settings: |\n  " + Indent(settings))
}

// WithCodex runs Codex's action with one more input.
func WithCodex(input string) string {
	return WithAgent("uses: openai/codex-action" + Pin + "\n        with:\n" +
		"          openai-api-key: ${{ secrets.KEY }}\n          prompt: Check the prices.\n          " + input)
}

// Describe lists findings for a test's message.
func Describe(findings []report.Finding) string {
	var out strings.Builder
	for _, f := range findings {
		out.WriteString("\n  " + string(f.Severity) + "[" + string(f.Rule) + "] " + f.Place() + ": " + f.Message)
	}
	return out.String()
}

// Ordinary runs no agent.
const Ordinary = `on:
  push:
    branches: [main, next]
    paths-ignore: [docs/**]
  pull_request:
  schedule: [{cron: 0 3 * * 1}]
permissions: {contents: read}
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go` + Pin + `
      - run: make test
  release:
    permissions: {contents: write, packages: read}
    environment: staging
    steps:
      - run: make release
        env: {KEY: "${{ secrets.KEY }}"}
`
