package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/airlock/airlock/cmd/audit/internal/brief"
	"github.com/airlock/airlock/cmd/audit/internal/validator"
	"github.com/airlock/airlock/cmd/audit/internal/worktree"
	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/cli"
	"github.com/airlock/airlock/internal/cli/plainfile"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/request"
)

// sourceOptions says where the checkout, its base, the policy and the destination are.
type sourceOptions struct {
	Dir        string
	Base       string
	Policy     string
	PolicyFile string
	Repository string
	Pull       int
	Brief      *brief.Brief // nil for none
	Verifying  bool

	validation
	*cli.Session
}

// auditor is where audit works: a policy and, if the policy allows changes, a checkout.
type auditor struct {
	sourceOptions
	policy      *policy.Policy
	root        string
	checkout    *worktree.Checkout
	base        *change.Snapshot
	home        validator.Home // shared by setup and the validators
	destination request.Destination
	refusal     []report.Finding // why the checkout may not be used
	// aside holds the paths in the checkout that are audit's own input or output, and so no change.
	aside map[string]bool
	// scripts holds the files in the checkout that the policy's commands run, with links followed.
	scripts map[string]bool
}

func newAuditor(ctx context.Context, source sourceOptions) (*auditor, error) {
	a := &auditor{sourceOptions: source, root: source.Dir, aside: map[string]bool{}}
	if err := a.open(ctx); err != nil {
		a.close()
		return nil, err
	}
	return a, nil
}

func (a *auditor) open(ctx context.Context) (err error) {
	// Only the policy can say whether a missing checkout matters.
	noBase := a.openBase()
	if a.policy, err = a.loadPolicy(ctx, noBase); err != nil {
		return err
	}
	if err := validator.CheckPlaceholders(a.policy); err != nil {
		return err
	}
	if err := a.findDestination(ctx); err != nil {
		return err
	}
	if !a.policy.AllowsChanges() && (len(a.policy.Validators) == 0 || a.checkout == nil) {
		return nil
	}
	return a.settleBase(ctx, noBase)
}

func (a *auditor) close() {
	a.home.Remove()
	if a.checkout != nil {
		a.checkout.Close()
	}
}

func (a *auditor) forge() (*forge.Client, error) {
	client, err := forge.New(a.Env, a.Out.Log)
	if err != nil {
		return nil, err
	}
	return client.ReadOnly(), nil
}

func (a *auditor) loadPolicy(ctx context.Context, noBase error) (*policy.Policy, error) {
	switch {
	case a.PolicyFile != "":
		return a.policyFromFile()
	case a.Brief != nil && a.Policy == a.Brief.PolicyPath && strings.EqualFold(a.Env.Repository, a.Brief.Repository):
		return a.Brief.Policy, nil
	case a.Env.InActions && (noBase != nil || !a.Env.OnDefaultBranch() || a.base.Commit.String() != a.Env.SHA):
		return a.policyFromForge(ctx)
	case noBase != nil:
		return nil, noBase
	}
	if _, err := os.Stat(filepath.Join(a.root, a.Policy)); err == nil && !tracks(a.base, a.Policy) {
		return nil, report.Usagef("%s is not in the base commit; commit it first, or try it with --policy-file %[1]s", a.Policy)
	}
	return policy.Load(a.base.ReadFile, a.Policy, "the base commit")
}

func (a *auditor) policyFromForge(ctx context.Context) (*policy.Policy, error) {
	client, err := a.forge()
	if err != nil {
		return nil, err
	}
	p, err := policy.Load(func(path string) ([]byte, error) { return client.ReadFile(ctx, path) }, a.Policy, "the default branch")
	return p, withTokenAdvice(err, a.Env.Token)
}

func withTokenAdvice(err error, token string) error {
	if err != nil && token == "" {
		return fmt.Errorf("%w; GITHUB_TOKEN is not set, and a private repository needs a read-only one", err)
	}
	return err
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
