package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/airlock/airlock/internal/cli"
	"github.com/airlock/airlock/internal/cli/plainfile"
	"github.com/airlock/airlock/internal/diffguard/workflow"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

var workflowCommand = cli.Command{
	Name:     "workflow",
	Operands: "FILE...",
	Summary:  "Check that workflows keep their agents inside the boundary.",
	Define: func(flags *cli.Flags) cli.Action {
		choice := definePolicyChoice(flags)
		format := flags.Format(cli.SARIF)

		return func(_ context.Context, s *cli.Session) error {
			if len(s.Operands) == 0 {
				return report.Usagef("name the workflows, as in: audit workflow .github/workflows/*.yml")
			}
			var findings []report.Finding
			agents := 0
			for _, file := range s.Operands {
				result, err := lintWorkflow(file, choice, s.Out.Log)
				if err != nil {
					return err
				}
				findings, agents = append(findings, result.Findings...), agents+result.Agents
			}
			if agents == 0 && len(findings) == 0 {
				s.Out.Log("no agent step was found; if there is one, name its action or program under agents in the policy")
			}
			if err := s.Out.Findings(findings, *format); err != nil || !report.Refuses(findings) {
				return err
			}
			return cli.ErrRefused
		}
	},
}

func lintWorkflow(file string, choice *policyChoice, log func(string)) (workflow.Result, error) {
	data, err := plainfile.Read(file, workflow.MaxBytes)
	if err != nil {
		return workflow.Result{}, report.Usagef("%w", err)
	}
	root := rootOfWorkflow(file)
	return workflow.Lint(filepath.ToSlash(filepath.Clean(file)), data, func(named string) (*policy.Policy, error) {
		if choice.given() {
			return choice.load(root)
		}
		if _, err := os.Stat(filepath.Join(root, named)); err == nil && fs.ValidPath(named) {
			return loadPolicy(root, named, filepath.Join(root, named))
		}
		if named != policy.DefaultPath && !strings.Contains(named, "$") {
			log(fmt.Sprintf("%s names the policy %s, which is not in the work tree, so its tools were not compared with it", file, named))
		}
		return nil, nil
	})
}

// rootOfWorkflow returns the folder that holds a workflow's .github, or else its checkout.
func rootOfWorkflow(file string) string {
	absolute, _ := filepath.Abs(file)
	root := filepath.Dir(filepath.Dir(filepath.Dir(absolute)))
	if inside, err := filepath.Rel(root, absolute); err == nil && workflow.IsWorkflow(filepath.ToSlash(inside)) {
		return root
	}
	return rootAbove(".")
}
