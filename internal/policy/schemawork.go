package policy

import (
	"encoding/json"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/airlock/airlock/internal/content/document"
)

// visitSteps pays for holding one value to one schema, and for the error that the library may keep.
const visitSteps = 10

// schemaWork charges for a validation before the library starts it. The library
// cannot be stopped, and a recursive schema can take it exponential time. Its
// shortcuts follow the order of Go's maps, so they are not counted on.
type schemaWork struct {
	*document.Meter
	root *jsonschema.Schema
}

// visit takes a schema in any of the forms that the library's fields have.
// Open holds those that are being applied to this value, as they can form a cycle.
func (w *schemaWork) visit(schema, value any, depth int, open ...*jsonschema.Schema) {
	s, _ := schema.(*jsonschema.Schema)
	if s == nil || slices.Contains(open, s) || !w.Spend(visitSteps+depth) { // an error holds its whole path
		return
	}
	if s.Enum != nil {
		w.Spend(len(s.Enum.Values) / visitSteps)
	}
	open = append(open, s)
	inPlace := slices.Concat([]*jsonschema.Schema{s.Ref, s.Not, s.If, w.dynamicTarget(s)}, s.AllOf, s.AnyOf, s.OneOf)
	for _, part := range inPlace {
		w.visit(part, value, depth, open...)
	}
	if s.If != nil && w.Failure == nil {
		branch := s.Else
		if s.If.Validate(value) == nil {
			branch = s.Then
		}
		w.visit(branch, value, depth, open...)
	}
	switch v := value.(type) {
	case string:
		w.Spend(len(v) / visitSteps)
	case json.Number:
		w.Spend(len(v))
		for _, bound := range []*big.Rat{s.Minimum, s.Maximum, s.ExclusiveMinimum, s.ExclusiveMaximum, s.MultipleOf} {
			if bound != nil {
				w.Spend(visitSteps) // each can keep an error of its own
			}
		}
	case []any:
		w.visitItems(s, v, depth)
	case map[string]any:
		w.visitMembers(s, v, depth, open)
	}
}

// dynamicTarget is where a dynamic reference leads: to the root, if that extends its target.
func (w *schemaWork) dynamicTarget(s *jsonschema.Schema) *jsonschema.Schema {
	switch dynamic := s.DynamicRef; {
	case s.RecursiveRef != nil && w.root.RecursiveAnchor, dynamic != nil && dynamic.Anchor != "" && dynamic.Anchor == w.root.DynamicAnchor:
		return w.root
	case dynamic != nil:
		return dynamic.Ref
	}
	return s.RecursiveRef
}

func (w *schemaWork) visitItems(s *jsonschema.Schema, items []any, depth int) {
	tuple, isTuple := s.Items.([]*jsonschema.Schema)
	if !isTuple {
		tuple = s.PrefixItems
	}
	hashed := map[string]int{}
	for i := 0; i < len(items) && w.Spend(1); i++ {
		if i < len(tuple) {
			w.visit(tuple[i], items[i], depth+1)
		}
		for _, schema := range []any{s.Items, s.Items2020, s.AdditionalItems, s.Contains, s.UnevaluatedItems} {
			w.visit(schema, items[i], depth+1)
		}
		if s.UniqueItems {
			var content strings.Builder
			w.flatten(items[i], &content)
			// The library compares in pairs the items that its hash cannot tell apart, such as [[], []] and [[[]]].
			w.Spend(hashed[content.String()] * (visitSteps + content.Len()))
			hashed[content.String()]++
		}
	}
}

// flatten writes what the library's hash sees of a value, which is not where anything ends.
func (w *schemaWork) flatten(value any, content *strings.Builder) {
	w.Spend(visitSteps)
	switch v := value.(type) {
	case string:
		w.Spend(len(v) / visitSteps)
		content.WriteString("\x04" + v)
	case bool:
		content.WriteString(map[bool]string{false: "\x03\x00", true: "\x03\x01"}[v])
	case nil:
		content.WriteByte(2)
	case json.Number:
		exact, _ := new(big.Rat).SetString(string(v))
		content.Write(slices.Concat([]byte{5}, exact.Num().Bytes(), exact.Denom().Bytes()))
	case []any:
		content.WriteByte(1)
		for _, item := range v {
			w.flatten(item, content)
		}
	case map[string]any:
		content.WriteByte(0)
		for _, key := range slices.Sorted(maps.Keys(v)) {
			w.flatten(key, content)
			w.flatten(v[key], content)
		}
	default: // the library would crash on it
		w.Fail(&document.Error{Message: "a number is out of range"})
	}
}

func (w *schemaWork) visitMembers(s *jsonschema.Schema, members map[string]any, depth int, open []*jsonschema.Schema) {
	// In order, so that a refusal leaves the same budget each time.
	for _, key := range slices.Sorted(maps.Keys(members)) {
		w.Spend(1 + len(key)*(1+len(s.PatternProperties))/visitSteps)
		w.visit(s.PropertyNames, key, depth+1)
		w.visit(s.Dependencies[key], members, depth, open...)
		w.visit(s.DependentSchemas[key], members, depth, open...)
		schemas := patternSchemas(s, key)
		if named := s.Properties[key]; named != nil {
			schemas = append(schemas, named)
		}
		for _, schema := range schemas {
			w.visit(schema, members[key], depth+1)
		}
		if len(schemas) == 0 {
			w.visit(s.AdditionalProperties, members[key], depth+1)
			w.visit(s.UnevaluatedProperties, members[key], depth+1)
		}
	}
}

func patternSchemas(s *jsonschema.Schema, key string) (schemas []*jsonschema.Schema) {
	for pattern, schema := range s.PatternProperties {
		if pattern.MatchString(key) {
			schemas = append(schemas, schema)
		}
	}
	slices.SortFunc(schemas, func(a, b *jsonschema.Schema) int { return strings.Compare(a.Location, b.Location) })
	return schemas
}
