package workflow

import (
	"path"
	"strings"

	"github.com/airlock/airlock/internal/policy"
)

// reach is what a job's policy lets its agent edit and run.
type reach struct {
	policy      *policy.Policy // may be nil
	scopes      map[string]bool
	commands    map[string]bool
	hasWildcard bool // among the scopes
}

func newReach(j *job) *reach {
	r := &reach{policy: j.policy, scopes: map[string]bool{}}
	for _, s := range j.steps {
		for _, p := range s.phases {
			for _, file := range p.files {
				if file != "" {
					r.scopes[path.Clean(withKnownFolders(file))] = true
				}
			}
		}
	}
	if r.policy == nil {
		return r
	}
	for _, scope := range EditScopes(r.policy) {
		r.scopes[scope] = true
		r.hasWildcard = r.hasWildcard || strings.ContainsAny(scope, "*?")
	}
	r.commands = validatorCommands(r.policy)
	return r
}

// temporary stands for the runner's temporary folder.
const temporary = "/tmp"

// withKnownFolders writes out the expressions and variables that name the workspace and the temporary folder.
func withKnownFolders(text string) string {
	pairs := []string{"$RUNNER_TEMP", temporary, "${RUNNER_TEMP}", temporary}
	for _, expression := range expressions(text) {
		switch reference := soleReference(expression); {
		case len(pairs) > 16: // enough for any real path, and it keeps the replacer cheap
		case reference == "runner.temp":
			pairs = append(pairs, expression, temporary)
		case reference == "github.workspace":
			pairs = append(pairs, "/"+expression, ".", expression, ".")
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// checkEdit asks for as narrow a scope as the agent can have. Gemini's tools
// take no paths, and Copilot's no globs, so there only audit holds the edits.
func (a *agent) checkEdit(f *findings, t tool, r *reach) {
	name := brief(t.text)
	switch {
	case a.exactTools, a.name == copilotName && t.scope != "":
		r.checkScope(f, t)
	case r.policy != nil && len(r.scopes) == 0:
		f.refuse(EditScope, t.line, name+" edits files, but the policy allows no changes", "remove it")
	case a.name == copilotName && !r.hasWildcard:
		f.refuse(UnscopedTool, t.line, name+" edits any file", "name each file, like write(docs/index.md)")
	}
}

// checkScope compares the paths that a tool edits with the policy's.
func (r *reach) checkScope(f *findings, t tool) {
	name, scope := brief(t.text), withKnownFolders(t.scope)
	outside := strings.HasPrefix(scope, "//") || strings.HasPrefix(scope, "~") || strings.HasPrefix(scope, temporary+"/")
	glob := path.Clean(scope)
	switch {
	case outside:
		// The runner keeps the files that steer later steps in its temporary folder.
		if first, inTemporary := strings.CutPrefix(glob, temporary+"/"); !inTemporary || strings.ContainsAny(first[:1], "*?[_") {
			f.refuse(UnscopedTool, t.line, name+" edits files outside the checkout", "name a path in the repository, or a file or folder of its own in the temporary folder")
		}
		return
	case strings.HasSuffix(scope, "/"):
		glob += "/**"
	case !strings.Contains(scope, "/") && strings.Contains(scope, "*"):
		glob = "**/" + glob // as in .gitignore
	}
	glob = strings.TrimPrefix(glob, "/")
	switch {
	case scope != "" && r.scopes[glob]:
	case strings.Trim(glob, "*/.") == "" && glob != "*" || strings.HasPrefix(glob, "../"):
		f.refuse(UnscopedTool, t.line, name+" edits any file", "name the paths, like Edit(./docs/**); audit prompt --tools prints them")
	case r.policy != nil && !r.covers(glob):
		f.refuse(EditScope, t.line, name+" edits files that "+r.policy.Path+" does not allow", "narrow it; audit prompt --tools prints the matching list")
	}
}

// covers reports whether the policy allows, or ignores, all that a glob matches.
// It tries names that no policy spells: only a wildcard as wide can match them.
func (r *reach) covers(glob string) bool {
	const unusual = "\x01\x02\x03"
	if strings.Count(glob, "/") > maxDepth {
		return false
	}
	for _, each := range alternatives(glob) {
		for _, folders := range []string{"", unusual + "/", strings.Repeat(unusual+"/", 8)} {
			file := strings.NewReplacer("**/", folders, "**", folders+unusual, "*", unusual, "?", unusual[:1]).Replace(each)
			if (r.policy.EntryFor(file) == nil || r.policy.Denies(file)) && !r.policy.Ignores(file) {
				return false
			}
		}
	}
	return true
}
