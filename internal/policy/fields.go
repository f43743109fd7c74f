package policy

import (
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// EachElement is the step of a path that leads into an array.
const EachElement = "[]"

// Forbids reports whether it is plain from the schema that no value has a field at this path.
func (s *Schema) Forbids(path []string) bool { return forbids(s.compiled, path, map[schemaStep]bool{}) }

type schemaStep struct {
	schema    *jsonschema.Schema
	remaining int
}

func forbids(s *jsonschema.Schema, path []string, seen map[schemaStep]bool) bool {
	if s == nil || len(path) == 0 || seen[schemaStep{s, len(path)}] {
		return false
	}
	seen[schemaStep{s, len(path)}] = true // references may run in a circle
	alsoForbids := func(other *jsonschema.Schema) bool { return forbids(other, path, seen) }
	if alsoForbids(s.Ref) || slices.ContainsFunc(s.AllOf, alsoForbids) {
		return true
	}
	if path[0] == EachElement {
		items, _ := s.Items.(*jsonschema.Schema)
		return forbids(items, path[1:], seen) || len(s.PrefixItems) == 0 && forbids(s.Items2020, path[1:], seen)
	}
	if property, named := s.Properties[path[0]]; named {
		return forbids(property, path[1:], seen)
	}
	for pattern := range s.PatternProperties {
		if pattern.MatchString(path[0]) {
			return false
		}
	}
	return s.AdditionalProperties == false
}
