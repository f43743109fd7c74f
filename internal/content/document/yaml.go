package document

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"go.yaml.in/yaml/v4"
)

func (r reader) readYAML(data []byte) (documents []*Node) {
	for _, from := range r.loadYAML(data) {
		// A --- with nothing after it is no document to the tools that read these files.
		if from.ShortTag() != "!!null" || from.Value != "" {
			documents = append(documents, r.expand(from, 1))
		}
		if r.Failure != nil && r.Failure.Cause == TooCostly {
			r.Failure.Message = "with its aliases written out, " + r.Failure.Message
			break
		}
	}
	return documents
}

// yamlKinds leaves dates as text, which is what a JSON Schema describes.
var yamlKinds = map[string]Kind{"!!null": Null, "!!bool": Bool, "!!int": Number, "!!float": Number}

// expand turns one of the library's nodes into ours.
func (r reader) expand(from *yaml.Node, depth int) *Node {
	line := from.Line
	from = unalias(from)
	n := &Node{Kind: String, Style: styleOf(from), Line: from.Line, Text: from.Value}
	if from.Style&yaml.TaggedStyle != 0 {
		n.Tag = from.Tag
	}
	switch {
	case !r.Spend(valueSteps + len(from.Value)/yamlBytesPerStep):
	case from.Kind == yaml.ScalarNode:
		if kind, typed := yamlKinds[from.ShortTag()]; typed {
			n.Kind = kind
		}
	case !r.nests(depth, line):
	case from.Kind == yaml.MappingNode:
		n.Kind = Mapping
		r.fillMapping(n, from, depth)
	default:
		n.Kind = List
		for i := 0; i < len(from.Content) && r.Failure == nil; i++ {
			n.Items = append(n.Items, r.expand(from.Content[i], depth+1))
		}
	}
	return n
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

func (r reader) fillMapping(n *Node, from *yaml.Node, depth int) {
	var merged *Node
	for pair := range slices.Chunk(from.Content, 2) {
		key, value := r.expand(pair[0], depth+1), r.expand(pair[1], depth+1)
		key.Line = pair[0].Line
		switch {
		case r.Failure != nil:
			return
		case !key.IsScalar():
			r.Fail(&Error{Line: key.Line, Message: "a key is a list or a mapping, and not plain text"})
		case !isMerge(unalias(pair[0])):
			n.Members = append(n.Members, Member{Key: key, Value: value})
		case merged != nil:
			r.Fail(&Error{Line: key.Line, Message: `duplicate key "<<"`}) // parsers disagree on which wins
		default:
			merged = value
		}
	}
	if merged != nil {
		r.merge(n, merged)
	}
}

// merge adds what << brings. A mapping's own keys win, and then the first source.
func (r reader) merge(n, merged *Node) {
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
			r.Fail(&Error{Line: merged.Line, Message: "<< merges something that is not a mapping"})
		}
		if !r.Spend(valueSteps * len(source.Members)) {
			return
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
}

// yamlValue reads a value with a tag, or a number that JSON spells another way, such as 0x10, +1 and .5.
func (n *Node) yamlValue() (value any, _ *Error) {
	scalar := yaml.Node{Kind: yaml.ScalarNode, Tag: n.Tag, Value: n.Text}
	if err := scalar.Decode(&value); err != nil {
		return nil, &Error{Line: n.Line, Message: "a value does not fit its type"}
	}
	if float, _ := value.(float64); n.Kind != Number || math.IsInf(float, 0) || math.IsNaN(float) {
		return value, nil
	}
	return json.Number(fmt.Sprint(value)), nil
}
