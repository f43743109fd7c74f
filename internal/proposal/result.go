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

// readResult reads the result, and holds it to the policy's schema.
func (c *checker) readResult(text string) {
	at, schema := c.resultPlace(), c.policy.Result.Schema
	if !c.fits(at, text) {
		c.result.broken = true
		return
	}
	c.findSecrets(at, text)
	if text = firstText(unfence(strings.TrimPrefix(text, "\ufeff"))); text != "" {
		value, ok := c.readJSON(at.onLine(1), text, "have the agent give one JSON value and nothing else; prose goes in --body-file")
		c.result = result{value, !ok}
	}
	if c.result.given() {
		c.plan.Result = strings.TrimSpace(text) + "\n"
	}

	switch {
	case schema == nil || c.result.broken:
	case c.result.given():
		violations, failure := schema.Validate(c.result.value, c.Budget)
		if failure != nil {
			c.refuse(at, "have the agent give a smaller result, or simplify "+schema.Path, "cannot be checked against its schema: %v", failure)
		}
		for _, v := range violations {
			message := v.Message
			if c.leaked { // it may quote the value
				message = "not what the schema asks for"
			}
			c.refuse(at, "give the agent "+schema.Path+" as the schema of its output",
				"fails its schema at %s: %.300s", cmp.Or(v.Pointer, "the top"), message)
		}
	case c.HasChange && !c.StillWorking:
		c.refuse(place{rule: at.rule}, "pass the agent's structured output as --result, or remove result.schema",
			"files changed, but the agent gave no result to check against %s", schema.Path)
	}
}
