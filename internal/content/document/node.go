package document

import (
	"encoding/json"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// Kind is the type of a value.
type Kind uint8

// The kinds are JSON's. A date is a String.
const (
	Null Kind = iota
	Bool
	Number
	String
	List
	Mapping
)

// Style is how a value is written.
type Style uint8

// Flow is a list or mapping in brackets, and Block is YAML's text after | or >.
const (
	Plain Style = iota
	Quoted
	Block
	Flow
)

// Node is one value of a document.
type Node struct {
	Kind    Kind
	Style   Style
	Escaped bool   // a JSON string with an escape, so that the source does not show its Text
	Line    int    // from 1; 0 in TOML
	Offset  int    // in JSON, where the value starts
	End     int    // in JSON, where it ends
	Text    string // a string's content; any other scalar as it is written
	Tag     string // in YAML, a tag that is written out, such as !Ref or !!str
	Items   []*Node
	Members []Member // in order, duplicates included; then those that << brings
}

// Member is a mapping's key, which is a scalar, and its value.
type Member struct{ Key, Value *Node }

// IsScalar reports whether the node is neither a list nor a mapping.
func (n *Node) IsScalar() bool { return n.Kind != List && n.Kind != Mapping }

// All yields the node and all below it, keys included, in order.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, item := range n.Items {
		if !item.walk(yield) {
			return false
		}
	}
	for _, member := range n.Members {
		if !yield(member.Key) || !member.Value.walk(yield) {
			return false
		}
	}
	return true
}

// Duplicates lists the keys that appear twice in one mapping, at any depth.
func (n *Node) Duplicates() (duplicates []Duplicate) {
	for node := range n.All() {
		seen := make(map[string]bool, len(node.Members))
		for _, member := range node.Members {
			if seen[member.Key.Text] {
				duplicates = append(duplicates, Duplicate{Key: member.Key.Text, Line: member.Key.Line})
			}
			seen[member.Key.Text] = true
		}
	}
	return duplicates
}

// LineOf is the line that keys and indexes lead to, or that of the nearest value above it.
func (n *Node) LineOf(steps ...string) int {
	line := n.Line
	for _, step := range steps {
		start, value := n.child(step)
		if value == nil {
			break
		}
		n, line = value, start.Line
	}
	return line
}

// child returns a mapping's key and value, or a list's item twice.
func (n *Node) child(step string) (start, value *Node) {
	if index, err := strconv.Atoi(step); err == nil && index >= 0 && index < len(n.Items) {
		return n.Items[index], n.Items[index]
	}
	for _, member := range slices.Backward(n.Members) {
		if member.Key.Text == step {
			return member.Key, member.Value
		}
	}
	return nil, nil
}

// Value is the node as maps, slices, strings, booleans, nil and [json.Number].
// Of two equal keys the last counts. Only infinities and NaN are float64.
func (n *Node) Value() (value any, failure *Error) {
	switch n.Kind {
	case Mapping:
		members := make(map[string]any, len(n.Members))
		for _, member := range n.Members {
			if members[member.Key.Text], failure = member.Value.Value(); failure != nil {
				return nil, failure
			}
		}
		return members, nil
	case List:
		items := make([]any, len(n.Items))
		for i, item := range n.Items {
			if items[i], failure = item.Value(); failure != nil {
				return nil, failure
			}
		}
		return items, nil
	case String:
		return n.Text, nil
	}
	switch {
	case n.Tag != "", n.Kind == Number && !json.Valid([]byte(n.Text)):
		return n.yamlValue()
	case n.Kind == Number:
		return n.number()
	case n.Kind == Bool:
		return strings.EqualFold(n.Text, "true"), nil
	}
	return nil, nil
}

// number refuses what a schema's exact arithmetic would take minutes over.
func (n *Node) number() (any, *Error) {
	const maxDigits, maxExponentDigits = 400, 3
	_, exponent, _ := strings.Cut(strings.ToLower(n.Text), "e")
	if len(n.Text) > maxDigits || len(strings.TrimLeft(exponent, "+-0")) > maxExponentDigits {
		return nil, &Error{Line: n.Line, Message: "a number is out of range"}
	}
	return json.Number(n.Text), nil
}
