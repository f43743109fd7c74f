package main

import (
	"context"
	"path"
	"path/filepath"
	"slices"

	"github.com/airlock/airlock/cmd/audit/internal/scaffold"
	"github.com/airlock/airlock/internal/cli"
	"github.com/airlock/airlock/internal/proposal"
	"github.com/airlock/airlock/internal/report"
)

var promptCommand = cli.Command{
	Name:    "prompt",
	Summary: "Print the agent's contract and its list of tools, from the policy.",
	Define: func(flags *cli.Flags) cli.Action {
		contract, dir := scaffold.Contract{Agent: scaffold.Claude}, "."
		flags.Text(&dir, "dir", "the checkout's `DIR`")
		choice := definePolicyChoice(flags)
		flags.Var(&contract.Agent, "agent", "the `AGENT`: claude, codex or gemini")
		flags.Text(&contract.Proposals, "proposals", "the `FILE` in which the agent reports, as audit is given it")
		onlyTools := flags.Bool("tools", false, "print only the list of tools")
		format := flags.Format()

		return func(_ context.Context, s *cli.Session) (err error) {
			if contract.Policy, err = choice.load(rootAbove(dir)); err != nil {
				return err
			}
			if contract.Proposals != "" {
				contract.Proposals = path.Clean(filepath.ToSlash(contract.Proposals))
			} else if contract.Result.Schema == nil && slices.ContainsFunc(contract.Kinds(), makesPosts) && !*onlyTools {
				s.Out.Log("the policy lets the agent post; give --proposals FILE, so that the contract can say how")
			}
			text, err := contract.Prompt()
			switch {
			case err != nil:
				return err
			case *format == cli.JSON:
				return s.Out.JSON(map[string]any{"prompt": text, "tools": contract.Tools()})
			case *onlyTools && contract.Agent == scaffold.Codex:
				return report.Usagef("Codex has no list of tools; keep it in the workspace-write sandbox")
			case *onlyTools:
				text = contract.ToolList() + "\n"
			}
			return s.Out.Text(text)
		}
	},
}

func makesPosts(kind proposal.Kind) bool { return kind.Output != "" }
