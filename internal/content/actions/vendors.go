package actions

import (
	"strings"

	"github.com/airlock/airlock/internal/content/shell"
)

// The vendors' names, as messages give them.
const (
	Claude  = "Claude Code"
	Codex   = "Codex"
	Gemini  = "Gemini"
	Copilot = "Copilot"
	Cursor  = "Cursor"
	Named   = "the agent" // by a policy, so all that is known of it is that it is an agent
)

// A Vendor describes one maker's action and command.
type Vendor struct {
	Name  string
	Roles map[string]Role // by the setting's name
	// ExactTools is set if a tool can be held to paths and to an exact command.
	// Otherwise a command in a list of tools also allows any arguments after it.
	ExactTools bool

	actions       []string            // repositories under any owner, or whole names
	programs      []string            // commands, and the packages that npx runs
	otherCommands []string            // subcommands that start no model
	tools         map[string]ToolKind // in lower case
}

var builtInVendors = []*Vendor{
	{
		Name:          Claude,
		ExactTools:    true,
		actions:       []string{"claude-code-action", "claude-code-base-action"},
		programs:      []string{"claude", "claude-code"},
		otherCommands: strings.Fields("auth config doctor install mcp plugin plugins setup-token update upgrade"),
		Roles: byName(map[Role]string{
			toggle: `-p --print --verbose --bare -c --continue --dangerously-skip-permissions --strict-mcp-config
				--allow-dangerously-skip-permissions --no-session-persistence --disable-slash-commands --include-partial-messages`,
			single:       "--model --fallback-model --effort --output-format --input-format --permission-mode --setting-sources",
			Prompt:       "prompt direct_prompt override_prompt custom_instructions system_prompt append_system_prompt --system-prompt --append-system-prompt",
			Allowed:      "allowed_tools --allowedTools --allowed-tools /permissions/allow",
			Denied:       "disallowed_tools --disallowedTools --disallowed-tools /permissions/deny",
			Offered:      "--tools",
			Cap:          "max_turns timeout_minutes --max-turns --max-budget-usd",
			Schema:       "--json-schema",
			arguments:    "claude_args",
			jsonSettings: "settings --settings",
		}),
		tools: byName(map[ToolKind]string{ShellTool: "bash powershell *", EditTool: "edit multiedit write notebookedit", FetchTool: "webfetch"}),
	},
	{ // Codex has no list of tools: it runs any command, inside a sandbox.
		Name:          Codex,
		actions:       []string{"codex-action"},
		programs:      []string{"codex"},
		otherCommands: strings.Fields("login logout mcp plugin completion features doctor sandbox help update"),
		Roles: byName(map[Role]string{
			toggle:    "--full-auto --yolo --dangerously-bypass-approvals-and-sandbox --json --ephemeral --skip-git-repo-check --search --ignore-user-config --trust",
			single:    "-m --model -s --sandbox -c --config -C --cd -p --profile -o --output-last-message --output-schema -a --ask-for-approval --color",
			Prompt:    "prompt",
			Schema:    "output_schema",
			arguments: "codex_args",
		}),
	},
	{
		Name:          Gemini,
		actions:       []string{"run-gemini-cli", "gemini-cli-action"},
		programs:      []string{"gemini", "gemini-cli"},
		otherCommands: strings.Fields("extensions mcp skills hooks"),
		Roles: byName(map[Role]string{
			toggle:       "-y --yolo -d --debug -s --sandbox --skip-trust",
			single:       "-m --model -o --output-format --approval-mode",
			Prompt:       "prompt -p --prompt",
			Allowed:      "--allowed-tools /tools/core /coreTools /tools/allowed /allowedTools",
			Denied:       "/tools/exclude /excludeTools",
			Cap:          "/model/maxSessionTurns /maxSessionTurns",
			jsonSettings: "settings settings_json",
		}),
		tools: byName(map[ToolKind]string{
			ShellTool: "run_shell_command shelltool", EditTool: "write_file writefiletool replace edit edittool", FetchTool: "web_fetch webfetchtool",
		}),
	},
	{
		Name:     Copilot,
		actions:  []string{"copilot-cli", "actions-copilot-cli"},
		programs: []string{"copilot"},
		Roles: byName(map[Role]string{
			toggle:    "-s --silent --no-ask-user --yolo --allow-all --allow-all-tools --allow-all-paths --allow-all-urls --share-gist --autopilot",
			single:    "--model --agent --log-level --output-format",
			Prompt:    "prompt -p --prompt",
			Allowed:   "--allow-tool",
			Denied:    "--deny-tool --excluded-tools",
			Offered:   "--available-tools",
			Fetchable: "--allow-url",
			Cap:       "--max-ai-credits --max-autopilot-continues",
		}),
		tools: map[string]ToolKind{"shell": ShellTool, "write": EditTool, "url": FetchTool},
	},
	{ // Cursor reads its tools from a file, so only its flags can be judged.
		Name:          Cursor,
		actions:       []string{"cursor-action", "cursor-agent-action", "cursor-agent-container-action"},
		programs:      []string{"cursor-agent", "agent"},
		otherCommands: strings.Fields("login logout status whoami about models mcp update upgrade"),
		Roles: byName(map[Role]string{
			toggle: "-p --print -f --force --yolo --trust --approve-mcps",
			single: "-m --model --output-format --mode --sandbox --workspace --api-key",
			Prompt: "prompt",
		}),
	},
}

// namedVendor stands for the agents that a policy lists.
func namedVendor(names []string) *Vendor {
	v := &Vendor{Name: Named, Roles: map[string]Role{"prompt": Prompt, "--prompt": Prompt}}
	for _, name := range names {
		name = strings.TrimSpace(name)
		if strings.Contains(name, "/") {
			v.actions = append(v.actions, parseAction(name).Name)
		}
		if !strings.Contains(name, "/") || strings.ContainsAny(name[:1], "./@") {
			v.programs = append(v.programs, shell.ProgramName(name))
		}
	}
	return v
}

// byName turns lists of names, separated by spaces, into a map from each name.
func byName[T comparable](lists map[T]string) map[string]T {
	meanings := map[string]T{}
	for meaning, list := range lists {
		for name := range strings.FieldsSeq(list) {
			meanings[name] = meaning
		}
	}
	return meanings
}
