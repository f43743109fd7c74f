package validator

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/airlock/airlock/internal/content/secrets"
	"github.com/airlock/airlock/internal/policy"
)

// outputGrace is how long to wait for the output to end once the program has.
// A child that it left behind may hold the pipe open for ever.
const outputGrace = time.Second

// process is a command that is ready to start.
type process struct {
	argv    []string
	dir     string
	env     []string
	timeout policy.Duration
	scratch string // a temporary folder for the files that are made for it
}

// failure is the end of a program that ran and did not succeed.
type failure struct {
	how, hint string
	output    string // redacted and capped
}

// run returns neither a failure nor an error when the program exits with 0.
// Either way, it ends all that is left of the program's process group.
func (p process) run(ctx context.Context, register *secrets.Register) (*failure, error) {
	program, err := p.findProgram()
	if err != nil {
		return nil, err
	}
	if err := hideOwnProcess(); err != nil {
		return nil, fmt.Errorf("hiding audit's environment: %w", err)
	}
	limited, cancel := context.WithTimeout(ctx, time.Duration(p.timeout))
	defer cancel()

	var printed output
	cmd := exec.CommandContext(limited, program, p.argv[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = p.dir, p.env, outputGrace
	cmd.Stdout, cmd.Stderr = &printed, &printed
	killGroup, err := startGroup(cmd)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; install the interpreter that its first line names, and save that line without a carriage return", err)
	} else if err != nil {
		return nil, err
	}
	err = cmd.Wait()
	killGroup()

	switch state := cmd.ProcessState; {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case state == nil:
		return nil, err
	case state.Success():
		return nil, nil
	case limited.Err() != nil:
		printed.dropUnfinishedWord()
		return &failure{"timed out after " + p.timeout.String(), "make it quicker, or raise its timeout in the policy", printed.text(register)}, nil
	default:
		return &failure{"failed (" + state.String() + ")", "fix what it reports", printed.text(register)}, nil
	}
}

// findProgram looks in the command's own PATH, which has no relative entry.
// Only a name with a slash is looked for in the checkout.
func (p process) findProgram() (string, error) {
	name := p.argv[0]
	if filepath.Base(name) == name {
		search, _ := lookup(p.env, "PATH")
		for _, dir := range filepath.SplitList(search) {
			if program, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
				return program, nil
			}
		}
		return "", fmt.Errorf("%s is not in PATH; install it in an earlier step, or write ./%[1]s for a file of the repository", name)
	}

	file := name
	if !filepath.IsAbs(file) {
		file = filepath.Join(p.dir, file)
	}
	file, err := filepath.Abs(file)
	if err == nil {
		file, err = exec.LookPath(file)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%s does not exist; give its path from the repository's root", name)
	case errors.Is(err, fs.ErrPermission):
		return "", fmt.Errorf("%s is not executable; commit it with that mode, or put its interpreter before it", name)
	}
	return file, err
}
