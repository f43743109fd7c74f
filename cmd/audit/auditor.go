package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/airlock/airlock/cmd/audit/internal/validator"
	"github.com/airlock/airlock/cmd/audit/internal/worktree"
	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/cli"
	"github.com/airlock/airlock/internal/cli/plainfile"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

// Source says where the checkout, its base and the policy are.
type Source struct {
	Dir        string
	Base       string
	Policy     string
	PolicyFile string

	*cli.Session
}

// auditor is where audit works: a policy and, if the policy allows changes, a checkout.
type auditor struct {
	Source
	policy   *policy.Policy
	root     string
	checkout *worktree.Checkout
	base     *change.Snapshot
	home     validator.Home // shared by setup and the validators
	// aside holds the paths in the checkout that are audit's own input or output, and so no change.
	aside map[string]bool
	// scripts holds the files in the checkout that the policy's commands run, with links followed.
	scripts map[string]bool
}

func newAuditor(ctx context.Context, source Source) (*auditor, error) {
	a := &auditor{Source: source, root: source.Dir, aside: map[string]bool{}}
	// Only the policy can say whether a missing checkout matters.
	noBase := a.openBase()
	var err error
	switch {
	case a.PolicyFile != "":
		a.policy, err = a.policyFromFile()
	case a.Env.InActions && (noBase != nil || !a.Env.OnDefaultBranch() || a.base.Commit.String() != a.Env.SHA):
		a.policy, err = a.policyFromForge(ctx)
	case noBase == nil:
		a.policy, err = policy.Load(a.base.ReadFile, a.Policy, "the base commit")
	default:
		err = noBase
	}
	if err == nil {
		err = validator.Check(a.policy)
	}
	if err == nil && a.policy.AllowsChanges() {
		err = noBase
	}
	if err != nil {
		a.close()
		return nil, err
	}
	return a, nil
}

func (a *auditor) openBase() (err error) {
	a.checkout, err = worktree.Open(a.Dir)
	if errors.Is(err, worktree.ErrNoCheckout) || errors.Is(err, worktree.ErrUnsupported) {
		return report.Usagef("%w", err)
	} else if err != nil {
		return err
	}
	a.root = a.checkout.Root()

	revision := cmp.Or(a.Base, "HEAD")
	if a.Base == "" && a.Env.InActions {
		revision = cmp.Or(a.Env.SHA, revision)
	}
	commit, err := a.checkout.Resolve(revision)
	if err == nil {
		a.base, err = change.NewSnapshot(a.checkout, commit)
	}
	switch {
	case errors.Is(err, worktree.ErrRevision): // it names its own fix
		return cmp.Or(a.Env.CheckNotMergeCommit(revision), report.Usagef("the base commit is not in the checkout: %w", err))
	case errors.Is(err, change.ErrMissing):
		return cmp.Or(a.Env.CheckNotMergeCommit(revision), report.Usagef(
			"the base commit is not in the checkout: %w; fetch it, or give the commit that was checked out as the base", err))
	}
	return err
}

func (a *auditor) close() {
	a.home.Remove()
	if a.checkout != nil {
		a.checkout.Close()
	}
}

// baseID is "" where the policy has no use for a base.
func (a *auditor) baseID() string {
	if !a.policy.AllowsChanges() {
		return ""
	}
	return a.base.Commit.String()
}

func (a *auditor) policyFromForge(ctx context.Context) (*policy.Policy, error) {
	client, err := forge.New(a.Env, a.Out.Log)
	if err != nil {
		return nil, err
	}
	p, err := policy.Load(func(path string) ([]byte, error) { return client.ReadFile(ctx, path, "") }, a.Policy, "the default branch")
	if err != nil && a.Env.Token == "" {
		return nil, fmt.Errorf("%w; GITHUB_TOKEN is not set, and a private repository needs a read-only one", err)
	}
	return p, err
}

// policyFromFile tries a policy that is not committed. Its schemas come from
// the base, so that editing one is still a finding, or else from the disk.
func (a *auditor) policyFromFile() (*policy.Policy, error) {
	data, err := plainfile.Read(a.PolicyFile, policy.MaxBytes)
	if err != nil {
		return nil, report.Usagef("--policy-file: %w", err)
	}
	name, inside := a.repositoryPath(a.PolicyFile)
	if inside {
		a.aside[name] = true
	} else {
		name = a.PolicyFile
	}
	return policy.Load(func(path string) ([]byte, error) {
		if path == name {
			return data, nil
		}
		if a.base != nil {
			if committed, err := a.base.ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
				return committed, err
			}
		}
		a.aside[path] = true
		return plainfile.Read(filepath.Join(a.root, path), policy.MaxBytes)
	}, name, "the checkout")
}

// repositoryPath returns a file's path from the checkout's root, if it is inside.
func (a *auditor) repositoryPath(file string) (path string, inside bool) {
	relative, err := filepath.Rel(realPath(a.root), filepath.Join(realPath(filepath.Dir(file)), filepath.Base(file)))
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}

// realPath names a folder without links, as far as it exists.
func realPath(dir string) string {
	dir, _ = filepath.Abs(dir) // fails only without a working directory, and then nothing is inside
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved
	}
	if parent := filepath.Dir(dir); parent != dir {
		return filepath.Join(realPath(parent), filepath.Base(dir))
	}
	return dir
}
