//go:build unix

package worktree

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"

	"github.com/airlock/airlock/internal/change"
)

// file is an open regular file. A bare descriptor, opened relative to its
// folder, costs four system calls in all: open, stat, read and close.
type file struct {
	fd int
	stat
}

func openRoot(path string) (*dir, error) {
	handle, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return &dir{path: path, handle: handle, fd: int(handle.Fd())}, nil
}

func (d *dir) openAt(name string, flags int) (int, error) {
	flags |= unix.O_RDONLY | unix.O_NOFOLLOW | unix.O_CLOEXEC
	for ownerOnly := keepAccessTime; ; {
		switch fd, err := unix.Openat(d.fd, name, flags|ownerOnly, 0); {
		case err == nil:
			return fd, nil
		case errors.Is(err, unix.EPERM) && ownerOnly != 0:
			ownerOnly = 0
		case !errors.Is(err, unix.EINTR):
			return 0, d.fail("open", name, err)
		}
	}
}

func (d *dir) openDir(name string) (*dir, error) {
	fd, err := d.openAt(name, unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	path := d.join(name)
	return &dir{path: path, handle: os.NewFile(uintptr(fd), path), fd: fd}, nil
}

func (d *dir) open(name string) (file, error) {
	fd, err := d.openAt(name, unix.O_NONBLOCK|unix.O_NOCTTY)
	if err != nil {
		return file{}, err
	}
	var info unix.Stat_t
	if err = unix.Fstat(fd, &info); err == nil && info.Mode&unix.S_IFMT != unix.S_IFREG {
		err = errSwapped
	}
	if err != nil {
		file{fd: fd}.close()
		return file{}, d.fail("open", name, err)
	}
	return file{fd, stat{
		size:       info.Size,
		executable: info.Mode&unix.S_IXUSR != 0,
		changed:    info.Ctim.Nano(),
		modified:   info.Mtim.Nano(),
	}}, nil
}

func (d *dir) readLink(name string) ([]byte, error) {
	target := make([]byte, change.MaxPathBytes)
	n, err := unix.Readlinkat(d.fd, name, target)
	if err != nil {
		return nil, d.fail("readlink", name, err)
	}
	return target[:n], nil
}

// lastChange returns a time in nanoseconds that, unlike that of modification, cannot be set back.
func (d *dir) lastChange(name string) (int64, error) {
	var info unix.Stat_t
	err := unix.Fstatat(d.fd, name, &info, unix.AT_SYMLINK_NOFOLLOW)
	return info.Ctim.Nano(), err
}

// ReadAt implements [io.ReaderAt].
func (f file) ReadAt(buffer []byte, offset int64) (total int, err error) {
	for total < len(buffer) {
		switch n, err := unix.Pread(f.fd, buffer[total:], offset+int64(total)); {
		case err == nil && n == 0:
			return total, io.EOF
		case err == nil:
			total += n
		case !errors.Is(err, unix.EINTR):
			return total, err
		}
	}
	return total, nil
}

func (f file) close() { _ = unix.Close(f.fd) } // it was only read
