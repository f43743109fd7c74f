//go:build unix

package main

import (
	"context"
	"fmt"
	"os/exec"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// timeServer times an agent's session with audit mcp, as the agent sees it.
func (b *bench) timeServer() {
	if !b.only.MatchString("`mcp`") {
		return
	}
	usual, large := b.timeSessions(1), b.timeSessions(10)
	fmt.Println("| `mcp` | Time | Time at 10× |\n|---|--:|--:|")
	for i, name := range []string{"Start, on a request of 2 kB", "A proposal of 2 kB", "`check`: 3 changed of 1,000 files"} {
		fmt.Printf("| %s | %s | %s |\n", name, &usual[i], &large[i])
	}
	fmt.Println()
}

func (b *bench) timeSessions(scale int) (steps [3]samples) {
	r := b.newRequest(postingPolicy, scale)
	defer r.close()
	generated(1000*scale, 4000)(b, r.checkout)
	r.base = r.checkout.Commit("Fill")
	r.checkout.Git("push", "-q", r.CloneURL(), "HEAD:refs/heads/main")
	r.editFiles(3 * scale)
	r.askOn(object{"number": r.OpenIssue("A wish", prose(r.random, 2000*scale))})

	for range b.turns {
		prepare := r.preparing()
		b.measure(&samples{}, 0, b.TempDir(), append(r.Env(), r.event...), prepare...)
		server := exec.Command(b.binary("audit"), "mcp", "--brief", prepare[len(prepare)-1], "--dir", r.checkout.Dir)
		server.Env = []string{}

		start := time.Now()
		session, err := sdk.NewClient(&sdk.Implementation{Name: "bench"}, nil).Connect(context.Background(), &sdk.CommandTransport{Command: server}, nil)
		b.Check(err)
		steps[0].add(start)
		b.timeTool(&steps[1], session, "add_comment", object{"body": prose(r.random, 2000*scale)})
		b.timeTool(&steps[2], session, "check", object{})
		b.Check(session.Close())
	}
	return steps
}

func (b *bench) timeTool(into *samples, session *sdk.ClientSession, name string, arguments object) {
	start := time.Now()
	result, err := session.CallTool(context.Background(), &sdk.CallToolParams{Name: name, Arguments: arguments})
	into.add(start)
	b.Check(err)
	if result.IsError {
		b.Fatalf("%s failed: %v", name, result.Content[0])
	}
}
