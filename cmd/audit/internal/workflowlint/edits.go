package workflowlint

import (
	"path"
	"strings"

	"github.com/airlock/airlock/internal/content/actions"
	"github.com/airlock/airlock/internal/content/shell"
	"github.com/airlock/airlock/internal/diffguard/workflow"
	"github.com/airlock/airlock/internal/policy"
)

// An allowance is what a job's policy lets its agent edit, run and fetch.
type allowance struct {
	policy                  *policy.Policy // may be nil
	scopes, commands, hosts map[string]bool
	hasWildcard             bool // among the scopes
	shell                   shell.Reader
}

func allowedIn(j *actions.Job, p *policy.Policy) *allowance {
	a := &allowance{policy: p, scopes: map[string]bool{}, hosts: map[string]bool{}, shell: j.Workflow.ShellReader()}
	for _, s := range j.Steps {
		for _, phase := range s.Phases {
			for _, file := range phase.Files {
				if file != "" {
					a.scopes[knownPath(s, file)] = true
				}
			}
		}
	}
	if p == nil {
		return a
	}
	for _, scope := range EditScopes(p) {
		a.scopes[scope] = true
		a.hasWildcard = a.hasWildcard || strings.ContainsAny(scope, "*?")
	}
	for _, host := range p.Links {
		a.hosts[string(host)] = true
	}
	a.commands = workflow.ValidatorCommands(p)
	return a
}

func (a *allowance) mayEdit(file string) bool {
	return a.policy != nil && a.policy.EntryFor(path.Clean(file)) != nil
}

// maxFolders bounds the work on one path.
const maxFolders = 64

// These stand for the runner's temporary folder, and for the brief in it.
const (
	temporary   = "/tmp"
	briefFolder = temporary + "/airlock-brief"
)

// withKnownFolders writes out the expressions and variables that name the workspace, the temporary folder and the brief.
func withKnownFolders(j *actions.Job, text string) string {
	const workspace = "\x00"
	text = replaceExpressions(text, func(expression string) string {
		switch reference := actions.SoleReference(expression); {
		case reference == "github.workspace":
			return workspace
		case reference == "runner.temp":
			return temporary
		case j.PrepareOutput(reference) == "brief":
			return briefFolder
		}
		return expression
	})
	return strings.NewReplacer("/"+workspace, ".", workspace, ".", "$RUNNER_TEMP", temporary, "${RUNNER_TEMP}", temporary).Replace(text)
}

// knownPath spells a path that a step names in one way.
func knownPath(s *actions.Step, text string) string {
	return path.Clean(withKnownFolders(s.Job, withVariables(s, text)))
}

// checkEdit asks for as narrow a scope as the agent can have. Gemini's tools
// take no paths, and Copilot's no globs, so there only audit holds the edits.
func (l *linter) checkEdit(a *actions.Agent, t actions.Tool, allowed *allowance) {
	switch {
	case a.ExactTools, a.Name == actions.Copilot && t.Scope != "":
		l.checkScope(t, withKnownFolders(a.Step.Job, t.Scope), allowed)
	case allowed.policy != nil && len(allowed.scopes) == 0:
		l.refuse(editScope, t.Line, "remove it", "%s edits files, but the policy allows no changes", actions.Short(t.Text))
	case a.Name == actions.Copilot && !allowed.hasWildcard:
		l.refuse(unscopedTool, t.Line, "name each file, like write(docs/index.md)", "%s edits any file", actions.Short(t.Text))
	}
}

// checkScope compares the paths that a tool edits with the policy's.
func (l *linter) checkScope(t actions.Tool, scope string, allowed *allowance) {
	name, glob := actions.Short(t.Text), path.Clean(scope)
	switch {
	case strings.HasPrefix(scope, "//"), strings.HasPrefix(scope, "~"), strings.HasPrefix(scope, temporary+"/"):
		// The runner keeps the files that steer later steps in its temporary folder.
		if first, inTemporary := strings.CutPrefix(glob, temporary+"/"); !inTemporary || strings.ContainsAny(first[:1], "*?[_") {
			l.refuse(unscopedTool, t.Line, "name a path in the repository, or a file or folder of its own in the temporary folder",
				"%s edits files outside the checkout", name)
		}
		return
	case strings.HasSuffix(scope, "/"):
		glob += "/**"
	case !strings.Contains(scope, "/") && strings.Contains(scope, "*"):
		glob = "**/" + glob // as in .gitignore
	}
	glob = strings.TrimPrefix(glob, "/")
	switch {
	case scope != "" && allowed.scopes[glob]:
	case strings.Trim(glob, "*/.") == "" && glob != "*", strings.HasPrefix(glob, "../"):
		l.refuse(unscopedTool, t.Line, "name the paths, like Edit(./docs/**), or use prepare's tools", "%s edits any file", name)
	case allowed.policy != nil && !covers(allowed.policy, glob):
		l.refuse(editScope, t.Line, "narrow it, or use prepare's tools", "%s edits files that %s does not allow", name, allowed.policy.Path)
	}
}

// covers reports whether a policy allows, or ignores, all that a glob matches.
// It tries names that no policy spells: only a wildcard as wide can match them.
func covers(p *policy.Policy, glob string) bool {
	const unusual = "\x01\x02\x03"
	if strings.Count(glob, "/") > maxFolders {
		return false
	}
	for _, each := range alternatives(glob) {
		for _, folders := range []string{"", unusual + "/", strings.Repeat(unusual+"/", 8)} {
			file := strings.NewReplacer("**/", folders, "**", folders+unusual, "*", unusual, "?", unusual[:1]).Replace(each)
			if (p.EntryFor(file) == nil || p.Denies(file)) && !p.Ignores(file) {
				return false
			}
		}
	}
	return true
}
