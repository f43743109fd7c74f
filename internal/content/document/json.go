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
	*jsontext.Decoder
	data  []byte
	lines lineCounter
	meter *Meter
}

// newJSONReader leaves duplicate keys to be listed, and takes a lone \ud800 as JavaScript does.
func newJSONReader(data []byte, meter *Meter) *jsonReader {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return &jsonReader{Decoder: decoder, data: data, lines: lineCounter{data: data}, meter: meter}
}

func (r *jsonReader) offset() int { return int(r.InputOffset()) }

func (r *jsonReader) token() (jsontext.Token, *Error) {
	token, err := r.ReadToken()
	if err == nil {
		return token, nil
	}
	last := len(bytes.TrimRight(r.data, jsonSpace))
	offset, message := last, "it ends too soon"
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && !errors.Is(err, io.ErrUnexpectedEOF) {
		offset, message = min(int(syntax.ByteOffset), last), syntax.Err.Error()
	}
	lines := lineCounter{data: r.data}
	return token, &Error{Line: lines.at(offset), Message: message}
}

func (r *jsonReader) finish() *Error {
	if rest := bytes.TrimLeft(r.data[r.offset():], jsonSpace); len(rest) > 0 {
		return &Error{Line: r.lines.at(len(r.data) - len(rest)), Message: "more follows the first value"}
	}
	return nil
}

func checkJSON(data []byte, meter *Meter) (duplicates []Duplicate, failure *Error) {
	if failure := meter.Spend(len(data) / jsonBytesPerStep); failure != nil {
		return nil, failure
	}
	r := newJSONReader(data, meter)
	var objects []map[string]bool // the keys so far of each open object
	for {
		token, failure := r.token()
		if failure != nil {
			return nil, failure
		}
		switch inside, tokens := r.StackIndex(r.StackDepth()); {
		case token.Kind() == '{':
			objects = append(objects, map[string]bool{})
		case token.Kind() == '}':
			objects = objects[:len(objects)-1]
		case inside == '{' && tokens%2 == 1:
			const keySteps = 5
			if failure := meter.Spend(keySteps); failure != nil {
				return nil, failure
			}
			keys, key := objects[len(objects)-1], token.String()
			if keys[key] {
				duplicates = append(duplicates, Duplicate{Key: key, Line: r.lines.at(r.offset())})
			}
			keys[key] = true
		}
		if r.StackDepth() == 0 {
			return duplicates, r.finish()
		}
	}
}

func readJSON(data []byte, maxDepth int, meter *Meter) ([]*Node, *Error) {
	if failure := meter.Spend(len(data) / jsonBytesPerStep); failure != nil {
		return nil, failure
	}
	r := newJSONReader(data, meter)
	root, failure := r.node(maxDepth)
	if failure == nil {
		failure = r.finish()
	}
	if failure != nil {
		return nil, failure
	}
	return []*Node{root}, nil
}

func (r *jsonReader) node(maxDepth int) (*Node, *Error) {
	start := len(r.data) - len(bytes.TrimLeft(r.data[r.offset():], jsonSpace+",:"))
	token, failure := r.token()
	if failure != nil {
		return nil, failure
	}
	n := &Node{Offset: start, Line: r.lines.at(start)}
	if r.StackDepth() > maxDepth {
		return nil, tooDeep(n.Line, maxDepth)
	}
	if failure := r.meter.Spend(valueSteps); failure != nil {
		return nil, failure
	}
	switch token.Kind() {
	case '{':
		n.Kind, n.Style = Mapping, Flow
		failure = r.fill(n, '}', maxDepth)
	case '[':
		n.Kind, n.Style = List, Flow
		failure = r.fill(n, ']', maxDepth)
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
	return n, failure
}

// fill reads a list's items or a mapping's members, and the closing bracket.
func (r *jsonReader) fill(n *Node, closing jsontext.Kind, maxDepth int) *Error {
	for r.PeekKind() != closing {
		child, failure := r.node(maxDepth)
		if failure != nil {
			return failure
		}
		if n.Kind == List {
			n.Items = append(n.Items, child)
			continue
		}
		value, failure := r.node(maxDepth)
		if failure != nil {
			return failure
		}
		n.Members = append(n.Members, Member{Key: child, Value: value})
	}
	_, failure := r.token()
	return failure
}
