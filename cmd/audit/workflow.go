package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/airlock/airlock/cmd/audit/internal/workflowlint"
	"github.com/airlock/airlock/internal/cli"
	"github.com/airlock/airlock/internal/cli/plainfile"
	"github.com/airlock/airlock/internal/content/actions"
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
		format := flags.Format(sarifFormat)

		return func(_ context.Context, s *cli.Session) error {
			if len(s.Operands) == 0 {
				return report.Usagef("name the workflows, as in: audit workflow .github/workflows/*.yml")
			}
			run := lintRun{choice: choice, log: s.Out.Log, checkedPolicies: map[string]bool{}}
			for _, file := range s.Operands {
				if err := run.lint(file); err != nil {
					return err
				}
			}
			if run.agents == 0 && len(run.findings) == 0 {
				s.Out.Log("no agent step was found; if there is one, name its action or program under agents in the policy")
			}
			if err := printFindings(s.Out, run.findings, *format); err != nil || !report.Refuses(run.findings) {
				return err
			}
			return cli.ErrRefused
		}
	},
}

// lintRun gathers what audit workflow finds in all its files.
type lintRun struct {
	choice          *policyChoice
	log             func(string)
	checkedPolicies map[string]bool // by file, those whose exceptions were looked at
	findings        []report.Finding
	agents          int
}

func (r *lintRun) lint(file string) error {
	data, err := plainfile.Read(file, actions.MaxBytes)
	if err != nil {
		return report.Usagef("%w", err)
	}
	root, path := locateWorkflow(file)
	result, err := workflowlint.Lint(workflowlint.File{
		Name: filepath.ToSlash(filepath.Clean(file)), Path: path, Data: data,
		FindPolicy: func(named string) (*policy.Policy, error) {
			p, err := r.findPolicy(file, root, named)
			if p != nil && err == nil {
				r.checkExceptionFiles(root, p)
			}
			return p, err
		},
	})
	r.findings = append(r.findings, result.Findings...)
	r.agents += result.Agents
	return err
}

func (r *lintRun) findPolicy(file, root, named string) (*policy.Policy, error) {
	if r.choice.given() {
		return r.choice.load(root)
	}
	if _, err := os.Stat(filepath.Join(root, named)); err == nil && fs.ValidPath(named) {
		return loadPolicy(root, named, filepath.Join(root, named))
	}
	if named != policy.DefaultPath && !strings.Contains(named, "$") {
		r.log(fmt.Sprintf("%s names the policy %s, which is not in the work tree, so its tools were not compared with it", file, named))
	}
	return nil, nil
}

// checkExceptionFiles reports, once for a policy, its exceptions for workflows that do not exist.
func (r *lintRun) checkExceptionFiles(root string, p *policy.Policy) {
	key := filepath.Join(root, p.Path)
	if r.checkedPolicies[key] {
		return
	}
	r.checkedPolicies[key] = true
	for _, e := range p.WorkflowExceptions {
		if _, err := os.Stat(filepath.Join(root, e.File)); err != nil || !fs.ValidPath(e.File) {
			r.findings = append(r.findings, workflowlint.Unused(p, e, "no file has that path from the root"))
		}
	}
}

// locateWorkflow returns the folder that holds a workflow's .github, or else its checkout, and its path from there.
func locateWorkflow(file string) (root, path string) {
	absolute, _ := filepath.Abs(file)
	for _, root = range []string{filepath.Dir(filepath.Dir(filepath.Dir(absolute))), rootAbove(".")} {
		inside, _ := filepath.Rel(root, absolute)
		if path = filepath.ToSlash(inside); workflow.IsWorkflow(path) {
			break
		}
	}
	return root, path
}
