package scaffold

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/airlock/airlock/internal/content/markdown"
	"github.com/airlock/airlock/internal/diffguard/workflow"
	"github.com/airlock/airlock/internal/policy"
)

// Contract is what one agent must be told about a policy.
type Contract struct {
	*policy.Policy
	Agent     Agent
	Proposals string // the file in which the agent reports, from the root; "" for none
}

// Prompt returns the contract as Markdown.
func (c Contract) Prompt() (string, error) {
	return render("contract.md", struct {
		Contract
		Tools string
	}{c, strings.Join(c.Tools(), ",")})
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
	command, ok := workflow.ExactCommand(arguments...)
	switch {
	case !ok, c.Agent == Gemini, !c.AllowsChanges() && c.Proposals == "":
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
		return tools
	}
	// Claude Code reads the checkout without being allowed to, and an Edit rule governs every tool that writes.
	tools := []string{"Read(./**)"}
	for _, scope := range workflow.EditScopes(c.Policy) {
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
	return tools
}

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
