package workflow

import (
	"slices"
	"strings"
	"sync"

	"github.com/airlock/airlock/internal/report"
)

const (
	claudeName  = "Claude Code"
	geminiName  = "Gemini"
	copilotName = "Copilot"
)

// A vendor describes one maker's action and command.
type vendor struct {
	name     string
	named    bool     // by a policy, so all that is known of it is that it is an agent
	actions  []string // repositories under any owner, or whole names
	programs []string // commands, and the packages that npx runs
	chores   []string // subcommands that start no model
	keys     []string // the inputs and variables for the model's key
	roles    map[string]role
	risks    []risk
	tools    map[string]toolKind // in lower case
	// exactTools is set if a tool can be held to paths and to an exact command.
	// Otherwise a command in a tool list also allows any arguments after it.
	exactTools bool
	// How to set a budget in the action and in the command; "" where a workflow cannot show one.
	actionCap, commandCap string
}

// A risk is a setting that breaks a rule.
type risk struct {
	rule   report.Rule
	name   string
	values []string // in lower case and without quotes; if nil, any but false
}

func vendors() []*vendor { return slices.Clip(builtInVendors()) }

var builtInVendors = sync.OnceValue(func() []*vendor { return []*vendor{claude(), codex(), gemini(), copilot(), cursor()} })

// namedVendor stands for the agents that a policy lists, of whose settings nothing is known.
func namedVendor(names []string) *vendor {
	v := &vendor{name: "the agent", named: true}
	for _, name := range names {
		if name = strings.TrimSpace(name); strings.Contains(name, "/") {
			v.actions = append(v.actions, parseAction(name).name)
		}
		if !strings.Contains(name, "/") || strings.ContainsAny(name[:1], "./@") {
			v.programs = append(v.programs, programName(name))
		}
	}
	v.roles = byRole(map[role]string{prompt: "prompt --prompt"})
	return v
}

func byRole(names map[role]string) map[string]role {
	roles := map[string]role{}
	for r, list := range names {
		for name := range strings.FieldsSeq(list) {
			roles[name] = r
		}
	}
	return roles
}

func claude() *vendor {
	modes := []string{"bypasspermissions", "auto"}
	return &vendor{
		name:     claudeName,
		actions:  []string{"claude-code-action", "claude-code-base-action"},
		programs: []string{"claude", "claude-code"},
		chores:   strings.Fields("auth config doctor install mcp plugin plugins setup-token update upgrade"),
		keys: strings.Fields(`anthropic_api_key anthropic_auth_token claude_code_oauth_token
			anthropic_foundry_api_key aws_bearer_token_bedrock`),
		roles: byRole(map[role]string{
			toggle: `-p --print --verbose --bare -c --continue --dangerously-skip-permissions --strict-mcp-config
				--allow-dangerously-skip-permissions --no-session-persistence --disable-slash-commands --include-partial-messages`,
			single:    "--model --fallback-model --effort --output-format --input-format --permission-mode --setting-sources",
			prompt:    "prompt direct_prompt override_prompt custom_instructions system_prompt append_system_prompt --system-prompt --append-system-prompt",
			allowed:   "allowed_tools --allowedTools --allowed-tools /permissions/allow",
			denied:    "disallowed_tools --disallowedTools --disallowed-tools /permissions/deny",
			offered:   "--tools",
			budget:    "max_turns timeout_minutes --max-turns --max-budget-usd",
			schema:    "--json-schema",
			arguments: "claude_args",
			document:  "settings --settings",
		}),
		risks: []risk{
			{SkippedPermissions, "--dangerously-skip-permissions", nil},
			{SkippedPermissions, "--allow-dangerously-skip-permissions", nil},
			{SkippedPermissions, "--permission-mode", modes},
			{SkippedPermissions, "/permissions/defaultMode", modes},
			{UnscopedTool, "--permission-mode", []string{"acceptedits"}},
			{UnscopedTool, "/permissions/defaultMode", []string{"acceptedits"}},
			{AgentLog, "show_full_output", nil},
			{AgentLog, "display_report", nil},
			{AgentLog, "--verbose", nil},
			{AgentLog, "--debug", nil},
			{AgentLog, "-d", nil},
			{AgentLog, "--output-format", []string{"stream-json"}},
		},
		tools: map[string]toolKind{
			"bash": shellTool, "powershell": shellTool, "*": shellTool, "webfetch": fetchTool,
			"edit": editTool, "multiedit": editTool, "write": editTool, "notebookedit": editTool,
		},
		exactTools: true,
		actionCap:  "add --max-turns or --max-budget-usd to claude_args",
		commandCap: "pass --max-turns or --max-budget-usd",
	}
}

