package workflowlint

import (
	"maps"
	"strings"

	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/testrig/sample"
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
	maps.Copy(rules, agentStepCases())
	rules[invalidWorkflow] = cases{
		failing: []failure{
			{"", ""}, {"allow", "allow: [docs]"}, {"jobs", "jobs: [a]"}, {"a:", "jobs:\n  a: text"}, {"- text", "jobs:\n  a:\n    steps:\n    - text"},
			{"\tTZ", sample.With("  TZ", "\tTZ")}, {"*none", sample.With("UTC", "*none")}, {"!!binary", sample.With("UTC", "!!binary VVRD")}, {"&loop", sample.With("UTC", "&loop [*loop]")},
			{"jobs: {}", sample.Nightly + "---\njobs: {}\n"}, {"hidden", sample.With("env:", "# hidden\u2028env:")}, {"", "\xff\xfej\x00"},
			{"contents: write", sample.With("contents: read", "contents: read\n      contents: write")},
			{"Permissions", sample.With("    outputs:", "    Permissions: write-all\n    outputs:")},
			{"${{ insert }}", sample.With("    outputs:", "    ${{ insert }}: {permissions: write-all}\n    outputs:")},
			{"${{ 'permissions' }}", sample.With("    outputs:", "    ${{ 'permissions' }}: write-all\n    outputs:")},
			{"<<", sample.With("    outputs:", "    <<: text\n    outputs:")},
			{"<<", sample.With("    outputs:", "    <<: {permissions: write-all}\n    outputs:", "    permissions:", "    Permissions:")},
		},
		passing: []string{sample.Nightly, "---\n" + sample.Nightly + "---\n", sample.With("TZ: UTC", "${{ vars.NAME }}: !!str 1")},
	}
	return rules
}

