package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/airlock/airlock/internal/cli"
	"github.com/airlock/airlock/internal/cli/plainfile"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

// rootAbove returns the root of the checkout that holds a folder, or the folder if none does.
func rootAbove(dir string) string {
	absolute, _ := filepath.Abs(dir)
	if _, err := os.Stat(dir); err != nil {
		return dir
	}
	for at := absolute; at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil {
			return at
		}
	}
	return absolute
}

// policyChoice is --policy and --policy-file for the commands that help to write
// a set-up. They read the work tree, where an edit shows before it is committed.
type policyChoice struct {
	flags      *cli.Flags
	path, file string
}

func definePolicyChoice(flags *cli.Flags) *policyChoice {
	c := &policyChoice{flags: flags}
	flags.Policy(&c.path)
	flags.Text(&c.file, "policy-file", "use the policy in `FILE`, which may be anywhere")
	return c
}

func (c *policyChoice) given() bool { return c.flags.Given("policy") || c.file != "" }

func (c *policyChoice) load(root string) (*policy.Policy, error) {
	switch {
	case c.file == "":
		return loadPolicy(root, c.path, filepath.Join(root, c.path))
	case c.flags.Given("policy"):
		return nil, report.Usagef("give --policy or --policy-file, not both")
	}
	name, _ := filepath.Abs(c.file)
	if inside, err := filepath.Rel(root, name); err == nil && filepath.IsLocal(inside) {
		name = inside
	}
	return loadPolicy(root, filepath.ToSlash(name), c.file)
}

func loadPolicy(root, name, file string) (*policy.Policy, error) {
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		return nil, report.Usagef("there is no policy at %s; correct the path, or write one with audit init", name)
	}
	return policy.Load(func(path string) ([]byte, error) {
		if path == name {
			return plainfile.Read(file, policy.MaxBytes)
		}
		return plainfile.Read(filepath.Join(root, path), policy.MaxBytes)
	}, name, "the work tree")
}
