package workflow

import (
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// node is a YAML value with aliases and merge keys written out, so that style
// hides nothing. Its methods take a nil node as an absent one.
type node struct {
	kind     yaml.Kind
	key      string // in the parent mapping, as spelled
	value    string
	trimmed  string // "" for null
	tag      string
	line     int // of the key, if there is one
	children []*node
	byKey    map[string]*node // in lower case
	starts   []int            // in a block scalar, where each source line starts in value
}

// get follows keys through mappings, in any letter case.
func (n *node) get(keys ...string) *node {
	for _, key := range keys {
		if n == nil {
			break
		}
		n = n.byKey[strings.ToLower(key)]
	}
	return n
}

// all returns the items of a list, or the values of a mapping.
func (n *node) all() []*node {
	if n == nil {
		return nil
	}
	return n.children
}

func (n *node) text() string {
	if n == nil {
		return ""
	}
	return n.trimmed
}

func (n *node) is(text string) bool { return strings.EqualFold(n.text(), text) }

// lineAt returns the source line of an offset in the node's value.
func (n *node) lineAt(offset int) int {
	passed, _ := slices.BinarySearch(n.starts, offset+1)
	return n.line + passed
}

// tree yields the node and everything below it.
func (n *node) tree() iter.Seq[*node] {
	return func(yield func(*node) bool) { n.walk(yield) }
}

func (n *node) walk(yield func(*node) bool) bool {
	if n != nil && !yield(n) {
		return false
	}
	for _, child := range n.all() {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

func (n *node) add(child *node) {
	n.byKey[strings.ToLower(child.key)] = child
	n.children = append(n.children, child)
}