func credentialCases() map[report.Rule]cases {
	const readOnly = "    permissions:\n      contents: read\n"
	grant := func(text string) string { return sample.With(readOnly, "    "+text+"\n") }
	echo := func(text string) string { return sample.WithScript("echo '${{ " + text + " }}'") }
	call := func(text string) string {
		return sample.Nightly + "  more:\n    uses: octo/flows/.github/workflows/a.yml" + sample.Pin + "\n    " + text + "\n"
	}
	token := func(text string) string { return sample.With("github_token: ${{ github.token }}", text) }
	return map[report.Rule]cases{
		permissions: {
			append(each(grant, "permissions: write-all", "permissions: {issues: write}", "permissions: {id-token: write}", "PERMISSIONS: {contents: Write}",
				"permissions: {copilot-requests: write}", `permissions: {contents: "${{ vars.LEVEL }}"}`, "<<: {permissions: write-all}"),
				failure{"agent:", sample.With(readOnly, "", "permissions: {}\n", "")},
				failure{"agent:", grant("permissions:")},
				failure{"write-all", sample.With(readOnly, "", "permissions: {}", "permissions: write-all")},
				failure{"&wide", sample.With(readOnly, "    permissions: *wide\n", "permissions: {}", "permissions: &wide {contents: write}")}),
			append(all(grant, "permissions: read-all", "permissions: {id-token: none}", "<<: {permissions: write-all}\n    permissions: {}"),
				sample.With(readOnly, ""), sample.With("permissions: {}", "permissions: write-all"),
				sample.Edit(sample.WithCommand(`copilot -p "a b" --max-ai-credits 9`), "contents: read", "copilot-requests: write")),
		},
		extraSecret: {
			append(each(echo, "secrets.PAT", "SECRETS . pat", "secrets['PAT']", "format('}}', secrets.PAT)"),
				failure{"GEMINI", echo("secrets.GEMINI_OAUTH_CREDS")},
				failure{"NPM", sample.WithInput("other: ${{ secrets.NPM }}")},
				failure{"PAT", token("github_token: ${{ secrets.PAT }}")},
				failure{"PAT", sample.WithStep(`run: "echo \x24{{ secrets.PAT }}"`)},
				failure{"PAT", sample.WithStep("{run: make, env: {ANTHROPIC_API_KEY: '${{ secrets.PAT }}'}}")},
				failure{"PAT", sample.With("    outputs:", "    container: {image: a, credentials: {password: '${{ secrets.PAT }}'}}\n    outputs:")},
				failure{"app-token", sample.WithStep("uses: actions/create-github-app-token" + sample.Pin)}),
			append(all(echo, "secrets.GITHUB_TOKEN", "secrets.anthropic_api_key", "'secrets.PAT'", "vars.secrets"), sample.WithScript("echo secrets.PAT"),
				sample.With("        timeout-minutes: 20", "        env: {ANTHROPIC_BASE_URL: '${{ secrets.GATEWAY }}'}"),
				sample.Edit(sample.WithCommand("gemini -p hi"), "echo ready", "./login.sh\n        env: {CREDS: '${{ secrets.GEMINI_OAUTH_CREDS }}'}"),
				sample.WithAgent("run: aider\n        env: {OPENROUTER_API_KEY: '${{ secrets.KEY }}'}"),
				sample.WithAgent("run: cursor-agent -p hi\n        env: {CURSOR_API_KEY: '${{ secrets.KEY }}'}")),
		},
		sharedSecret: {
			[]failure{
				{"KEY", sample.With("TZ: UTC", "KEY: ${{ secrets.ANTHROPIC_API_KEY }}")},
				{"KEY", sample.With("    outputs:", "    env: {KEY: \"${{ secrets['ANTHROPIC_API_KEY'] }}\"}\n    outputs:")},
				{"GH_TOKEN", sample.With("    needs: agent", "    needs: agent\n    env: {GH_TOKEN: '${{ github.token }}'}")},
			},
			[]string{sample.With("TZ: UTC", "HAS_KEY: ${{ secrets.ANTHROPIC_API_KEY != '' }}"), sample.WithPublishStep("{run: make, env: {A: '${{ secrets.A }}'}}")},
		},
		allSecrets: {
			append(each(echo, "toJSON(secrets)", "tojson( Secrets )", "secrets[vars.NAME]", "secrets.*", "secrets[format('{0}', 1)]"), each(call, "secrets: inherit")...),
			all(call, "secrets: {a: '${{ secrets.A }}'}"),
		},
		persistedCredentials: {
			[]failure{{"checkout", sample.With("persist-credentials: false", "persist-credentials: true")}, {"Checkout", sample.WithStep("uses: Actions/Checkout" + sample.Pin)}},
			[]string{sample.With("persist-credentials: false", "Persist-Credentials: 'false'")},
		},
		agentToken: {
			[]failure{
				{"claude-code-action", token("")}, {"claude-code-action", token("github_token: ''")},
				{"claude-code-action", token("github_token: ${{ steps.app.outputs.token || github.token }}")},
			},
			append(all(token, "github_token: ${{ secrets.GITHUB_TOKEN }}", "github_token: ${{GitHub['token']}}"),
				sample.Edit(token(""), "claude-code-action@", "claude-code-action/base-action@"), sample.WithCodex("")),
		},
	}
}

