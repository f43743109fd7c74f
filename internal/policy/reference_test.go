package policy

import (
	"encoding"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"github.com/airlock/airlock/internal/testrig/golden"
)

const (
	schemaFile = "../../docs/policy.schema.json"
	manualFile = "../../docs/policy.md"
)

type object = map[string]any

// schemaOf follows the decoder: what it takes for a type, an editor must accept.
func schemaOf(t reflect.Type) object {
	if t.Kind() == reflect.Pointer {
		return schemaOf(t.Elem())
	}
	text := object{"type": "string"}
	switch value := reflect.New(t).Interface().(type) {
	case *Entry:
		entry := sectionSchema(t)
		entry["oneOf"] = []object{{"required": []string{"path"}}, {"required": []string{"regex"}}}
		return object{"anyOf": []object{text, entry}}
	case *Pattern:
		return object{"anyOf": []object{text, sectionSchema(reflect.TypeFor[patternForms]())}}
	case *SchemaMap:
		return object{"type": []string{"object", "null"}, "additionalProperties": text}
	case *Argv:
		return object{"type": []string{"array", "string"}, "items": object{"type": []string{"string", "number", "boolean"}}}
	case *Count, *Size:
		return object{"type": []string{"integer", "string"}, "minimum": 1}
	case *bool:
		return object{"type": "boolean"}
	case interface{ choices() []string }:
		return object{"enum": value.choices()}
	case encoding.TextUnmarshaler, *string, *Template:
		return text
	}
	if t.Kind() == reflect.Slice {
		item := schemaOf(t.Elem())
		return object{"anyOf": []object{{"type": []string{"array", "null"}, "items": item}, item}}
	}
	return sectionSchema(t)
}

func sectionSchema(t reflect.Type) object {
	properties := object{}
	for _, field := range keysOf(t) {
		property := schemaOf(field.Type)
		property["description"] = field.Tag.Get("doc")
		properties[keyName(field)] = property
	}
	return object{"type": []string{"object", "null"}, "additionalProperties": false, "properties": properties}
}

func TestEditorSchemaEqualsTheTypes(t *testing.T) {
	schema := schemaOf(reflect.TypeFor[Policy]())
	schema["$schema"], schema["title"] = "http://json-schema.org/draft-07/schema#", "Airlock policy"
	data, err := json.Marshal(schema, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		t.Fatal(err)
	}
	golden.File(t, schemaFile, string(data)+"\n")
}

func TestManualListsEveryKey(t *testing.T) {
	defaults, err := Parse(DefaultPath, []byte("{allow: a, validators: {run: x}, setup: {run: x}, workflow-exceptions: {file: a, rule: b, reason: c}, labels: {allowed: a}, comment: , issue: , review: , follow-up: }"))
	if err != nil {
		t.Fatal(err)
	}
	table := keyTable{listed: map[string]bool{}}
	rows, _ := table.section("", reflect.ValueOf(defaults).Elem())
	golden.Section(t, manualFile, "keys", "| Key | Meaning |\n|---|---|\n"+rows)
}

// keyTable describes a key once. A later section that has it too only names it.
type keyTable struct{ listed map[string]bool }

func (table keyTable) section(prefix string, section reflect.Value) (rows string, repeated []string) {
	for _, field := range keysOf(section.Type()) {
		name, value := keyName(field), section.FieldByIndex(field.Index)
		meaning := strings.NewReplacer("*", `\*`, "<", `\<`).Replace(field.Tag.Get("doc"))
		initial := ""
		switch value.Interface().(type) {
		case Count, Size, Duration:
			if !value.IsZero() {
				initial = fmt.Sprintf(" (default `%v`)", value.Interface())
			}
		}
		if table.listed[name+meaning] {
			repeated = append(repeated, "`"+name+"`"+initial)
			continue
		}
		table.listed[name+meaning] = true
		meaning = strings.TrimSuffix(meaning, ".") + initial + "."

		inner, innerRows := prefix+name, ""
		if value.Kind() == reflect.Slice && value.Len() > 0 {
			inner, value = inner+"[]", value.Index(0)
		}
		if value = reflect.Indirect(value); value.Kind() == reflect.Struct {
			var shared []string
			if innerRows, shared = table.section(inner+".", value); len(shared) > 0 {
				meaning += " Takes " + strings.Join(shared, ", ") + " as above."
			}
		}
		rows += fmt.Sprintf("| `%s` | %s |\n", prefix+name, meaning) + innerRows
	}
	return rows, repeated
}

func TestManualExamplesParseAndSatisfyTheEditorSchema(t *testing.T) {
	manual, err := os.ReadFile(manualFile)
	if err != nil {
		t.Fatal(err)
	}
	editor := &Schema{Path: "policy.schema.json"}
	if editor.Source, err = os.ReadFile(schemaFile); err != nil {
		t.Fatal(err)
	}
	if err := compileSchemas([]*Schema{editor}); err != nil {
		t.Fatal(err)
	}
	violations := func(source []byte) []Violation {
		var decoded any
		if err := yaml.Unmarshal(source, &decoded); err != nil {
			t.Fatal(err)
		}
		violations, failure := editor.Validate(decoded, nil)
		if failure != nil {
			t.Fatal(failure)
		}
		return violations
	}

	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(manual, -1)
	if len(examples) < 2 {
		t.Fatalf("found %d examples", len(examples))
	}
	for _, example := range examples {
		if _, err := Parse(DefaultPath, example[1]); err != nil {
			t.Error(err)
		}
		if found := violations(example[1]); found != nil {
			t.Errorf("the editor schema rejects an example: %v", found)
		}
	}
	for _, bad := range []string{"alow: [a]", "allow: [{path: a, ops: [rename]}]", "allow: [{ops: [add]}]", "limits: {files: 0}"} {
		if violations([]byte(bad)) == nil {
			t.Errorf("the editor schema accepts %s", bad)
		}
	}
}
