package diffguard

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

func checkPolicyFiles(in *Input, files []*file) ([]report.Finding, error) {
	const hint = "undo the change; only a person can make it"
	scripts, err := FindScripts(in.Policy, in.Change.Base)
	for _, f := range files {
		switch {
		case f.Path == in.Policy.Path:
			f.refuse("this is the policy that judges the agent", hint)
		case in.Policy.Owns(f.Path):
			f.refuse("the policy names this file as a schema or a program, so the agent would be changing its own checks", hint)
		case scripts.Has(f.Path):
			f.refuse("a command of the policy runs this file through a symbolic link", hint)
		}
	}
	return nil, err
}

// Scripts are the paths that a policy's commands run, and the links that lead to them.
type Scripts map[string]bool

// goFiles stands for the files of a Go package, as in [policy.Policy.Scripts].
const goFiles = "*.go"

// Has reports whether a path is one of the scripts.
func (s Scripts) Has(file string) bool {
	return s[file] || path.Ext(file) == ".go" && s[path.Join(path.Dir(file), goFiles)]
}

// FindScripts follows the base's symbolic links from each script that the policy
// names. The snapshot remembers what it reads, so the bundle carries the proof.
func FindScripts(p *policy.Policy, base *change.Snapshot) (Scripts, error) {
	scripts := Scripts{}
	for _, script := range p.Scripts() {
		if err := scripts.follow(base, script); err != nil {
			return nil, fmt.Errorf("following %s: %w", script, err)
		}
	}
	return scripts, nil
}

// follow resolves a path one name at a time, as a file system does.
func (s Scripts) follow(base *change.Snapshot, script string) error {
	const maxLinks = 40 // Linux gives up here too
	if path.IsAbs(script) {
		return nil
	}
	reached, rest := ".", script
	for links := 0; rest != ""; {
		name, after, _ := strings.Cut(rest, "/")
		next := path.Join(reached, name)
		if !fs.ValidPath(next) {
			return nil // it has left the repository
		}
		target, err := base.ReadLink(next)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			reached, rest = next, after
		case err != nil:
			return err
		case path.IsAbs(target), links == maxLinks:
			s[next] = true
			return nil
		default:
			s[next] = true
			rest = target + "/" + after
			links++
		}
	}
	s[reached] = true
	if path.Base(reached) == goFiles {
		return s.followGoFiles(base, path.Dir(reached))
	}
	return nil
}

func (s Scripts) followGoFiles(base *change.Snapshot, folder string) error {
	entries, err := base.Dir(folder)
	for _, entry := range entries {
		file := path.Join(folder, entry.Name)
		if entry.Mode == filemode.Symlink && path.Ext(file) == ".go" && !s[file] {
			err = errors.Join(err, s.follow(base, file))
		}
	}
	return err
}
