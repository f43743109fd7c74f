package actions

import "cmp"

// Access is how much a token may do in one scope.
type Access int

// The levels, from least to most.
const (
	NoAccess Access = iota
	ReadAccess
	WriteAccess
)

// AccessOf takes any level that it does not know, such as an expression, for write.
func AccessOf(level *Node) Access {
	switch {
	case level == nil, level.Is("none"):
		return NoAccess
	case level.Is("read"), level.Is("read-all"):
		return ReadAccess
	}
	return WriteAccess
}

// AccessIn returns what permissions allow in one scope. The repository's default
// may be read-only, so where it applies no more than that is sure.
func AccessIn(permissions *Node, scope string) Access {
	switch {
	case permissions == nil:
		return ReadAccess
	case permissions.IsMapping():
		return AccessOf(permissions.Get(scope))
	}
	return AccessOf(permissions)
}

// Grants returns the nodes that each grant something: the scopes, or the one read-all or write-all.
func Grants(permissions *Node) []*Node {
	if permissions == nil || permissions.IsMapping() {
		return permissions.Children()
	}
	return []*Node{permissions}
}

// Permissions returns those that jobs inherit, or nil where the repository's default applies.
func (w *Workflow) Permissions() *Node { return explicit(w.Get("permissions")) }

// Permissions returns those of the job's token, or nil where the repository's default applies.
func (j *Job) Permissions() *Node {
	return explicit(cmp.Or(j.Get("permissions"), j.Workflow.Get("permissions")))
}

func explicit(permissions *Node) *Node {
	if !permissions.IsMapping() && permissions.Text() == "" {
		return nil
	}
	return permissions
}
