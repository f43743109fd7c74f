// Audit judges an agent's work against a policy, and writes the handoff that publish takes.
package main

import (
	"os"

	"github.com/airlock/airlock/internal/cli"
)

var commands = []cli.Command{
	auditCommand,
	prepareCommand,
	mcpCommand,
	verifyCommand,
	workflowCommand,
	controlsCommand,
	initCommand,
	promptCommand,
	ledgerCommand,
}

func main() { os.Exit(cli.Main("audit", commands...)) }
