package worktree

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

var errSwapped = errors.New("it stopped being a regular file during the scan")

// kind is what the disk has under a name.
type kind uint8

const (
	absent   kind = iota
	shadowed      // absent, because a name in another case or Unicode form has its place
	regular
	link
	directory
	special // a FIFO, socket or device
)

// listed is one name on disk.
type listed struct {
	name  string
	kind  kind
	ahead *content // set if the file has been read already
}

// stat is what is known of an open file.
type stat struct {
	size              int64
	executable        bool
	changed, modified int64 // in nanoseconds
}

// dir is an open folder. None of its methods follows a link.
type dir struct {
	path   string
	handle *os.File
	fd     int
}

func (d *dir) close() { _ = d.handle.Close() } // it was only read

func (d *dir) join(name string) string { return d.path + string(filepath.Separator) + name }

func (d *dir) fail(op, name string, err error) error {
	return &fs.PathError{Op: op, Path: d.join(name), Err: err}
}

func (d *dir) list() ([]listed, error) {
	entries, err := d.handle.ReadDir(-1)
	listing := make([]listed, len(entries))
	for i, entry := range entries {
		listing[i] = listed{name: entry.Name(), kind: kindOf(entry.Type())}
	}
	return listing, err
}

func kindOf(mode fs.FileMode) kind {
	switch mode.Type() {
	case 0:
		return regular
	case fs.ModeSymlink:
		return link
	case fs.ModeDir:
		return directory
	}
	return special
}

func (d *dir) has(name string) bool {
	_, err := os.Lstat(d.join(name))
	return err == nil
}

// same reports whether two names reach one file.
func (d *dir) same(a, b string) bool {
	first, firstErr := os.Lstat(d.join(a))
	second, secondErr := os.Lstat(d.join(b))
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// readInto fills a buffer from the file's start. A file that has shrunk since it was opened is read to its end.
func (f file) readInto(buffer []byte) ([]byte, error) {
	n, err := f.ReadAt(buffer, 0)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return buffer[:n], err
}
