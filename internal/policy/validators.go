package policy

import (
	"path"
	"regexp"
	"slices"
	"sync"

	"github.com/airlock/airlock/internal/content/shell"
)

// Argv is a program and its arguments.
type Argv []string

// Placeholder stands, at argument[Start:End], for a file that Airlock writes.
type Placeholder struct {
	Start, End int
	Name       string
	Path       string // in the repository, for staged and base; audit refuses one that leaves it
}

var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$?\{(?:(diff|files|result|proposals)|(staged|base):([^{} ][^{}]*))\}`)
})

// Placeholders finds those in one argument.
func Placeholders(argument string) (found []Placeholder) {
	for _, at := range placeholder().FindAllStringSubmatchIndex(argument, -1) {
		switch {
		case argument[at[0]] == '$': // a shell's or JavaScript's own
		case at[2] >= 0:
			found = append(found, Placeholder{Start: at[0], End: at[1], Name: argument[at[2]:at[3]]})
		default:
			found = append(found, Placeholder{Start: at[0], End: at[1], Name: argument[at[4]:at[5]], Path: path.Clean(argument[at[6]:at[7]])})
		}
	}
	return found
}

// ReadsChange reports whether a validator takes the change through placeholders.
// It then runs in a view of the base, and so no code of the agent's runs with it.
// {files} does not count: a list of paths is of use only beside the changed tree.
func (v Validator) ReadsChange() bool {
	return slices.ContainsFunc([]string{"staged", "base", "diff", "result", "proposals"}, v.Takes)
}

// Takes reports whether a command has a placeholder of some name, such as "result".
func (c Command) Takes(name string) bool {
	return slices.ContainsFunc(c.Run, func(argument string) bool {
		return slices.ContainsFunc(Placeholders(argument), func(p Placeholder) bool { return p.Name == name })
	})
}

// InWorkTree returns the arguments with each {staged:PATH} as PATH.
func (argv Argv) InWorkTree() Argv {
	plain := slices.Clone(argv)
	for i, argument := range argv {
		for _, p := range slices.Backward(Placeholders(argument)) {
			if p.Name == "staged" {
				plain[i] = plain[i][:p.Start] + argument[p.Start+len("{staged:"):p.End-1] + plain[i][p.End:]
			}
		}
	}
	return plain
}

// Scripts lists the paths that the policy's commands would run as code. A Go package is its
// folder's *.go. Other arguments are data, which the agent may well be there to change.
func (p *Policy) Scripts() (scripts []string) {
	commands := slices.Clone(p.Setup)
	for _, v := range p.Validators {
		commands = append(commands, v.Command)
	}
	for _, command := range commands {
		for _, script := range shell.CodeFiles(command.Run.InWorkTree()) {
			scripts = append(scripts, path.Clean(script))
		}
	}
	return scripts
}
