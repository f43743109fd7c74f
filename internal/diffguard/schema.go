package diffguard

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/airlock/airlock/internal/content/document"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

const maxSchemaDepth = 256

func hasSchemas(p *policy.Policy) bool { return len(p.Schemas) > 0 }

func checkSchemas(f *file) {
	for _, rule := range f.in.Policy.Schemas {
		if f.New.Exists() && rule.Covers(f.Path) {
			f.checkSchema(rule.Schema)
		}
	}
}

// checkSchema refuses the violations that the change brings, and what cannot be checked.
// Those that the base had earn a notice, so that one bad record does not block every run.
func (f *file) checkSchema(schema *policy.Schema) {
	hint := "make the file satisfy " + schema.Path
	if !f.New.IsRegular() {
		f.refuse("only a regular file can be checked against a schema", hint)
		return
	}
	format := formatOf(f.Path)
	if format == "" || format == goSource {
		format = document.JSON
	}
	format = f.dialect(format)
	found, failure := f.violations(schema, format, f.New.Data)
	if failure != nil {
		f.reportUnread(report.Error, format, failure, hint, splitHint)
		return
	}
	// Only this path's own past excuses anything: where a file came from, the schema may not have held.
	var had []violation
	if original := f.original(); len(found) > 0 && original.IsRegular() {
		had, _ = f.violations(schema, format, original.Data)
	}
	brought := gained(found, had, func(v violation) string { return v.identity })
	for _, v := range brought {
		if finding := f.refuse("the file fails its schema: ", hint); finding != nil {
			finding.Message += f.detail(v.text)
			finding.Line = v.root.LineOf(v.steps...)
		}
	}
	if excused := len(found) - len(brought); excused > 0 {
		f.add(report.Notice, fmt.Sprintf("the file keeps %s of %s that the base already had", report.Count(excused, "violation"), schema.Path),
			"correct the file or the schema")
	}
}

// violation is a [policy.Violation] that can be recognised after an edit.
type violation struct {
	text  string
	root  *document.Node
	steps []string // from root to the fault
	// identity leaves out list indexes, which an insertion shifts. It has the
	// value where that is a scalar, so that one wrong value excuses no other.
	identity string
}

func (f *file) violations(schema *policy.Schema, format document.Format, data []byte) (all []violation, _ *document.Error) {
	roots, failure := document.Read(format, withoutMark(data), maxSchemaDepth, f.budget)
	if failure != nil {
		return nil, failure
	}
	if len(roots) == 0 {
		roots = []*document.Node{{Kind: document.Null}}
	}
	meter := f.budget.Start() // for the violations that are kept
	for i, root := range roots {
		value, failure := root.Value()
		if failure != nil {
			return nil, failure
		}
		found, failure := schema.Validate(value, f.budget)
		if failure != nil {
			return nil, failure
		}
		// The schema saw the last of two keys, and another reader may take the first.
		for _, d := range root.Duplicates() {
			text := "a key appears twice: " + d.Key
			all = append(all, violation{text: text, root: &document.Node{Line: d.Line}, identity: text})
		}
		for _, v := range found {
			place := cmp.Or(v.Pointer, "/")
			if len(roots) > 1 {
				place = fmt.Sprintf("%s of document %d", place, i+1)
			}
			identity := identify(value, v.Steps) + v.Message
			if !meter.Spend(len(place) + len(identity)) {
				return nil, meter.Failure
			}
			steps := append(slices.Clip(v.Steps), v.Unknown)
			all = append(all, violation{text: "at " + place + ", " + v.Message, root: root, steps: steps, identity: identity})
		}
	}
	return all, nil
}

func identify(value any, steps []string) string {
	var identity strings.Builder
	for _, step := range steps {
		switch v := value.(type) {
		case []any:
			if index, err := strconv.Atoi(step); err == nil && index < len(v) {
				value, step = v[index], "*"
			}
		case map[string]any:
			value = v[step]
		}
		identity.WriteString(strconv.Quote(step))
	}
	switch value.(type) {
	case []any, map[string]any:
	default:
		fmt.Fprintf(&identity, "=%#v", value)
	}
	return identity.String()
}