// Codex has no list of tools: it runs any command, inside a sandbox.
func codex() *vendor {
	v := &vendor{
		name:     "Codex",
		actions:  []string{"codex-action"},
		programs: []string{"codex"},
		chores:   strings.Fields("login logout mcp plugin completion features doctor sandbox help update"),
		keys:     []string{"openai_api_key", "codex_api_key", "azure_openai_api_key"},
		roles: byRole(map[role]string{
			toggle:    "--full-auto --yolo --dangerously-bypass-approvals-and-sandbox --json --ephemeral --skip-git-repo-check --search --ignore-user-config --trust",
			single:    "-m --model -s --sandbox -c --config -C --cd -p --profile -o --output-last-message --output-schema -a --ask-for-approval --color",
			prompt:    "prompt",
			schema:    "output_schema",
			arguments: "codex_args",
		}),
		risks: []risk{
			{SkippedPermissions, "--dangerously-bypass-approvals-and-sandbox", nil},
			{SkippedPermissions, "--yolo", nil},
			{SkippedPermissions, "safety_strategy", []string{"unsafe"}},
			{SkippedPermissions, "permission_profile", []string{":danger-full-access"}},
			{SkippedPermissions, "--approve-for-me", nil},
			{SkippedPermissions, "--dangerously-bypass-hook-trust", nil},
			{AgentLog, "--json", nil},
		},
	}
	for _, name := range []string{"sandbox", "--sandbox", "-s"} {
		v.risks = append(v.risks, risk{SkippedPermissions, name, []string{"danger-full-access"}})
	}
	for _, name := range []string{"--config", "-c"} {
		v.risks = append(v.risks,
			risk{SkippedPermissions, name, []string{"sandbox_mode=danger-full-access", "default_permissions=:danger-full-access"}},
			risk{UnscopedTool, name, []string{"sandbox_workspace_write.network_access=true"}})
	}
	return v
}

func gemini() *vendor {
	return &vendor{
		name:     geminiName,
		actions:  []string{"run-gemini-cli", "gemini-cli-action"},
		programs: []string{"gemini", "gemini-cli"},
		chores:   strings.Fields("extensions mcp skills hooks"),
		keys:     []string{"gemini_api_key", "google_api_key"},
		roles: byRole(map[role]string{
			toggle:   "-y --yolo -d --debug -s --sandbox --skip-trust",
			single:   "-m --model -o --output-format --approval-mode",
			prompt:   "prompt -p --prompt",
			allowed:  "--allowed-tools /tools/core /coreTools /tools/allowed /allowedTools",
			denied:   "/tools/exclude /excludeTools",
			budget:   "/model/maxSessionTurns /maxSessionTurns",
			document: "settings settings_json",
		}),
		risks: []risk{
			{SkippedPermissions, "--yolo", nil},
			{SkippedPermissions, "-y", nil},
			{SkippedPermissions, "--approval-mode", []string{"yolo"}},
			{UnscopedTool, "--approval-mode", []string{"auto_edit"}},
			{AgentLog, "gemini_debug", nil},
			{AgentLog, "upload_artifacts", nil},
			{AgentLog, "--debug", nil},
			{AgentLog, "-d", nil},
			{AgentLog, "--output-format", []string{"stream-json"}},
			{AgentLog, "-o", []string{"stream-json"}},
		},
		tools: map[string]toolKind{
			"run_shell_command": shellTool, "shelltool": shellTool, "web_fetch": fetchTool, "webfetchtool": fetchTool,
			"write_file": editTool, "writefiletool": editTool, "replace": editTool, "edit": editTool, "edittool": editTool,
		},
		actionCap: "set model.maxSessionTurns in settings",
	}
}

func copilot() *vendor {
	return &vendor{
		name:     copilotName,
		actions:  []string{"copilot-cli", "actions-copilot-cli"},
		programs: []string{"copilot"},
		keys:     []string{"copilot_github_token", "copilot_token", "copilot_provider_api_key"},
		roles: byRole(map[role]string{
			toggle:    "-s --silent --no-ask-user --yolo --allow-all --allow-all-tools --allow-all-paths --allow-all-urls --share-gist --autopilot",
			single:    "--model --agent --log-level --output-format",
			prompt:    "prompt -p --prompt",
			allowed:   "--allow-tool",
			denied:    "--deny-tool --excluded-tools",
			offered:   "--available-tools",
			fetchable: "--allow-url",
			budget:    "--max-ai-credits --max-autopilot-continues",
		}),
		risks: []risk{
			{SkippedPermissions, "--allow-all", nil},
			{SkippedPermissions, "--yolo", nil},
			{SkippedPermissions, "--allow-all-tools", nil},
			{SkippedPermissions, "allow_all_tools", nil},
			{UnscopedTool, "--allow-all-paths", nil},
			{UnscopedTool, "--allow-all-urls", nil},
			{SkippedPermissions, "--assisted-approval", nil},
			{AgentLog, "--share-gist", nil},
		},
		tools:      map[string]toolKind{"shell": shellTool, "write": editTool, "url": fetchTool},
		commandCap: "pass --max-ai-credits",
	}
}

// Cursor reads its tools from a file, so only its flags can be judged.
func cursor() *vendor {
	return &vendor{
		name:     "Cursor",
		actions:  []string{"cursor-action", "cursor-agent-action", "cursor-agent-container-action"},
		programs: []string{"cursor-agent", "agent"},
		chores:   strings.Fields("login logout status whoami about models mcp update upgrade"),
		keys:     []string{"cursor_api_key", "api_key"},
		roles: byRole(map[role]string{
			toggle: "-p --print -f --force --yolo --trust --approve-mcps",
			single: "-m --model --output-format --mode --sandbox --workspace --api-key",
			prompt: "prompt",
		}),
		risks: []risk{
			{SkippedPermissions, "--force", nil},
			{SkippedPermissions, "-f", nil},
			{SkippedPermissions, "force", nil},
			{SkippedPermissions, "--yolo", nil},
			{SkippedPermissions, "--approve-mcps", nil},
			{SkippedPermissions, "--sandbox", []string{"disabled"}},
			{AgentLog, "--output-format", []string{"stream-json"}},
		},
	}
}
