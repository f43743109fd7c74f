package policy

import (
	"bytes"
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/airlock/airlock/internal/content/document"
)

const (
	maxProblems = 20
	maxDepth    = 16
)

// Text copied from a web page often has no-break spaces, which look like plain ones.
const (
	noBreakSpace = '\u00a0'
	noBreakHint  = "the file has no-break spaces (U+00A0); replace them with plain ones"
)

// decoder fills the policy's types from YAML nodes. The library's own decoding
// cannot list the valid keys, nor take a single value for a list.
type decoder struct {
	file     string
	problems []string
}

// Decode reads strict YAML into the struct that target points to, by its yaml
// tags. The error has one line for each problem, with its place.
func Decode(file string, data []byte, target any) error {
	roots, failure := document.Read(document.YAML, data, maxDepth, nil)
	roots = slices.DeleteFunc(roots, func(root *document.Node) bool { return root.Kind == document.Null })
	switch {
	case failure != nil:
		return syntaxError(file, data, failure)
	case len(roots) == 0:
		return fmt.Errorf("%s is empty; the keys that it can have are: %s", file, validKeys(reflect.TypeOf(target).Elem()))
	case len(roots) > 1:
		return fmt.Errorf("%s holds more than one YAML document; keep one in each file", file)
	}
	d := decoder{file: file}
	d.value(roots[0], reflect.ValueOf(target).Elem(), "")
	if len(d.problems) > 0 {
		return errors.New(strings.Join(d.problems, "\n"))
	}
	return nil
}

func syntaxError(file string, data []byte, failure *document.Error) error {
	if failure.Line == 0 || failure.Cause != document.Malformed {
		return fmt.Errorf("%s cannot be read as YAML: %w", file, failure)
	}
	hint := `check the indentation, and quote a value that starts with * [ { ! or @, or holds ": "`
	lines := strings.Split(string(data), "\n")
	switch at := min(failure.Line, len(lines)); {
	case strings.HasPrefix(strings.TrimLeft(lines[at-1], " "), "\t"):
		hint = "indent with spaces, not tabs"
	case strings.HasPrefix(lines[at-1], "```"):
		hint = "remove the Markdown fence around the file"
	case bytes.ContainsRune(data, noBreakSpace):
		hint = noBreakHint
	}
	return fmt.Errorf("%s:%d: %s; %s", file, failure.Line, failure.Message, hint)
}

func (d *decoder) fail(node *document.Node, key, format string, args ...any) {
	if key != "" {
		key += ": "
	}
	if len(d.problems) < maxProblems {
		d.problems = append(d.problems, fmt.Sprintf("%s:%d: %s%s", d.file, node.Line, key, fmt.Sprintf(format, args...)))
	}
}

