package main

import (
	"io"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/airlock/airlock/cmd/audit/internal/brief"
	"github.com/airlock/airlock/cmd/audit/internal/scaffold"
	"github.com/airlock/airlock/internal/cli"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/testrig/madeup"
)

func TestANewKindIsInTheContractAndAmongTheTools(t *testing.T) {
	madeup.Add(t)
	b := brief.Brief{Subject: 1, Dir: t.TempDir(), PolicyPath: policy.DefaultPath}
	if err := b.LoadPolicy(func(string) ([]byte, error) { return []byte("comment:"), nil }, "the test"); err != nil {
		t.Fatal(err)
	}
	if err := b.Save("", ""); err != nil {
		t.Fatal(err)
	}
	const terms = ": Send a postcard to the maintainers. A run takes at most 2. It waits for a person's approval."
	contract, err := scaffold.Contract{Policy: b.Policy, Proposals: "out.jsonl"}.Prompt()
	if err != nil || !strings.Contains(contract, "`{\"type\": \"send_postcard\", \"greeting\": \"…\"}`"+terms) {
		t.Errorf("%v\n%s", err, contract)
	}

	stdin, toServer := io.Pipe()
	fromServer, stdout := io.Pipe()
	go func() {
		defer stdout.Close()
		cli.Run(t.Context(), cli.Process{Args: []string{"mcp", "--brief", b.Dir}, Stdin: stdin, Stdout: stdout, Stderr: io.Discard}, "audit", commands...)
	}()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.IOTransport{Reader: fromServer, Writer: toServer}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	for _, call := range []struct{ tool, greeting, want string }{
		{"get_task", "", "`send_postcard`" + terms},
		{"send_postcard", "", "has no greeting"},
		{"send_postcard", "Hello", "Recorded"},
		{"send_postcard", "Good day", "Recorded"},
		{"send_postcard", "Farewell", "the policy allows 2"},
	} {
		result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: call.tool, Arguments: map[string]string{"greeting": call.greeting}})
		if err != nil {
			t.Fatal(err)
		}
		if answer := result.Content[0].(*sdk.TextContent).Text; !strings.Contains(answer, call.want) {
			t.Errorf("%v: %s", call, answer)
		}
	}
}
