package main

import (
	"context"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/airlock/airlock/cmd/audit/internal/scaffold"
	"github.com/airlock/airlock/internal/cli"
)

var initCommand = cli.Command{
	Name:     "init",
	Operands: "PATH...",
	Summary:  "Write a policy and a workflow for an agent that may change these paths.",
	Define: func(flags *cli.Flags) cli.Action {
		build, _ := debug.ReadBuildInfo()
		setup := scaffold.Setup{Agent: scaffold.Claude, Action: scaffold.BuiltAction(build)}
		dir := "."
		flags.Text(&dir, "dir", "the checkout's `DIR`")
		flags.Var(&setup.Agent, "agent", "the `AGENT`: claude, codex or gemini")
		flags.Text(&setup.Name, "name", "a `NAME` for the files and the branch, where a repository has several agents")
		flags.Func("action", "the Airlock to pin, as `OWNER/REPO@SHA` (default this build's)", func(text string) (err error) {
			setup.Action, err = scaffold.ParseAction(text)
			return err
		})

		return func(_ context.Context, s *cli.Session) error {
			setup.Paths = s.Operands
			files, err := scaffold.Init(rootAbove(dir), setup)
			if err != nil {
				return err
			}
			var out strings.Builder
			for _, f := range files {
				fmt.Fprintln(&out, "wrote", f.Path)
			}
			if setup.Action.Commit == scaffold.Placeholder {
				fmt.Fprintf(&out, "\nThe workflow cannot run yet: this build does not know its own commit, so Airlock is pinned to 40 zeros.\n"+
					"Replace them with the SHA of a commit of %s.\n", setup.Action.Repository)
			}
			fmt.Fprintf(&out, nextSteps, setup.Agent.Secret())
			return s.Out.Text(out.String())
		}
	},
}

const nextSteps = `
Next:
  1. Describe the task in the workflow's prompt.
  2. Add the secret %s to the repository, or to its environment "agent".
  3. In Settings > Actions > General, allow GitHub Actions to create pull requests.
  4. Commit both files to the default branch, and run the workflow with dry-run.
`
