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
	"github.com/airlock/airlock/internal/cli/plainfile"
	"github.com/airlock/airlock/internal/cli/runner"
	"github.com/airlock/airlock/internal/content/secrets"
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

	Env     runner.Env
	Secrets *secrets.Register
	Log     func(string)
}

// site is where audit works: a policy and, if the policy allows changes, a checkout.
type site struct {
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

func openSite(ctx context.Context, source Source) (*site, error) {
	s := &site{Source: source, root: source.Dir, aside: map[string]bool{}}
	// Only the policy can say whether a missing checkout matters.
	noBase := s.openBase()
	var err error
	switch {
	case s.PolicyFile != "":
		s.policy, err = s.policyFromFile()
	case s.Env.InActions && (noBase != nil || !s.Env.OnDefaultBranch() || s.base.Commit.String() != s.Env.SHA):
		s.policy, err = s.policyFromForge(ctx)
	case noBase == nil:
		s.policy, err = policy.Load(s.base.ReadFile, s.Policy, "the base commit")
	default:
		err = noBase
	}
	if err == nil {
		err = validator.Check(s.policy)
	}
	if err == nil && s.policy.AllowsChanges() {
		err = noBase
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *site) openBase() (err error) {
	s.checkout, err = worktree.Open(s.Dir)
	if errors.Is(err, worktree.ErrNoCheckout) || errors.Is(err, worktree.ErrUnsupported) {
		return report.Usagef("%w", err)
	} else if err != nil {
		return err
	}
	s.root = s.checkout.Root()

	revision := cmp.Or(s.Base, "HEAD")
	if s.Base == "" && s.Env.InActions {
		revision = cmp.Or(s.Env.SHA, revision)
	}
	commit, err := s.checkout.Resolve(revision)
	if err == nil {
		s.base, err = change.NewSnapshot(s.checkout, commit)
	}
	switch {
	case errors.Is(err, worktree.ErrRevision): // it names its own fix
		return cmp.Or(s.Env.CheckNotMergeCommit(revision), report.Usagef("the base commit is not in the checkout: %w", err))
	case errors.Is(err, change.ErrMissing):
		return cmp.Or(s.Env.CheckNotMergeCommit(revision), report.Usagef(
			"the base commit is not in the checkout: %w; fetch it, or give the commit that was checked out as the base", err))
	}
	return err
}

func (s *site) close() {
	s.home.Remove()
	if s.checkout != nil {
		s.checkout.Close()
	}
}

// baseID is "" where the policy has no use for a base.
func (s *site) baseID() string {
	if !s.policy.AllowsChanges() {
		return ""
	}
	return s.base.Commit.String()
}

func (s *site) policyFromForge(ctx context.Context) (*policy.Policy, error) {
	client, err := forge.New(s.Env, s.Log)
	if err != nil {
		return nil, err
	}
	p, err := policy.Load(func(path string) ([]byte, error) { return client.ReadFile(ctx, path, "") }, s.Policy, "the default branch")
	if err != nil && s.Env.Token == "" {
		return nil, fmt.Errorf("%w; GITHUB_TOKEN is not set, and a private repository needs a read-only one", err)
	}
	return p, err
}

// policyFromFile tries a policy that is not committed. Its schemas come from
// the base, so that editing one is still a finding, or else from the disk.
func (s *site) policyFromFile() (*policy.Policy, error) {
	data, err := plainfile.Read(s.PolicyFile, policy.MaxBytes)
	if err != nil {
		return nil, report.Usagef("--policy-file: %w", err)
	}
	name, inside := s.repositoryPath(s.PolicyFile)
	if inside {
		s.aside[name] = true
	} else {
		name = s.PolicyFile
	}
	return policy.Load(func(path string) ([]byte, error) {
		if path == name {
			return data, nil
		}
		if s.base != nil {
			if committed, err := s.base.ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
				return committed, err
			}
		}
		s.aside[path] = true
		return plainfile.Read(filepath.Join(s.root, path), policy.MaxBytes)
	}, name, "the checkout")
}

// repositoryPath returns a file's path from the checkout's root, if it is inside.
func (s *site) repositoryPath(file string) (path string, inside bool) {
	relative, err := filepath.Rel(realPath(s.root), filepath.Join(realPath(filepath.Dir(file)), filepath.Base(file)))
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
