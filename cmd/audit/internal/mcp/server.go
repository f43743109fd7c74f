// Package mcp serves an agent's tools over the Model Context Protocol. They read
// the brief and record in it, and need no token, no environment and no network.
package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/airlock/airlock/cmd/audit/internal/brief"
	"github.com/airlock/airlock/cmd/audit/internal/scaffold"
	"github.com/airlock/airlock/internal/proposal"
	"github.com/airlock/airlock/internal/report"
)

// pageBytes stays below the size at which the agents cut a tool's answer.
const pageBytes = 24 << 10

// Server is the tools for one brief.
type Server struct {
	Brief   *brief.Brief
	Context proposal.Context
	// Check audits the checkout with what has been recorded, and writes nothing.
	Check func(context.Context) (report.Report, error)

	recording, checking sync.Mutex
}

// tool is one tool. An error from call is the answer to a bad call, which the model reads.
type tool struct {
	name, description string
	schema            object
	onlyReads         bool
	call              func(ctx context.Context, arguments jsontext.Value) (string, error)
}

type object = map[string]any

// Serve answers until its input ends.
func (s *Server) Serve(ctx context.Context, version string, in io.Reader, out io.Writer) error {
	server := sdk.NewServer(&sdk.Implementation{Name: scaffold.ServerName, Version: version}, &sdk.ServerOptions{
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
	for _, t := range append(s.readingTools(), s.recordingTools()...) {
		hints := &sdk.ToolAnnotations{ReadOnlyHint: t.onlyReads, IdempotentHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)}
		server.AddTool(&sdk.Tool{Name: t.name, Description: t.description, InputSchema: t.schema, Annotations: hints}, s.handler(t))
	}
	err := server.Run(ctx, &sdk.IOTransport{Reader: io.NopCloser(in), Writer: unclosed{out}})
	if errors.Is(err, context.Canceled) { // by a signal, which is how an agent stops its servers
		return nil
	}
	return err
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

func (s *Server) handler(t tool) sdk.ToolHandler {
	return func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		arguments := jsontext.Value(request.Params.Arguments)
		if len(arguments) == 0 || arguments.Kind() == 'n' {
			arguments = jsontext.Value("{}")
		}
		text, err := t.call(ctx, arguments)
		if err != nil {
			text = s.Context.Secrets.Redact(err.Error())
		}
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}, IsError: err != nil}, nil
	}
}

func schemaOf(fields ...proposal.Field) object {
	properties, required := object{}, []string{}
	for _, field := range fields {
		property := object{"type": field.Type, "description": field.Purpose}
		if field.Type == proposal.List {
			property["items"] = object{"type": proposal.Text}
		}
		properties[field.Name] = property
		if field.Required {
			required = append(required, field.Name)
		}
	}
	return object{"type": "object", "properties": properties, "required": required}
}

func (s *Server) readingTools() []tool {
	page := proposal.Field{Name: "page", Type: proposal.Number, Purpose: "Which page of a long answer, from 1."}
	path := proposal.Field{Name: "path", Type: proposal.Text, Purpose: "One changed file. All of them by default."}
	return []tool{
		{"get_task", "Read your contract and the request: the issue or pull request, its comments and review threads, and the logs of a failed run. Call it first.",
			schemaOf(page), true, paged(s.task)},
		{"get_diff", "Read the pull request's diff. Each line has its number in the old file and in the new one.",
			schemaOf(path, page), true, paged(s.diff)},
		{"check", "Judge your edits and all that you have recorded, as will be done when you stop. Each finding comes with its fix.",
			schemaOf(), true, s.check},
	}
}

func (s *Server) task(string) (string, error) {
	contract, err := scaffold.Contract{Policy: s.Brief.Policy, HasServer: true}.Prompt()
	if err != nil {
		return "", err
	}
	request, err := s.Brief.Read(brief.RequestFile)
	return contract + "\n" + request, err
}

func (s *Server) diff(path string) (string, error) {
	if !s.Brief.IsPull {
		return "", errors.New("this run is about no pull request, so there is no diff; get_task has the request")
	}
	text, err := s.Brief.Read(brief.DiffFile)
	if err != nil || path == "" {
		return text, err
	}
	file, found := s.Brief.Diff.File(strings.TrimPrefix(path, "./"))
	if !found || file.Bytes.Last > len(text) {
		return "", fmt.Errorf("the diff does not have %.300q; get_task lists its files", path)
	}
	return text[file.Bytes.First:file.Bytes.Last], nil
}

// paged answers with one page of a text, and says how to get the next.
func paged(read func(path string) (string, error)) func(context.Context, jsontext.Value) (string, error) {
	return func(_ context.Context, arguments jsontext.Value) (string, error) {
		var asked struct {
			Path string `json:"path"`
			Page int    `json:"page"`
		}
		if json.Unmarshal(arguments, &asked) != nil {
			return "", errors.New("give page as a whole number, and path as text")
		}
		text, err := read(asked.Path)
		pages, number := splitPages(text), max(asked.Page, 1)
		switch {
		case err != nil:
			return "", err
		case number > len(pages):
			return "", fmt.Errorf("the last page is %d", len(pages))
		case number < len(pages):
			return fmt.Sprintf("%s\n[This is page %d of %d. For more, call again with page %d.]", pages[number-1], number, len(pages), number+1), nil
		}
		return pages[number-1], nil
	}
}

// splitPages cuts only between lines, so that no line loses its mark.
func splitPages(text string) []string {
	var pages []string
	start, end := 0, 0
	for line := range strings.Lines(text) {
		if end > start && end-start+len(line) > pageBytes {
			pages, start = append(pages, text[start:end]), end
		}
		end += len(line)
	}
	return append(pages, text[start:])
}

func (s *Server) check(ctx context.Context, _ jsontext.Value) (string, error) {
	s.checking.Lock()
	defer s.checking.Unlock()
	r, err := s.Check(ctx)
	if err != nil {
		return "", fmt.Errorf("the check could not finish: %w", err)
	}
	r.Digest = ""
	text := r.Redacted(s.Context.Secrets.Redact).Text()
	if r.Refused() {
		return "", errors.New(text)
	}
	return text, nil
}
