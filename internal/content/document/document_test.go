package document_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/content/document"
)

const maxDepth = 8

func read(format document.Format, text string) (values []any, failure *document.Error) {
	roots, failure := document.Read(format, []byte(text), maxDepth, nil)
	for _, root := range roots {
		value, failure := root.Value()
		if failure != nil {
			return nil, failure
		}
		values = append(values, value)
	}
	return values, failure
}

func TestValues(t *testing.T) {
	for _, c := range []struct {
		format     document.Format
		text, want string
	}{
		{document.JSON, `{"a": [1.10, 12345678901234567891, null, true], "b": 1, "b": "\u0041"}`, `[map[a:[1.10 12345678901234567891 <nil> true] b:A]]`},
		{document.JSONC, "[1, /* 2, */ \"//\", // 3\n]", `[[1 //]]`},
		{document.YAML, "---\n---\n[0x10, +1, .5, 1.10, -.inf, True, ~, 2024-01-02, !Ref 1]\n---\nb\n---\n", `[[16 1 0.5 1.10 -Inf true <nil> 2024-01-02 1] b]`},
		{document.YAML, "- &a {x: 1, y: 1}\n- &b {y: 2, z: 2}\n- {<<: [*a, *b], x: 3}\n", `[[map[x:1 y:1] map[y:2 z:2] map[x:3 y:1 z:2]]]`},
		{document.TOML, "d = 2024-01-02\nn = [1, 1.5, -inf, inf, nan]\n[[t]]\nb = false\n", `[map[d:2024-01-02 n:[1 1.5 -Inf +Inf NaN] t:[map[b:false]]]]`},
	} {
		if values, failure := read(c.format, c.text); failure != nil || fmt.Sprint(values) != c.want {
			t.Errorf("%s: got %v, %v; want %s", c.text, values, failure, c.want)
		}
	}
}

func TestFailures(t *testing.T) {
	deep := strings.Repeat("[", maxDepth+1) + strings.Repeat("]", maxDepth+1)
	for _, c := range []struct {
		format document.Format
		text   string
		line   int
		cause  document.Cause
	}{
		{document.JSON, "[1,\n\n", 1, document.Malformed},
		{document.JSON, "[1,\n]", 1, document.Malformed},
		{document.JSON, "1\n2", 2, document.Malformed},
		{document.JSON, "\n1e1000", 2, document.Malformed},
		{document.JSON, deep, 1, document.TooDeep},
		{document.YAML, deep, 1, document.TooDeep},
		{document.YAML, strings.Repeat("[", 20_000), 1, document.TooDeep},
		{document.TOML, "a = " + deep, 0, document.TooDeep},
		{document.YAML, "a: &a [*a]", 1, document.TooDeep},
		{document.YAML, "a: 1\n[b]: 1", 2, document.Malformed},
		{document.YAML, "<<: {a: 1}\n<<: {a: 2}", 2, document.Malformed},
		{document.YAML, "<<: 1", 1, document.Malformed},
		{document.YAML, "a: !!int b", 1, document.Malformed},
		{document.YAML, "[" + strings.Repeat("a,", 200_000) + "]", 0, document.TooCostly},
		{document.TOML, strings.Repeat("a.", 1e5) + "a = 1", 0, document.TooCostly},
	} {
		if _, failure := read(c.format, c.text); failure == nil || failure.Line != c.line || failure.Cause != c.cause {
			t.Errorf("%.40q: got %#v", c.text, failure)
		}
	}
}

func TestJSONPlaces(t *testing.T) {
	const text = "{\"a\": \"x\",\n \"\\u0061\" : [1,\n \"\\n\"]}"
	roots, _ := document.Read(document.JSON, []byte(text), maxDepth, nil)
	var escaped []string
	for n := range roots[0].All() {
		if n.Escaped {
			escaped = append(escaped, fmt.Sprint(text[n.Offset:n.End], n.Line))
		}
	}
	got := fmt.Sprint(escaped, roots[0].Duplicates(), roots[0].LineOf("a", "1", "absent"))
	if want := `["\u0061"2 "\n"3] [{a 2}] 3`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOneBudgetCoversAllDocuments(t *testing.T) {
	var budget document.Budget
	for range 4 {
		if meter := budget.Start(); !meter.Spend(10_000_000) {
			t.Fatal(meter.Failure)
		}
	}
	for _, format := range []document.Format{document.JSON, document.JSONC, document.YAML, document.TOML} {
		if _, failure := document.Check(format, []byte(`["a", "b"]`), &budget); failure == nil || failure.Cause != document.TooCostly {
			t.Errorf("%s: got %#v", format, failure)
		}
	}
}

// FuzzRead holds JSON to the standard library, and Read to Check.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{`{"a": [1, {"a": 2e1}], "a": "\ud800"}`, "[1,] // x", "a: &a {b: 0o7}\n<<: *a\n", "[[a]]\nb = [{c.d = 1979-05-27}]\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, format := range []document.Format{document.JSON, document.JSONC, document.YAML, document.TOML} {
			_, unchecked := document.Check(format, []byte(text), nil)
			values, unread := read(format, text)
			if unchecked != nil && unread == nil {
				t.Errorf("%s is read, but Check says %v", format, unchecked)
			}
			if format != document.JSON {
				continue
			}
			if valid := json.Valid([]byte(text)) && utf8.ValidString(text); valid != (unchecked == nil) {
				t.Errorf("valid is %v, but Check says %v", valid, unchecked)
			}
			var want any
			decoder := json.NewDecoder(bytes.NewBufferString(text))
			decoder.UseNumber()
			if unread == nil && (decoder.Decode(&want) != nil || !reflect.DeepEqual(values[0], want)) {
				t.Errorf("got %#v, want %#v", values[0], want)
			}
		}
	})
}
