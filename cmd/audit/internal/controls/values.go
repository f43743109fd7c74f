package controls

import (
	"maps"
	"reflect"
	"slices"
	"strings"
)

// value is one control of a [Settings], under its dotted key.
type value struct {
	key   string
	shown any // a bool, an int, a string or a sorted []string
	exact bool
}

func (v value) equals(other value) bool {
	if text, isText := v.shown.(string); isText && !v.exact {
		return strings.EqualFold(text, other.shown.(string))
	}
	return reflect.DeepEqual(v.shown, other.shown)
}

// values lists the controls that are set, in the file's order.
func (s *Settings) values() []value { return flatten("", reflect.ValueOf(*s)) }

func flatten(prefix string, section reflect.Value) (values []value) {
	for field, content := range section.Fields() {
		key, exact := prefix+keyOf(field), field.Tag.Get("case") == "exact"
		if content.Kind() == reflect.Struct {
			values = append(values, flatten(key+".", content)...)
			continue
		}
		if content.IsNil() {
			continue
		}
		// GitHub ignores case in every name but a branch's and a check's.
		fold := strings.ToLower
		if exact {
			fold = strings.Clone
		}
		switch set := content.Elem().Interface().(type) {
		case bool, int:
			values = append(values, value{key, set, exact})
		case []string:
			values = append(values, value{key, sortedSet(set, fold), exact})
		case []Webhook:
			values = append(values, value{key, sorted(set, Webhook.String), exact}) // a second, like webhook is a difference
		case map[string]Environment:
			names := slices.Sorted(maps.Keys(set))
			values = append(values, value{key, sortedSet(names, fold), exact})
			for _, name := range names {
				values = append(values, flatten(key+"."+fold(name)+".", reflect.ValueOf(set[name]))...)
			}
		default:
			values = append(values, value{key, content.Elem().String(), exact})
		}
	}
	return values
}

func keyOf(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
	return name
}

// sorted is never nil, so that an empty list is not taken for an unset one.
func sorted[T any](items []T, text func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	slices.Sort(texts)
	return texts
}

func sortedSet[T any](items []T, text func(T) string) []string {
	return slices.Compact(sorted(items, text))
}

// within reports whether key is section, or a key inside it.
func within(key, section string) bool { return key == section || strings.HasPrefix(key, section+".") }
