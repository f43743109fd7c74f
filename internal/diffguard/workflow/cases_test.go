package workflow

import (
	"maps"
	"strings"

	"github.com/airlock/airlock/internal/report"
)

// failure is a workflow that breaks a rule on the line that holds at.
type failure struct{ at, workflow string }

type cases struct {
	failing []failure
	passing []string // with no finding under any rule
}

func each(build func(string) string, texts ...string) []failure {
	var failures []failure
	for _, text := range texts {
		failures = append(failures, failure{text, build(text)})
	}
	return failures
}

func all(build func(string) string, texts ...string) []string {
	for i, text := range texts {
		texts[i] = build(text)
	}
	return texts
}

func ruleCases() map[report.Rule]cases {
	rules := credentialCases()
	maps.Copy(rules, toolCases())
	maps.Copy(rules, boundaryCases())
	rules[InvalidWorkflow] = cases{
		failing: []failure{
			{"", ""}, {"allow", "allow: [docs]"}, {"jobs", "jobs: [a]"}, {"a:", "jobs:\n  a: text"}, {"- text", "jobs:\n  a:\n    steps:\n    - text"},
			{"\tTZ", with("  TZ", "\tTZ")}, {"*none", with("UTC", "*none")}, {"!!binary", with("UTC", "!!binary VVRD")}, {"&loop", with("UTC", "&loop [*loop]")},
			{"---", nightly + "---\njobs: {}\n"}, {"hidden", with("env:", "# hidden\u2028env:")}, {"", "\xff\xfej\x00"},
			{"contents: write", with("contents: read", "contents: read\n      contents: write")},
			{"Permissions", with("    outputs:", "    Permissions: write-all\n    outputs:")},
			{"${{ insert }}", with("    outputs:", "    ${{ insert }}: {permissions: write-all}\n    outputs:")},
			{"${{ 'permissions' }}", with("    outputs:", "    ${{ 'permissions' }}: write-all\n    outputs:")},
			{"<<", with("    outputs:", "    <<: text\n    outputs:")},
			{"Permissions", with("    outputs:", "    <<: {permissions: write-all}\n    outputs:", "    permissions:", "    Permissions:")},
		},
		passing: []string{nightly, "---\n" + nightly + "---\n", with("TZ: UTC", "${{ vars.NAME }}: !!str 1")},
	}
	return rules
}

