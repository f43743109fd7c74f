package document

import (
	"bytes"
	"encoding"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

const (
	tomlBytesPerStep = 4
	tomlMarkSteps    = 12 // for each mark that may start a value, also inside a string
	tomlKeysPerStep  = 24 // the library searches all the keys in sight for each one that it reads
)

func (r reader) loadTOML(data []byte) map[string]any {
	table := map[string]any{}
	if r.chargeTOML(data) != nil {
		return nil
	}
	if err := toml.Unmarshal(data, &table); err != nil {
		r.Fail(&Error{Message: strings.TrimPrefix(err.Error(), "toml: ")})
		if located, ok := errors.AsType[*toml.DecodeError](err); ok {
			r.Failure.Line, _ = located.Position()
		}
	}
	return table
}

func (r reader) chargeTOML(data []byte) *Error {
	steps := len(data) / tomlBytesPerStep
	for _, mark := range []byte(",=[{") {
		steps += tomlMarkSteps * bytes.Count(data, []byte{mark})
	}
	// A dot may start a table, but most are in versions and addresses.
	steps += tomlMarkSteps / 2 * bytes.Count(data, []byte("."))
	r.Spend(steps)
	var parser unstable.Parser
	parser.Reset(data)
	keys := tomlKeys{numbers: map[tomlKey]int{}, below: map[int]int{}, Meter: r.Meter}
	table := 0
	for r.Failure == nil && parser.NextExpression() {
		node := parser.Expression()
		if node.Kind != unstable.KeyValue {
			table = keys.add(0, node)
			continue
		}
		key := keys.add(table, node)
		keys.inSight -= keys.below[key]
		before := keys.inSight
		keys.addInline(node.Value())
		keys.below[key] = keys.inSight - before
	}
	return r.Failure
}

// tomlKeys charges for the library's searches. A new table of an array takes the last one's keys out of sight.
type tomlKeys struct {
	*Meter
	numbers map[tomlKey]int // from 1; the tables of one array share theirs
	below   map[int]int     // how many keys and tables a key's latest value holds
	inSight int
}

type tomlKey struct {
	parent int
	name   string
}

// add returns the number of a table's or a value's key.
func (k *tomlKeys) add(parent int, node *unstable.Node) int {
	for names := node.Key(); k.Failure == nil && names.Next(); {
		key := tomlKey{parent: parent, name: string(names.Node().Data)}
		if k.numbers[key] == 0 {
			k.numbers[key] = len(k.numbers) + 1
			k.inSight++
		}
		parent = k.numbers[key]
		k.Spend(k.inSight / tomlKeysPerStep)
	}
	return parent
}

// addInline takes a value. An inline table's keys are searched for only among what it holds.
func (k *tomlKeys) addInline(value *unstable.Node) {
	start := k.inSight
	for children := value.Children(); k.Failure == nil && children.Next(); {
		child := children.Node()
		switch child.Kind {
		case unstable.KeyValue:
			for names := child.Key(); names.Next(); {
				k.inSight++
				k.Spend((k.inSight - start) / tomlKeysPerStep)
			}
			child = child.Value()
		case unstable.InlineTable:
			k.inSight++
		}
		k.addInline(child)
	}
}

var tomlFloats = strings.NewReplacer("Inf", ".inf", "NaN", ".nan")

func (r reader) fromTOML(value any, depth int) *Node {
	if !r.Spend(2 * valueSteps) { // with its key
		return nil
	}
	switch v := value.(type) {
	case string:
		return &Node{Kind: String, Text: v}
	case bool:
		return &Node{Kind: Bool, Text: fmt.Sprint(v)}
	case encoding.TextMarshaler:
		date, _ := v.MarshalText() // it was read from text
		return &Node{Kind: String, Text: string(date)}
	case []any:
		n := &Node{Kind: List}
		r.nests(depth, 0)
		for _, item := range v {
			n.Items = append(n.Items, r.fromTOML(item, depth+1))
		}
		return n
	case map[string]any:
		n := &Node{Kind: Mapping}
		r.nests(depth, 0)
		for _, key := range slices.Sorted(maps.Keys(v)) {
			n.Members = append(n.Members, Member{Key: &Node{Kind: String, Text: key}, Value: r.fromTOML(v[key], depth+1)})
		}
		return n
	}
	return &Node{Kind: Number, Text: tomlFloats.Replace(fmt.Sprint(value))}
}
