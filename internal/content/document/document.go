// Package document is the one reader of JSON, YAML and TOML that an agent may
// have written. All that it does is charged to a [Budget].
//
// The libraries parse, but none bounds its work: a megabyte of YAML took one
// 530 MiB, and three of TOML took another 11 seconds.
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

// reader reads one text. Once its meter has failed, what its methods return means nothing.
type reader struct {
	*Meter
	maxDepth int
}

// Read returns the documents of a text: one, or for YAML all that are not empty.
// Aliases and merge keys are written out, so that style hides nothing. Lists and
// mappings may nest maxDepth deep.
func Read(format Format, data []byte, maxDepth int, budget *Budget) (roots []*Node, _ *Error) {
	r := reader{Meter: budget.Start(), maxDepth: maxDepth}
	data = r.asUTF8(format, data)
	switch format {
	case YAML:
		roots = r.readYAML(data)
	case TOML:
		roots = []*Node{r.fromTOML(r.loadTOML(data), 1)}
	default:
		roots = []*Node{r.json(format, data).read()}
	}
	if r.Failure != nil {
		return nil, r.Failure
	}
	return roots, nil
}

// Check finds whether a text parses, and lists its duplicate keys. It costs
// less than [Read], as it keeps no values and writes out no alias.
func Check(format Format, data []byte, budget *Budget) (duplicates []Duplicate, _ *Error) {
	r := reader{Meter: budget.Start()}
	data = r.asUTF8(format, data)
	switch format {
	case YAML:
		duplicates = appendDuplicates(nil, r.loadYAML(data))
	case TOML:
		r.loadTOML(data) // a duplicate key does not parse
	default:
		duplicates = r.json(format, data).duplicates()
	}
	if r.Failure != nil {
		return nil, r.Failure
	}
	return duplicates, nil
}

// asUTF8 also takes YAML in UTF-16, as its specification asks.
func (r reader) asUTF8(format Format, data []byte) []byte {
	if utf8.Valid(data) {
		return data
	}
	decoded, err := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(data)
	if format != YAML || err != nil {
		r.Fail(&Error{Message: "it is not UTF-8"})
	}
	return decoded
}

// nests reports whether a list or mapping may stand at a depth.
func (r reader) nests(depth, line int) bool {
	if depth > r.maxDepth {
		r.Fail(tooDeep(line, r.maxDepth))
	}
	return r.Failure == nil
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
