package scaffold

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/pelletier/go-toml/v2"
)

// ServerName is the name under which an agent knows audit mcp.
const ServerName = "airlock"

// checkSeconds is how long an agent waits for a tool. The check runs validators, for which Codex's minute is too little.
const checkSeconds = 1800

// Configure returns the tools and the server as the agent's own action takes them. Program
// and args start the server. Codex takes it from a home folder, which is written here,
// since its action refuses a server among its arguments.
func (c Contract) Configure(home, program string, args ...string) (tools, server string, err error) {
	settings := map[string]any{"command": program, "args": args}
	servers := map[string]any{ServerName: settings}
	switch c.Agent {
	case Codex:
		settings["required"], settings["default_tools_approval_mode"], settings["tool_timeout_sec"] = true, "approve", checkSeconds
		config, err := toml.Marshal(map[string]any{"mcp_servers": servers})
		if err := errors.Join(err, os.MkdirAll(home, fs.ModePerm)); err != nil {
			return "", "", err
		}
		return "", home, os.WriteFile(filepath.Join(home, "config.toml"), config, 0o600)
	case Gemini:
		settings["trust"], settings["timeout"] = true, checkSeconds*1000
		server, err = oneLine(servers)
		return list(c.Tools(), strconv.Quote), server, err
	}
	server, err = oneLine(map[string]any{"mcpServers": servers})
	return c.ToolList(), server, err
}

// oneLine returns JSON that a workflow can put between single quotes.
func oneLine(value any) (string, error) {
	text, err := json.Marshal(value, json.Deterministic(true))
	return strings.ReplaceAll(string(text), "'", `\u0027`), err
}
