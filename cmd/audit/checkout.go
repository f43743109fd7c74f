package main

import (
	"context"
	"os"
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
func (s *site) readChange(ctx context.Context, handoffDir string, r *report.Report) (*change.Change, error) {
	if !s.policy.AllowsChanges() {
		return nil, nil
	}
	s.setHandoffAside(handoffDir)
	s.findScripts()
	scan, err := s.scan(ctx)
	if err != nil {
		return nil, err
	}
	r.Add(scan.Findings...)
	r.Tree = scan.Tree.String()
	edits, err := change.Load(scan.New.Over(s.checkout), s.base.Commit, scan.Tree)
	if err != nil || len(edits.Files) == 0 {
		return nil, err
	}
	return edits, s.Env.CheckNotMergeCommit(s.baseID())
}

func (s *site) scan(ctx context.Context) (*worktree.Scan, error) {
	return s.checkout.Scan(ctx, s.base.Commit, worktree.Options{
		Ignore:  func(path string) bool { return s.aside[path] || s.policy.Ignores(path) },
		Allowed: func(path string) bool { return diffguard.Permits(s.policy, path) },
		Guarded: s.guards,
		Target:  s.Env.PullTarget(),
	})
}

// setHandoffAside keeps a handoff inside the checkout from being a change.
func (s *site) setHandoffAside(dir string) {
	for _, name := range handoff.Files {
		if path, inside := s.repositoryPath(filepath.Join(dir, name)); inside && dir != "" {
			s.aside[path] = true
		}
	}
}

// validate runs the repository's own checks, unless one of their scripts has changed.
func (s *site) validate(ctx context.Context, j *judge.Judgement, r *report.Report) error {
	if err := s.checkScripts(ctx, j.Handoff.Change, r); err != nil || r.Verdict == report.Refused {
		return err
	}
	outcomes, err := validator.Run(ctx, j.Validators, s.validatorJob(j))
	for _, outcome := range outcomes {
		if !outcome.Passed {
			r.Add(*outcome.Finding)
		}
	}
	return err
}

func (s *site) validatorJob(j *judge.Judgement) validator.Job {
	return validator.Job{
		Dir: s.root, Home: &s.home, Change: j.Handoff.Change, Base: s.base, Environ: os.Environ(), Secrets: s.Secrets,
		Result: []byte(j.Handoff.Result), Proposals: []byte(j.Handoff.Proposals),
	}
}
