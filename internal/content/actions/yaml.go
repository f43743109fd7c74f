package actions

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/content/document"
)

// MaxBytes caps a workflow file.
const MaxBytes = 1 << 20

const maxDepth = 64

// Error is why a workflow cannot be judged.
type Error struct {
	Line          int
	Message, Hint string
}

// A meter charges all that is read of a workflow to the run's budget, since
// aliases and variables let a small file name a great deal.
type meter struct {
	*document.Meter
	exhausted bool
}

func (m *meter) spend(size int) bool {
	const stepsForAnyValue = 32
	m.exhausted = m.exhausted || !m.Spend(size+stepsForAnyValue)
	return !m.exhausted
}

func tooLarge(line int) *Error {
	return &Error{line, "the workflow is larger than can be judged, with its aliases and variables written out", "repeat less, or split the workflow"}
}

func readYAML(data []byte, budget *document.Budget, m *meter) (*Node, *Error) {
	if len(data) > MaxBytes {
		return nil, &Error{0, fmt.Sprintf("the workflow is larger than %d MiB", MaxBytes>>20), "split it"}
	}
	if !utf8.Valid(data) {
		return nil, &Error{0, "the workflow is not UTF-8", "save it as UTF-8"}
	}
	// Parsers disagree on whether these end a line, and so on where a comment ends.
	if at := bytes.IndexAny(data, "\u0085\u2028\u2029"); at >= 0 {
		return nil, &Error{1 + bytes.Count(data[:at], []byte("\n")), "the line holds a Unicode line separator", "replace it with an ordinary line break"}
	}
	roots, failure := document.Read(document.YAML, data, maxDepth, budget)
	switch {
	case failure != nil && failure.Cause == document.Malformed:
		return nil, &Error{failure.Line, "the workflow is not valid YAML: " + failure.Message, "correct the YAML; actionlint explains most mistakes"}
	case failure != nil:
		return nil, &Error{failure.Line, "the workflow cannot be read: " + failure.Message, "flatten or split it, and let no alias refer to itself"}
	case len(roots) == 0:
		return &Node{Line: 1}, nil
	case len(roots) > 1:
		return nil, &Error{roots[1].Line, "the file holds more than one YAML document", "keep one workflow in each file"}
	}
	b := nodeBuilder{meter: m}
	for line := range strings.Lines(string(data)) {
		b.lines = append(b.lines, strings.TrimSpace(line))
	}
	return b.node(roots[0], "")
}

type nodeBuilder struct {
	lines []string // of the source, trimmed
	meter *meter
}

func (b nodeBuilder) node(from *document.Node, key string) (*Node, *Error) {
	if !b.meter.spend(len(key) + len(from.Text)) {
		return nil, tooLarge(from.Line)
	}
	if from.Tag != "" && from.Tag != "!!str" {
		return nil, &Error{from.Line, "YAML reads " + from.Tag + " as a tag", "quote the value"}
	}
	n := &Node{Kind: from.Kind, Key: key, Value: foldLiteral(from.Text), Line: from.Line}
	if n.Kind != document.Null {
		n.text = strings.TrimSpace(n.Value)
	}
	if from.Style == document.Block {
		n.starts = lineStarts(n.Value, b.lines[min(from.Line, len(b.lines)):])
	}
	for _, item := range from.Items {
		child, failure := b.node(item, "")
		if failure != nil {
			return nil, failure
		}
		n.children = append(n.children, child)
	}
	for _, member := range from.Members {
		if failure := b.addMember(n, member); failure != nil {
			return nil, failure
		}
	}
	return n, nil
}

func (b nodeBuilder) addMember(n *Node, member document.Member) *Error {
	key, failure := b.node(member.Key, "")
	if failure != nil {
		return failure
	}
	if HasExpression(key.Value) && !strings.EqualFold(n.Key, "env") {
		return &Error{key.Line, "the key is not plain text", "write the key out"}
	}
	if other := n.Get(key.Value); other != nil {
		return &Error{max(key.Line, other.Line), fmt.Sprintf("duplicate key %q", key.Value), "keep one; letter case does not tell keys apart"}
	}
	child, failure := b.node(member.Value, key.Value)
	if failure != nil {
		return failure
	}
	if child.starts == nil {
		child.Line = key.Line
	}
	n.add(child)
	return nil
}

// lineStarts finds each source line of a block scalar in its value, folded or not.
func lineStarts(value string, source []string) []int {
	var starts []int
	at := 0
	for _, line := range source[:min(len(source), len(value))] {
		if line != "" {
			at = len(value) - len(strings.TrimLeft(value[at:], " \t\n"))
		}
		if at >= len(value)-1 && line == "" || !strings.HasPrefix(value[at:], line) {
			break
		}
		starts = append(starts, at)
		at += len(line)
	}
	return starts
}
