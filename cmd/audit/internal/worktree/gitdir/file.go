package gitdir

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/airlock/airlock/internal/change"
)

const (
	maxRefsBytes = 256 << 20 // packed refs, or one reftable
	// MaxHintBytes bounds a file of settings or patterns.
	MaxHintBytes = 4 << 20
)

// openRegular opens a file without waiting on a FIFO. Anything but a regular
// file counts as absent.
func openRegular(path string) (file *os.File, size int64, err error) {
	file, err = os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG) {
		err = fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file: %w", path, fs.ErrNotExist)
	}
	if err != nil {
		return nil, 0, errors.Join(err, file.Close())
	}
	return file, info.Size(), nil
}

func readBounded(path string, limit int64) ([]byte, error) {
	file, size, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if size > limit {
		return nil, fmt.Errorf("%w: %s is over %d MiB", change.ErrTooLarge, path, limit>>20)
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	return data, nil
}

// readOptional reads a file of refs, or returns nil if there is none.
func readOptional(path string) ([]byte, error) {
	data, err := readBounded(path, maxRefsBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// readHint returns nil for a file that cannot be read: a hint may be missing.
func readHint(path string) []byte {
	data, _ := readBounded(path, MaxHintBytes)
	return data
}

func readLine(path string) string { return strings.TrimRight(string(readHint(path)), "\r\n") }

// resolvePath reads a path that a file in dir names.
func resolvePath(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// listFiles returns the paths in dir whose names have a prefix and a suffix.
func listFiles(dir, prefix, suffix string) []string {
	entries, _ := os.ReadDir(dir) // an absent folder holds nothing
	var paths []string
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, prefix) && strings.HasSuffix(name, suffix) {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

// cursor reads binary data. Once it runs off the end it is bad, and yields zeros.
type cursor struct {
	rest []byte
	bad  bool
}

func (c *cursor) take(n int64) []byte {
	if n < 0 || n > int64(len(c.rest)) {
		c.rest, c.bad = nil, true
		return nil
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

// uint reads a big-endian number of so many bytes.
func (c *cursor) uint(width int64) (n int64) {
	for _, b := range c.take(width) {
		n = n<<8 | int64(b)
	}
	return n
}

// varint reads the number format that packs use for offsets, and reftables for all.
func (c *cursor) varint() (n int64) {
	for range 8 {
		b := c.uint(1)
		if n |= b & 0x7f; b < 0x80 {
			return n
		}
		n = (n + 1) << 7
	}
	c.bad = true
	return 0
}
