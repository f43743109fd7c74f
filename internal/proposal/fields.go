package proposal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/airlock/airlock/internal/policy"
)

// fieldPath leads from the result to a value, as [policy.Schema.Forbids] takes
// it. It is nil where a template's text does not show which value is meant.
type fieldPath []string

func (p fieldPath) then(steps ...string) fieldPath {
	if p == nil {
		return nil
	}
	return append(slices.Clip(p), steps...)
}

// checkFields fails on a field that no result can have. A missing field prints
// nothing, so a misspelt one would go unseen.
func (t *textTemplate) checkFields(schema *policy.Schema) error {
	var paths fieldPaths
	paths.inNode(t.parsed.Root, fieldPath{})
	for _, path := range paths {
		isGiven := len(path) == 0 || slices.Contains([]string{"title", "body", "result"}, path[0])
		if !isGiven && schema.Forbids(path) {
			return fmt.Errorf("%s uses .%s, which %s does not allow; correct the name, or add the field to the schema",
				t.parsed.Name(), strings.Join(path, "."), schema.Path)
		}
	}
	return nil
}

// fieldPaths collects the values that a template reads.
type fieldPaths []fieldPath

// inNode returns the path of the node's own value.
func (paths *fieldPaths) inNode(node parse.Node, dot fieldPath) (value fieldPath) {
	switch n := node.(type) {
	case *parse.ListNode:
		for _, child := range cmp.Or(n, &parse.ListNode{}).Nodes {
			paths.inNode(child, dot)
		}
	case *parse.ActionNode:
		paths.inNode(n.Pipe, dot)
	case *parse.IfNode:
		paths.inNode(n.Pipe, dot)
		paths.inBranch(n.BranchNode, dot, dot)
	case *parse.WithNode:
		paths.inBranch(n.BranchNode, paths.inNode(n.Pipe, dot), dot)
	case *parse.RangeNode:
		paths.inBranch(n.BranchNode, paths.inNode(n.Pipe, dot).then(policy.EachElement), dot)
	case *parse.PipeNode:
		for _, command := range n.Cmds {
			value = paths.inCommand(command, dot)
		}
	case *parse.FieldNode:
		value = dot.then(n.Ident...)
	case *parse.VariableNode:
		if n.Ident[0] == "$" {
			value = fieldPath{}.then(n.Ident[1:]...)
		}
	}
	*paths = append(*paths, value)
	return value
}

func (paths *fieldPaths) inBranch(branch parse.BranchNode, inside, outside fieldPath) {
	paths.inNode(branch.List, inside)
	paths.inNode(branch.ElseList, outside)
}

func (paths *fieldPaths) inCommand(command *parse.CommandNode, dot fieldPath) fieldPath {
	var values []fieldPath
	for _, arg := range command.Args {
		values = append(values, paths.inNode(arg, dot))
		if column, isText := arg.(*parse.StringNode); isText && command.Args[0].String() == "table" {
			_, field := splitColumn(column.Text)
			*paths = append(*paths, values[1].then(policy.EachElement, field))
		}
	}
	return values[0]
}
