package proposal

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Entry is one proposal as the agent wrote it. Reading a field takes it out,
// so that those left over can be reported.
type Entry struct {
	*checker
	kind   string
	place  place
	fields map[string]any
}

// planEntries holds each entry to its row of the table.
func (c *checker) planEntries(entries []Entry) {
	counts := map[string]int{}
	for _, e := range entries {
		at := slices.IndexFunc(Kinds, func(k Kind) bool { return k.Type == e.kind })
		if at < 0 {
			allowed := join(Allowed(c.policy), ", ", func(k Kind) string { return k.Type })
			e.fail("this policy allows "+allowed, "%s is not a type of proposal", c.quoted(e.kind))
			continue
		}
		counts[e.kind] += e.planAs(Kinds[at], counts[e.kind])
	}
}

// planAs adds an entry's posts to the plan, and returns how much of its kind's cap they take.
func (e Entry) planAs(kind Kind, taken int) int {
	grant := kind.Grant(e.policy)
	if grant.Max == 0 {
		e.fail("add `"+kind.Enable+"` to the policy, or tell the agent not to", "the policy does not allow %s", e.kind)
		return 0
	}
	e.requireFields(kind)
	posts := kind.Read(e)
	e.reportUnread()
	if kind.NeedsChange && !e.HasChange && !e.StillWorking {
		e.notice(e.place, "if the agent meant to edit files, see its log", "%s has no effect, since no file changed", e.kind)
	}

	count := len(posts)
	if kind.Output == "" {
		count = 1
	}
	switch {
	case taken+count <= grant.Max:
		e.addPosts(kind, posts...)
	case kind.NeedsChange:
		e.fail("have the agent describe all its changes in one", "a run makes one commit, so it takes one %s", e.kind)
	case kind.Cap == "":
		e.fail("have the agent say it all in one", "a run takes one %s", e.kind)
	default:
		e.fail("raise "+kind.Cap+", or tell the agent the limit", "this is %s number %d, and the policy allows %d", e.kind, taken+count, grant.Max)
	}
	return count
}

func (c *checker) addPosts(kind Kind, posts ...Post) {
	for _, post := range posts {
		c.plan.Posts = append(c.plan.Posts, Planned{post, kind.Output, bool(kind.Grant(c.policy).Approval)})
	}
}

func (e Entry) fail(hint, format string, args ...any) { e.refuse(e.place, hint, format, args...) }

// requireFields reports the required fields that are absent or blank.
func (e Entry) requireFields(kind Kind) {
	required := slices.DeleteFunc(slices.Clone(kind.Fields), func(f Field) bool { return !f.Required })
	for _, field := range required {
		value := e.fields[field.Name]
		if _, isText := value.(string); value == nil || isText && firstText(value) == "" {
			e.fail("give it "+join(required, ", ", func(f Field) string { return f.Name }), "%s has no %s", e.kind, field.Name)
		}
	}
}

func (e Entry) take(name string) any {
	value := e.fields[name]
	delete(e.fields, name)
	return value
}

// text reads a field as it is written. It is "" if left out.
func (e Entry) text(name string) string {
	switch value := e.take(name).(type) {
	case nil, string:
		return firstText(value)
	case json.Number:
		return value.String()
	}
	e.fail("write it as a JSON string", "the %s of %s is not text", name, e.kind)
	return ""
}

// Markdown reads a field, and makes it inert.
func (e Entry) Markdown(name string) string {
	return e.clean(e.place, page{text: e.text(name)}, e.options(maxPost))
}

// number reads a whole number from 1 to most, also from a string. It is 0 if left out.
func (e Entry) number(name string, most int64, hint string) int64 {
	text := strings.TrimSpace(show(e.take(name)))
	n, err := strconv.ParseInt(strings.TrimSuffix(text, ".0"), 10, 64)
	if text != "" && (err != nil || n < 1 || n > most) {
		e.fail(hint, "the %s of %s is not a whole number from 1", name, e.kind)
		return 0
	}
	return n
}

// reportUnread names the fields that nothing has read.
func (e Entry) reportUnread() {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(e.fields)) {
		if e.fields[name] != nil && len(names) < 20 {
			names = append(names, e.quoted(name))
		}
	}
	if len(names) > 0 {
		e.notice(e.place, "only the policy and the workflow say where and how to post", "ignored in %s: %s", e.kind, strings.Join(names, ", "))
	}
}
