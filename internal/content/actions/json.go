package actions

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/airlock/airlock/internal/content/document"
	"github.com/airlock/airlock/internal/content/shell"
)

// ReadJSON reads a value with its expressions masked, and gives nil unless it is valid and of that kind.
func ReadJSON(text string, kind document.Kind) *document.Node {
	roots, failure := document.Read(document.JSON, []byte(Mask(text)), maxDepth, nil)
	if failure != nil || roots[0].Kind != kind || len(roots[0].Duplicates()) > 0 {
		return nil
	}
	return roots[0]
}

// wordAt takes a value from the text that it was read from, in which expressions are not masked.
func wordAt(n *document.Node, source string) shell.Word {
	if !n.IsScalar() {
		bracket := source[n.Offset : n.Offset+1]
		return shell.Word{Raw: bracket, Text: bracket, Offset: n.Offset}
	}
	w := shell.Word{Raw: source[n.Offset:n.End], Text: n.Text, Offset: n.Offset}
	if HasExpression(w.Raw) {
		w.Text = strings.Trim(w.Raw, `"`)
	}
	return w
}

// readJSONArguments reads an input that gives its flags as a list of strings.
func (a *Agent) readJSONArguments(input Setting) {
	source := input.from.Value
	list := ReadJSON(source, document.List)
	if list == nil || slices.ContainsFunc(list.Items, func(item *document.Node) bool { return item.Kind != document.String }) {
		input.Role = Unreadable
		a.add(input)
		return
	}
	var words []shell.Word
	for _, item := range list.Items {
		words = append(words, wordAt(item, source))
	}
	a.readArguments(words, input.from)
}

// readJSONSettings adds each member of a JSON object as a setting of its own.
func (a *Agent) readJSONSettings(holder Setting) {
	source := holder.Values[0]
	f := flattener{agent: a, holder: holder, source: source.Text}
	root := ReadJSON(source.Text, document.Mapping)
	if root == nil {
		holder.Role = Unreadable
	} else {
		f.addBelow("", root)
	}
	// Only an object that is written in place, as an input, can be compared member by member.
	if root == nil || holder.IsArgument || source.Text != strings.TrimSpace(source.Raw) {
		a.Settings = append(a.Settings, holder)
	}
	slices.SortStableFunc(f.settings, func(x, y Setting) int { return cmp.Compare(x.Name, y.Name) })
	a.Settings = append(a.Settings, f.settings...)
}

// A flattener names each value by its JSON pointer. A list of tools is one setting.
type flattener struct {
	agent    *Agent
	holder   Setting
	source   string
	settings []Setting
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

func (f *flattener) addBelow(pointer string, n *document.Node) {
	for i, item := range n.Items {
		f.add(pointer, strconv.Itoa(i), item)
	}
	for _, member := range n.Members {
		key := wordAt(member.Key, f.source).Text
		f.add(pointer, pointerEscapes.Replace(key), member.Value)
	}
}

func (f *flattener) add(parent, key string, n *document.Node) {
	if !f.agent.Step.Job.Workflow.meter.spend(len(parent) + len(key)) {
		return
	}
	pointer := parent + "/" + key
	s := Setting{Name: pointer, Role: f.agent.Roles[pointer], from: f.holder.from, offset: f.holder.offset + n.Offset}
	isList := slices.Contains(ToolLists, s.Role)
	if isList && n.Kind == document.List && !slices.ContainsFunc(n.Items, func(item *document.Node) bool { return !item.IsScalar() }) {
		for _, item := range n.Items {
			s.Values = append(s.Values, f.word(item))
		}
		f.settings = append(f.settings, s)
		return
	}
	s.Values = []shell.Word{f.word(n)}
	isExpression := n.Kind == document.Number && HasExpression(s.Values[0].Raw)
	if isList || isExpression && f.agent.hasRoleBelow(pointer) {
		s.Role = Unreadable
	}
	f.settings = append(f.settings, s)
	f.addBelow(pointer, n)
}

func (f *flattener) word(n *document.Node) shell.Word {
	w := wordAt(n, f.source)
	w.Offset += f.holder.offset
	return w
}

func (v *Vendor) hasRoleBelow(pointer string) bool {
	for name := range v.Roles {
		if strings.HasPrefix(name, pointer+"/") {
			return true
		}
	}
	return false
}
