// Package workflow is the rule on an agent's change to a workflow file. One that
// runs an agent may only be improved in narrow ways (improve.go), and any other
// may not gain power (gains.go). A policy's workflow-exceptions have no effect here.
package workflow

import (
	"path"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/content/actions"
	"github.com/airlock/airlock/internal/content/document"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

// IsWorkflow reports whether GitHub, Gitea or Forgejo would run a path as a workflow.
func IsWorkflow(file string) bool {
	file = strings.ToLower(file)
	forge, rest, _ := strings.Cut(file, "/")
	return slices.Contains([]string{".github", ".gitea", ".forgejo"}, forge) &&
		strings.HasPrefix(rest, "workflows/") && (path.Ext(file) == ".yml" || path.Ext(file) == ".yaml")
}

// CheckChange judges a change to a workflow. A nil before or after is an absent
// file, and text is what the agent wrote about its work.
func CheckChange(p *policy.Policy, file string, before, after []byte, text string, budget *document.Budget) []report.Finding {
	r := refusals{&Findings{File: file}}
	old, failure := read(before, p, budget)
	if failure != nil {
		r.forbid(0, "the base's version cannot be read, so no change to it can be judged: %s", failure.Message)
		return r.Sorted()
	}
	changed, failure := read(after, p, budget)
	if failure != nil {
		r.Add(report.Workflow, report.Error, failure.Line, failure.Hint, "%s", failure.Message)
		return r.Sorted()
	}

	listed := p.SelfImprovement.Matches(file)
	switch {
	case !old.ServesAgent():
		r.checkGains(old, changed)
	case after == nil:
		r.forbid(0, "a workflow that runs an agent or handles its work may not be deleted")
	case !listed:
		r.forbid(0, "the workflow runs an agent or handles its work, and the policy's self-improvement does not name it")
	default:
		r.checkImprovement(old, changed, p)
	}
	if listed && !Names(text, file) {
		r.Add(report.Workflow, report.Error, 0, "name "+file+" in the pull request's text, and say what changed and why",
			"the agent changed its own workflow, and its text does not name the file")
	}
	return r.Sorted()
}

// refusals are the findings of this rule.
type refusals struct{ *Findings }

func (r refusals) forbid(line int, format string, args ...any) {
	const hint = "undo this edit, and report the change that you wanted as unresolved, for a person to make"
	r.Add(report.Workflow, report.Error, line, hint, format, args...)
}

// read gives an absent file as a workflow that does nothing.
func read(data []byte, p *policy.Policy, budget *document.Budget) (*actions.Workflow, *actions.Error) {
	if data == nil {
		return &actions.Workflow{}, nil
	}
	w, failure := actions.Parse(data, budget)
	if failure != nil {
		return nil, failure
	}
	return w, w.FindAgents(func(*actions.Job) []string { return p.Agents })
}

// Names reports whether a text, plain or Markdown, holds a path as a whole.
func Names(text, file string) bool {
	_, rest, found := strings.Cut(strings.ReplaceAll(text, `\`, ""), file)
	for ; found && file != ""; _, rest, found = strings.Cut(rest, file) {
		// A full stop or Markdown's emphasis may follow it, but not more of a name.
		if next := strings.TrimLeft(rest[:min(len(rest), 3)], "._"); next == "" || !actions.IsNameChar(next[0]) {
			return true
		}
	}
	return false
}
