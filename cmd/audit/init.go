package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/airlock/airlock/cmd/audit/internal/scaffold"
	"github.com/airlock/airlock/internal/cli"
)

var initCommand = cli.Command{
	Name:     "init",
	Operands: "[PATH...]",
	Summary:  "Write a policy and a workflow for an agent. The paths are those that it may change.",
	Define: func(flags *cli.Flags) cli.Action {
		build, _ := debug.ReadBuildInfo()
		_, source, _, _ := runtime.Caller(0)
		setup := scaffold.Setup{Job: scaffold.Change, Agent: scaffold.Claude, Action: scaffold.BuiltAction(build, source)}
		dir := "."
		flags.Text(&dir, "dir", "the checkout's `DIR`")
		flags.Var(&setup.Job, "job", "the agent's `JOB`: change, mention, review, triage or fix-ci")
		flags.Var(&setup.Agent, "agent", "the `AGENT`: claude, codex or gemini")
		flags.Text(&setup.Name, "name", "a `NAME` for the files and the branch, where two agents have the same job")
		flags.Func("action", "the Airlock to pin, as `OWNER/REPO@SHA` (default this build's)", func(text string) (err error) {
			setup.Action, err = scaffold.ParseAction(text)
			return err
		})

		return func(_ context.Context, s *cli.Session) error {
			setup.Paths = s.Operands
			root := rootAbove(dir)
			files, err := scaffold.Init(root, setup)
			if err != nil {
				return err
			}
			for _, name := range s.Operands {
				if _, err := os.Lstat(filepath.Join(root, name)); err != nil && !strings.ContainsAny(name, ".*?[{") && !strings.HasSuffix(name, "/") {
					s.Out.Log(fmt.Sprintf("%s does not exist, so it is allowed as one file; for a folder, write %[1]s/ in the policy", name))
				}
			}
			var out strings.Builder
			for _, f := range files {
				fmt.Fprintln(&out, "wrote", f.Path)
			}
			next, err := setup.NextSteps()
			if err != nil {
				return err
			}
			return s.Out.Text(out.String() + next)
		}
	},
}
