package actions

import (
	"strings"

	"github.com/airlock/airlock/internal/content/shell"
)

// ToolKind is what a tool can do. A tool that no rule is about has the zero value.
type ToolKind int

// The kinds of tool.
const (
	ShellTool ToolKind = iota + 1
	EditTool
	FetchTool
)

// A Tool is one entry of a list of tools, such as Bash(date).
type Tool struct {
	Text  string
	Kind  ToolKind
	Scope string // within the brackets
	Line  int
}

// ToolsIn splits a list as Claude Code does: at commas and spaces, but not
// between a bracket and the first that closes.
func (a *Agent) ToolsIn(s Setting) []Tool {
	var tools []Tool
	for _, value := range s.Values {
		masked, start, inside := Mask(value.Text)+",", 0, false
		for at := range len(masked) {
			c := masked[at]
			inside = c == '(' || inside && c != ')'
			if inside && at < len(value.Text) || strings.IndexByte(", \t\r\n", c) < 0 {
				continue
			}
			if text := value.Text[start:at]; text != "" {
				tools = append(tools, a.tool(text, s.Role, s.from.LineAt(value.Offset+start)))
			}
			start = at + 1
		}
	}
	return tools
}

func (a *Agent) tool(text string, list Role, line int) Tool {
	if list == Fetchable {
		return Tool{text, FetchTool, text, line}
	}
	name, scope, _ := strings.Cut(strings.Trim(text, `"'`), "(")
	return Tool{text, a.tools[strings.ToLower(name)], strings.TrimSpace(strings.TrimSuffix(scope, ")")), line}
}

// Host returns the one host that a fetch tool names, or "".
func (t Tool) Host() string {
	host := strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(t.Scope), "domain:"), "https://")
	host, _, _ = strings.Cut(host, "/")
	if strings.Contains(host, "*") {
		return ""
	}
	return host
}

// NotInTool is what ends a tool's scope, or the double quotes around a list of tools, or expands within them.
const NotInTool = "(),\"$`\\"

// ExactCommand writes a program and its arguments as a shell command, if a list of tools can hold that as plain text.
func ExactCommand(arguments ...string) (string, bool) {
	words := make([]string, len(arguments))
	for i, argument := range arguments {
		if strings.ContainsAny(argument, "{*?'\n"+NotInTool) {
			return "", false
		}
		if !shell.IsBare(argument) {
			argument = "'" + argument + "'"
		}
		words[i] = argument
	}
	return strings.Join(words, " "), true
}
