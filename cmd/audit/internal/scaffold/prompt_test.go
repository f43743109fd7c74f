package scaffold

import (
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/policy"
)

func loadPolicy(t *testing.T, text string) *policy.Policy {
	t.Helper()
	p, err := policy.Load(func(path string) ([]byte, error) {
		if strings.HasSuffix(path, ".json") {
			return []byte("\ufeff{\r\n  \"required\": [\"checked\"]\r\n}\r\n"), nil
		}
		return []byte(text), nil
	}, ".github/prices.yml", "the test")
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestTheContractStatesThePolicy(t *testing.T) {
	c := Contract{Agent: Claude, Proposals: "out.jsonl", Policy: loadPolicy(t, `
allow:
  - docs/*.{md,txt}
  - regex: 'locales/[a-z]{2}\.json'
  - {path: go.mod, ops: [modify], max-lines: 2, lines-match: '^go', permit: [protected], approval: required}
deny: [docs/legal.md]
ignore: [scratch/]
limits: {files: 1, lines: 50, bytes: 10KiB}
schemas: {locales/*.json: schemas/locale.json}
validators: [{name: spell, run: [node, spell.mjs, "{files}"], paths: [docs/]}]
self-improvement: [.github/workflows/prices.yml]
links: [docs.example.com]
mentions: [acme/docs]
result: {schema: schemas/result.json}
pull-request: {title-match: '^docs:', allowed-labels: [typo]}
comment: {max: 2}
issue: {max: 3}
review: {max: 4}
`)}
	const tools = "Read(./**),Grep,Glob,Edit(./docs/*.md),Edit(./docs/*.txt),Edit(./locales/**),Edit(./go.mod),Edit(./.github/workflows/prices.yml),Edit(./out.jsonl)," +
		"WebFetch(domain:docs.example.com),Bash(audit --policy .github/prices.yml --proposals out.jsonl)"
	text, err := c.Prompt()
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"- `docs/*.{md,txt}`\n", "paths that match `^(?:locales/[a-z]{2}\\.json)$`",
		"- `go.mod`: only `modify`; at most 2 changed lines in a file; every changed line must match `^go`; permits `protected`; a change waits for a person's approval\n",
		"never change: `docs/legal.md`", "thrown away: `scratch/**`", "At most 1 file, 50 changed lines (added plus deleted) and 10KiB",
		"`locales/*.json` must satisfy the JSON Schema in `schemas/locale.json`", "`spell`: `node spell.mjs {files}`, when you change `docs/**`",
		"use only: `docs.example.com`", "except of `acme/docs`", "{\n  \"required\": [\"checked\"]\n}\n```", "must match `^docs:`", "`labels` from `typo`",
		"at most 2.", "at most 3.", "at most 4.", "at most three times", "## When nothing needs to change", "the evidence", "## Improving yourself", "    " + tools + "\n",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("the contract lacks %q", want)
		}
	}
	if strings.Contains(text, "\n\n\n") || t.Failed() {
		t.Error(text)
	}
}

func TestTheContractOffersNothingThatThePolicyLacks(t *testing.T) {
	for _, agent := range []Agent{Claude, Codex, Gemini} {
		c := Contract{Agent: agent, Policy: loadPolicy(t, "comment:")}
		text, err := c.Prompt()
		if err != nil || !strings.Contains(text, "You may change no file.") || strings.Contains(text, "\n\n\n") {
			t.Fatalf("%v\n%s", err, text)
		}
		for _, absent := range []string{"Edit(", "write_file", "Bash(", "Limits", "create_", "Improving"} {
			if strings.Contains(text, absent) {
				t.Errorf("%s is offered %s", agent, absent)
			}
		}
	}
}
