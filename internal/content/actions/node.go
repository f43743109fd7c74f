package actions

import (
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/content/document"
)

// Node is a value as the runner sees it: keys count in any letter case, and
// ${{ 'text' }} is text. Its methods take a nil node as an absent one.
type Node struct {
	Kind  document.Kind
	Key   string // in the parent mapping, as spelled
	Value string
	Line  int // of the key, if there is one

	text     string
	children []*Node
	byKey    map[string]*Node // in lower case
	starts   []int            // in a block scalar, where each source line starts in Value
}

// Get follows keys through mappings.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		if n == nil {
			break
		}
		n = n.byKey[strings.ToLower(key)]
	}
	return n
}

// Children returns the items of a list, or the values of a mapping.
func (n *Node) Children() []*Node {
	if n == nil {
		return nil
	}
	return n.children
}

// Text is a scalar's value without the space around it, and "" for anything else or null.
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	return n.text
}

// Is compares the text in any letter case.
func (n *Node) Is(text string) bool { return strings.EqualFold(n.Text(), text) }

// IsMapping reports whether the node is there, and is a mapping.
func (n *Node) IsMapping() bool { return n != nil && n.Kind == document.Mapping }

// IsScalar reports whether the node is there, and is neither a list nor a mapping.
func (n *Node) IsScalar() bool { return n != nil && n.Kind != document.List && !n.IsMapping() }

// LineAt returns the source line of an offset in the node's value.
func (n *Node) LineAt(offset int) int {
	passed, _ := slices.BinarySearch(n.starts, offset+1)
	return n.Line + passed
}

// tree returns the node and everything below it.
func (n *Node) tree() []*Node {
	if n == nil {
		return nil
	}
	all := []*Node{n}
	for i := 0; i < len(all); i++ {
		all = append(all, all[i].children...)
	}
	return all
}

func (n *Node) add(child *Node) {
	if n.byKey == nil {
		n.byKey = map[string]*Node{}
	}
	n.byKey[strings.ToLower(child.Key)] = child
	n.children = append(n.children, child)
}
