package document

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"
)

// The library's work follows a text's values more than its bytes: two bytes can
// take a thousand. So the marks that may start a value are charged, also inside
// strings, which only the parser could tell apart.
const (
	yamlMarks        = `,:[{?&*!#%"'`
	yamlBytesPerStep = 2
	yamlMarkSteps    = 18
	// The library may hold back all the tokens of a list or mapping in brackets, until it is closed.
	yamlHeldMarkSteps = 70
	yamlShortBrackets = 8 << 10 // bytes in which that does not matter
	maxYAMLDepth      = 10_000
	maxYAMLTags       = 1000 // the library compares each %TAG with all before it
)

// yamlSource hands a text to the library, and charges for each piece first.
type yamlSource struct {
	*Meter
	data    []byte
	offset  int
	bracket int // the offset by which a bracket opened, or 0 once a deeper indentation shows that it is closed
}

func (s *yamlSource) Read(piece []byte) (int, error) {
	if s.offset == len(s.data) {
		return 0, io.EOF
	}
	size := copy(piece, s.data[s.offset:])
	marks, price := yamlMarks, yamlMarkSteps
	if s.bracket > 0 && s.offset-s.bracket > yamlShortBrackets {
		marks, price = yamlMarks+"]}", yamlHeldMarkSteps
	}
	steps := size / yamlBytesPerStep
	for range size {
		if isYAMLMark(s.data[s.offset:], marks) {
			steps += price
		}
		s.offset++
	}
	if !s.Spend(steps) {
		return 0, s.Failure
	}
	return size, nil
}

func isYAMLMark(rest []byte, marks string) bool {
	if (rest[0] == '-' || rest[0] == '.') && len(rest) > 1 {
		return rest[1] <= ' ' || rest[1] > '~' // any white space may follow a list's dash, or a document's last dot
	}
	return strings.IndexByte(marks, rest[0]) >= 0
}

// opened is told of each bracket and each deeper indentation that the library meets.
func (s *yamlSource) opened(depth int, context *yaml.DepthContext) error {
	switch {
	case depth > maxYAMLDepth:
		s.Fail(tooDeep(0, maxYAMLDepth))
		return s.Failure
	case context.Kind != yaml.DepthKindFlow:
		s.bracket = 0
	case s.bracket == 0:
		s.bracket = s.offset
	}
	return nil
}

// loadYAML parses each document into the library's nodes, which expands no alias.
func (r reader) loadYAML(data []byte) []*yaml.Node {
	if bytes.Count(data, []byte("%TAG")) > maxYAMLTags {
		r.Fail(&Error{Message: "it has more than 1000 %TAG directives", Cause: TooCostly})
	}
	// The library reads YAML 1.2, but refuses a file that says so.
	if bytes.Contains(data, []byte("%YAML 1.2")) {
		data = bytes.ReplaceAll(append([]byte("\n"), data...), []byte("\n%YAML 1.2"), []byte("\n%YAML 1.1"))[1:]
	}
	source := &yamlSource{Meter: r.Meter, data: data}
	loader, err := yaml.NewLoader(source, yaml.WithPlugin(loaderlimits.New(loaderlimits.DepthFunc(source.opened))))
	var documents []*yaml.Node
	for err == nil {
		document := new(yaml.Node)
		err = loader.Load(document)
		documents = append(documents, document.Content...)
	}
	if errors.Is(err, io.EOF) {
		return documents
	}
	if located, ok := errors.AsType[*yaml.LoadError](err); ok && (r.Failure == nil || r.Failure.Cause == TooDeep) {
		r.Fail(&Error{Message: located.Message})
		r.Failure.Line = located.Mark.Line
	}
	r.Fail(&Error{Message: err.Error()})
	return nil
}

// appendDuplicates passes over a key that is an alias of long text, which would be hashed at each use.
func appendDuplicates(duplicates []Duplicate, nodes []*yaml.Node) []Duplicate {
	const longestKey = 1024
	for _, node := range nodes {
		seen := map[string]bool{}
		for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
			key := unalias(node.Content[i])
			if key.Kind != yaml.ScalarNode || key != node.Content[i] && len(key.Value) > longestKey || isMerge(key) {
				continue
			}
			if seen[key.Value] {
				duplicates = append(duplicates, Duplicate{Key: key.Value, Line: node.Content[i].Line})
			}
			seen[key.Value] = true
		}
		duplicates = appendDuplicates(duplicates, node.Content)
	}
	return duplicates
}

func unalias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isMerge(key *yaml.Node) bool { return key.ShortTag() == "!!merge" }
