package workflow

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// checkGains refuses more power for a workflow that runs no agent.
func checkGains(f *findings, old, changed *workflow) {
	checkPermissionGains(f, old, changed)
	checkTriggerGains(f, old, changed)
	had := map[string]int{}
	for _, p := range old.powers() {
		had[p.what]++
	}
	for _, p := range changed.powers() {
		had[p.what]--
		if had[p.what] < 0 {
			f.forbid(p.line, "the workflow gains "+brief(p.what))
		}
	}
}

// A power is one use of a secret, an environment, an agent or an unpinned action.
type power struct {
	what string
	line int
}

func (w *workflow) powers() []power {
	var powers []power
	seen := map[*node]bool{}
	// Each secret is counted for the innermost thing that holds it.
	var secrets func(n *node, holder string)
	secrets = func(n *node, holder string) {
		if n == nil || seen[n] {
			return
		}
		seen[n] = true
		for _, r := range n.ownReferences() {
			if name := r.secret(); name != "" {
				powers = append(powers, power{"the secret " + name + " in " + holder, r.line})
			}
		}
		for _, child := range n.children {
			secrets(child, holder)
		}
	}
	for _, j := range w.jobs {
		in := "job " + brief(j.key)
		for _, s := range j.steps {
			holder := brief(cmp.Or(s.action.name, "a script")) + " of " + in
			secrets(s.node, holder)
			if all := s.get("secrets"); all.text() != "" {
				powers = append(powers, power{"every secret in " + holder, all.line})
			}
			if !s.action.pinned() {
				powers = append(powers, power{"the unpinned action " + s.get("uses").text(), s.get("uses").line})
			}
			for _, a := range s.agents {
				powers = append(powers, power{"an agent: " + a.name, a.line})
			}
		}
		secrets(j.node, in)
		if n := cmp.Or(j.get("environment", "name"), j.get("environment")); n != nil {
			powers = append(powers, power{"the secrets of environment " + n.text() + " in " + in, n.line})
		}
	}
	secrets(w.node, "every job")
	return powers
}

// accessIn returns what permissions allow in one scope. The repository's default
// may be read-only, so where it applies no more than that is sure.
func accessIn(permissions *node, scope string) access {
	switch {
	case permissions == nil:
		return readAccess
	case permissions.kind == yaml.MappingNode:
		return accessOf(permissions.get(scope))
	}
	return accessOf(permissions)
}

func checkPermissionGains(f *findings, old, changed *workflow) {
	shared := explicit(old.get("permissions"))
	before := map[string]*job{}
	// A job that is new or renamed may read what some job could.
	readable, anyDefault := map[string]bool{}, false
	for _, j := range old.jobs {
		before[j.key] = j
		anyDefault = anyDefault || j.permissions() == nil
		for _, grant := range grants(j.get("permissions")) {
			readable[grant.key] = readable[grant.key] || accessOf(grant) > noAccess
		}
	}
	check := func(holder string, was, now *node, isNew bool) {
		for _, grant := range grants(now) {
			level := accessOf(grant)
			readsAsOthersDid := isNew && level == readAccess && readable[grant.key]
			if level > accessIn(was, grant.key) && !readsAsOthersDid {
				f.forbid(grant.line, holder+" gains the permission "+brief(grant.key+": "+grant.text()))
			}
		}
	}
	check("the workflow", shared, explicit(changed.get("permissions")), false)
	for _, j := range changed.jobs {
		was, known := before[j.key]
		had, hadDefault := shared, anyDefault
		if known {
			had, hadDefault = was.permissions(), was.permissions() == nil
		}
		if j.permissions() == nil && !hadDefault {
			f.forbid(j.line, "job "+brief(j.key)+" gains the repository's default permissions, which may write")
		}
		// What a job inherits is judged once, above.
		if j.get("permissions") != nil || known && was.get("permissions") != nil {
			check("job "+brief(j.key), had, j.permissions(), !known)
		}
	}
}

func checkTriggerGains(f *findings, old, changed *workflow) {
	before := map[string]*node{}
	for _, event := range old.triggers() {
		before[event.key] = event
	}
	for _, event := range changed.triggers() {
		if was := before[event.key]; was == nil {
			f.forbid(event.line, "the workflow gains the trigger "+brief(event.key))
		} else if wider := widerFilter(was, event); wider != "" {
			f.forbid(event.line, "the trigger "+brief(event.key)+" may fire more often, since its "+wider+" changed")
		}
	}
}

// widerFilter names a filter that lets more events through than it did, or is "".
func widerFilter(was, now *node) string {
	if strings.EqualFold(now.key, "schedule") {
		if !narrows(entries(was), entries(now)) {
			return "times"
		}
		return ""
	}
	refs := []string{"branches", "tags", "branches-ignore", "tags-ignore"}
	filtersRefs := slices.ContainsFunc(refs, func(name string) bool { return was.get(name) != nil })
	for _, filter := range slices.Concat(was.all(), now.all()) {
		name := strings.ToLower(filter.key)
		before, after := was.get(name), now.get(name)
		wide, narrow := entries(before), entries(after)
		if strings.HasSuffix(name, "-ignore") {
			wide, narrow = narrow, wide
		}
		switch {
		case slices.Contains([]string{"inputs", "outputs", "secrets"}, name):
		case before == nil && (strings.HasPrefix(name, "paths") || slices.Contains(refs, name) && !filtersRefs):
			// A filter where there was none. A push that names branches only is not started by tags.
		case before == nil, after == nil, len(entries(after)) == 0 && len(entries(before)) > 0, !narrows(wide, narrow):
			return brief(name)
		}
	}
	return ""
}

// entries returns a filter's items, each as one text.
func entries(filter *node) []string {
	items := filter.all()
	if filter.text() != "" {
		items = []*node{filter}
	}
	texts := make([]string, len(items))
	for i, item := range items {
		parts := []string{item.value}
		for _, member := range item.children {
			parts = append(parts, member.key, member.value)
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
