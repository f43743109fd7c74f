// Package cli is what both binaries share: flags and environment in, exit status out.
package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/airlock/airlock/internal/cli/runner"
	"github.com/airlock/airlock/internal/content/secrets"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

// The exit statuses.
const (
	exitAccepted   = 0
	exitRefused    = 1
	exitUsage      = 2
	exitUnfinished = 3
)

// ErrRefused ends a command with status 1. The command has already said why.
var ErrRefused = errors.New("refused")

// version is set by the linker in a release.
var version string

// Command is one thing that a binary does.
type Command struct {
	Name     string // "" for what the binary does without a subcommand
	Operands string // as the usage line shows them; "" if it takes none
	Summary  string
	// Define declares the flags, and returns what to run once they are parsed.
	Define func(*Flags) Action
}

// Action does a command's work. Its error decides the exit status: 1 for
// [ErrRefused], 2 for [report.ErrUsage] and [policy.ErrInvalid], else 3.
type Action func(context.Context, *Session) error

// Process is what the operating system hands a program.
type Process struct {
	Args           []string // without the program's name
	Environ        []string // as NAME=value
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

func (p Process) getenv(name string) string {
	for _, variable := range slices.Backward(p.Environ) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}

// Session is one run of a command. It prints through Out, unless it speaks a
// protocol of its own on the process's streams.
type Session struct {
	Process  Process
	Operands []string
	Env      runner.Env
	Secrets  *secrets.Register
	Out      *Printer
}

// Main runs a program in this process, and returns the exit status.
func Main(program string, commands ...Command) int {
	delayFirstCollection()
	debug.SetMemoryLimit(400 << 20) // or the collector would let a large change's heap double past 512 MiB
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	return Run(ctx, Process{os.Args[1:], os.Environ(), os.Stdin, os.Stdout, os.Stderr}, program, commands...)
}

// Run runs the command that the arguments name, and returns the exit status.
// The first command is the one without a name.
func Run(ctx context.Context, p Process, program string, commands ...Command) int {
	register := secrets.NewRegister(p.getenv("AIRLOCK_SECRETS"), p.getenv("GITHUB_TOKEN"))
	go register.Scan(nil) // loads the rules while the command waits for the disk or the forge
	out := &Printer{Stdout: p.Stdout, Stderr: p.Stderr, Redact: register.Redact}
	if p.getenv("GITHUB_ACTIONS") == "true" {
		out.Actions = NewActions(p.Stderr, p.getenv, register.Redact)
	}

	err := dispatch(ctx, program, commands, &Session{Process: p, Secrets: register, Out: out})
	switch {
	case err == nil:
		return exitAccepted
	case errors.Is(err, ErrRefused):
		return exitRefused
	}
	out.Fail(program, err)
	if errors.Is(err, report.ErrUsage) || errors.Is(err, policy.ErrInvalid) {
		return exitUsage
	}
	return exitUnfinished
}

// delayFirstCollection lets the heap reach 16 MiB, and not 4, before the garbage
// collector first runs. A usual run then ends without it.
func delayFirstCollection() {
	usual := debug.SetGCPercent(400)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

func dispatch(ctx context.Context, program string, commands []Command, s *Session) (err error) {
	command, args := commands[0], s.Process.Args
	if at := slices.IndexFunc(commands, func(c Command) bool { return len(args) > 0 && c.Name == args[0] }); at > 0 {
		command, args, program = commands[at], args[1:], program+" "+args[0]
		commands = nil
	}
	flags := &Flags{flag.NewFlagSet(program, flag.ContinueOnError)}
	flags.SetOutput(io.Discard)
	action := command.Define(flags)
	showVersion := flags.Bool("version", false, "print the version")

	s.Operands, err = flags.parse(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		return s.Out.Text(help(program, command, flags, commands))
	case err != nil:
		return report.Usagef("%w; see %s --help", err, program)
	case *showVersion:
		return s.Out.Text(fmt.Sprintf("airlock %s %s\n", program, Version()))
	case command.Operands == "" && len(s.Operands) > 0:
		return report.Usagef("%q is neither a command nor a flag; see %s --help", s.Operands[0], program)
	}
	if s.Env, err = runner.Read(s.Process.getenv); err != nil {
		return err
	}
	return action(ctx, s)
}

// Version is the release's name, or else the module's version.
func Version() string {
	var module string
	if info, ok := debug.ReadBuildInfo(); ok {
		module = info.Main.Version
	}
	return cmp.Or(version, module, "(devel)")
}

func help(program string, command Command, flags *Flags, others []Command) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s\n\nUsage: %s\n\nFlags:\n", command.Summary, strings.TrimSpace(program+" [flags] "+command.Operands))
	flags.VisitAll(func(f *flag.Flag) {
		operand, usage := flag.UnquoteUsage(f)
		if !slices.Contains([]string{"", "0", "false"}, f.DefValue) {
			usage += " (default " + f.DefValue + ")"
		}
		fmt.Fprintf(&out, "  %-24s %s\n", "--"+f.Name+" "+operand, usage)
	})
	if len(others) > 1 {
		out.WriteString("\nCommands:\n")
		for _, other := range others[1:] {
			fmt.Fprintf(&out, "  %-24s %s\n", other.Name+" "+other.Operands, other.Summary)
		}
	}
	out.WriteString("\nExit status: 0 accepted or nothing to do, 1 refused, 2 bad usage or policy, 3 could not finish.\n")
	return out.String()
}
