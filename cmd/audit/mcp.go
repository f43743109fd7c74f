package main

import (
	"context"
	"time"

	"github.com/airlock/airlock/cmd/audit/internal/brief"
	"github.com/airlock/airlock/cmd/audit/internal/mcp"
	"github.com/airlock/airlock/internal/cli"
	"github.com/airlock/airlock/internal/cli/runner"
	"github.com/airlock/airlock/internal/judge"
	"github.com/airlock/airlock/internal/report"
)

var mcpCommand = cli.Command{
	Name:    "mcp",
	Summary: "Serve the agent's tools for a brief, over standard input and output.",
	Define: func(flags *cli.Flags) cli.Action {
		var briefDir string
		o := auditOptions{sourceOptions: sourceOptions{Dir: "."}, AgentOutcome: judge.Success}
		flags.Text(&briefDir, "brief", "the `DIR` that audit prepare wrote")
		flags.Text(&o.Dir, "dir", "the checkout's `DIR`")

		return func(ctx context.Context, s *cli.Session) error {
			if briefDir == "" {
				return report.Usagef("--brief is required; give it the folder that audit prepare wrote with --out")
			}
			// The brief is read once, so that the agent cannot change the policy or the base under its check.
			b, err := brief.Open(briefDir)
			if err != nil {
				return err
			}
			// Some agents pass the job's environment on and some do not. The tools are the same for both.
			s.Env = runner.Env{ServerURL: b.Server, Repository: b.Repository, BaseRef: b.Target, Event: runner.Event{Subject: b.Subject, IsPull: b.IsPull}}
			o.Session, o.Brief, o.Policy, o.Base = s, b, b.PolicyPath, b.Base
			// The server runs outside the agent's sandbox, so it runs none of the agent's code.
			o.OnlyReaders, o.AgentBegan = true, time.Now()

			server := mcp.Server{Brief: b, Context: s.TextContext(), Check: func(ctx context.Context) (r report.Report, err error) {
				_, err = runAudit(ctx, o, &r)
				return r, err
			}}
			return server.Serve(ctx, cli.Version(), s.Process.Stdin, s.Process.Stdout)
		}
	},
}
