package validator

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/change/linediff"
	"github.com/airlock/airlock/internal/policy"
)

// expand writes the file of each placeholder under dir, and returns the
// arguments with those files' paths in their places.
func (job Job) expand(argv policy.Argv, dir string) ([]string, error) {
	if err := checkArguments(argv, false); err != nil {
		return nil, err
	}
	expanded := slices.Clone(argv)
	for i, argument := range argv {
		for _, p := range slices.Backward(policy.Placeholders(argument)) {
			file, err := job.write(p, dir)
			if err != nil {
				return nil, err
			}
			expanded[i] = expanded[i][:p.Start] + file + expanded[i][p.End:]
		}
	}
	return expanded, nil
}

func (job Job) write(p policy.Placeholder, dir string) (string, error) {
	name, content, err := job.input(p)
	if err != nil {
		return "", err
	}
	file := filepath.Join(dir, filepath.FromSlash(name))
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return "", err
	}
	mode := fs.FileMode(0o600)
	if content.Mode == filemode.Executable {
		mode = 0o700
	}
	return file, os.WriteFile(file, content.Data, mode)
}

// input returns the name and content of a placeholder's file.
func (job Job) input(p policy.Placeholder) (name string, content change.Version, err error) {
	switch p.Name {
	case "result":
		name, content.Data = "result.json", job.Result
	case "proposals":
		name, content.Data = "proposals.jsonl", job.Proposals
	case "diff":
		var patch bytes.Buffer
		err = linediff.WritePatch(&patch, job.changedFiles())
		name, content.Data = "change.diff", patch.Bytes()
	case "files":
		name = "files.txt"
		content.Data, err = listPaths(job.changedFiles())
	default:
		name = p.Name + "/" + p.Path
		content, err = job.version(p)
	}
	return name, content, err
}

func (job Job) changedFiles() []*change.File {
	if job.Change == nil {
		return nil
	}
	return job.Change.Files
}

// listPaths writes a path a line, with no quoting. The path-name rule has
// refused every name that this could not hold.
func listPaths(files []*change.File) ([]byte, error) {
	var list []byte
	for _, f := range files {
		if strings.ContainsAny(f.Path, "\r\n") {
			return nil, fmt.Errorf("{files} cannot list %q, whose name holds a line break", f.Path)
		}
		list = append(append(list, f.Path...), '\n')
	}
	return list, nil
}

// version returns the blob for a staged or base placeholder. The missing side
// of an added or deleted file is empty.
func (job Job) version(p policy.Placeholder) (change.Version, error) {
	files := job.changedFiles()
	if at := slices.IndexFunc(files, func(f *change.File) bool { return f.Path == p.Path }); at >= 0 {
		if p.Name == "base" {
			return files[at].Old, nil
		}
		return files[at].New, nil
	}

	if job.Base == nil {
		return change.Version{}, fmt.Errorf("%w: {%s:%s} needs a checkout; add a step that checks the repository out", policy.ErrInvalid, p.Name, p.Path)
	}
	data, err := job.Base.ReadFile(p.Path)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w: {%s:%s} names no regular file in the base or the change; correct the path, "+
			"or list it under the validator's paths to run only when it changes", policy.ErrInvalid, p.Name, p.Path)
	}
	if err != nil {
		return change.Version{}, err
	}
	entry, err := job.Base.Lookup(p.Path)
	return change.Version{Mode: entry.Mode, Data: data}, err
}