// value decodes a node into target. Key is the dotted name that errors show.
func (d *decoder) value(node *document.Node, target reflect.Value, key string) {
	if node.Tag != "" && !strings.HasPrefix(node.Tag, "!!") {
		d.fail(node, key, "YAML reads %s as a tag; quote the value, or list a path to exclude under deny", node.Tag)
		return
	}
	if target.Kind() == reflect.Pointer {
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	switch into := target.Addr().Interface().(type) {
	case *Entry:
		if node.IsScalar() {
			d.scalar(node, &into.Path, key)
		} else {
			d.section(node, target, key)
		}
	case *Pattern:
		d.pattern(node, into, key)
	case *SchemaMap:
		d.pairs(node, key, func(name, value *document.Node) {
			rule := SchemaRule{Schema: &Schema{}}
			d.scalar(name, &rule.Files, key)
			d.value(value, reflect.ValueOf(rule.Schema).Elem(), key)
			*into = append(*into, rule)
		})
	case encoding.TextUnmarshaler, *string, *Template, *bool, *int:
		d.scalar(node, into, key)
	default:
		d.collection(node, target, key)
	}
}

func (d *decoder) collection(node *document.Node, target reflect.Value, key string) {
	switch target.Kind() {
	case reflect.Slice:
		d.list(node, target, key)
	case reflect.Map:
		target.Set(reflect.MakeMap(target.Type()))
		d.pairs(node, key, func(name, value *document.Node) {
			item := reflect.New(target.Type().Elem()).Elem()
			d.value(value, item, key+"."+name.Text)
			target.SetMapIndex(reflect.ValueOf(name.Text), item)
		})
	default:
		d.section(node, target, key)
	}
}

func (d *decoder) scalar(node *document.Node, into any, key string) {
	switch {
	case node.Kind == document.Mapping && node.Style == document.Flow:
		d.fail(node, key, "expected a single value; quote a value that starts with {")
		return
	case !node.IsScalar():
		d.fail(node, key, "expected a single value, not a list or a section")
		return
	case node.Kind == document.Null:
		d.fail(node, key, "the value is missing; give one, or remove the line")
		return
	}
	switch into := into.(type) {
	case encoding.TextUnmarshaler:
		if err := into.UnmarshalText([]byte(strings.TrimSuffix(node.Text, "\n"))); err != nil {
			d.fail(node, key, "%v", err)
		}
	case *string:
		*into = node.Text
	case *Template:
		*into = Template(node.Text)
	case *int:
		var err error
		if *into, err = strconv.Atoi(node.Text); err != nil {
			d.fail(node, key, "%q is not a whole number", node.Text)
		}
	case *bool:
		word := strings.ToLower(node.Text)
		*into = slices.Contains([]string{"true", "yes", "on"}, word)
		if !*into && !slices.Contains([]string{"false", "no", "off"}, word) {
			d.fail(node, key, "%q is not true or false", node.Text)
		}
	}
}

// patternForms is the long form of a pattern in deny and the lists like it.
type patternForms struct {
	Regex WholeRegexp `yaml:"regex" doc:"A regular expression that must match the whole path."`
}

func (d *decoder) pattern(node *document.Node, into *Pattern, key string) {
	if node.Kind != document.Mapping || len(node.Members) == 0 {
		d.scalar(node, into, key)
		return
	}
	var forms patternForms
	d.section(node, reflect.ValueOf(&forms).Elem(), key)
	into.regex = forms.Regex.Regexp
}

func (d *decoder) list(node *document.Node, target reflect.Value, key string) {
	items := node.Items
	if node.Kind != document.List && node.Kind != document.Null {
		items = []*document.Node{node}
	}
	// In plain style this is one value to YAML, and several to the person who typed it.
	if node.IsScalar() && target.Type() != reflect.TypeFor[Argv]() {
		if text := strings.TrimSpace(node.Text); strings.Contains(text, "\n") || node.Style == document.Plain && strings.Contains(text, ", ") {
			d.fail(node, key, "%q reads as one value; write a list, like [a, b]", node.Text)
			return
		}
	}
	target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
	for i, item := range items {
		d.value(item, target.Index(i), key)
	}
}

func (d *decoder) section(node *document.Node, target reflect.Value, key string) {
	before := len(d.problems)
	fields := keysOf(target.Type())
	d.pairs(node, key, func(name, value *document.Node) {
		at := slices.IndexFunc(fields, func(f reflect.StructField) bool { return keyName(f) == name.Text })
		if at >= 0 {
			d.value(value, target.FieldByIndex(fields[at].Index), strings.TrimPrefix(key+"."+name.Text, "."))
			return
		}
		d.fail(name, key, "unknown key %q; the valid keys are: %s", name.Text, validKeys(target.Type()))
	})
	if section, ok := target.Addr().Interface().(interface{ finish() error }); ok && len(d.problems) == before {
		if err := section.finish(); err != nil {
			d.fail(node, key, "%v", err)
		}
	}
}

// pairs visits a mapping's keys. A key with nothing after it is an empty mapping.
func (d *decoder) pairs(node *document.Node, key string, visit func(name, value *document.Node)) {
	switch {
	case strings.ContainsRune(node.Text, noBreakSpace):
		d.fail(node, key, noBreakHint)
		return
	case node.Kind != document.Mapping && node.Kind != document.Null:
		d.fail(node, key, "expected keys with values, like {key: value}")
		return
	}
	seen := map[string]int{}
	for _, member := range node.Members {
		name := member.Key
		if line, twice := seen[name.Text]; twice {
			d.fail(name, key, "duplicate key %q, first on line %d; keep one", name.Text, line)
			continue
		}
		seen[name.Text] = name.Line
		visit(name, member.Value)
	}
}

// keysOf returns the fields of a section that a policy can set, inlined ones included.
func keysOf(section reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(section), func(f reflect.StructField) bool { return keyName(f) == "" })
}

func validKeys(section reflect.Type) string {
	var names []string
	for _, field := range keysOf(section) {
		names = append(names, keyName(field))
	}
	return strings.Join(names, ", ")
}

func keyName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
	return name
}
