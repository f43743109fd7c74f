package diffguard

import (
	"bytes"
	"errors"
	"go/parser"
	"go/scanner"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/content/document"
)

// goSource is the one format that [document] does not read.
const goSource document.Format = "Go"

var formatsByExtension = map[string]document.Format{
	".json": document.JSON, ".jsonc": document.JSONC, ".yml": document.YAML, ".yaml": document.YAML, ".toml": document.TOML, ".go": goSource,
}

// formatOf goes by a file's name. It is "" for one that no rule parses.
func formatOf(file string) document.Format {
	format := formatsByExtension[extension(file)]
	if format == document.JSON && takesComments(file) {
		return document.JSONC
	}
	return format
}

// takesComments reports whether the tools that read a .json file are known to allow comments in it.
func takesComments(file string) bool {
	file = strings.ToLower(file)
	stem, _, _ := strings.Cut(strings.TrimPrefix(lastName(file), "."), ".")
	return strings.HasPrefix(stem, "tsconfig") || strings.HasPrefix(stem, "jsconfig") ||
		slices.Contains([]string{".vscode", ".devcontainer", ".zed", "tsconfig"}, lastName(path.Dir(file))) ||
		slices.Contains([]string{
			"api-extractor", "appsettings", "babelrc", "cspell", "deno", "devcontainer", "devcontainer-feature", "eslintrc",
			"language-configuration", "launchsettings", "markdownlint", "nx", "oxlintrc", "pyrightconfig", "rush",
			"tsdoc", "tslint", "turbo", "typedoc", "wrangler",
		}, stem)
}

// isTemplate reports whether a file is source for Helm or the like, and not yet YAML.
// A CI pipeline's ${{ }} is plain YAML.
func isTemplate(file string, data []byte) bool {
	return formatOf(file) == document.YAML && strings.Contains("/"+file, "/templates/") &&
		bytes.Count(data, []byte("{{")) > bytes.Count(data, []byte("${{"))
}

// parse returns the duplicate keys of content that parses.
func (f *file) parse(format document.Format, data []byte) ([]document.Duplicate, *document.Error) {
	if format == goSource {
		return nil, parseGo(withoutMark(data), f.budget.Start())
	}
	return document.Check(format, withoutMark(data), f.budget)
}

func parseGo(data []byte, meter *document.Meter) *document.Error {
	const bytesPerStep, tokenSteps, errorSteps = 8, 4, 20
	if !meter.Spend(len(data)/bytesPerStep + bytes.Count(data, []byte("\n"))) {
		return meter.Failure
	}
	// The parser keeps every error of its scanner, and one comment can hold millions.
	onError := func(token.Position, string) { meter.Spend(errorSteps) }
	var source scanner.Scanner
	source.Init(token.NewFileSet().AddFile("", -1, len(data)), data, onError, 0)
	for next := token.ILLEGAL; meter.Spend(tokenSteps) && next != token.EOF; {
		_, next, _ = source.Scan()
	}
	if meter.Failure != nil {
		return meter.Failure
	}
	_, err := parser.ParseFile(token.NewFileSet(), "", data, parser.SkipObjectResolution)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		// By offset, since a //line comment can renumber lines.
		return &document.Error{Line: lineAt(data, list[0].Pos.Offset), Message: list[0].Msg}
	}
	return nil
}
