package proposal

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// jsonReader decodes one JSON value, with numbers as they are written.
type jsonReader struct {
	*jsontext.Decoder
	source string
	// unescaped holds each string that had an escape, in which a secret could hide.
	unescaped []placedText
}

type placedText struct {
	offset int
	text   string
}

// readJSON decodes a text that starts on some line of a source, and scans it for secrets.
func (c *checker) readJSON(from place, text, hint string) (any, bool) {
	r := jsonReader{Decoder: jsontext.NewDecoder(strings.NewReader(text)), source: text}
	value, err := r.value()
	offset := int(r.InputOffset())
	if rest := strings.TrimLeft(text[offset:], " \t\r\n"); err == nil && rest != "" {
		err, offset = errors.New("more follows the first value"), len(text)-len(rest)
	}

	line, counted := from.line, 0
	for _, s := range r.unescaped {
		line, counted = line+strings.Count(text[counted:s.offset], "\n"), s.offset
		c.findSecrets(from.onLine(line), s.text)
	}
	if err == nil {
		return value, true
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		err, offset = syntax.Err, min(int(syntax.ByteOffset), len(strings.TrimRight(text, " \t\r\n")))
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		err = errors.New("it ends too soon")
	}
	c.refuse(from.onLine(from.line+strings.Count(text[:offset], "\n")), hint, "cannot be read as JSON: %v", err)
	return nil, false
}

func (r *jsonReader) value() (any, error) {
	before := r.InputOffset()
	token, err := r.ReadToken()
	if err != nil {
		return nil, err
	}
	if r.StackDepth() > MaxDepth {
		return nil, fmt.Errorf("it is nested more than %d deep", MaxDepth)
	}
	switch token.Kind() {
	case '{':
		return r.object()
	case '[':
		return r.array()
	case '"':
		text := token.String()
		if strings.Contains(r.source[before:r.InputOffset()], `\`) {
			r.unescaped = append(r.unescaped, placedText{int(r.InputOffset()), text})
		}
		return text, nil
	case '0':
		return readNumber(token.String())
	case 'n':
		return nil, nil
	}
	return token.Bool(), nil
}

// readNumber refuses what a schema's exact arithmetic would take minutes over.
func readNumber(text string) (any, error) {
	_, exponent, _ := strings.Cut(strings.ToLower(text), "e")
	if len(text) > 400 || len(strings.TrimLeft(exponent, "+-0")) > 3 {
		return nil, errors.New("a number is out of range")
	}
	return json.Number(text), nil
}

func (r *jsonReader) object() (any, error) {
	object := map[string]any{}
	for r.PeekKind() != '}' {
		name, err := r.value()
		if err != nil {
			return nil, err
		}
		key, _ := name.(string) // the decoder lets nothing else through
		if object[key], err = r.value(); err != nil {
			return nil, err
		}
	}
	_, err := r.ReadToken()
	return object, err
}

func (r *jsonReader) array() (any, error) {
	array := []any{}
	for r.PeekKind() != ']' {
		element, err := r.value()
		if err != nil {
			return nil, err
		}
		array = append(array, element)
	}
	_, err := r.ReadToken()
	return array, err
}