func credentialCases() map[report.Rule]cases {
	const readOnly = "    permissions:\n      contents: read\n"
	grant := func(text string) string { return with(readOnly, "    "+text+"\n") }
	echo := func(text string) string { return withScript("echo '${{ " + text + " }}'") }
	call := func(text string) string {
		return nightly + "  more:\n    uses: octo/flows/.github/workflows/a.yml" + pin + "\n    " + text + "\n"
	}
	token := func(text string) string { return with("github_token: ${{ github.token }}", text) }
	return map[report.Rule]cases{
		Permissions: {
			append(each(grant, "permissions: write-all", "permissions: {issues: write}", "permissions: {id-token: write}", "PERMISSIONS: {contents: Write}",
				"permissions: {copilot-requests: write}", `permissions: {contents: "${{ vars.LEVEL }}"}`, "<<: {permissions: write-all}"),
				failure{"agent:", with(readOnly, "", "permissions: {}\n", "")},
				failure{"agent:", grant("permissions:")},
				failure{"write-all", with(readOnly, "", "permissions: {}", "permissions: write-all")},
				failure{"&wide", with(readOnly, "    permissions: *wide\n", "permissions: {}", "permissions: &wide {contents: write}")}),
			append(all(grant, "permissions: read-all", "permissions: {id-token: none}", "<<: {permissions: write-all}\n    permissions: {}"),
				with(readOnly, ""), with("permissions: {}", "permissions: write-all"),
				edit(withCommand(`copilot -p "a b" --max-ai-credits 9`), "contents: read", "copilot-requests: write")),
		},
		ExtraSecret: {
			append(each(echo, "secrets.PAT", "SECRETS . pat", "secrets['PAT']", "format('}}', secrets.PAT)"),
				failure{"NPM", withInput("other: ${{ secrets.NPM }}")},
				failure{"PAT", token("github_token: ${{ secrets.PAT }}")},
				failure{"PAT", withStep(`run: "echo \x24{{ secrets.PAT }}"`)},
				failure{"PAT", withStep("{run: make, env: {ANTHROPIC_API_KEY: '${{ secrets.PAT }}'}}")},
				failure{"PAT", with("    outputs:", "    container: {image: a, credentials: {password: '${{ secrets.PAT }}'}}\n    outputs:")},
				failure{"app-token", withStep("uses: actions/create-github-app-token" + pin)}),
			append(all(echo, "secrets.GITHUB_TOKEN", "secrets.anthropic_api_key", "'secrets.PAT'", "vars.secrets"), withScript("echo secrets.PAT"),
				withAgent("run: aider\n        env: {OPENROUTER_API_KEY: '${{ secrets.KEY }}'}"),
				withAgent("run: cursor-agent -p hi\n        env: {CURSOR_API_KEY: '${{ secrets.KEY }}'}")),
		},
		SharedSecret: {
			[]failure{
				{"KEY", with("TZ: UTC", "KEY: ${{ secrets.ANTHROPIC_API_KEY }}")},
				{"KEY", with("    outputs:", "    env: {KEY: \"${{ secrets['ANTHROPIC_API_KEY'] }}\"}\n    outputs:")},
				{"GH_TOKEN", with("    needs: agent", "    needs: agent\n    env: {GH_TOKEN: '${{ github.token }}'}")},
			},
			[]string{with("TZ: UTC", "HAS_KEY: ${{ secrets.ANTHROPIC_API_KEY != '' }}"), withPublishStep("{run: make, env: {A: '${{ secrets.A }}'}}")},
		},
		AllSecrets: {
			append(each(echo, "toJSON(secrets)", "tojson( Secrets )", "secrets[vars.NAME]", "secrets.*", "secrets[format('{0}', 1)]"), each(call, "secrets: inherit")...),
			all(call, "secrets: {a: '${{ secrets.A }}'}"),
		},
		PersistedCredentials: {
			[]failure{{"checkout", with("persist-credentials: false", "persist-credentials: true")}, {"Checkout", withStep("uses: Actions/Checkout" + pin)}},
			[]string{with("persist-credentials: false", "Persist-Credentials: 'false'")},
		},
		AgentToken: {
			[]failure{
				{"claude-code-action", token("")}, {"claude-code-action", token("github_token: ''")},
				{"claude-code-action", token("github_token: ${{ steps.app.outputs.token || github.token }}")},
			},
			append(all(token, "github_token: ${{ secrets.GITHUB_TOKEN }}", "github_token: ${{GitHub['token']}}"),
				edit(token(""), "claude-code-action@", "claude-code-action/base-action@"), withCodex("")),
		},
	}
}

