package document

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"go.yaml.in/yaml/v4"
)

func readYAML(data []byte, maxDepth int, meter *Meter) ([]*Node, *Error) {
	loaded, failure := loadYAML(data, meter)
	if failure != nil {
		return nil, failure
	}
	e := expander{maxDepth: maxDepth, meter: meter}
	var documents []*Node
	for _, from := range loaded {
		// A --- with nothing after it is no document to the tools that read these files.
		if from.ShortTag() == "!!null" && from.Value == "" {
			continue
		}
		root, failure := e.expand(from, 1)
		if failure != nil {
			return nil, failure
		}
		documents = append(documents, root)
	}
	return documents, nil
}

// expander turns the library's nodes into ours.
type expander struct {
	maxDepth int
	meter    *Meter
}

// yamlKinds leaves dates as text, which is what a JSON Schema describes.
var yamlKinds = map[string]Kind{"!!null": Null, "!!bool": Bool, "!!int": Number, "!!float": Number}

func (e *expander) expand(from *yaml.Node, depth int) (*Node, *Error) {
	line := from.Line
	from = unalias(from)
	if failure := e.meter.Spend(valueSteps + len(from.Value)/yamlBytesPerStep); failure != nil {
		return nil, &Error{Message: "with its aliases written out, " + failure.Message, Cause: TooCostly}
	}
	n := &Node{Kind: String, Style: styleOf(from), Line: from.Line, Text: from.Value}
	if from.Style&yaml.TaggedStyle != 0 {
		n.Tag = from.Tag
	}
	switch {
	case from.Kind == yaml.ScalarNode:
		if kind, typed := yamlKinds[from.ShortTag()]; typed {
			n.Kind = kind
		}
		if n.Tag != "" && n.Kind != String && from.Decode(new(any)) != nil {
			return nil, &Error{Line: line, Message: "a value does not fit its tag"}
		}
		return n, nil
	case depth > e.maxDepth:
		return nil, tooDeep(line, e.maxDepth)
	case from.Kind == yaml.MappingNode:
		n.Kind = Mapping
		return n, e.fillMapping(n, from, depth)
	}
	n.Kind = List
	for _, item := range from.Content {
		child, failure := e.expand(item, depth+1)
		if failure != nil {
			return nil, failure
		}
		n.Items = append(n.Items, child)
	}
	return n, nil
}

func styleOf(from *yaml.Node) Style {
	switch {
	case from.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		return Quoted
	case from.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		return Block
	case from.Style&yaml.FlowStyle != 0:
		return Flow
	}
	return Plain
}

func (e *expander) fillMapping(n *Node, from *yaml.Node, depth int) *Error {
	var merged *Node
	for pair := range slices.Chunk(from.Content, 2) {
		key, failure := e.expand(pair[0], depth+1)
		if failure != nil {
			return failure
		}
		value, failure := e.expand(pair[1], depth+1)
		if failure != nil {
			return failure
		}
		key.Line = pair[0].Line
		switch {
		case !key.IsScalar():
			return &Error{Line: key.Line, Message: "a key is a list or a mapping, and not plain text"}
		case !isMerge(unalias(pair[0])):
			n.Members = append(n.Members, Member{Key: key, Value: value})
		case merged != nil:
			return &Error{Line: key.Line, Message: `duplicate key "<<"`} // parsers disagree on which wins
		default:
			merged = value
		}
	}
	if merged == nil {
		return nil
	}
	return e.merge(n, merged)
}

// merge adds what << brings. A mapping's own keys win, and then the first source.
func (e *expander) merge(n, merged *Node) *Error {
	sources := merged.Items
	if merged.Kind != List {
		sources = []*Node{merged}
	}
	has := map[string]bool{}
	for _, member := range n.Members {
		has[member.Key.Text] = true
	}
	for _, source := range sources {
		if source.Kind != Mapping {
			return &Error{Line: merged.Line, Message: "<< merges something that is not a mapping"}
		}
		if failure := e.meter.Spend(valueSteps * len(source.Members)); failure != nil {
			return failure
		}
		for _, member := range source.Members {
			if !has[member.Key.Text] {
				n.Members = append(n.Members, member)
			}
		}
		// Only now, so that a source's own duplicates stay in sight.
		for _, member := range source.Members {
			has[member.Key.Text] = true
		}
	}
	return nil
}

// yamlNumber reads what JSON spells another way, such as 0x10, +1 and .5.
func (n *Node) yamlNumber() (any, *Error) {
	var number any
	scalar := yaml.Node{Kind: yaml.ScalarNode, Tag: n.Tag, Value: n.Text}
	if err := scalar.Decode(&number); err != nil {
		return nil, &Error{Line: n.Line, Message: "a number is out of range"}
	}
	if float, ok := number.(float64); ok && (math.IsInf(float, 0) || math.IsNaN(float)) {
		return float, nil
	}
	return json.Number(fmt.Sprint(number)), nil
}
