package scaffold

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/airlock/airlock/cmd/audit/internal/workflowlint"
	"github.com/airlock/airlock/internal/content/actions"
	"github.com/airlock/airlock/internal/content/markdown"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/proposal"
)

// Contract is what one agent must be told about a policy.
type Contract struct {
	*policy.Policy
	Agent     Agent
	Proposals string // the file in which the agent reports, from the root; "" for none
	HasServer bool   // the agent has a brief, and the tools of audit mcp
}

// Prompt returns the contract as Markdown.
func (c Contract) Prompt() (string, error) { return render("contract.md", c) }

// Kinds lists what the agent may propose.
func (c Contract) Kinds() []proposal.Kind { return proposal.Allowed(c.Policy) }

// Describe says what a kind of proposal is for, and on what terms the policy allows it.
func (c Contract) Describe(kind proposal.Kind) string {
	text := kind.Purpose
	if labels := c.labelChoice(kind); len(labels) > 0 {
		text += " It may have `labels` from " + codes(labels) + "."
	}
	grant := kind.Grant(c.Policy)
	if grant.Max != proposal.Unlimited {
		text += fmt.Sprintf(" A run takes at most %d.", grant.Max)
	}
	if grant.Approval {
		text += " It waits for a person's approval."
	}
	return text
}

func (c Contract) labelChoice(kind proposal.Kind) []string {
	switch {
	case kind.Type == proposal.CreatePullRequest:
		return c.PullRequest.AllowedLabels
	case kind.Output == proposal.Issues:
		return c.Issue.AllowedLabels
	case kind.Type == "add_labels":
		return c.Labels.Allowed
	case kind.Type == "remove_labels":
		return c.Labels.Removable
	}
	return nil
}

// Example is a line of the proposals' file, with every field.
func (Contract) Example(kind proposal.Kind) string {
	values := map[proposal.FieldType]string{proposal.Text: `"…"`, proposal.Number: "1", proposal.List: `["…"]`}
	members := []string{fmt.Sprintf(`"type": %q`, kind.Type)}
	for _, field := range kind.Fields {
		members = append(members, fmt.Sprintf("%q: %s", field.Name, values[field.Type]))
	}
	return "{" + strings.Join(members, ", ") + "}"
}

// Options explains the fields that a kind of post can do without.
func (Contract) Options(kind proposal.Kind) string {
	var text strings.Builder
	for _, field := range kind.Fields {
		if !field.Required && kind.Output != "" {
			fmt.Fprintf(&text, "\n  - %s, optional: %s", code(field.Name), field.Purpose)
		}
	}
	return text.String()
}

// SelfCheck returns the command with which the agent audits its own work, or "" if it cannot have one.
func (c Contract) SelfCheck() string {
	arguments := []string{"audit"}
	if c.Path != policy.DefaultPath {
		arguments = append(arguments, "--policy", c.Path)
	}
	if c.Proposals != "" {
		arguments = append(arguments, "--proposals", c.Proposals)
	}
	command, ok := actions.ExactCommand(arguments...)
	switch {
	case !ok, c.HasServer, c.Agent == Gemini, !c.AllowsChanges() && c.Proposals == "":
		return ""
	case c.Agent == Codex: // whose sandbox can reach neither the forge nor the runner's files
		return "GITHUB_ACTIONS=false " + command
	}
	return command
}

// Tools returns the least that the agent needs to keep the contract. Codex has no such list.
func (c Contract) Tools() []string {
	switch c.Agent {
	case Codex:
		return nil
	case Gemini:
		tools := []string{"read_file", "list_directory", "glob", "grep_search"}
		if c.AllowsChanges() || c.Proposals != "" {
			tools = append(tools, "write_file", "replace")
		}
		if c.HasServer {
			tools = append(tools, "mcp_"+ServerName+"_*")
		}
		return tools
	}
	// Claude Code reads the checkout without being allowed to, and an Edit rule governs every tool that writes.
	// It offers Grep and Glob only where they are named.
	tools := []string{"Read(./**)", "Grep", "Glob"}
	for _, scope := range workflowlint.EditScopes(c.Policy) {
		tools = append(tools, "Edit(./"+scope+")")
	}
	if strings.HasPrefix(c.Proposals, "/") {
		tools = append(tools, "Edit(/"+c.Proposals+")")
	} else if c.Proposals != "" {
		tools = append(tools, "Edit(./"+c.Proposals+")")
	}
	for _, host := range c.Links {
		name, _, _ := strings.Cut(string(host), ":")
		tools = append(tools, "WebFetch(domain:"+name+")")
	}
	if command := c.SelfCheck(); command != "" {
		tools = append(tools, "Bash("+command+")")
	}
	if c.HasServer {
		tools = append(tools, "mcp__"+ServerName)
	}
	return tools
}

// ToolList is the tools as a flag takes them.
func (c Contract) ToolList() string { return strings.Join(c.Tools(), ",") }

func code(value any) string { return markdown.Code(fmt.Sprint(value)) }

// codes lists a slice of any of the policy's kinds of string.
func codes(slice any) string {
	var items []string
	for _, item := range reflect.ValueOf(slice).Seq2() {
		items = append(items, item.String())
	}
	return list(items, markdown.Code)
}

func list[T any](items []T, describe func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = describe(item)
	}
	return strings.Join(texts, ", ")
}

func describePattern(p policy.Pattern) string {
	if p.Glob() == "" {
		return "paths that match " + code(p)
	}
	return code(p)
}

func describeEntry(e policy.Entry) string {
	var terms []string
	if len(e.Ops) > 0 {
		terms = append(terms, "only "+codes(e.Ops))
	}
	if e.MaxLines > 0 {
		terms = append(terms, fmt.Sprintf("at most %d changed lines in a file", e.MaxLines))
	}
	if e.LinesMatch.Regexp != nil {
		terms = append(terms, "every changed line must match "+code(e.LinesMatch.String()))
	}
	if len(e.Permit) > 0 {
		terms = append(terms, "permits "+codes(e.Permit))
	}
	if e.Approval {
		terms = append(terms, "a change waits for a person's approval")
	}
	return strings.TrimSuffix(describePattern(e.Path)+": "+strings.Join(terms, "; "), ": ")
}
