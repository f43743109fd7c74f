// Package scaffold writes what an agent's set-up needs: a first policy and
// workflow, and the contract and tools that follow from a policy.
package scaffold

import (
	"embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/airlock/airlock/internal/content/markdown"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

// Agent is a maker's coding agent.
type Agent string

// The agents that a workflow can be written for.
const (
	Claude Agent = "claude"
	Codex  Agent = "codex"
	Gemini Agent = "gemini"
)

// String implements [flag.Value].
func (a *Agent) String() string { return string(*a) }

// Set implements [flag.Value].
func (a *Agent) Set(name string) error {
	if *a = Agent(strings.ToLower(name)); !slices.Contains([]Agent{Claude, Codex, Gemini}, *a) {
		return fmt.Errorf("the agents are %s, %s and %s", Claude, Codex, Gemini)
	}
	return nil
}

// Secret is the usual name of the secret that holds the model's key.
func (a *Agent) Secret() string {
	return map[Agent]string{Claude: "ANTHROPIC_API_KEY", Codex: "OPENAI_API_KEY", Gemini: "GEMINI_API_KEY"}[*a]
}

//go:embed templates
var templates embed.FS

// render fills a template. Its delimiters are [[ ]], since workflows are full of braces.
func render(name string, data any) (string, error) {
	t, err := template.New(name).Delims("[[", "]]").Funcs(template.FuncMap{
		"quote":    strconv.Quote,
		"code":     code,
		"codes":    codes,
		"entry":    describeEntry,
		"pattern":  describePattern,
		"patterns": func(all policy.Patterns) string { return list(all, describePattern) },
		"argv":     func(argv policy.Argv) string { return code(strings.Join(argv, " ")) },
		"count":    func(n policy.Count, noun string) string { return report.Count(int(n), noun) },
		"fenced": func(source []byte) string {
			return strings.TrimSpace(markdown.Block(strings.ReplaceAll(strings.Trim(string(source), "\ufeff\r\n"), "\r\n", "\n")))
		},
	}).ParseFS(templates, "templates/"+name)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = t.Execute(&out, data)
	return out.String(), err
}
