package document

import (
	"bytes"
	"cmp"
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

func loadTOML(data []byte, meter *Meter) (map[string]any, *Error) {
	if failure := chargeTOML(data, meter); failure != nil {
		return nil, failure
	}
	table := map[string]any{}
	err := toml.Unmarshal(data, &table)
	if err == nil {
		return table, nil
	}
	failure := &Error{Message: strings.TrimPrefix(err.Error(), "toml: ")}
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		failure.Line, _ = located.Position()
	}
	return nil, failure
}

func chargeTOML(data []byte, meter *Meter) *Error {
	steps := len(data) / tomlBytesPerStep
	for _, mark := range []byte(",=[{") {
		steps += tomlMarkSteps * bytes.Count(data, []byte{mark})
	}
	// A dot may start a table, but most are in versions and addresses.
	steps += tomlMarkSteps / 2 * bytes.Count(data, []byte("."))
	if failure := meter.Spend(steps); failure != nil {
		return failure
	}
	var parser unstable.Parser
	parser.Reset(data)
	keys := tomlKeys{numbers: map[tomlKey]int{}, below: map[int]int{}, meter: meter}
	table := 0
	for keys.failure == nil && parser.NextExpression() {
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
	return keys.failure
}

// tomlKeys charges for the library's searches. A new table of an array takes the last one's keys out of sight.
type tomlKeys struct {
	numbers map[tomlKey]int // from 1; the tables of one array share theirs
	below   map[int]int     // how many keys and tables a key's latest value holds
	inSight int
	meter   *Meter
	failure *Error
}

type tomlKey struct {
	parent int
	name   string
}

func (k *tomlKeys) search(keys int) {
	k.failure = cmp.Or(k.failure, k.meter.Spend(keys/tomlKeysPerStep))
}

// add returns the number of a table's or a value's key.
func (k *tomlKeys) add(parent int, node *unstable.Node) int {
	for names := node.Key(); k.failure == nil && names.Next(); {
		key := tomlKey{parent: parent, name: string(names.Node().Data)}
		if k.numbers[key] == 0 {
			k.numbers[key] = len(k.numbers) + 1
			k.inSight++
		}
		parent = k.numbers[key]
		k.search(k.inSight)
	}
	return parent
}

// addInline takes a value. An inline table's keys are searched for only among what it holds.
func (k *tomlKeys) addInline(value *unstable.Node) {
	start := k.inSight
	for children := value.Children(); k.failure == nil && children.Next(); {
		child := children.Node()
		switch child.Kind {
		case unstable.KeyValue:
			for names := child.Key(); names.Next(); {
				k.inSight++
				k.search(k.inSight - start)
			}
			child = child.Value()
		case unstable.InlineTable:
			k.inSight++
		}
		k.addInline(child)
	}
}

func readTOML(data []byte, maxDepth int, meter *Meter) ([]*Node, *Error) {
	table, failure := loadTOML(data, meter)
	if failure != nil {
		return nil, failure
	}
	e := expander{maxDepth: maxDepth, meter: meter}
	root, failure := e.fromTOML(table, 1)
	if failure != nil {
		return nil, failure
	}
	return []*Node{root}, nil
}

var tomlFloats = strings.NewReplacer("Inf", ".inf", "NaN", ".nan")

func (e *expander) fromTOML(value any, depth int) (*Node, *Error) {
	if failure := e.meter.Spend(2 * valueSteps); failure != nil { // with its key
		return nil, failure
	}
	switch v := value.(type) {
	case string:
		return &Node{Kind: String, Text: v}, nil
	case bool:
		return &Node{Kind: Bool, Text: fmt.Sprint(v)}, nil
	case int64, float64:
		return &Node{Kind: Number, Text: tomlFloats.Replace(fmt.Sprint(v))}, nil
	case encoding.TextMarshaler:
		date, _ := v.MarshalText() // it was read from text
		return &Node{Kind: String, Text: string(date)}, nil
	}
	if depth > e.maxDepth {
		return nil, tooDeep(0, e.maxDepth)
	}
	n := &Node{Kind: List}
	items, _ := value.([]any)
	for _, item := range items {
		child, failure := e.fromTOML(item, depth+1)
		if failure != nil {
			return nil, failure
		}
		n.Items = append(n.Items, child)
	}
	table, isTable := value.(map[string]any)
	if isTable {
		n.Kind = Mapping
	}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		child, failure := e.fromTOML(table[key], depth+1)
		if failure != nil {
			return nil, failure
		}
		n.Members = append(n.Members, Member{Key: &Node{Kind: String, Text: key}, Value: child})
	}
	return n, nil
}
