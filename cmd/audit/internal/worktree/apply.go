package worktree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/airlock/airlock/internal/change"
)

// Apply writes a change into the work tree as git would check it out, with the
// base's attributes. It never writes through a link, or into .git.
func (c *Checkout) Apply(ch *change.Change) error {
	root, err := os.OpenRoot(c.Root())
	if err != nil {
		return err
	}
	defer root.Close()
	for _, f := range ch.Files {
		if err := checkPath(f.Path); err != nil {
			return err
		}
	}
	// Deletions come first, since a file may take a folder's place.
	for _, f := range ch.Files {
		if !f.New.Exists() {
			if err := remove(root, f.Path); err != nil {
				return fmt.Errorf("deleting %q: %w", f.Path, err)
			}
		}
	}
	attributes := c.attributesOf(ch.Base)
	for _, f := range ch.Files {
		if !f.New.Exists() {
			continue
		}
		conv, err := c.conversionFor(attributes, f.Path)
		if err == nil {
			err = c.write(root, f.Path, f.New, conv)
		}
		if err != nil {
			return fmt.Errorf("writing %q: %w", f.Path, err)
		}
	}
	return nil
}

// checkPath refuses a path that leaves the work tree, or enters .git.
func checkPath(file string) error {
	leaves := !filepath.IsLocal(file)
	for name := range strings.SplitSeq(filepath.ToSlash(file), "/") {
		leaves = leaves || name == "." || name == ".." || strings.EqualFold(strings.TrimRight(name, ". "), ".git")
	}
	if leaves {
		return fmt.Errorf("%w: %q is not a path in the work tree", change.ErrMalformed, file)
	}
	return nil
}

// makeWay removes what is at a path, after checking that only real folders lead to it.
func makeWay(root *os.Root, file string) error {
	for end, b := range []byte(file) {
		if b != '/' {
			continue
		}
		if info, err := root.Lstat(file[:end]); err == nil && !info.IsDir() {
			return fmt.Errorf("%q is a link or a file, not a folder; start from a fresh checkout of the base", file[:end])
		}
	}
	if err := root.Remove(file); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// remove deletes a file, and the folders that this leaves empty.
func remove(root *os.Root, file string) error {
	err := makeWay(root, file)
	for parent := path.Dir(file); err == nil && parent != "." && root.Remove(parent) == nil; {
		parent = path.Dir(parent)
	}
	return err
}

func (c *Checkout) write(root *os.Root, file string, version change.Version, conv conversion) error {
	if version.Mode == filemode.Submodule {
		return errors.New("a submodule cannot be checked out without git")
	}
	if err := makeWay(root, file); err != nil {
		return err
	}
	if err := root.MkdirAll(path.Dir(file), 0o777); err != nil {
		return err
	}
	data, permissions := version.Data, fs.FileMode(0o666)
	if version.Mode == filemode.Executable {
		permissions = 0o777
	}
	if version.IsRegular() {
		data = conv.toWorkTree(version.ID, data)
	} else if c.symlinks {
		return root.Symlink(string(data), file)
	}
	out, err := root.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions)
	if err != nil {
		return err
	}
	_, err = out.Write(data)
	return errors.Join(err, out.Close())
}
