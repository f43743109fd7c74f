package main

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/airlock/airlock/cmd/audit/internal/worktree"
	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/diffguard"
	"github.com/airlock/airlock/internal/report"
)

// The policy-file rule knows a script by its path in the base. This file covers
// the two places that only a checkout shows: behind a link that the base does
// not track, as in node_modules/.bin, and inside a submodule.

// findScripts finds the files in the checkout that the policy's commands will run.
func (a *auditor) findScripts() (err error) {
	if a.scripts, err = diffguard.FindScripts(a.policy, a.base); err != nil {
		return err
	}
	for _, script := range a.policy.Scripts() {
		files, _ := fs.Glob(os.DirFS(a.root), script) // a bad pattern is a plain name
		for _, file := range append(files, script) {
			target, err := filepath.EvalSymlinks(filepath.Join(a.root, file))
			if err != nil {
				continue // it is in PATH, or its command will fail to start
			}
			if path, inside := a.repositoryPath(target); inside {
				a.scripts[path] = true
			}
		}
	}
	return nil
}

// guards reports whether every edit to a path must be seen.
func (a *auditor) guards(path string) bool {
	return (a.policy.Owns(path) || a.scripts[path] && tracks(a.base, path)) && !a.aside[path]
}

func tracks(base *change.Snapshot, path string) bool {
	if base == nil {
		return false
	}
	_, err := base.Lookup(path)
	return err == nil
}

// checkScripts refuses a run whose scripts are not the base's.
func (a *auditor) checkScripts(ctx context.Context, edits *change.Change, r *report.Report) error {
	for _, script := range slices.Sorted(maps.Keys(a.scripts)) {
		changed, err := changedInSubmodule(ctx, a.root, a.base, script)
		if err != nil {
			return err
		}
		edited := edits != nil && slices.ContainsFunc(edits.Files, func(f *change.File) bool { return f.Path == script })
		if changed || edited {
			r.Add(report.Finding{
				Rule: report.PolicyFile, Severity: report.Error, Path: script,
				Message: "a command of the policy runs this file, and it is not as the base commit has it",
				Hint:    "undo the change; only a person can make it",
			})
		}
	}
	return nil
}

// changedInSubmodule compares a file in a submodule with the commit that base pins.
func changedInSubmodule(ctx context.Context, root string, base *change.Snapshot, file string) (bool, error) {
	folder, pinned := submoduleOf(base, file)
	if folder == "" {
		return false, nil
	}
	root, file = filepath.Join(root, folder), file[len(folder)+1:]
	submodule, err := worktree.Open(root)
	if err != nil {
		return false, err
	}
	defer submodule.Close()
	if submodule.Root() != root {
		return true, nil // it is not checked out, so git did not put the file there
	}
	if base, err = change.NewSnapshot(submodule, pinned.ID); err != nil {
		return false, err
	}
	if !tracks(base, file) { // it was built there, or is in a submodule of the submodule
		return changedInSubmodule(ctx, root, base, file)
	}
	scan, err := submodule.Scan(ctx, pinned.ID, worktree.Options{
		Ignore:  func(string) bool { return true },
		Guarded: func(path string) bool { return path == file },
	})
	if err != nil {
		return false, err
	}
	return scan.Tree != base.Tree || report.Refuses(scan.Findings), nil
}

// submoduleOf returns the submodule that holds a file, or "".
func submoduleOf(base *change.Snapshot, file string) (folder string, pinned change.Entry) {
	for folder = path.Dir(file); folder != "."; folder = path.Dir(folder) {
		if entry, err := base.Lookup(folder); err == nil && entry.Mode == filemode.Submodule {
			return folder, entry
		}
	}
	return "", pinned
}
