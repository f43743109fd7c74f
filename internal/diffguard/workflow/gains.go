package workflow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/content/actions"
)

// checkGains refuses more power for a workflow that runs no agent.
func (r refusals) checkGains(old, changed *actions.Workflow) {
	r.checkPermissionGains(old, changed)
	r.checkTriggerGains(old, changed)
	had := map[string]int{}
	for _, p := range powersOf(old) {
		had[p.what]++
	}
	for _, p := range powersOf(changed) {
		had[p.what]--
		if had[p.what] < 0 {
			r.forbid(p.line, "the workflow gains %s", actions.Short(p.what))
		}
	}
}

// A power is one use of a secret, an environment, an agent or an unpinned action.
type power struct {
	what string
	line int
}

func powersOf(w *actions.Workflow) []power {
	var powers []power
	seen := map[*actions.Node]bool{}
	// Each secret is counted for the innermost thing that holds it.
	var addSecrets func(n *actions.Node, holder string)
	addSecrets = func(n *actions.Node, holder string) {
		if n == nil || seen[n] {
			return
		}
		seen[n] = true
		for _, r := range n.OwnReferences() {
			if name := r.Secret(); name != "" {
				powers = append(powers, power{"the secret " + name + " in " + holder, r.Line})
			}
		}
		for _, child := range n.Children() {
			addSecrets(child, holder)
		}
	}
	for _, j := range w.Jobs {
		job := "job " + actions.Short(j.Key)
		for _, s := range j.Steps {
			holder := actions.Short(cmp.Or(s.Action.Name, "a script")) + " of " + job
			addSecrets(s.Node, holder)
			if all := s.Get("secrets"); all.Text() != "" {
				powers = append(powers, power{"every secret in " + holder, all.Line})
			}
			if uses := s.Get("uses"); !s.Action.Pinned() {
				powers = append(powers, power{"the unpinned action " + uses.Text(), uses.Line})
			}
		}
		for _, a := range j.Agents {
			powers = append(powers, power{"an agent: " + a.Name, a.Line})
		}
		addSecrets(j.Node, job)
		if n := cmp.Or(j.Get("environment", "name"), j.Get("environment")); n != nil {
			powers = append(powers, power{"the secrets of environment " + n.Text() + " in " + job, n.Line})
		}
	}
	addSecrets(w.Node, "every job")
	return powers
}

func (r refusals) checkPermissionGains(old, changed *actions.Workflow) {
	before := map[string]*actions.Job{}
	readable, anyHadDefault := map[string]bool{}, false
	for _, j := range old.Jobs {
		before[j.Key] = j
		anyHadDefault = anyHadDefault || j.Permissions() == nil
		for _, grant := range actions.Grants(j.Get("permissions")) {
			readable[grant.Key] = readable[grant.Key] || actions.AccessOf(grant) > actions.NoAccess
		}
	}
	r.checkGrants("the workflow", old.Permissions(), changed.Permissions(), nil)
	for _, j := range changed.Jobs {
		job := "job " + actions.Short(j.Key)
		// A job that is new or renamed may read what some job could.
		had, hadDefault, mayRead := old.Permissions(), anyHadDefault, readable
		was := before[j.Key]
		if was != nil {
			had, hadDefault, mayRead = was.Permissions(), was.Permissions() == nil, nil
		}
		if j.Permissions() == nil && !hadDefault {
			r.forbid(j.Line, "%s gains the repository's default permissions, which may write", job)
		}
		// What a job inherits is judged once, above.
		if j.Get("permissions") != nil || was != nil && was.Get("permissions") != nil {
			r.checkGrants(job, had, j.Permissions(), mayRead)
		}
	}
}

func (r refusals) checkGrants(holder string, was, now *actions.Node, mayRead map[string]bool) {
	for _, grant := range actions.Grants(now) {
		most := actions.AccessIn(was, grant.Key)
		if mayRead[grant.Key] {
			most = max(most, actions.ReadAccess)
		}
		if actions.AccessOf(grant) > most {
			r.forbid(grant.Line, "%s gains the permission %s", holder, actions.Short(grant.Key+": "+grant.Text()))
		}
	}
}

func (r refusals) checkTriggerGains(old, changed *actions.Workflow) {
	before := map[string]*actions.Node{}
	for _, event := range old.Triggers() {
		before[event.Key] = event
	}
	for _, event := range changed.Triggers() {
		if was := before[event.Key]; was == nil {
			r.forbid(event.Line, "the workflow gains the trigger %s", actions.Short(event.Key))
		} else if wider := widerFilter(was, event); wider != "" {
			r.forbid(event.Line, "the trigger %s may fire more often, since its %s changed", actions.Short(event.Key), wider)
		}
	}
}

// widerFilter names a filter that lets more events through than it did, or is "".
func widerFilter(was, now *actions.Node) string {
	if strings.EqualFold(now.Key, "schedule") {
		if !narrows(entries(was), entries(now)) {
			return "times"
		}
		return ""
	}
	refs := []string{"branches", "tags", "branches-ignore", "tags-ignore"}
	filtersRefs := slices.ContainsFunc(refs, func(name string) bool { return was.Get(name) != nil })
	for _, filter := range slices.Concat(was.Children(), now.Children()) {
		name := strings.ToLower(filter.Key)
		before, after := was.Get(name), now.Get(name)
		wide, narrow := entries(before), entries(after)
		if strings.HasSuffix(name, "-ignore") {
			wide, narrow = narrow, wide
		}
		switch {
		case slices.Contains([]string{"inputs", "outputs", "secrets"}, name):
		case before == nil && (strings.HasPrefix(name, "paths") || slices.Contains(refs, name) && !filtersRefs):
			// A filter where there was none. A push that names branches only is not started by tags.
		case before == nil, after == nil, len(entries(after)) == 0 && len(entries(before)) > 0, !narrows(wide, narrow):
			return actions.Short(name)
		}
	}
	return ""
}

// entries returns a filter's items, each as one text.
func entries(filter *actions.Node) []string {
	items := filter.Children()
	if filter.Text() != "" {
		items = []*actions.Node{filter}
	}
	texts := make([]string, len(items))
	for i, item := range items {
		parts := []string{item.Value}
		for _, member := range item.Children() {
			parts = append(parts, member.Key, member.Value)
		}
		texts[i] = strings.Join(parts, "\n")
	}
	return texts
}

// narrows reports whether a list of patterns matches no more than another. With a ! among them, order counts.
func narrows(wide, narrow []string) bool {
	known := map[string]bool{}
	for _, pattern := range wide {
		if strings.HasPrefix(pattern, "!") {
			return slices.Equal(wide, narrow)
		}
		known[pattern] = true
	}
	return !slices.ContainsFunc(narrow, func(pattern string) bool { return !known[pattern] && !strings.HasPrefix(pattern, "!") })
}
