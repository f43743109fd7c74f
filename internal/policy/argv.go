package policy

import (
	"path"
	"regexp"

	"github.com/airlock/airlock/internal/content/shell"
)

// Argv is a program and its arguments.
type Argv []string

var stagedPlaceholder = regexp.MustCompile(`\{staged:([^{}]+)\}`)

// InWorkTree returns the arguments with each {staged:PATH} as PATH.
func (argv Argv) InWorkTree() Argv {
	plain := make(Argv, len(argv))
	for i, argument := range argv {
		plain[i] = stagedPlaceholder.ReplaceAllString(argument, "$1")
	}
	return plain
}

// scripts returns the repository paths that the command runs as code. Its
// other arguments are data, which the agent may well be there to change.
func (argv Argv) scripts() []string {
	scripts := shell.CodeFiles(argv.InWorkTree())
	for i, script := range scripts {
		scripts[i] = path.Clean(script)
	}
	return scripts
}

// goPackage stands for the Go files of one folder.
func goPackage(dir string) string { return shell.GoPackage(dir) }
