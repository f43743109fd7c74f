package diffguard

import (
	"bytes"
	"errors"
	"fmt"
	"go/parser"
	"go/scanner"
	"go/token"
	"strings"

	"github.com/airlock/airlock/internal/change/linediff"
	"github.com/airlock/airlock/internal/report"
)

// format is a kind of file that the rules can parse.
type format struct {
	name string
	// parse returns the duplicate keys of a file that parses.
	parse func(data []byte) ([]duplicate, *parseError)
	// decode returns each document as a JSON value, for a schema. It is nil for source code.
	decode func(data []byte) ([]any, *parseError)
	// locate finds the lines of what decode returned. It is nil where the parser keeps none.
	locate func(data []byte) locator
	// limit names the limit that a file is past, or is "". What is past one is not parsed.
	limit func(data []byte) string
}

// locator gives the line of the value that keys and indexes lead to, or of the nearest one above it.
type locator func(document int, steps []string) (line int)

// parseError is why a file does not parse. The message may repeat the file's content.
type parseError struct {
	line    int // 0 if unknown
	message string
}

// duplicate is a key's second appearance in one mapping.
type duplicate struct {
	key  string
	line int
}

var (
	jsonFormat  = &format{name: "JSON", parse: parseJSON, decode: decodeJSON, locate: locateJSON, limit: noLimit}
	jsoncFormat = &format{name: "JSON with comments", parse: parseJSONC, decode: decodeJSONC, locate: locateJSONC, limit: noLimit}
	yamlFormat  = &format{name: "YAML", parse: parseYAML, decode: decodeYAML, locate: locateYAML, limit: yamlLimit}
	tomlFormat  = &format{name: "TOML", parse: parseTOML, decode: decodeTOML, limit: tomlLimit}
	goFormat    = &format{name: "Go", parse: parseGo, limit: goLimit}
)

// formatOf goes by a file's name. It is nil for one that no rule parses.
func formatOf(file string) *format {
	switch extension(file) {
	case ".json":
		if takesComments(file) {
			return jsoncFormat
		}
		return jsonFormat
	case ".jsonc":
		return jsoncFormat
	case ".yml", ".yaml":
		return yamlFormat
	case ".toml":
		return tomlFormat
	case ".go":
		return goFormat
	}
	return nil
}

// baseline is what the base had of this file in the same format.
func (f *file) baseline() (data []byte, ok bool) {
	if f.origin == "" || formatOf(f.origin) != formatOf(f.Path) {
		return nil, false
	}
	return withoutMark(f.fresh.before.data), true
}

// dialect is a file's format, but JSON that already had comments may keep them.
func (f *file) dialect(named *format) *format {
	if before, ok := f.baseline(); ok && named == jsonFormat {
		if _, strict := parseJSON(before); strict == nil {
			return named
		}
		if _, lenient := parseJSONC(before); lenient == nil {
			return jsoncFormat
		}
	}
	return named
}

func checkSyntax(f *file) {
	kind := formatOf(f.Path)
	if kind == nil || !f.New.IsRegular() || f.waives(report.Syntax) {
		return
	}
	after := withoutMark(f.New.Data)
	before, hasBaseline := f.baseline()
	if hasBaseline && bytes.Equal(before, after) || kind == yamlFormat && isTemplate(f.Path, after) {
		return
	}
	if limit := kind.limit(after); limit != "" {
		f.refuse(report.Syntax, unchecked(kind, limit), orPermit("split the file", report.Syntax))
		return
	}
	duplicates, failure := kind.parse(after)
	if failure != nil && f.dialect(kind) != kind {
		kind = jsoncFormat
		duplicates, failure = kind.parse(after)
	}
	if failure == nil {
		f.refuseGainedKeys(report.Syntax, kind, duplicates)
		return
	}
	if _, parsed := f.parseBaseline(kind); parsed || !hasBaseline {
		f.refuseUnparsed(report.Syntax, kind, failure, orPermit("correct the syntax", report.Syntax))
	}
}

// parseBaseline gives a baseline that is too large to parse the credit of having parsed.
func (f *file) parseBaseline(kind *format) (duplicates []duplicate, parsed bool) {
	before, ok := f.baseline()
	if !ok || kind.limit(before) != "" {
		return nil, ok
	}
	duplicates, failure := kind.parse(before)
	return duplicates, failure == nil
}

// isTemplate reports whether a file is source for Helm or the like, and not yet YAML.
// A CI pipeline's ${{ }} is plain YAML.
func isTemplate(file string, data []byte) bool {
	return strings.Contains("/"+file, "/templates/") && bytes.Count(data, []byte("{{")) > bytes.Count(data, []byte("${{"))
}

func unchecked(kind *format, limit string) string {
	return fmt.Sprintf("%s of more than %s cannot be checked", kind.name, limit)
}

func (f *file) refuseUnparsed(rule report.Rule, kind *format, failure *parseError, hint string) {
	f.refuseLine(rule, f.line(failure.line), fmt.Sprintf("the file is not valid %s: %s", kind.name, f.detail(failure.message)), hint)
}

func (f *file) refuseGainedKeys(rule report.Rule, kind *format, duplicates []duplicate) {
	if len(duplicates) == 0 {
		return
	}
	had := map[string]int{}
	old, _ := f.parseBaseline(kind)
	for _, d := range old {
		had[d.key]++
	}
	for _, d := range duplicates {
		if had[d.key]--; had[d.key] >= 0 {
			continue
		}
		if finding := f.refuse(rule, "", "keep one; programs disagree on which counts"); finding != nil {
			finding.Message = "a key appears twice: " + f.detail(d.key)
			finding.Line, finding.Excerpt = d.line, f.excerpt(f.edit.after, f.line(d.line))
		}
	}
}

// line finds a line of the new content by its number. Past the end is the last line; 0 is none.
func (f *file) line(number int) (found linediff.Span) {
	for line := range linediff.Whole(f.edit.after.text()).Lines() {
		if line.Line > number {
			break
		}
		found = line
	}
	return found
}

func parseGo(data []byte) ([]duplicate, *parseError) {
	_, err := parser.ParseFile(token.NewFileSet(), "", data, parser.SkipObjectResolution)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		// By offset, since a //line comment can renumber lines.
		return nil, &parseError{line: lineAt(data, list[0].Pos.Offset), message: list[0].Msg}
	}
	return nil, nil
}
