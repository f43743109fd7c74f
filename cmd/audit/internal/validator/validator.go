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

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/content/secrets"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

// Job is what commands run on.
type Job struct {
	Dir       string           // the checkout's root, where commands run
	Change    *change.Change   // nil when nothing changed, or there is no checkout
	Base      *change.Snapshot // for files that did not change; nil means the change's own
	Result    []byte
	Proposals []byte
	Environ   []string // audit's own environment, from which a command's is picked
	Secrets   *secrets.Register
	// Home, when the same one is given to [Setup] and then to [Run], lets
	// validators use what setup installed under HOME. It may be nil.
	Home *Home
}

// Outcome is one validator's verdict.
type Outcome struct {
	Name    string
	Passed  bool
	Finding *report.Finding // why it did not pass
}

// Check finds misspelt placeholders in all of a policy's commands, also in
// those that are not due. Its error wraps [policy.ErrInvalid].
func Check(p *policy.Policy) error {
	for _, command := range p.Setup {
		if err := checkPlaceholders(command, setupRole); err != nil {
			return err
		}
	}
	for _, v := range p.Validators {
		if err := checkPlaceholders(v.Command, validatorRole); err != nil {
			return err
		}
	}
	return nil
}

// Run runs the validators in order, also after one has failed. An error means
// that one could not be run; the outcomes until then come with it.
func Run(ctx context.Context, validators []policy.Validator, job Job) ([]Outcome, error) {
	if err := Check(&policy.Policy{Validators: validators}); err != nil {
		return nil, err
	}
	var outcomes []Outcome
	for _, v := range validators {
		failure, err := job.validate(ctx, v.Command)
		if err != nil {
			return outcomes, fmt.Errorf("%s %q: %w", validatorRole, v.Name, err)
		}
		outcome := Outcome{Name: v.Name, Passed: failure == nil}
		if failure != nil {
			outcome.Finding = &report.Finding{
				Rule: report.Validator, Severity: report.Error,
				Message: fmt.Sprintf("%s %q %s", validatorRole, v.Name, failure.how),
				Hint:    failure.hint, Excerpt: failure.output,
			}
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes, nil
}

// Setup runs the commands in order, in one HOME, and stops at the first that fails.
func Setup(ctx context.Context, commands []policy.Command, job Job) error {
	if err := Check(&policy.Policy{Setup: commands}); err != nil || len(commands) == 0 {
		return err
	}
	home := job.Home
	if home == nil {
		home = new(Home)
		defer home.Remove()
	}
	if err := home.create(job.Environ, nil); err != nil {
		return err
	}
	for _, command := range commands {
		failure, err := job.run(ctx, command, home)
		switch {
		case err != nil:
			return fmt.Errorf("%s %q: %w", setupRole, command.Name, err)
		case failure != nil:
			return fmt.Errorf("%s %q %s, so no validator ran\n%s", setupRole, command.Name, failure.how, failure.output)
		}
	}
	return nil
}

// role is what a command is for, as messages say it.
type role string

const (
	validatorRole role = "validator"
	setupRole     role = "setup command"
)

// validate runs a command in a HOME of its own.
func (job Job) validate(ctx context.Context, command policy.Command) (*failure, error) {
	home := new(Home)
	defer home.Remove()
	if err := home.create(job.Environ, job.Home); err != nil {
		return nil, err
	}
	return job.run(ctx, command, home)
}

// run gives a command its own TMPDIR and its own copy of each placeholder's
// file, so that it cannot alter what the next one gets.
func (job Job) run(ctx context.Context, command policy.Command, home *Home) (*failure, error) {
	scratch, err := makeTemporary()
	if err != nil {
		return nil, err
	}
	defer removeTemporary(scratch)
	tmp := filepath.Join(scratch, "tmp")
	if err := os.Mkdir(tmp, 0o700); err != nil {
		return nil, err
	}
	argv, err := job.expand(command.Run, scratch)
	if err != nil {
		return nil, err
	}
	env, err := environment(job.Environ, command.Env, home.dir, tmp)
	if err != nil {
		return nil, err
	}
	return process{argv: argv, dir: job.Dir, env: env, timeout: command.Timeout}.run(ctx, job.Secrets)
}
