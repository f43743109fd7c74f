package document

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	jsonSpace        = " \t\r\n"
	jsonBytesPerStep = 8
)

// jsonReader reads the tokens of one JSON value.
type jsonReader struct {
	reader
	*jsontext.Decoder
	data  []byte
	lines lineCounter
}

// json leaves duplicate keys to be listed, and takes a lone \ud800 as JavaScript does.
func (r reader) json(format Format, data []byte) *jsonReader {
	if !r.Spend(len(data) / jsonBytesPerStep) {
		data = nil
	} else if format == JSONC {
		data = blankComments(data)
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return &jsonReader{reader: r, Decoder: decoder, data: data, lines: lineCounter{data: data}}
}

func (r *jsonReader) offset() int { return int(r.InputOffset()) }

// skipping is the offset of the next byte that is none of these.
func (r *jsonReader) skipping(these string) int {
	return len(r.data) - len(bytes.TrimLeft(r.data[r.offset():], these))
}

func (r *jsonReader) failAt(offset int, message string) {
	lines := lineCounter{data: r.data}
	r.Fail(&Error{Line: lines.at(offset), Message: message})
}

func (r *jsonReader) token() jsontext.Token {
	token, err := r.ReadToken()
	if err == nil {
		return token
	}
	last := len(bytes.TrimRight(r.data, jsonSpace))
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && !errors.Is(err, io.ErrUnexpectedEOF) {
		r.failAt(min(int(syntax.ByteOffset), last), syntax.Err.Error())
	} else {
		r.failAt(last, "it ends too soon")
	}
	return jsontext.Null
}

func (r *jsonReader) finish() {
	if next := r.skipping(jsonSpace); next < len(r.data) {
		r.failAt(next, "more follows the first value")
	}
}

func (r *jsonReader) duplicates() (duplicates []Duplicate) {
	const keySteps = 5 // for each colon, also inside a string
	if !r.Spend(keySteps*bytes.Count(r.data, []byte(":"))) || jsontext.Value(r.data).IsValid() {
		return nil // the library's own check is quicker, but stops at the first duplicate
	}
	var objects []map[string]bool // the keys so far of each open object
	for token := r.token(); r.Failure == nil; token = r.token() {
		switch inside, tokens := r.StackIndex(r.StackDepth()); {
		case token.Kind() == '{':
			objects = append(objects, map[string]bool{})
		case token.Kind() == '}':
			objects = objects[:len(objects)-1]
		case inside == '{' && tokens%2 == 1:
			keys, key := objects[len(objects)-1], token.String()
			if keys[key] {
				duplicates = append(duplicates, Duplicate{Key: key, Line: r.lines.at(r.offset())})
			}
			keys[key] = true
		}
		if r.StackDepth() == 0 {
			break
		}
	}
	r.finish()
	return duplicates
}

func (r *jsonReader) read() *Node {
	root := r.node()
	r.finish()
	return root
}

func (r *jsonReader) node() *Node {
	start := r.skipping(jsonSpace + ",:")
	token := r.token()
	n := &Node{Offset: start, Line: r.lines.at(start)}
	if !r.nests(r.StackDepth(), n.Line) || !r.Spend(valueSteps) {
		return n
	}
	switch token.Kind() {
	case '{':
		n.Kind, n.Style = Mapping, Flow
		for r.continuesBefore('}') {
			n.Members = append(n.Members, Member{Key: r.node(), Value: r.node()})
		}
	case '[':
		n.Kind, n.Style = List, Flow
		for r.continuesBefore(']') {
			n.Items = append(n.Items, r.node())
		}
	case '"':
		n.Kind, n.Style, n.Text = String, Quoted, token.String()
		n.Escaped = bytes.IndexByte(r.data[start:r.offset()], '\\') >= 0
	case '0':
		n.Kind, n.Text = Number, token.String()
	case 'n':
		n.Kind, n.Text = Null, token.String()
	default:
		n.Kind, n.Text = Bool, token.String()
	}
	n.End = r.offset()
	return n
}

// continuesBefore reports whether a list or mapping has more. If not, it reads the closing bracket.
func (r *jsonReader) continuesBefore(closing jsontext.Kind) bool {
	if r.Failure == nil && r.PeekKind() == closing {
		r.token()
		return false
	}
	return r.Failure == nil
}
