package proposal

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// The types of proposal, as GitHub Agentic Workflows names them.
const (
	createPullRequest = "create_pull_request"
	pushToBranch      = "push_to_pull_request_branch"
	addComment        = "add_comment"
	createIssue       = "create_issue"
	reviewComment     = "create_pull_request_review_comment"
	noop              = "noop"
	missingTool       = "missing_tool"
	missingData       = "missing_data"
	reportIncomplete  = "report_incomplete"
)

// request is one line of the proposals. Reading a field takes it out, so that
// those left over can be reported.
type request struct {
	*checker
	kind   string
	line   int
	fields map[string]any
}

func (h *checker) readRequests(text string) []request {
	const form = `write each proposal as one JSON object on one line, like {"type":"noop","message":"nothing to do"}`
	from := h.proposalsSource()
	if !h.fits(from, text) {
		return nil
	}
	h.findSecrets(from, text)
	if whole := strings.TrimSpace(text); strings.Contains(whole, "\n") && jsontext.Value(whole).IsValid() {
		h.refuse(from, 1, form, "is one JSON value over several lines")
		return nil
	}
	var requests []request
	number := 0
	for line := range strings.Lines(text) {
		number++
		// Files that were joined have a byte order mark each.
		if line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")); line == "" {
			continue
		}
		if len(requests) == MaxProposals {
			h.refuse(from, number, "have the agent propose less", "has more than %d proposals", MaxProposals)
			break
		}
		value, ok := h.readJSON(from, number, line, form)
		fields, _ := value.(map[string]any)
		kind := strings.ToLower(strings.ReplaceAll(strings.TrimSpace(firstText(fields["type"])), "-", "_"))
		if ok && kind == "" {
			h.refuse(from, number, form, "is not an object with a type")
		}
		delete(fields, "type")
		requests = append(requests, request{h, kind, number, fields})
	}
	return slices.DeleteFunc(requests, func(r request) bool { return r.kind == "" })
}

func (r request) fail(hint, format string, args ...any) {
	r.refuse(r.proposalsSource(), r.line, hint, format, args...)
}

func (r request) take(name string) any {
	value := r.fields[name]
	delete(r.fields, name)
	return value
}

// text reads a field that may be left out.
func (r request) text(name string) string {
	switch value := r.take(name).(type) {
	case nil, string:
		return firstText(value)
	case json.Number:
		return value.String()
	}
	r.fail("write it as a JSON string", "the %s of %s is not text", name, r.kind)
	return ""
}

// require reports the fields that are absent or blank.
func (r request) require(names ...string) {
	for _, name := range names {
		value := r.fields[name]
		if _, isText := value.(string); value == nil || isText && firstText(value) == "" {
			r.fail("give it "+strings.Join(names, ", "), "%s has no %s", r.kind, name)
		}
	}
}

// lineNumber reads a number, also from a string. It is 0 if left out.
func (r request) lineNumber(name string) int {
	text := strings.TrimSpace(firstText(show(r.take(name))))
	n, err := strconv.ParseFloat(text, 64)
	if text != "" && (err != nil || n < 1 || n > math.MaxInt32 || n != math.Trunc(n) || strings.Count(text, ".") == 1 && !strings.HasSuffix(text, ".0")) {
		r.fail("write one line's number, like 42; a range starts at start_line and ends at line", "the %s of %s is not a whole number from 1", name, r.kind)
		return 0
	}
	return int(n)
}

// labels returns the policy's own labels, and those of the agent's that it allows.
func (r request) labels(section string, always, allowed []string) []string {
	var asked []any
	switch value := r.take("labels").(type) {
	case []any:
		asked = value
	default:
		for name := range strings.SplitSeq(show(value), ",") {
			asked = append(asked, name)
		}
	}
	labels, known := slices.Clone(always), slices.Concat(always, allowed)
	for _, value := range asked {
		name := strings.TrimSpace(show(value))
		switch i := slices.IndexFunc(known, func(label string) bool { return strings.EqualFold(label, name) }); {
		case i < 0 && name != "":
			r.notice(r.proposalsSource(), r.line, "to let the agent choose it, list it under "+section+".allowed-labels", "the label %s is left out", r.quoted(name))
		case i >= 0 && !slices.Contains(labels, known[i]):
			labels = append(labels, known[i])
		}
	}
	return labels
}

// ignoreRest reports the fields that nothing has read.
func (r request) ignoreRest() {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(r.fields)) {
		if r.fields[name] != nil && len(names) < 20 {
			names = append(names, r.quoted(name))
		}
	}
	if len(names) > 0 {
		r.notice(r.proposalsSource(), r.line, "only the policy and the workflow say where and how to post", "ignored in %s: %s", r.kind, strings.Join(names, ", "))
	}
}

// quoted puts an agent's word in a finding. Redaction would miss a secret that is cut or disguised.
func (h *checker) quoted(word string) string {
	if h.leaked || len(word) > 100 {
		return `"…"`
	}
	return strconv.Quote(word)
}
