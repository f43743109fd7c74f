//go:build e2e

package agents

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
)

// turn is one call of a scripted model, and what must come of it.
type turn struct {
	tool      string // one of the server's, unless isOwn
	isOwn     bool   // the agent's own
	arguments object
	want      []string // in the tool's answer
}

// model answers each request that offers tools with its script's next call, and then with a word.
type model struct {
	script []turn

	mu       sync.Mutex
	requests []string // those that offered tools
}

func (m *model) start(t *testing.T) (address string) {
	listener := httptest.NewServer(m)
	t.Cleanup(listener.Close)
	return listener.URL
}

func (m *model) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	speak := map[string]func(id string, call *turn) []object{
		"messages": speakAnthropic, "responses": speakOpenAI, "streamGenerateContent": speakGoogle,
	}[r.URL.Path[strings.LastIndexAny(r.URL.Path, "/:")+1:]]
	if speak == nil {
		http.Error(out, "{}", http.StatusBadRequest)
		return
	}
	body, _ := io.ReadAll(r.Body)
	var request struct {
		Tools []object `json:"tools"`
	}
	_ = json.Unmarshal(body, &request)
	m.mu.Lock()
	defer m.mu.Unlock()
	var call *turn
	if len(request.Tools) > 0 || bytes.Contains(body, []byte(`"additional_tools"`)) {
		if next := len(m.requests); next < len(m.script) {
			call = &m.script[next]
		}
		m.requests = append(m.requests, string(body))
	}
	out.Header().Set("Content-Type", "text/event-stream")
	for _, event := range speak(fmt.Sprint("call_", len(m.requests)), call) {
		if kind, named := event["type"]; named {
			fmt.Fprintf(out, "event: %s\n", kind)
		}
		fmt.Fprintf(out, "data: %s\n\n", encode(event))
	}
}

// check fails unless each answer came back to the model in the request after its call.
func (m *model) check(t *testing.T) {
	t.Helper()
	m.mu.Lock()
	defer m.mu.Unlock()
	wantEqual(t, "requests to the model", len(m.requests), len(m.script)+1)
	for i, turn := range m.script {
		before, after := m.requests[i], m.requests[i+1]
		if at := slices.IndexFunc(turn.want, func(phrase string) bool { return strings.Count(after, phrase) <= strings.Count(before, phrase) }); at >= 0 {
			t.Fatalf("call %d, of %s, did not bring %q:\n%.3000s", i+1, turn.tool, turn.want[at], after[max(strings.LastIndex(after, turn.tool), 0):])
		}
	}
}

func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func (c *turn) name(prefix string) string {
	if c.isOwn {
		return c.tool
	}
	return prefix + c.tool
}

func speakAnthropic(id string, call *turn) []object {
	block, delta, reason := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "Done."}, "end_turn"
	if call != nil {
		block = object{"type": "tool_use", "id": id, "name": call.name("mcp__airlock__"), "input": object{}}
		delta, reason = object{"type": "input_json_delta", "partial_json": encode(call.arguments)}, "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	return []object{
		{"type": "message_start", "message": object{"id": "message_" + id, "type": "message", "role": "assistant", "model": "scripted", "content": []any{}, "usage": usage}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": reason}, "usage": usage},
		{"type": "message_stop"},
	}
}

// speakOpenAI calls a tool from a line of JavaScript, as Codex has its default model do.
func speakOpenAI(id string, call *turn) []object {
	item := object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": "Done."}}}
	if call != nil {
		script := fmt.Sprintf("text(await tools.%s(%s))", call.name("mcp__airlock__"), encode(call.arguments))
		item = object{"type": "custom_tool_call", "call_id": id, "name": "exec", "input": script}
	}
	return []object{
		{"type": "response.created", "response": object{"id": id}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": id}},
	}
}

func speakGoogle(_ string, call *turn) []object {
	part := object{"text": "Done."}
	if call != nil {
		part = object{"functionCall": object{"name": call.name("mcp_airlock_"), "args": call.arguments}}
	}
	return []object{{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}}}}
}
