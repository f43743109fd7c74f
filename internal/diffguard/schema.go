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
	fault := report.Errorf(report.Schema, "make the file satisfy "+schema.Path, "")
	if !f.New.IsRegular() {
		f.refuse(report.Schema, "only a regular file can be checked against a schema", fault.Hint)
		return
	}
	format := formatOf(f.Path)
	if format == "" || format == goSource {
		format = document.JSON
	}
	format = f.dialect(format)
	found, hasDuplicates, failure := f.violations(schema, format, f.New.Data)
	if failure != nil {
		f.reportUnread(fault, format, failure)
		return
	}
	if hasDuplicates { // the schema saw the last of two keys, and another reader may take the first
		duplicates, failure := f.parse(format, f.New.Data)
		if failure != nil {
			f.reportUnread(fault, format, failure)
		}
		f.reportGainedKeys(fault, format, duplicates)
	}
	// Only this path's own past excuses anything: where a file came from, the schema may not have held.
	var had []violation
	if original := f.original(); len(found) > 0 && original.IsRegular() {
		had, _, _ = f.violations(schema, format, original.Data)
	}
	f.reportViolations(fault, schema, found, had)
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

func (f *file) violations(schema *policy.Schema, format document.Format, data []byte) (all []violation, hasDuplicates bool, _ *document.Error) {
	roots, failure := document.Read(format, withoutMark(data), maxSchemaDepth, f.in.Budget)
	if failure != nil {
		return nil, false, failure
	}
	if len(roots) == 0 {
		roots = []*document.Node{{Kind: document.Null}}
	}
	meter := f.in.Budget.Start() // for the violations that are kept
	for i, root := range roots {
		value, failure := root.Value()
		if failure != nil {
			return nil, false, failure
		}
		found, failure := schema.Validate(value, f.in.Budget)
		if failure != nil {
			return nil, false, failure
		}
		hasDuplicates = hasDuplicates || len(root.Duplicates()) > 0
		for _, v := range found {
			place := cmp.Or(v.Pointer, "/")
			if len(roots) > 1 {
				place = fmt.Sprintf("%s of document %d", place, i+1)
			}
			identity := identify(value, v.Steps) + v.Message
			if failure := meter.Spend(len(place) + len(identity)); failure != nil {
				return nil, false, failure
			}
			steps := append(slices.Clip(v.Steps), v.Unknown)
			all = append(all, violation{text: "at " + place + ", " + v.Message, root: root, steps: steps, identity: identity})
		}
	}
	return all, hasDuplicates, nil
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

func (f *file) reportViolations(fault report.Finding, schema *policy.Schema, found, had []violation) {
	excuses := map[string]int{}
	for _, v := range had {
		excuses[v.identity]++
	}
	excused := 0
	for _, v := range found {
		if excuses[v.identity] > 0 {
			excuses[v.identity]--
			excused++
		} else if finding := f.add(fault); finding != nil {
			finding.Message = "the file fails its schema: " + f.detail(v.text)
			finding.Line = v.root.LineOf(v.steps...)
		}
	}
	if excused > 0 {
		f.add(report.Finding{
			Rule: report.Schema, Severity: report.Notice,
			Message: fmt.Sprintf("the file keeps %s of %s that the base already had", report.Count(excused, "violation"), schema.Path),
			Hint:    "correct the file or the schema",
		})
	}
}
