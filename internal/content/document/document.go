// Package document is the one reader of JSON, YAML and TOML that an agent may
// have written. All that it does is charged to a [Budget].
package document

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// Format is a way to write a document. Its value is its name in messages.
type Format string

// The formats. JSONC also takes comments and trailing commas.
const (
	JSON  Format = "JSON"
	JSONC Format = "JSON with comments"
	YAML  Format = "YAML"
	TOML  Format = "TOML"
)

// Error is why a text cannot be read. The message may repeat a piece of the text.
type Error struct {
	Line    int // from 1; 0 if unknown
	Message string
	Cause   Cause
}

// Cause says what kind of fault an [Error] is.
type Cause uint8

// Only Malformed says that the text is wrong. With the others it may be valid, but is not read.
const (
	Malformed Cause = iota
	TooDeep
	TooCostly
)

func (e *Error) Error() string { return e.Message }

func tooDeep(line, maxDepth int) *Error {
	return &Error{Line: line, Message: fmt.Sprintf("it nests more than %d levels deep", maxDepth), Cause: TooDeep}
}

// Duplicate is a key's second appearance in one mapping.
type Duplicate struct {
	Key  string
	Line int
}

// Read returns the documents of a text: one, or for YAML all that are not empty.
// Aliases and merge keys are written out, so that style hides nothing. Lists and
// mappings may nest maxDepth deep.
func Read(format Format, data []byte, maxDepth int, budget *Budget) ([]*Node, *Error) {
	data, failure := asUTF8(format, data)
	if failure != nil {
		return nil, failure
	}
	switch format {
	case YAML:
		return readYAML(data, maxDepth, budget.Start())
	case TOML:
		return readTOML(data, maxDepth, budget.Start())
	case JSONC:
		data = blankComments(data)
	}
	return readJSON(data, maxDepth, budget.Start())
}

// Check finds whether a text parses, and lists its duplicate keys. It costs
// less than [Read], as it keeps no values and writes out no alias.
func Check(format Format, data []byte, budget *Budget) ([]Duplicate, *Error) {
	data, failure := asUTF8(format, data)
	if failure != nil {
		return nil, failure
	}
	switch format {
	case YAML:
		return checkYAML(data, budget.Start())
	case TOML:
		_, failure := loadTOML(data, budget.Start())
		return nil, failure // a duplicate key does not parse
	case JSONC:
		data = blankComments(data)
	}
	return checkJSON(data, budget.Start())
}

// asUTF8 also takes YAML in UTF-16, as its specification asks.
func asUTF8(format Format, data []byte) ([]byte, *Error) {
	if utf8.Valid(data) {
		return data, nil
	}
	decoded, err := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(data)
	if format != YAML || err != nil {
		return nil, &Error{Message: "it is not UTF-8"}
	}
	return decoded, nil
}

// lineCounter numbers the lines of offsets that never decrease.
type lineCounter struct {
	data            []byte
	offset, crossed int
}

func (c *lineCounter) at(offset int) int {
	c.crossed += bytes.Count(c.data[c.offset:offset], []byte("\n"))
	c.offset = offset
	return c.crossed + 1
}
