package diffguard_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/airlock/airlock/internal/diffguard"
)

func aliasBomb() string {
	bomb := []byte("a0: &a0 [x]\n")
	for i := 1; i < 40; i++ {
		bomb = fmt.Appendf(bomb, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	return string(bomb)
}

// lockFile is laid out as pnpm's is.
func lockFile(size int) string {
	lock := []byte("packages:\n")
	for i := 0; len(lock) < size; i++ {
		lock = fmt.Appendf(lock, "  '@scope/name-%d@1.2.3':\n    resolution: {integrity: sha512-%088[1]d}\n    engines: {node: '>=18'}\n"+
			"    dependencies:\n      '@scope/other': 4.5.6\n      left-pad: 1.3.0\n", i)
	}
	return string(lock)
}

func TestSyntax(t *testing.T) {
	const comments = "{\n// one\n\"a\": \"//\\\"\", /* two */\n\"b\": [1,],\n}\n"
	scenes := map[string]scene{
		"stops parsing":   {base: tree{"a.json": "[1]\n"}, edit: tree{"a.json": "[1\n"}, want: "syntax a.json:1"},
		"never parsed":    {base: tree{"a.yaml": "{{- if }}\na: 1\n"}, edit: tree{"a.yaml": "{{- if }}\na: 2\n"}},
		"had comments":    {base: tree{"a.json": comments}, edit: tree{"a.json": "// more\n" + comments}},
		"and then breaks": {base: tree{"a.json": comments}, edit: tree{"a.json": comments + "}\n"}, want: "syntax a.json:6"},
		"old duplicate":   {base: tree{"a.yml": "a: 1\na: 2\n"}, edit: tree{"a.yml": "a: 1\na: 3\n"}},
		"one more":        {base: tree{"a.yml": "a: 1\na: 2\n"}, edit: tree{"a.yml": "a: 1\na: 2\nb: 1\nb: 2\n"}, want: "syntax a.yml:4"},
		"test data": {
			edit: tree{"a/testdata/a.json": "{", "test/fixtures/b.yml": "a: 1\na: 2\n", "tests/a_test.go": "func\n", "data/c.json": "{"},
			want: "[syntax a/testdata/a.json:1]; syntax data/c.json:1; [syntax test/fixtures/b.yml:2]; syntax tests/a_test.go:1",
		},
		"permitted":           {policy: permit("syntax"), edit: tree{"a.json": "{"}},
		"too many keys":       {edit: tree{"a.toml": strings.Repeat("a.", 1e6) + "a = 1\n"}, want: "syntax a.toml", says: tooCostly},
		"a long lock file":    {policy: allowAll + "limits: {lines: 90000}", edit: tree{"a.toml": strings.Repeat("[[package]]\nwheels = [{url = 1}, {url = 2}]\n", 30_000)}},
		"dense YAML":          {edit: tree{"a.yaml": "[" + strings.Repeat("a,", 500_000) + "]"}, want: "syntax a.yaml", says: tooCostly},
		"many tags":           {edit: tree{"a.yaml": strings.Repeat("%TAG ! a ", 1001) + "b\n"}, want: "syntax a.yaml", says: "1000 %TAG"},
		"dense TOML":          {edit: tree{"a.toml": "a=[" + strings.Repeat("1,", 1e6) + "]"}, want: "syntax a.toml", says: tooCostly},
		"dense Go":            {edit: tree{"a.go": "package a;func a(){" + strings.Repeat(";", 4e6) + "}"}, want: "syntax a.go", says: tooCostly},
		"a comment of errors": {edit: tree{"a.go": "package a // " + strings.Repeat("\xff", 1e6)}, want: "syntax a.go", says: tooCostly},
		"a 5 MB lock file":    {policy: allowAll + "limits: {lines: 200000, bytes: 8MiB}", edit: tree{"a.yaml": lockFile(5 << 20)}},
		"too large": {
			policy: allowAll + "limits: {bytes: 30MiB}", edit: tree{"a.yaml": strings.Repeat("x", 20<<20)},
			want: "syntax a.yaml", says: tooCostly,
		},
	}
	for path, content := range map[string]string{
		"mark.json": "\ufeff{\"a\": 1}\r\n", "surrogate.json": `["\ud800", {"a": {"a": "a"}, "b": ["a", "a"]}]`, "big.json": "1e999",
		"tsconfig.base.json": comments, "a.jsonc": comments, "empty.yaml": "",
		"version.yaml": "%YAML 1.2\n---\na: 1\n...\n%YAML 1.2\n---\nb: 1\n", "many.yaml": "a: 1\n---\na: !Ref x\n---\n",
		"merge.yaml": "a: &a {x: 1}\nb:\n  <<: *a\n  <<: *a\n  x: 2\n", "bomb.yaml": aliasBomb(), "mark.yaml": "\ufeffa: 1\r\n",
		"chart/templates/a.yaml": "{{- if .x }}\na: 1\n{{- end }}\n", "mark.toml": "\ufeff[a]\r\nb = 1\r\n", "a.go": "package a\n\nfunc F[T any]() {}\n",
	} {
		scenes["good "+path] = scene{edit: tree{path: content}}
	}
	for place, content := range map[string]string{
		"comments.json:2": comments, "comma.JSON:2": "[1,\n,]", "two.json:2": "1\n2", "empty.json": "", "latin.json": "\"\xe9\"",
		"twice.json:3": "{\"a\": {\"a\": 1},\n\"b\": [{}],\n\"\\u0061\": 2}", "open.jsonc:1": "1 /* x", "lone.jsonc:1": "[,]",
		"twice.yaml:4": "---\n---\nx: [{a: 1,\n  'a': 2}]\n", "tab.yaml:2": "a:\n\tb: 1\n", "alias.yaml:1": "a: *b\n", "templates/ci.yaml:1": "a: ${{ x }}: b\n",
		"twice.toml:2": "a = 1\na = 2\n", "open.toml:1": "a = \"x\n", "a.go:3": "package a\n//line x.go:99\nfunc {\n",
		"deep.json:1": strings.Repeat("[", 1e6), "deep.yaml:1": strings.Repeat("[", 1e5), "block.yaml:1": strings.Repeat("- ", 1e5) + "a",
		"deep.toml:1": "a = " + strings.Repeat("[", 5e5), "deep.go:1": "package a; var b = " + strings.Repeat("(", 2e5),
	} {
		path, _, _ := strings.Cut(place, ":")
		scenes["bad "+path] = scene{edit: tree{path: content}, want: "syntax " + place}
	}
	play(t, scenes)
}

const itemsSchema = `{"type": "object", "required": ["items"], "additionalProperties": false, "properties": {
	"day": {"type": "string", "format": "date"}, "defaults": true,
	"items": {"type": "array", "items": {"type": "object", "required": ["price"], "properties": {"price": {"type": "number", "minimum": 0}}}}}}`

func withSchema(path, before, after, want, says string) scene {
	return scene{
		policy: permit("syntax, symlink") + "schemas: {'d.*': schema}",
		base:   tree{"schema": itemsSchema, path: before}, edit: tree{path: after}, want: want, says: says,
	}
}

func against(schema, content, want, says string) scene {
	return scene{policy: allowAll + "schemas: {d.json: s}", base: tree{"s": schema}, edit: tree{"d.json": content}, want: want, says: says}
}

const (
	tooCostly = "more work than one file may take"
	twoArrays = `{"anyOf": [{"type": "array", "items": {"$ref": "#"}}, {"type": "array", "minItems": 1, "items": {"$ref": "#"}}]}`
	byKind    = `{"if": {"properties": {"kind": {"const": "a"}}}, "then": {"properties": {"next": {"$ref": "#"}}}, "else": {"properties": {"next": {"$ref": "#"}}}}`
)

// The run's budget ends at the same file each time, and a waiver takes none of it from the others.
func TestOneBudget(t *testing.T) {
	s := scene{policy: "allow: [{path: 'a*', permit: [syntax]}, '*']\nlimits: {bytes: 9MiB}", edit: tree{}}
	for _, name := range []string{"a1", "a2", "b1", "b2", "b3", "b4", "b5"} {
		s.edit[name+".yaml"] = "# " + strings.Repeat(",", 500_000) + "\n"
	}
	s.want, s.says = "syntax b5.yaml", "more work than one run may take"
	play(t, map[string]scene{"five of seven": s})
}

// Files are tried at once, and the budget still ends where it would in order.
func TestManyFilesShareTheBudget(t *testing.T) {
	s := scene{edit: tree{}, want: "syntax 098.yaml; syntax 099.yaml", says: "more work than one run may take"}
	for i := range 100 {
		s.edit[fmt.Sprintf("%03d.yaml", i)] = "# " + strings.Repeat(",", 22_000) + "\n"
	}
	play(t, map[string]scene{"98 of 100": s})
}

func TestSchema(t *testing.T) {
	const faulty = `{"items": [{"price": "n/a"}], "x": 1, "y": 2, "z": 3}`
	moved := withSchema("d.json", gone, faulty, "schema d.json:1; schema d.json:1; schema d.json:1; schema d.json:1", "")
	moved.base["old.json"], moved.edit["old.json"] = faulty, gone
	const twice = `{"items": 1, "items": []}`
	movedTwice := withSchema("d.json", gone, twice, "schema d.json:1", "twice")
	movedTwice.base["old.json"], movedTwice.edit["old.json"] = twice, gone
	play(t, map[string]scene{
		"JSON":          withSchema("d.json", gone, "\ufeff"+`{"items": [{"price": 1.5}]}`, "", ""),
		"YAML":          withSchema("d.yaml", gone, "day: 2024-01-02\ndefaults: &d {price: -1, 7: x}\nitems: [{<<: *d, price: 0x10}]\n---\n", "", ""),
		"TOML":          withSchema("d.toml", gone, "day = 2024-01-02\n[[items]]\nprice = 2\n", "", ""),
		"bad JSON":      withSchema("d.json", `{"items": []}`, `{"items": [{"price": -1}]}`, "schema d.json:1", "at /items/0/price"),
		"bad YAML":      withSchema("d.yaml", gone, "items: []\n---\ndefaults: &d {price: -1}\nitems: [{<<: *d}]\n", "schema d.yaml:3", "of document 2"),
		"bad TOML":      withSchema("d.toml", gone, "[[items]]\n", "schema d.toml", "price"),
		"not a number":  withSchema("d.yaml", gone, "items: [{price: .nan}]\n", "schema d.yaml:1", ""),
		"huge number":   withSchema("d.json", gone, `{"items": [{"price": 1e999999999}]}`, "schema d.json:1", ""),
		"empty":         withSchema("d.yaml", gone, "", "schema d.yaml", "got null"),
		"any name":      withSchema("d.data", gone, "items: []", "schema d.data:1", "not valid JSON"),
		"still broken":  withSchema("d.json", "{", "[", "schema d.json:1", ""),
		"link":          withSchema("d.json", gone, link+`{"items": []}`, "schema d.json", "regular file"),
		"deleted":       withSchema("d.json", faulty, gone, "", ""),
		"two keys":      withSchema("d.json", gone, `{"items": 1, "items": []}`, "schema d.json:1", "twice"),
		"old faults":    withSchema("d.json", faulty, strings.Replace(faulty, "[", `[{"price": 1}, `, 1), "[schema d.json]", "4 violations"),
		"a fault again": withSchema("d.json", faulty, strings.Replace(faulty, "[", `[{"price": "n/a"}, `, 1), "schema d.json:1; [schema d.json]", ""),
		"another value": withSchema("d.json", faulty, strings.Replace(faulty, "n/a", "free", 1), "schema d.json:1; [schema d.json]", ""),
		"JSON lines": withSchema("d.jsonc", gone, "// a\n{\"items\": [\n{\"price\": 1},\n\n{},\n{\"a\": {\"price\": 1},\n\"price\": -1}],\n\"a/b\": 1}\n",
			"schema d.jsonc:8; schema d.jsonc:5; schema d.jsonc:7", ""),
		"YAML lines":           withSchema("d.yaml", gone, "---\n---\nitems:\n- price: 1\n- a: 1\n  price: -1\nb:\n  c: 1\n", "schema d.yaml:7; schema d.yaml:6", ""),
		"a folder":             {policy: allowAll + "schemas: {data: schema}", base: tree{"schema": itemsSchema}, edit: tree{"data/a.json": "{}"}, want: "schema data/a.json:1"},
		"dense":                withSchema("d.json", gone, "["+strings.Repeat("1,", 1e6)+"1]", "schema d.json", tooCostly),
		"deep and wide":        against(`{"items": {"$ref": "#"}}`, strings.Repeat("[", 250)+strings.Repeat("1,", 1e5)+"1"+strings.Repeat("]", 250), "schema d.json", tooCostly),
		"recursive":            against(twoArrays, strings.Repeat("[", 18)+"1"+strings.Repeat("]", 18), "schema d.json", tooCostly),
		"recursive, and short": against(twoArrays, "[[[[]]], []]", "", ""),
		"recursive by kind":    against(byKind, strings.Repeat(`{"kind": "a", "next": `, 40)+`{"kind": "b"}`+strings.Repeat("}", 40), "", ""),
		"refers to itself":     against(`{"$ref": "#"}`, "1", "schema d.json:1", "cycle"),
		"big numbers":          against(`{"uniqueItems": true}`, "[1234567890123456789, 1234567890123456790]", "", ""),
		"equal numbers":        against(`{"uniqueItems": true}`, "[10, 1e1]", "schema d.json:1", "equal"),
		"NaN in a set": {
			policy: allowAll + "schemas: {d.yaml: s}", base: tree{"s": `{"uniqueItems": true}`},
			edit: tree{"d.yaml": "[.nan" + strings.Repeat(", 1", 30) + "]"}, want: "schema d.yaml", says: "out of range",
		},
		"two keys, moved in": movedTwice,
		"moved in":           moved,
		"alias bomb":         withSchema("d.yaml", gone, aliasBomb(), "schema d.yaml", "aliases"),
		"alias loop":         withSchema("d.yaml", gone, "a: &a [*a]\n", "schema d.yaml:1", ""),
		"deep":               withSchema("d.json", gone, strings.Repeat("[", 300)+strings.Repeat("]", 300), "schema d.json:1", "256 levels"),
	})
}

// FuzzContent gives any bytes to every parser, and holds the JSON ones to the library's verdict.
func FuzzContent(f *testing.F) {
	for _, seed := range []string{`{"a": [1, {"a": 2}]} // x`, "a: &a {b: 1}\n<<: *a\n", "[a]\nb = 1979-05-27\n", "\u2067ש\u2069🏴\n=======\n \t\n"} {
		f.Add(seed, seed+"\n")
	}
	f.Fuzz(func(t *testing.T, before, after string) {
		if strings.HasPrefix(before, "\x01") || strings.HasPrefix(after, "\x01") {
			return
		}
		s := scene{policy: allowAll + "schemas: {'d.*': schema}", base: tree{"schema": itemsSchema}, edit: tree{"new.json": after, "new.jsonc": after}}
		for _, path := range []string{"d.json", "d.jsonc", "d.yaml", "d.toml", "a.go", "a.md"} {
			s.base[path], s.edit[path] = before, after
		}
		got := summary(must(diffguard.Check(s.input())).Findings)
		if jsontext.Value(after).IsValid() && strings.Contains(got, "syntax new.json") {
			t.Errorf("valid JSON is refused: %s", got)
		}
	})
}