func toolCases() map[report.Rule]cases {
	claude := func(flags string) string { return sample.WithCommand("claude -p \"a b\" --max-turns 9 \\\n" + flags) }
	copilot := func(flags string) string { return sample.WithCommand(`copilot -p "a b" --max-ai-credits 9 ` + flags) }
	gemini := func(tool string) string {
		return sample.WithGemini(`{"model": {"maxSessionTurns": 9}, "tools": {"core": [` + tool + `]}}`)
	}
	return map[report.Rule]cases{
		openShell: {
			join(each(sample.WithTool, "Bash", "bash", "Bash(*)", "Bash(:*)", "Bash()", "Bash(date:*)", "Bash(audit *)", "Glob Bash", "Bash(a (b) Bash c)", "PowerShell"),
				each(sample.WithFlag, "--allowed-tools=Bash", "--allowedTools Glob Bash", "--allowedTools Bash(ls:*)", `--settings '{"permissions":{"allow":["Bash"]}}'`),
				each(sample.WithInput, "allowed_tools: Bash", `settings: '{"permissions": {"allow": ["\u0042ash"]}}'`),
				each(claude, "--allowedTools 'Bash'"), each(copilot, "--allow-tool shell", "--allow-tool='shell(date)'"),
				each(gemini, `"run_shell_command"`, `"ShellTool(echo)"`),
				[]failure{
					{"run-gemini-cli", sample.WithGemini(`{"model": {"maxSessionTurns": 9}}`)},
					{"Bash", sample.WithFlag("--allowedTools Glob\n            # and\n            Bash")},
					{"Bash", sample.Edit(sample.WithTool("Bash"), "claude_args: |", "claude_args: >-")},
					{"env.TOOLS", sample.Edit(sample.WithFlag(`--allowedTools "${{ env.TOOLS }}"`), "TZ: UTC", "TOOLS: Bash")},
					{"env.MORE", sample.Edit(sample.WithTool("Edit(${{ env.MORE }})"), "TZ: UTC", "MORE: docs/a.md),Bash,Read(a")},
					{"$TOOLS", sample.Edit(claude(`--allowedTools "$TOOLS"`), "TZ: UTC", "TOOLS: Bash")},
				}),
			append(all(sample.WithFlag, "--disallowedTools Bash", "--tools Bash,Read", "\n            # --allowedTools Bash"), gemini(`"read_file"`), gemini(""), sample.WithTool("Bash(date)")),
		},
		riskyCommand: {
			each(sample.WithTool, "Bash(python3.12 x.py)", "Bash(node scripts/other.mjs)", "Bash(npm test)", "Bash(pytest -q)", "Bash(/usr/bin/curl example.com)", "Bash(git status)",
				"Bash(gh pr view:*)", "Bash(cat README.md)", "Bash(env)", "Bash(A=1 printenv)", "Bash(date && base64 x)", "Bash(./tools/a.sh)", "Bash(. x)"),
			all(sample.WithTool, "Bash(node scripts/check.mjs data/prices.json)", "Bash(./scripts/lint.sh)", "Bash(audit --policy a.yml)", "Bash(ls docs)"),
		},
		unscopedTool: {
			join(each(sample.WithTool, "Edit", "Write", "MultiEdit", "Edit(**)", "Write(*)", "Edit(./**/*)", "Edit(//**)", "Edit(~/.bashrc)", "Edit(../x)",
				"Edit(/${{ runner.temp }}/**)", "Edit(//tmp/../etc/x)", "WebFetch", "WebFetch(domain:*)", "WebFetch(domain:*.example.com)"),
				each(sample.WithFlag, "--permission-mode acceptEdits"), each(gemini, `"web_fetch"`),
				each(copilot, "--allow-all-urls", "--allow-all-paths", "--allow-url '*.example.com'", "--allow-tool url"),
				each(sample.WithCodex, `codex-args: '["-c", "sandbox_workspace_write.network_access=true"]'`)),
			append(all(sample.WithTool, "Edit(//tmp/report.md)", "Write(/${{ runner.temp }}/out/**)", "WebSearch"), copilot("--allow-url=example.com"), gemini(`"write_file"`)),
		},
		skippedPermissions: {
			join(each(sample.WithFlag, "--dangerously-skip-permissions", "--permission-mode bypassPermissions", "--permission-mode=auto", "--permission-mode ${{ vars.MODE }}"),
				each(sample.WithInput, `settings: '{"permissions": {"defaultMode": "bypassPermissions"}}'`),
				each(sample.WithCodex, "sandbox: danger-full-access", "safety-strategy: unsafe", "safety_strategy: unsafe", "permission-profile: ':danger-full-access'", "codex-args: --yolo"),
				each(sample.WithCommand, "codex exec -s danger-full-access hi", `codex -c 'sandbox_mode="danger-full-access"' exec hi`, "codex exec --dangerously-bypass-approvals-and-sandbox hi",
					"gemini -y -p hi", "gemini --approval-mode=yolo", "copilot --allow-all-tools -p hi", "cursor-agent -p --force hi", "agent -p -f hi"),
				[]failure{{"ALLOW_ALL", sample.Edit(copilot(""), "TZ: UTC", "COPILOT_ALLOW_ALL: true")}}),
			[]string{sample.WithFlag("--permission-mode dontAsk"), sample.WithCodex("sandbox: workspace-write"), sample.WithCommand(`codex exec --full-auto "never use --yolo"`)},
		},
		editScope: {
			each(sample.WithTool, "Edit(data/**)", "Edit(./data/*.json)", "Write(src/a.go)", "Edit(docs/**/*.md)", "Edit(docs/)", "Edit(*.md)", "Edit(docs/legal.md)", "Edit(docs/../x.md)", "Edit(docs/*.{md,txt})"),
			append(all(sample.WithTool, "Edit(docs/*.md)", "Edit(/docs/a*.md)", "Edit(guides/)", "Edit(guides/**/*.txt)", "Edit(locales/**)", "Edit(locales/en.json)",
				"Write(notes/**)", "Edit(.github/workflows/nightly.yml)", "Edit(/${{ github.workspace }}/docs/a.md)"),
				sample.Edit(sample.WithTool("Edit(${{ env.DIR }}/**)"), "TZ: UTC", "DIR: ./guides"),
				sample.Edit(sample.WithTool("Write(./body.md)"), "          result:", "          body-file: body.md\n          result:")),
		},
		unreadableTools: {
			join(each(sample.WithFlag, "${{ vars.ARGS }}", "--verbose ${{ vars.ARGS }}", `--allowedTools "${{ vars.TOOLS }}"`), each(sample.WithTool, "Bash(${{ vars.COMMAND }})"),
				each(sample.WithInput, "settings: ${{ vars.SETTINGS }}", `settings: '{"permissions": ${{ vars.P }}}'`, "settings: '{broken'", `settings: '{"permissions": {"allow": "Bash"}}'`),
				each(claude, "$FLAGS", `"${flags[@]}"`), each(gemini, "${{ vars.TOOLS }}"), each(sample.WithTool, "Edit(${{ env.UNSET }}/**)", prepareTools),
				each(func(tool string) string { return prepared(sample.WithTool(tool)) }, "${{ steps.prepare.outputs.prompt }}", "${{ steps.other.outputs.tools }}"),
				[]failure{{prepareTools, sample.Edit(prepared(sample.WithTool(prepareTools)), "      - {id: prepare", "      - run: codex exec hi\n      - {id: prepare")}}),
			[]string{
				prepared(sample.WithTool(prepareTools)), prepared(gemini(prepareTools + `, "glob"`)), prepared(sample.WithTool("mcp__airlock__check")),
				prepared(sample.WithTool("Edit(/${{ steps.prepare.outputs.brief }}/proposals.jsonl)")),
				sample.Edit(prepared(sample.WithTool(prepareTools)), "uses: octo/airlock"+sample.Pin+", with: {mode: prepare}", "run: audit prepare --out /tmp/brief"),
				sample.WithFlag("--effort ${{ vars.EFFORT }}"), sample.WithInput(`settings: '{"env": {"A": ${{ vars.A }}}}'`), sample.WithCommand(`claude --max-turns 9 -p "$(cat prompt.md)"`),
			},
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
	audit := sample.Section("      - id: audit", "\n  publish:")
	auditAs := func(step string) string { return sample.With(audit, "      - "+step+"\n") }
	publishAs := func(step string) failure { return failure{"claude-code-action", sample.WithStep(step)} }
	inScript := func(text string) string { return sample.WithScript("true\necho \"${{ " + text + " }}\"") }
	inPrompt := func(text string) string { return sample.With("Cite a source", "${{ "+text+" }}") }
	on := func(text string) string { return sample.With(sample.Section("on:", "permissions: {}"), text+"\n") }
	upload := func(inputs string) string {
		return sample.WithStep("{uses: actions/upload-artifact" + sample.Pin + ", with: {" + inputs + "}}")
	}
	fromHome := func(path string) string {
		return sample.Edit(sample.WithCodex("codex-home: ${{ env.HOME_DIR }}"), "TZ: UTC", "HOME_DIR: /srv/agent",
			"      - id: audit", "      - {uses: actions/upload-artifact"+sample.Pin+", with: {retention-days: 1, path: "+path+"}}\n      - id: audit")
	}
	noAudit := func(workflow string) failure { return failure{"claude", workflow} }
	return map[report.Rule]cases{
		agentPublishes: {
			[]failure{
				publishAs("uses: fork/airlock-next/publish" + sample.Pin), publishAs("uses: ./publish"), publishAs("uses: $/publish"), publishAs("uses: ./vendor/airlock/publish"),
				publishAs("run: bin/publish --handoff=h"), publishAs("{uses: octo/airlock" + sample.Pin + ", with: {mode: verify}}"), {"codex", sample.WithPublishStep("run: codex exec hi")},
			},
			[]string{sample.WithStep("uses: acme/docs/publish" + sample.Pin), sample.Section("name:", "  publish:") + "  publish:\n    uses: fork/airlock/.github/workflows/publish.yml" + sample.Pin},
		},
		steeredPublish: {
			append(each(sample.WithPublishStep,
				"{uses: fork/airlock/publish"+sample.Pin+", with: {policy: '${{ needs.agent.outputs.policy }}'}}",
				"{uses: fork/airlock/publish"+sample.Pin+", with: {verified: \"${{ NEEDS['Agent'].outputs.ok == 'true' && vars.DIGEST }}\"}}",
				"{uses: fork/airlock/publish"+sample.Pin+", with: {repository: '${{ needs.agent.outputs.repository }}'}}",
				"{uses: fork/airlock"+sample.Pin+", with: {mode: verify, base: '${{ needs.agent.outputs.base }}'}}"),
				failure{"needs.check", sample.WithPublishStep("{uses: fork/airlock/publish"+sample.Pin+", with: {verified: '${{ needs.check.outputs.digest }}'}}") +
					"  check:\n    steps:\n      - {uses: fork/airlock" + sample.Pin + ", with: {mode: verify}}\n"}),
			all(sample.WithPublishStep,
				"{uses: fork/airlock/publish"+sample.Pin+", with: {agent-job: '${{ needs.agent.result }}', refused: '${{ needs.agent.outputs.refused }}'}}",
				"{uses: fork/airlock/publish"+sample.Pin+", with: {issue: '${{ github.event.issue.number }}', verified: '${{ needs.agent.outputs.digest }}'}}",
				"{uses: fork/airlock/publish"+sample.Pin+", with: {verified: \"${{ needs.agent.result == 'success' && vars.DIGEST }}\"}}"),
		},
		publishCache: {
			each(sample.WithPublishStep, "uses: actions/cache"+sample.Pin, "uses: actions/cache/restore"+sample.Pin, "uses: actions/setup-go"+sample.Pin, "uses: Swatinem/rust-cache"+sample.Pin,
				"{uses: actions/setup-python"+sample.Pin+", with: {cache: pip}}"),
			append(all(sample.WithPublishStep, "uses: actions/cache/save"+sample.Pin, "{uses: actions/setup-go"+sample.Pin+", with: {cache: false}}"), sample.WithStep("uses: actions/cache/restore"+sample.Pin)),
		},
		missingAudit: {
			[]failure{
				noAudit(sample.With(audit, "")), noAudit(sample.With(audit, "", "      - id: agent", audit+"      - id: agent")), noAudit(auditAs("run: npm audit")), noAudit(auditAs("run: audit")),
				noAudit(auditAs("run: audit prepare --out brief")), noAudit(auditAs("{uses: octo/airlock" + sample.Pin + ", with: {mode: prepare}}")),
				noAudit(auditAs("{uses: octo/airlock" + sample.Pin + ", with: {mode: install}}")), noAudit(auditAs("{uses: ./, if: false}")),
				noAudit(sample.Edit(sample.WithCommand("audit --out h\nclaude -p hi"), "uses: octo/airlock@", "uses: octo/other@", "agent-outcome", "other")),
			},
			append(all(auditAs, "uses: ./", "uses: $/", "uses: ./.airlock", "uses: Fork/Airlock"+sample.Pin, "{uses: acme/gate"+sample.Pin+", with: {agent-outcome: success}}",
				`run: audit --out "$RUNNER_TEMP/h"`, "run: go run ./cmd/audit --out=h", "run: docker run --rm image audit --out /h"),
				sample.Edit(sample.WithCommand("codex exec hi\naudit --out h"), "uses: octo/airlock@", "uses: octo/other@", "agent-outcome", "other")),
		},
		pullRequestTarget: {
			each(on, "on: pull_request_target", "on: [push, pull_request_target]", `"on": {pull_request_target: {types: [opened]}}`),
			[]string{sample.With("  schedule:", "  pull_request:\n  schedule:")},
		},
		injection: {
			join(each(inScript, "github.event.issue.title", "GitHub['Event']['comment'].body", "github.head_ref", "inputs.note", "github.event.inputs.note", "inputs.unknown",
				"toJSON(github.event)", "toJSON(github)", "github.event.commits.*.message", "github.event[vars.A].x", "github.event.client_payload.id",
				"inputs.dry-run && inputs.note || 'a'", "format('{0}', inputs.note)", "gitea.event.issue.body",
				"toJSON(github.event.commits)", "github.event.label.name", "gitea.event.sender.full_name", "github.event.pull_request.head.repo.default_branch"),
				each(inPrompt, "github.event.issue.body", "inputs.note"), each(sample.WithFlag, "--effort ${{ inputs.note }}"), each(sample.WithCodex, "model: ${{ inputs.note }}"),
				each(sample.WithPublishStep, "run: echo ${{ needs.agent.outputs.digest }}", "{uses: actions/github-script"+sample.Pin+", with: {script: 'f(${{ inputs.note }})'}}"),
				[]failure{
					{"env.T", sample.Edit(inScript("env.T"), "TZ: UTC", "T: ${{ github.event.issue.title }}")},
					{"matrix.n", sample.Edit(inScript("matrix.n"), "    outputs:", "    strategy: {matrix: {n: '${{ fromJSON(inputs.note) }}'}}\n    outputs:")},
					{"echo", sample.With("      - id: audit", "      - run: echo ${{ steps.agent.outputs.structured_output }}\n      - id: audit")},
				}),
			append(all(inScript, "github.event.issue.number", "github.event.pull_request.head.sha", "inputs.region", "github.event.inputs.products", "env.TZ", "github.repository",
				"inputs.note == 'a'", "contains(toJSON(github.event), 'a')", "inputs.note && 'a' || 'b'", "steps.check.outputs.note",
				"github.event.pull_request.commits", "github.event.pull_request.head.repo.full_name", "github.event.workflow_run.workflow_id", "github.event.repository.name"),
				sample.WithStep(`{run: 'echo "$T"', env: {T: '${{ github.event.issue.title }}'}}`), sample.WithPublishStep("run: echo ${{ needs.agent.result }}")),
		},
		unpinned: {
			append(each(sample.WithStep, "uses: a/b@v1", "uses: a/b", "uses: a/b@1234567", "uses: docker://alpine:3", "uses: a/b"+sample.Pin+"x"),
				failure{"@main", sample.Nightly + "  more:\n    uses: a/b/.github/workflows/c.yml@main\n"}),
			all(sample.WithStep, "uses: ./local", "uses: a/b/c"+sample.Pin, "uses: docker://alpine@sha256:"+strings.Repeat("ab", 32)),
		},
		noTimeout: {
			[]failure{{"claude-code-action", sample.With("timeout-minutes: 30", "", "timeout-minutes: 20", "")}},
			[]string{sample.With("timeout-minutes: 30", ""), sample.With("timeout-minutes: 20", "")},
		},
		noBudget: {
			[]failure{
				{"claude-code-action", sample.With("--max-turns 40", "--max-turns 0", "--max-budget-usd 2.5", "")}, {"claude", sample.WithCommand("claude -p hi")}, {"copilot", sample.WithCommand("copilot -p hi")},
				{"run-gemini-cli", sample.WithGemini(`{"model": {"maxSessionTurns": -1}, "tools": {"core": []}}`)},
			},
			[]string{sample.With("--max-turns 40", ""), sample.With("--max-turns 40", "--max-turns ${{ inputs.products }}", "--max-budget-usd 2.5", ""), sample.WithCommand("gemini -p hi")},
		},
		agentLog: {
			join(each(sample.WithInput, "show_full_output: true", "display_report: 'true'", "show_full_output: ${{ vars.DEBUG }}"),
				each(sample.WithCommand, "claude -p hi --verbose | tee log", "codex exec --json hi > /dev/stderr", "codex exec --json hi && date > log", "codex exec --json hi", "gemini --debug", "copilot -p hi --share-gist > log"),
				each(upload, "path: '${{ steps.agent.outputs.execution_file }}'", "path: ~/.codex/sessions", "path: '${{ runner.temp }}/'"),
				each(fromHome, "/srv/agent", "/srv/agent/sessions/**/*.jsonl", "/srv/*", "'${{ env.HOME_DIR }}/log'"),
				each(sample.WithInput, "show_full_output: ${{ !inputs.dry-run }}", "show_full_output: ${{ inputs.note }}", "show_full_output: ${{ inputs.dry-run || true }}"),
				[]failure{
					{"ACTIONS_STEP_DEBUG", sample.With("TZ: UTC", "ACTIONS_STEP_DEBUG: true")},
					{"show_full_output", sample.Edit(sample.WithInput("show_full_output: ${{ inputs.dry-run }}"), "default: false", "default: true")},
					{"brief", prepared(sample.Edit(fromHome("'${{ steps.prepare.outputs.brief }}'"), "${{ env.HOME_DIR }}", "${{ steps.prepare.outputs.mcp-config }}"))},
				}),
			[]string{sample.WithInput("show_full_output: false"), fromHome("/srv/agent-out"), sample.WithInput("show_full_output: ${{ inputs.dry-run }}"),
				sample.WithInput("display_report: ${{ inputs.dry-run == 'true' || runner.debug == '1' }}"), sample.WithInput("show_full_output: ${{ fromJSON(vars.A || vars.B || false) }}"),
				sample.WithCommand("codex exec --json hi > log"), sample.WithCommand("out=$(codex exec --json hi)"),
				sample.WithCommand("codex exec --json hi | tee log | jq -r .text > body.md")},
		},
		retention: {
			each(upload, "path: out", "path: out, retention-days: 30", "path: out, retention-days: 0"),
			all(upload, "path: out, retention-days: 7", "path: out, retention-days: '${{ steps.audit.outputs.retention-days }}'"),
		},
	}
}

const prepareTools = "${{ steps.prepare.outputs.tools }}"

// prepared adds a prepare step before the agent, and a use of its mcp-config.
func prepared(workflow string) string {
	return sample.Edit(workflow, "      - name: Prepare", "      - {id: prepare, uses: octo/airlock"+sample.Pin+", with: {mode: prepare}}\n"+
		"      - run: echo ${{ steps.prepare.outputs.mcp-config }}\n      - name: Prepare")
}

func agentStepCases() map[report.Rule]cases {
	silent := sample.With(sample.Section("          prompt:", "          claude_args"), "")
	afterAgent := func(step string) string {
		return sample.With("      - id: audit", "      - "+step+"\n      - id: audit")
	}
	return map[report.Rule]cases{
		noPrompt: {
			append(each(sample.WithInput, "track_progress: true"), failure{"claude-code-action", silent}),
			[]string{sample.Edit(silent, "claude-code-action@", "claude-code-action/base-action@"), sample.Edit(silent, "          claude_args", "          direct_prompt: Look.\n          claude_args")},
		},
		noServer: {
			[]failure{{prepareTools, sample.Edit(prepared(sample.WithTool(prepareTools)), "outputs.mcp-config", "outputs.base")}},
			[]string{sample.Edit(prepared(sample.Nightly), "outputs.mcp-config", "outputs.base"), sample.Edit(prepared(sample.WithTool(prepareTools)), "outputs.mcp-config", "outputs.brief")},
		},
		openToAnyone: {
			join(each(sample.WithInput, `allowed_non_write_users: "*"`), each(sample.WithCodex, `allow-users: "*"`)),
			[]string{sample.WithInput("allowed_non_write_users: octocat"), sample.WithCodex("allow-users: octocat")},
		},
		agentCache: {
			join(each(sample.WithStep, "uses: actions/cache"+sample.Pin, "uses: actions/setup-go"+sample.Pin, "{uses: actions/setup-python"+sample.Pin+", with: {cache: pip}}"),
				each(afterAgent, "uses: actions/cache/save"+sample.Pin)),
			all(sample.WithStep, "uses: actions/cache/save"+sample.Pin, "uses: actions/cache/restore"+sample.Pin, "{uses: Swatinem/rust-cache"+sample.Pin+", with: {save-if: false}}",
				"{uses: actions/setup-go"+sample.Pin+", with: {cache: false}}"),
		},
	}
}