func toolCases() map[report.Rule]cases {
	claude := func(flags string) string { return withCommand("claude -p \"a b\" --max-turns 9 \\\n" + flags) }
	copilot := func(flags string) string { return withCommand(`copilot -p "a b" --max-ai-credits 9 ` + flags) }
	gemini := func(tool string) string {
		return withGemini(`{"model": {"maxSessionTurns": 9}, "tools": {"core": [` + tool + `]}}`)
	}
	return map[report.Rule]cases{
		OpenShell: {
			join(each(withTool, "Bash", "bash", "Bash(*)", "Bash(:*)", "Bash()", "Bash(date:*)", "Bash(audit *)", "Glob Bash", "Bash(a (b) Bash c)", "PowerShell"),
				each(withFlag, "--allowed-tools=Bash", "--allowedTools Glob Bash", "--allowedTools Bash(ls:*)", `--settings '{"permissions":{"allow":["Bash"]}}'`),
				each(withInput, "allowed_tools: Bash", `settings: '{"permissions": {"allow": ["\u0042ash"]}}'`),
				each(claude, "--allowedTools 'Bash'"), each(copilot, "--allow-tool shell", "--allow-tool='shell(date)'"),
				each(gemini, `"run_shell_command"`, `"ShellTool(echo)"`),
				[]failure{
					{"run-gemini-cli", withGemini(`{"model": {"maxSessionTurns": 9}}`)},
					{"Bash", withFlag("--allowedTools Glob\n            # and\n            Bash")},
					{"Bash", edit(withTool("Bash"), "claude_args: |", "claude_args: >-")},
					{"env.TOOLS", edit(withFlag(`--allowedTools "${{ env.TOOLS }}"`), "TZ: UTC", "TOOLS: Bash")},
					{"$TOOLS", edit(claude(`--allowedTools "$TOOLS"`), "TZ: UTC", "TOOLS: Bash")},
				}),
			append(all(withFlag, "--disallowedTools Bash", "--tools Bash,Read", "\n            # --allowedTools Bash"), gemini(`"read_file"`), gemini(""), withTool("Bash(date)")),
		},
		RiskyCommand: {
			each(withTool, "Bash(python3.12 x.py)", "Bash(node scripts/other.mjs)", "Bash(npm test)", "Bash(pytest -q)", "Bash(/usr/bin/curl example.com)", "Bash(git status)",
				"Bash(gh pr view:*)", "Bash(cat README.md)", "Bash(env)", "Bash(A=1 printenv)", "Bash(date && base64 x)", "Bash(./tools/a.sh)", "Bash(. x)"),
			all(withTool, "Bash(node scripts/check.mjs data/prices.json)", "Bash(./scripts/lint.sh)", "Bash(audit --policy a.yml)", "Bash(ls docs)"),
		},
		UnscopedTool: {
			join(each(withTool, "Edit", "Write", "MultiEdit", "Edit(**)", "Write(*)", "Edit(./**/*)", "Edit(//**)", "Edit(~/.bashrc)", "Edit(../x)",
				"Edit(/${{ runner.temp }}/**)", "Edit(//tmp/../etc/x)", "WebFetch", "WebFetch(domain:*)", "WebFetch(domain:*.example.com)"),
				each(withFlag, "--permission-mode acceptEdits"), each(gemini, `"web_fetch"`),
				each(copilot, "--allow-all-urls", "--allow-all-paths", "--allow-url '*.example.com'", "--allow-tool url"),
				each(withCodex, `codex-args: '["-c", "sandbox_workspace_write.network_access=true"]'`)),
			append(all(withTool, "Edit(//tmp/report.md)", "Write(/${{ runner.temp }}/out/**)", "WebSearch"), copilot("--allow-url=example.com"), gemini(`"write_file"`)),
		},
		SkippedPermissions: {
			join(each(withFlag, "--dangerously-skip-permissions", "--permission-mode bypassPermissions", "--permission-mode=auto", "--permission-mode ${{ vars.MODE }}"),
				each(withInput, `settings: '{"permissions": {"defaultMode": "bypassPermissions"}}'`),
				each(withCodex, "sandbox: danger-full-access", "safety-strategy: unsafe", "safety_strategy: unsafe", "permission-profile: ':danger-full-access'", "codex-args: --yolo"),
				each(withCommand, "codex exec -s danger-full-access hi", `codex -c 'sandbox_mode="danger-full-access"' exec hi`, "codex exec --dangerously-bypass-approvals-and-sandbox hi",
					"gemini -y -p hi", "gemini --approval-mode=yolo", "copilot --allow-all-tools -p hi", "cursor-agent -p --force hi", "agent -p -f hi"),
				[]failure{{"ALLOW_ALL", edit(copilot(""), "TZ: UTC", "COPILOT_ALLOW_ALL: true")}}),
			[]string{withFlag("--permission-mode dontAsk"), withCodex("sandbox: workspace-write"), withCommand(`codex exec --full-auto "never use --yolo"`)},
		},
		EditScope: {
			each(withTool, "Edit(data/**)", "Edit(./data/*.json)", "Write(src/a.go)", "Edit(docs/**/*.md)", "Edit(docs/)", "Edit(*.md)", "Edit(docs/legal.md)", "Edit(docs/../x.md)", "Edit(docs/*.{md,txt})"),
			append(all(withTool, "Edit(docs/*.md)", "Edit(/docs/a*.md)", "Edit(guides/)", "Edit(guides/**/*.txt)", "Edit(locales/**)", "Edit(locales/en.json)",
				"Write(notes/**)", "Edit(.github/workflows/nightly.yml)", "Edit(/${{ github.workspace }}/docs/a.md)"),
				edit(withTool("Write(./body.md)"), "          result:", "          body-file: body.md\n          result:")),
		},
		UnreadableTools: {
			join(each(withFlag, "${{ vars.ARGS }}", "--verbose ${{ vars.ARGS }}", `--allowedTools "${{ vars.TOOLS }}"`), each(withTool, "Bash(${{ vars.COMMAND }})"),
				each(withInput, "settings: ${{ vars.SETTINGS }}", `settings: '{"permissions": ${{ vars.P }}}'`, "settings: '{broken'", `settings: '{"permissions": {"allow": "Bash"}}'`),
				each(claude, "$FLAGS", `"${flags[@]}"`)),
			[]string{withFlag("--effort ${{ vars.EFFORT }}"), withInput(`settings: '{"env": {"A": ${{ vars.A }}}}'`), withCommand(`claude --max-turns 9 -p "$(cat prompt.md)"`)},
		},
	}
}

func join(lists ...[]failure) (joined []failure) {
	for _, list := range lists {
		joined = append(joined, list...)
	}
	return joined
}

