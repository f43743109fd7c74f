package policy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/airlock/airlock/internal/content/document"
)

// SchemaMap lists the files that have a schema, in the policy's order.
type SchemaMap []SchemaRule

// SchemaRule holds the files that match a pattern to a schema.
type SchemaRule struct {
	Files  Pattern
	Schema *Schema
}

// Covers reports whether a file must satisfy the schema. A folder named without
// its slash covers its files, or the rule would check nothing.
func (r SchemaRule) Covers(file string) bool {
	return r.Files.Matches(file) || strings.HasPrefix(file, r.Files.glob+"/")
}

// Schema is a JSON Schema file in the repository.
type Schema struct {
	Path     string
	Source   []byte
	compiled *jsonschema.Schema
}

// UnmarshalText takes the schema's path. [Load] reads the file.
func (s *Schema) UnmarshalText(text []byte) error {
	s.Path = path.Clean(strings.TrimPrefix(string(text), "/"))
	if !fs.ValidPath(s.Path) || s.Path == "." || strings.Contains(string(text), "://") {
		return fmt.Errorf("%q is not the path of a file in the repository", text)
	}
	return nil
}

// Violation is one way in which a value fails its schema.
type Violation struct {
	Steps   []string // the keys and indexes that lead to the offending value
	Pointer string   // the same, as a JSON Pointer
	Unknown string   // the value's key that the schema does not allow, if that is the fault
	Message string
}

// maxViolations keeps the list of them small.
const maxViolations = 20_000

// Validate takes what [document.Node.Value] returns. Violations are sorted by
// place. It fails where the budget does not cover the work.
func (s *Schema) Validate(value any, budget *document.Budget) ([]Violation, *document.Error) {
	work := schemaWork{Meter: budget.Start(), root: s.compiled}
	work.visit(s.compiled, value, 0)
	if work.Failure != nil {
		return nil, work.Failure
	}
	failure, failed := errors.AsType[*jsonschema.ValidationError](s.compiled.Validate(value))
	if !failed {
		return nil, nil
	}
	violations := appendLeaves(nil, failure, message.NewPrinter(language.English))
	if len(violations) > maxViolations {
		return nil, &document.Error{Message: fmt.Sprintf("it has more than %d violations", maxViolations), Cause: document.TooCostly}
	}
	slices.SortFunc(violations, func(a, b Violation) int {
		return cmp.Or(slices.CompareFunc(a.Steps, b.Steps, compareSteps), strings.Compare(a.Message, b.Message))
	})
	return violations, nil
}

// compareSteps puts shorter steps first, so that index 2 comes before 10.
func compareSteps(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b)) }

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

func appendLeaves(violations []Violation, failure *jsonschema.ValidationError, english *message.Printer) []Violation {
	for _, cause := range failure.Causes {
		violations = appendLeaves(violations, cause, english)
	}
	if len(failure.Causes) > 0 || len(violations) > maxViolations {
		return violations
	}
	var pointer strings.Builder
	for _, step := range failure.InstanceLocation {
		pointer.WriteString("/" + pointerEscapes.Replace(step))
	}
	v := Violation{Steps: failure.InstanceLocation, Pointer: pointer.String()}
	// The library lists unknown keys in one message, and in no fixed order.
	if unknown, ok := failure.ErrorKind.(*kind.AdditionalProperties); ok {
		for _, v.Unknown = range unknown.Properties[:min(len(unknown.Properties), maxViolations+1)] {
			v.Message = "additional property '" + v.Unknown + "' not allowed"
			violations = append(violations, v)
		}
		return violations
	}
	v.Message = failure.ErrorKind.LocalizedString(english)
	return append(violations, v)
}

func (p *Policy) schemas() []*Schema {
	var schemas []*Schema
	for _, rule := range p.Schemas {
		schemas = append(schemas, rule.Schema)
	}
	if p.Result.Schema != nil {
		schemas = append(schemas, p.Result.Schema)
	}
	return schemas
}

// compileSchemas registers every schema before it compiles any, so that they
// can refer to each other, and to nothing else.
func compileSchemas(schemas []*Schema) error {
	const root = "repository:///"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(noLoader{})
	compiler.AssertFormat()
	added := map[string]bool{}
	for _, s := range schemas {
		if added[s.Path] {
			continue
		}
		added[s.Path] = true
		content, err := jsonschema.UnmarshalJSON(bytes.NewReader(bytes.TrimPrefix(s.Source, []byte("\ufeff"))))
		if err == nil {
			err = compiler.AddResource(root+s.Path, content)
		}
		if err != nil {
			return invalidf("%s is not valid JSON: %v", s.Path, err)
		}
	}
	for _, s := range schemas {
		var err error
		if s.compiled, err = compiler.Compile(root + s.Path); err != nil {
			return invalidf("%s is not a valid JSON Schema: %s", s.Path, strings.ReplaceAll(err.Error(), root, ""))
		}
	}
	return nil
}

type noLoader struct{}

func (noLoader) Load(string) (any, error) {
	return nil, errors.New("a schema can refer only to schemas that the policy names; move the rest into its $defs")
}
