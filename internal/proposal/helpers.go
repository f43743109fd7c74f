package proposal

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/airlock/airlock/internal/content/markdown"
)

// helpers are a template's functions. Some replace Go's own, which fail on a
// missing value, or on comparing 2 with 1.5.
func helpers() template.FuncMap {
	return template.FuncMap{
		"list":  list,
		"table": table,
		"link": func(label, address any) string {
			return markdown.Link(firstText(show(label), show(address)), show(address))
		},
		"cell":  unlessBlank(markdown.Cell),
		"code":  unlessBlank(markdown.Code),
		"fence": unlessBlank(markdown.Block),
		"join":  func(separator string, values any) string { return join(elements(values), separator, show) },
		"default": func(fallback, value any) any {
			if show(value) == "" {
				return fallback
			}
			return value
		},

		"len":     length,
		"print":   blankMissing(fmt.Sprint),
		"println": blankMissing(fmt.Sprintln),
		"printf": func(format string, values ...any) string {
			return blankMissing(func(values ...any) string { return fmt.Sprintf(format, values...) })(values...)
		},
		"eq": func(a any, others ...any) bool {
			return slices.ContainsFunc(others, func(b any) bool { return compare(a, b) == 0 })
		},
		"ne": func(a, b any) bool { return compare(a, b) != 0 },
		"lt": func(a, b any) bool { return compare(a, b) < 0 },
		"le": func(a, b any) bool { return compare(a, b) <= 0 },
		"gt": func(a, b any) bool { return compare(a, b) > 0 },
		"ge": func(a, b any) bool { return compare(a, b) >= 0 },
	}
}

func unlessBlank(format func(string) string) func(any) string {
	return func(value any) string {
		if text := show(value); text != "" {
			return format(text)
		}
		return ""
	}
}

func list(values any) string {
	return join(elements(values), "\n", func(value any) string { return "- " + markdown.Inline(show(value)) })
}

// table takes a list of objects and its columns, each as "field" or "Heading=field".
func table(rows any, columns ...string) (string, error) {
	if len(columns) == 0 {
		return "", errors.New(`name the columns, as in table .rows "name" "New price=price"`)
	}
	if len(elements(rows)) == 0 {
		return "", nil
	}
	var headings, fields []string
	for _, column := range columns {
		heading, field := splitColumn(column)
		headings, fields = append(headings, heading), append(fields, field)
	}
	line := func(cells []string, text func(string) string) string {
		return "| " + join(cells, " | ", func(cell string) string { return markdown.Cell(text(cell)) }) + " |"
	}
	body := join(elements(rows), "\n", func(row any) string {
		object, ok := row.(map[string]any)
		if !ok {
			object = map[string]any{fields[0]: row}
		}
		return line(fields, func(field string) string { return show(object[field]) })
	})
	return line(headings, strings.TrimSpace) + "\n|" + strings.Repeat(" --- |", len(columns)) + "\n" + body + "\n", nil
}

func splitColumn(column string) (heading, field string) {
	heading, field, _ = strings.Cut(column, "=")
	return heading, cmp.Or(field, heading)
}

// join stops once it has more than a template may write.
func join[T any](values []T, separator string, format func(T) string) string {
	var out strings.Builder
	for i, value := range values {
		if out.Len() > maxRendered {
			break
		}
		if i > 0 {
			out.WriteString(separator)
		}
		out.WriteString(format(value))
	}
	return out.String()
}

// elements takes a single value as a list of one.
func elements(value any) []any {
	if values, ok := value.([]any); ok || show(value) == "" {
		return values
	}
	return []any{value}
}

func length(value any) int {
	if v := reflect.ValueOf(value); v.Kind() == reflect.Map || v.Kind() == reflect.String {
		return v.Len()
	}
	return len(elements(value))
}

// compare orders numbers by value, and all else by its text. Beside a number, a missing value is 0.
func compare(a, b any) int {
	_, aIsText := a.(string)
	_, bIsText := b.(string)
	x, errX := strconv.ParseFloat(cmp.Or(show(a), "0"), 64)
	y, errY := strconv.ParseFloat(cmp.Or(show(b), "0"), 64)
	if errX == nil && errY == nil && (!aIsText || !bIsText) {
		return cmp.Compare(x, y)
	}
	return cmp.Compare(show(a), show(b))
}

// show prints any JSON value for a person.
func show(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case string:
		return v
	case []any:
		return join(v, ", ", show)
	case map[string]any:
		return join(slices.Sorted(maps.Keys(v)), ", ", func(key string) string { return key + ": " + show(v[key]) })
	}
	return fmt.Sprint(value)
}

// templateValue copies decoded JSON for a template, where null is the same as missing.
func templateValue(value any) any {
	switch v := value.(type) {
	case json.Number:
		n, err := v.Float64()
		if err != nil || math.Abs(n) >= 1<<53 {
			return v // an ID, most likely: keep each digit
		}
		return number(n)
	case []any:
		values := make([]any, 0, len(v))
		for _, element := range v {
			if element != nil {
				values = append(values, templateValue(element))
			}
		}
		return values
	case map[string]any:
		fields := make(map[string]any, len(v))
		for name, field := range v {
			if field != nil {
				fields[name] = templateValue(field)
			}
		}
		return fields
	}
	return value
}

// number prints under %d as under %.2f, and never with an exponent unless asked.
type number float64

// Format implements [fmt.Formatter].
func (n number) Format(out fmt.State, verb rune) {
	switch {
	case strings.ContainsRune("eEfFgG", verb):
		_, _ = fmt.Fprintf(out, fmt.FormatString(out, verb), float64(n))
	case verb == 'd' && n == number(int64(n)):
		_, _ = fmt.Fprintf(out, fmt.FormatString(out, verb), int64(n))
	default:
		_, _ = fmt.Fprintf(out, fmt.FormatString(out, 's'), strconv.FormatFloat(float64(n), 'f', -1, 64))
	}
}

// missing prints nothing under any verb.
type missing struct{}

// Format implements [fmt.Formatter].
func (missing) Format(fmt.State, rune) {}

func blankMissing(sprint func(...any) string) func(...any) string {
	return func(values ...any) string {
		for i, value := range values {
			if value == nil {
				values[i] = missing{}
			}
		}
		return sprint(values...)
	}
}
