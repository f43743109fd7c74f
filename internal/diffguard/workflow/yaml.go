package workflow

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"
)

// MaxBytes caps a workflow file.
const MaxBytes = 1 << 20

const (
	maxDepth = 64
	// Aliases and variables let a small file name a great deal, so all that is
	// read is charged to one allowance: its text, and nodeCost for each value.
	maxExpanded = 8 << 20
	nodeCost    = 32
)

// A flaw is a reason why a workflow cannot be judged.
type flaw struct {
	line    int
	message string
	hint    string
}

// allowance is what is left of maxExpanded.
type allowance int

func (a *allowance) spend(size int) bool {
	*a -= allowance(size + nodeCost)
	return *a >= 0
}

func tooLarge(line int) *flaw {
	return &flaw{line, fmt.Sprintf("the workflow is larger than %d MiB with its aliases and variables written out", maxExpanded>>20), "repeat less, or split the workflow"}
}

func tooDeep(line int) *flaw {
	return &flaw{line, fmt.Sprintf("the workflow nests more than %d levels deep", maxDepth), "flatten it, and let no alias refer to itself"}
}

func parseYAML(data []byte, left *allowance) (*node, *flaw) {
	switch {
	case len(data) > MaxBytes:
		return nil, &flaw{0, fmt.Sprintf("the workflow is larger than %d MiB", MaxBytes>>20), "split it"}
	case !utf8.Valid(data):
		return nil, &flaw{0, "the workflow is not UTF-8", "save it as UTF-8"}
	}
	// Parsers disagree on whether these end a line, and so on where a comment ends.
	if at := bytes.IndexAny(data, "\u0085\u2028\u2029"); at >= 0 {
		return nil, &flaw{1 + bytes.Count(data[:at], []byte("\n")), "the line holds a Unicode line separator", "replace it with an ordinary line break"}
	}
	var document, second yaml.Node
	loader, err := yaml.NewLoader(bytes.NewReader(data), yaml.WithPlugin(loaderlimits.New(loaderlimits.DepthValue(maxDepth))))
	if err == nil {
		err = loader.Load(&document)
	}
	if errors.Is(err, io.EOF) {
		return &node{line: 1}, nil
	} else if err != nil {
		return nil, syntaxFlaw(err)
	}
	// A final --- starts a second document, but an empty one.
	for err = loader.Load(&second); !errors.Is(err, io.EOF); err = loader.Load(&second) {
		if err != nil {
			return nil, syntaxFlaw(err)
		} else if second.Content[0].ShortTag() != "!!null" {
			return nil, &flaw{second.Line, "the file holds more than one YAML document", "keep one workflow in each file"}
		}
	}
	e := expander{left: left}
	for line := range strings.Lines(string(data)) {
		e.lines = append(e.lines, strings.TrimSpace(line))
	}
	return e.expand(document.Content[0], "", 0)
}

func syntaxFlaw(err error) *flaw {
	const hint = "correct the YAML; actionlint explains most mistakes"
	if failure, ok := errors.AsType[*yaml.LoadError](err); ok {
		return &flaw{failure.Mark.Line, "the workflow is not valid YAML: " + failure.Message, hint}
	}
	return &flaw{0, "the workflow is not valid YAML: " + err.Error(), hint}
}

// expander turns the library's nodes into ours.
type expander struct {
	lines []string // trimmed
	left  *allowance
}

func (e *expander) expand(from *yaml.Node, key string, depth int) (*node, *flaw) {
	line := from.Line
	if from.Kind == yaml.AliasNode {
		from = from.Alias
	}
	switch {
	case depth > maxDepth:
		return nil, tooDeep(line)
	case !e.left.spend(len(key) + len(from.Value)):
		return nil, tooLarge(line)
	case from.Style&yaml.TaggedStyle != 0 && from.Tag != "!!str":
		return nil, &flaw{line, "YAML reads " + from.Tag + " as a tag", "quote the value"}
	}
	n := &node{kind: from.Kind, key: key, value: foldLiteral(from.Value), tag: from.ShortTag(), line: from.Line}
	if n.tag != "!!null" {
		n.trimmed = strings.TrimSpace(n.value)
	}
	switch {
	case from.Kind == yaml.MappingNode:
		return n, e.fillMapping(n, from, depth)
	case from.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		n.starts = lineStarts(n.value, e.lines[min(from.Line, len(e.lines)):])
	}
	for _, item := range from.Content {
		child, problem := e.expand(item, "", depth+1)
		if problem != nil {
			return nil, problem
		}
		n.children = append(n.children, child)
	}
	return n, nil
}

func (e *expander) fillMapping(n *node, from *yaml.Node, depth int) *flaw {
	n.byKey = make(map[string]*node, len(from.Content)/2)
	var merge *node
	for pair := range slices.Chunk(from.Content, 2) {
		name, problem := e.expand(pair[0], "", depth+1)
		if problem != nil {
			return problem
		}
		child, problem := e.expand(pair[1], name.value, depth+1)
		if problem != nil {
			return problem
		}
		if child.starts == nil {
			child.line = pair[0].Line
		}
		switch {
		case name.kind != yaml.ScalarNode || hasExpression(name.value) && !strings.EqualFold(n.key, "env"):
			return &flaw{pair[0].Line, "the key is not plain text", "write the key out"}
		case n.get(child.key) != nil || name.tag == "!!merge" && merge != nil:
			return &flaw{pair[0].Line, fmt.Sprintf("duplicate key %q", child.key), "keep one; letter case does not tell keys apart"}
		case name.tag == "!!merge":
			merge = child
		default:
			n.add(child)
		}
	}
	return n.merge(merge)
}

// merge applies a << key: the mapping's own keys win, then the earlier source.
func (n *node) merge(from *node) *flaw {
	sources := from.all()
	if from != nil && from.kind != yaml.SequenceNode {
		sources = []*node{from}
	}
	for _, source := range sources {
		if source.kind != yaml.MappingNode {
			return &flaw{from.line, "<< merges something that is not a mapping", "write the keys out"}
		}
		for _, child := range source.children {
			switch own := n.get(child.key); {
			case own == nil:
				n.add(child)
			case own.key != child.key:
				return &flaw{own.line, fmt.Sprintf("duplicate key %q, merged as %q", own.key, child.key), "spell both the same"}
			}
		}
	}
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
