package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/airlock/airlock/cmd/audit/internal/brief"
	"github.com/airlock/airlock/cmd/audit/internal/scaffold"
	"github.com/airlock/airlock/internal/cli"
	"github.com/airlock/airlock/internal/report"
)

// prepareOptions are the flags of audit prepare.
type prepareOptions struct {
	*cli.Session
	OutDir, Dir        string
	Policy, Repository string
	Pull, Issue        int
	Agent              scaffold.Agent
}

var prepareCommand = cli.Command{
	Name:    "prepare",
	Summary: "Check who asked, and write the agent's brief: the policy, the base and the request.",
	Define: func(flags *cli.Flags) cli.Action {
		o := prepareOptions{Dir: ".", Agent: scaffold.Claude}
		flags.Text(&o.OutDir, "out", "write the brief to `DIR`, outside the checkout")
		flags.Text(&o.Dir, "dir", "the `DIR` where the checkout will be")
		flags.Policy(&o.Policy)
		flags.Repository(&o.Repository)
		flags.Number(&o.Pull, "pull", "the `NUMBER` of the pull request to work on (default the event's)")
		flags.Number(&o.Issue, "issue", "the `NUMBER` of the issue to work on (default the event's)")
		flags.Var(&o.Agent, "agent", "the `AGENT`: claude, codex or gemini")
		format := flags.Format()

		return func(ctx context.Context, s *cli.Session) error {
			if o.OutDir == "" {
				return report.Usagef("--out is required; give it a new folder outside the checkout")
			}
			o.Session = s
			p := preparer{prepareOptions: o}
			if err := p.run(ctx); err != nil {
				return err
			}
			if !p.report.Refused() {
				return p.conclude(*format)
			}
			refused := map[string]string{"refused-rules": report.JoinRules(p.report.RefusingRules())}
			if err := errors.Join(printFindings(s.Out, p.report.Findings, *format), s.Out.Actions.Outputs(refused)); err != nil {
				return err
			}
			return cli.ErrRefused
		}
	},
}

// conclude gives the workflow what its next steps need. None of it is a stranger's text.
func (p *preparer) conclude(format cli.Format) error {
	contract := scaffold.Contract{Policy: p.brief.Policy, Agent: p.Agent, HasServer: true}
	prompt, promptErr := contract.Prompt()
	program, err := os.Executable()
	if err := errors.Join(promptErr, err); err != nil {
		return err
	}
	tools, server, err := contract.Configure(p.brief.Path(brief.AgentHome), program, "mcp", "--brief", p.OutDir, "--dir", p.Dir)
	if err != nil {
		return err
	}
	outputs := map[string]string{"base": p.brief.Base, "brief": p.OutDir, "tools": tools, "mcp-config": server}
	if err := errors.Join(p.Out.Actions.Outputs(outputs), p.Out.Actions.TextOutput("prompt", prompt)); err != nil {
		return err
	}

	findings := p.report.Findings
	p.Out.Actions.Annotate(findings)
	if format == cli.JSON {
		printed := map[string]any{"verdict": report.Accepted, "findings": findings, "prompt": prompt}
		for name, value := range outputs {
			printed[name] = value
		}
		return p.Out.JSON(printed)
	}
	var out strings.Builder
	report.WriteFindings(&out, findings)
	fmt.Fprintf(&out, "brief: %s\nbase: %s\ntools: %s\nmcp-config: %s\n", p.OutDir, p.brief.Base, tools, server)
	return p.Out.Text(out.String())
}
