package proposal

import (
	"cmp"
	"strings"
)

// result is the agent's structured result. The zero value is none.
type result struct {
	value  any
	broken bool // given, but not readable
}

func (r result) given() bool { return r.value != nil }

func (r result) field(name string) any {
	object, _ := r.value.(map[string]any)
	return object[name]
}

// data is what a template sees: the result's fields, and the agent's title and body.
func (r result) data(title, body string) map[string]any {
	value := templateValue(r.value)
	data, ok := value.(map[string]any)
	if !ok {
		data = map[string]any{}
		if value != nil {
			data["result"] = value
		}
	}
	data["title"], data["body"] = title, body
	return data
}

func (h *checker) readResult(text string) result {
	from := h.resultSource()
	if !h.fits(from, text) {
		return result{broken: true}
	}
	if text = firstText(strings.TrimPrefix(text, "\ufeff")); text == "" {
		return result{}
	}
	h.findSecrets(from, text)
	value, ok := h.readJSON(from, 1, text, "have the agent give one JSON value and nothing else, not even a code fence; prose goes in --body-file")
	return result{value, !ok}
}

func (h *checker) checkResult(r result, hasChange bool) {
	schema := h.policy.Result.Schema
	switch {
	case schema == nil || r.broken:
	case r.given():
		for _, v := range schema.Check(r.value) {
			message := v.Message
			if h.leaked { // it may quote the value
				message = "not what the schema asks for"
			}
			h.refuse(h.resultSource(), 0, "give the agent "+schema.Path+" as the schema of its output",
				"fails its schema at %s: %.300s", cmp.Or(v.Pointer, "the top"), message)
		}
	case hasChange:
		h.refuse(source{rule: h.resultSource().rule}, 0, "pass the agent's structured output as --result, or remove result.schema",
			"files changed, but the agent gave no result to check against %s", schema.Path)
	}
}
