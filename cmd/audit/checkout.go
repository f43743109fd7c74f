package main

import (
	"context"
	"path/filepath"

	"github.com/airlock/airlock/cmd/audit/internal/validator"
	"github.com/airlock/airlock/cmd/audit/internal/worktree"
	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/diffguard"
	"github.com/airlock/airlock/internal/handoff"
	"github.com/airlock/airlock/internal/judge"
	"github.com/airlock/airlock/internal/report"
)

// readChange compares the checkout with the base. It returns nil for no change.
func (a *auditor) readChange(ctx context.Context, handoffDir string, r *report.Report) (*change.Change, error) {
	if !a.policy.AllowsChanges() {
		return nil, nil
	}
	a.setHandoffAside(handoffDir)
	a.findScripts()
	scan, err := a.scan(ctx)
	if err != nil {
		return nil, err
	}
	r.Add(scan.Findings...)
	r.Tree = scan.Tree.String()
	edits, err := change.Load(scan.New.Over(a.checkout), a.base.Commit, scan.Tree)
	if err != nil || len(edits.Files) == 0 {
		return nil, err
	}
	return edits, a.Env.CheckNotMergeCommit(a.baseID())
}

func (a *auditor) scan(ctx context.Context) (*worktree.Scan, error) {
	return a.checkout.Scan(ctx, a.base.Commit, worktree.Options{
		Ignore:  func(path string) bool { return a.aside[path] || a.policy.Ignores(path) },
		Allowed: func(path string) bool { return diffguard.Permits(a.policy, path) },
		Guarded: a.guards,
		Target:  a.Env.PullTarget(),
	})
}

// setHandoffAside keeps a handoff inside the checkout from being a change.
func (a *auditor) setHandoffAside(dir string) {
	for _, name := range handoff.Files {
		if path, inside := a.repositoryPath(filepath.Join(dir, name)); inside && dir != "" {
			a.aside[path] = true
		}
	}
}

// validate runs the repository's own checks, unless one of their scripts has changed.
func (a *auditor) validate(ctx context.Context, v *judge.Verdict, r *report.Report) error {
	if err := a.checkScripts(ctx, v.Change, r); err != nil || r.Verdict == report.Refused {
		return err
	}
	outcomes, err := validator.Run(ctx, v.Validators, a.validatorJob(v))
	for _, outcome := range outcomes {
		if !outcome.Passed {
			r.Add(*outcome.Finding)
		}
	}
	return err
}

func (a *auditor) validatorJob(v *judge.Verdict) validator.Job {
	return validator.Job{
		Dir: a.root, Home: &a.home, Change: v.Change, Base: a.base, Environ: a.Process.Environ, Secrets: a.Secrets,
		Result: []byte(v.Plan.Result), Proposals: []byte(v.Agent.Proposals),
	}
}
