// Package plainfile reads and creates the small files that a user names.
package plainfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Read reads at most one byte past limit, so that its caller can tell a file
// that is too large. A pipe will do only if the shell made it, as for <(command):
// a named one could be the agent's, and would never end.
func Read(name string, limit int64) ([]byte, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, err
	}
	if fromShell := name == "/dev/stdin" || name == os.DevNull || filepath.Dir(name) == "/dev/fd"; !info.Mode().IsRegular() && !fromShell {
		return nil, fmt.Errorf("%s is not a plain file", name)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit+1))
}

// Create writes a new file below root, whole or not at all. If anything has
// that name, even a dangling link, its error wraps [fs.ErrExist].
func Create(root *os.Root, name string, data []byte) error {
	if err := root.MkdirAll(filepath.Dir(name), fs.ModePerm); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, root.Remove(name))
	}
	return nil
}
