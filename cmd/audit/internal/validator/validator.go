// Package validator runs the repository's own commands: its validators, and the
// setup that prepares a clean checkout for them. It is the only package that
// starts a process, and publish does not link it.
//
// It is no sandbox. A command runs as the same user as audit; it is only handed
// nothing that it was not meant to have.
package validator

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/airlock/airlock/cmd/audit/internal/worktree"
	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/content/secrets"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

// Job is what commands run on.
type Job struct {
	Dir       string             // the checkout's root
	Checkout  *worktree.Checkout // for the view of the base
	Base      *change.Snapshot   // nil when there is no checkout
	Change    *change.Change     // nil when nothing changed
	Result    []byte
	Proposals []byte
	Environ   []string // audit's own environment, from which a command's is picked
	Secrets   *secrets.Register
	// Home is the HOME of [Setup]. Given to [Run] too, it lets validators use what setup installed there.
	Home *Home
	// AgentBegan, if known, keeps installed files that were written since out of the view.
	AgentBegan time.Time
	// CheckoutIsBase says that the checkout holds nothing of the agent's, and nobody's work, so readers need no copy.
	CheckoutIsBase bool
}

// Run runs the validators in order, also after one has failed, and returns a
// finding for each that failed. An error means that one could not be run; the
// findings until then come with it.
func Run(ctx context.Context, validators []policy.Validator, job Job) ([]report.Finding, error) {
	shared := &view{Job: job}
	defer shared.remove()
	for _, v := range validators {
		if v.ReadsChange() {
			shared.readersLeft++
		}
	}
	var findings []report.Finding
	for _, v := range validators {
		failure, err := job.validate(ctx, v, shared)
		if err != nil {
			return findings, fmt.Errorf("validator %q: %w", v.Name, err)
		}
		if failure != nil {
			finding := report.Errorf(report.Validator, failure.hint, "validator %q %s", v.Name, failure.how)
			finding.Excerpt = failure.output
			findings = append(findings, finding)
		}
	}
	return findings, nil
}

// Setup runs the commands in order, in one HOME, and stops at the first that fails.
func Setup(ctx context.Context, commands []policy.Command, job Job) error {
	for _, command := range commands {
		failure, err := job.setUp(ctx, command)
		switch {
		case err != nil:
			return fmt.Errorf("setup command %q: %w", command.Name, err)
		case failure != nil:
			return fmt.Errorf("setup command %q %s, so no validator ran\n%s", command.Name, failure.how, failure.output)
		}
	}
	return nil
}

func (job Job) setUp(ctx context.Context, command policy.Command) (*failure, error) {
	if err := job.Home.create(job.Environ, nil); err != nil {
		return nil, err
	}
	p, err := job.prepare(command, job.Home)
	defer removeTemporary(p.scratch)
	if err != nil {
		return nil, err
	}
	return p.run(ctx, job.Secrets)
}

// validate runs a validator in a HOME of its own.
func (job Job) validate(ctx context.Context, v policy.Validator, shared *view) (*failure, error) {
	var home Home
	defer home.Remove()
	if err := home.create(job.Environ, job.Home); err != nil {
		return nil, err
	}
	p, err := job.prepare(v.Command, &home)
	defer removeTemporary(p.scratch)
	if err != nil {
		return nil, err
	}
	if v.ReadsChange() {
		return shared.run(ctx, p, v.Installed)
	}
	return p.run(ctx, job.Secrets)
}

// prepare gives a command its own TMPDIR and its own copy of each placeholder's
// file, so that it cannot alter what the next one gets. The caller removes the
// scratch folder, also after an error.
func (job Job) prepare(command policy.Command, home *Home) (p process, err error) {
	p = process{dir: job.Dir, timeout: command.Timeout}
	if p.scratch, err = makeTemporary(); err != nil {
		return p, err
	}
	tmp := filepath.Join(p.scratch, "tmp")
	if err := os.Mkdir(tmp, 0o700); err != nil {
		return p, err
	}
	if p.argv, err = job.expand(command.Run, p.scratch); err != nil {
		return p, err
	}
	p.env, err = environment(job.Environ, command.Env, home.dir, tmp)
	return p, err
}
