package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/airlock/airlock/cmd/audit/internal/worktree"
	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/diffguard"
	"github.com/airlock/airlock/internal/handoff"
	"github.com/airlock/airlock/internal/report"
)

// readChange compares the checkout with the base. It returns nil for no change.
func (a *auditor) readChange(ctx context.Context, handoffDir string, r *report.Report) (*change.Change, error) {
	if !a.policy.AllowsChanges() {
		return nil, nil
	}
	a.setHandoffAside(handoffDir)
	if err := a.findScripts(); err != nil {
		return nil, err
	}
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
	if err := a.Env.CheckNotMergeCommit(a.baseID()); err != nil {
		return nil, err
	}
	return edits, a.checkOwnWork(edits, handoffDir, r)
}

// checkOwnWork refuses a change that holds other people's commits.
func (a *auditor) checkOwnWork(edits *change.Change, handoffDir string, r *report.Report) error {
	target := a.Env.PullTarget()
	if pull := a.destination.Pull; pull != nil {
		target = pull.Base.Ref
	}
	how, err := a.checkout.ForeignWork(edits, target)
	if how == "" {
		return err
	}
	hint := fmt.Sprintf("abort any merge or rebase, run git reset --hard %.12s, and make the edits there; "+
		"if the work is meant to start from another commit, give that as the base", a.baseID())
	finding := report.Errorf(report.Base, hint, "%s, so other people's work would ship, or be undone, as the agent's", how)
	// A person who tries a policy on past commits means to compare them with the base.
	isTrial := a.Base != "" && !a.Env.InActions && (handoffDir == "" || !a.checkout.StartedFrom(a.base.Commit))
	if isTrial {
		finding.Severity = report.Notice
	}
	r.Add(finding)
	return nil
}

func (a *auditor) scan(ctx context.Context) (*worktree.Scan, error) {
	var named []string
	for _, entry := range a.policy.Allow {
		if glob := entry.Path.Glob(); glob != "" && !strings.Contains(glob, "*") && diffguard.Permits(a.policy, glob) {
			named = append(named, glob)
		}
	}
	return a.checkout.Scan(ctx, a.base.Commit, worktree.Options{
		Ignore:  func(path string) bool { return a.aside[path] || a.policy.Ignores(path) },
		Allowed: func(path string) bool { return diffguard.Permits(a.policy, path) },
		Named:   named,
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