func boundaryCases() map[report.Rule]cases {
	audit := section("      - id: audit", "\n  publish:")
	auditAs := func(step string) string { return with(audit, "      - "+step+"\n") }
	publishAs := func(step string) failure { return failure{"claude-code-action", withStep(step)} }
	inScript := func(text string) string { return withScript("true\necho \"${{ " + text + " }}\"") }
	inPrompt := func(text string) string { return with("Cite a source", "${{ "+text+" }}") }
	on := func(text string) string { return with(section("on:", "permissions: {}"), text+"\n") }
	upload := func(inputs string) string {
		return withStep("{uses: actions/upload-artifact" + pin + ", with: {" + inputs + "}}")
	}
	noAudit := func(workflow string) failure { return failure{"claude", workflow} }
	return map[report.Rule]cases{
		AgentPublishes: {
			[]failure{
				publishAs("uses: fork/airlock-next/publish" + pin), publishAs("uses: ./publish"), publishAs("uses: $/publish"), publishAs("uses: ./vendor/airlock/publish"),
				publishAs("run: bin/publish --handoff=h"), publishAs("{uses: octo/airlock" + pin + ", with: {mode: verify}}"), {"codex", withPublishStep("run: codex exec hi")},
			},
			[]string{withStep("uses: acme/docs/publish" + pin), section("name:", "  publish:") + "  publish:\n    uses: fork/airlock/.github/workflows/publish.yml" + pin},
		},
		SteeredPublish: {
			append(each(withPublishStep,
				"{uses: fork/airlock/publish"+pin+", with: {policy: '${{ needs.agent.outputs.policy }}'}}",
				"{uses: fork/airlock/publish"+pin+", with: {verified: \"${{ NEEDS['Agent'].outputs.ok == 'true' && vars.DIGEST }}\"}}",
				"{uses: fork/airlock"+pin+", with: {mode: verify, base: '${{ needs.agent.outputs.base }}'}}"),
				failure{"needs.check", withPublishStep("{uses: fork/airlock/publish"+pin+", with: {verified: '${{ needs.check.outputs.digest }}'}}") +
					"  check:\n    steps:\n      - {uses: fork/airlock" + pin + ", with: {mode: verify}}\n"}),
			all(withPublishStep,
				"{uses: fork/airlock/publish"+pin+", with: {issue: '${{ github.event.issue.number }}', verified: '${{ needs.agent.outputs.digest }}'}}",
				"{uses: fork/airlock/publish"+pin+", with: {verified: \"${{ needs.agent.result == 'success' && vars.DIGEST }}\"}}"),
		},
		PublishCache: {
			each(withPublishStep, "uses: actions/cache"+pin, "uses: actions/cache/restore"+pin, "uses: actions/setup-go"+pin, "uses: Swatinem/rust-cache"+pin,
				"{uses: actions/setup-python"+pin+", with: {cache: pip}}"),
			append(all(withPublishStep, "uses: actions/cache/save"+pin, "{uses: actions/setup-go"+pin+", with: {cache: false}}"), withStep("uses: actions/cache"+pin)),
		},
		MissingAudit: {
			[]failure{
				noAudit(with(audit, "")), noAudit(with(audit, "", "      - id: agent", audit+"      - id: agent")), noAudit(auditAs("run: npm audit")), noAudit(auditAs("run: audit")),
				noAudit(auditAs("{uses: octo/airlock" + pin + ", with: {mode: install}}")), noAudit(auditAs("{uses: ./, if: false}")),
				noAudit(edit(withCommand("audit --out h\nclaude -p hi"), "uses: octo/airlock@", "uses: octo/other@", "agent-outcome", "other")),
			},
			append(all(auditAs, "uses: ./", "uses: $/", "uses: ./.airlock", "uses: Fork/Airlock"+pin, "{uses: acme/gate"+pin+", with: {agent-outcome: success}}",
				`run: audit --out "$RUNNER_TEMP/h"`, "run: go run ./cmd/audit --out=h", "run: docker run --rm image audit --out /h"),
				edit(withCommand("codex exec hi\naudit --out h"), "uses: octo/airlock@", "uses: octo/other@", "agent-outcome", "other")),
		},
		PullRequestTarget: {
			each(on, "on: pull_request_target", "on: [push, pull_request_target]", `"on": {pull_request_target: {types: [opened]}}`),
			[]string{with("  schedule:", "  pull_request:\n  schedule:")},
		},
		Injection: {
			join(each(inScript, "github.event.issue.title", "GitHub['Event']['comment'].body", "github.head_ref", "inputs.note", "github.event.inputs.note", "inputs.unknown",
				"toJSON(github.event)", "toJSON(github)", "github.event.commits.*.message", "github.event[vars.A].x", "github.event.client_payload.id",
				"inputs.dry-run && inputs.note || 'a'", "format('{0}', inputs.note)", "gitea.event.issue.body",
				"toJSON(github.event.commits)", "github.event.label.name", "gitea.event.sender.full_name", "github.event.pull_request.head.repo.default_branch"),
				each(inPrompt, "github.event.issue.body", "inputs.note"), each(withFlag, "--effort ${{ inputs.note }}"), each(withCodex, "model: ${{ inputs.note }}"),
				each(withPublishStep, "run: echo ${{ needs.agent.outputs.digest }}", "{uses: actions/github-script"+pin+", with: {script: 'f(${{ inputs.note }})'}}"),
				[]failure{
					{"env.T", edit(inScript("env.T"), "TZ: UTC", "T: ${{ github.event.issue.title }}")},
					{"matrix.n", edit(inScript("matrix.n"), "    outputs:", "    strategy: {matrix: {n: '${{ fromJSON(inputs.note) }}'}}\n    outputs:")},
					{"echo", with("      - id: audit", "      - run: echo ${{ steps.agent.outputs.structured_output }}\n      - id: audit")},
				}),
			append(all(inScript, "github.event.issue.number", "github.event.pull_request.head.sha", "inputs.region", "github.event.inputs.products", "env.TZ", "github.repository",
				"inputs.note == 'a'", "contains(toJSON(github.event), 'a')", "inputs.note && 'a' || 'b'", "steps.check.outputs.note",
				"github.event.pull_request.commits", "github.event.pull_request.head.repo.full_name", "github.event.workflow_run.workflow_id", "github.event.repository.name"),
				withStep(`{run: 'echo "$T"', env: {T: '${{ github.event.issue.title }}'}}`), withPublishStep("run: echo ${{ needs.agent.result }}")),
		},
		Unpinned: {
			append(each(withStep, "uses: a/b@v1", "uses: a/b", "uses: a/b@1234567", "uses: docker://alpine:3", "uses: a/b"+pin+"x"),
				failure{"@main", nightly + "  more:\n    uses: a/b/.github/workflows/c.yml@main\n"}),
			all(withStep, "uses: ./local", "uses: a/b/c"+pin, "uses: docker://alpine@sha256:"+strings.Repeat("ab", 32)),
		},
		NoTimeout: {
			[]failure{{"claude-code-action", with("timeout-minutes: 30", "", "timeout-minutes: 20", "")}},
			[]string{with("timeout-minutes: 30", ""), with("timeout-minutes: 20", "")},
		},
		NoBudget: {
			[]failure{
				{"claude-code-action", with("--max-turns 40", "--max-turns 0", "--max-budget-usd 2.5", "")}, {"claude", withCommand("claude -p hi")}, {"copilot", withCommand("copilot -p hi")},
				{"run-gemini-cli", withGemini(`{"model": {"maxSessionTurns": -1}, "tools": {"core": []}}`)},
			},
			[]string{with("--max-turns 40", ""), with("--max-turns 40", "--max-turns ${{ inputs.products }}", "--max-budget-usd 2.5", ""), withCommand("gemini -p hi")},
		},
		AgentLog: {
			join(each(withInput, "show_full_output: true", "display_report: 'true'", "show_full_output: ${{ vars.DEBUG }}"),
				each(withCommand, "claude -p hi --verbose | tee log", "codex exec --json hi > /dev/stderr", "codex exec --json hi && date > log", "codex exec --json hi", "gemini --debug", "copilot -p hi --share-gist > log"),
				each(upload, "path: '${{ steps.agent.outputs.execution_file }}'", "path: ~/.codex/sessions", "path: '${{ runner.temp }}/'"),
				[]failure{{"ACTIONS_STEP_DEBUG", with("TZ: UTC", "ACTIONS_STEP_DEBUG: true")}}),
			[]string{withInput("show_full_output: false"), withCommand("codex exec --json hi > log"), withCommand("out=$(codex exec --json hi)"),
				withCommand("codex exec --json hi | tee log | jq -r .text > body.md")},
		},
		Retention: {
			each(upload, "path: out", "path: out, retention-days: 30", "path: out, retention-days: 0"),
			all(upload, "path: out, retention-days: 7", "path: out, retention-days: '${{ steps.audit.outputs.retention-days }}'"),
		},
	}
}
