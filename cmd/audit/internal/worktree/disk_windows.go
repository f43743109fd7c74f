package worktree

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// file is an open regular file.
type file struct {
	*os.File
	stat
}

func openRoot(path string) (*dir, error) {
	handle, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return &dir{path: path, handle: handle}, nil
}

// openAs opens a link or junction itself, and so finds it to be of the wrong kind.
func (d *dir) openAs(name string, want kind) (*os.File, os.FileInfo, error) {
	handle, err := os.OpenFile(d.join(name), os.O_RDONLY|syscall.FILE_FLAG_OPEN_REPARSE_POINT, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := handle.Stat()
	if err == nil && kindOf(info.Mode()) != want {
		err = d.fail("open", name, errSwapped)
	}
	if err != nil {
		return nil, nil, errors.Join(err, handle.Close())
	}
	return handle, info, nil
}

func (d *dir) openDir(name string) (*dir, error) {
	handle, _, err := d.openAs(name, directory)
	if err != nil {
		return nil, err
	}
	return &dir{path: d.join(name), handle: handle}, nil
}

func (d *dir) open(name string) (file, error) {
	handle, info, err := d.openAs(name, regular)
	if err != nil {
		return file{}, err
	}
	times := info.Sys().(*syscall.Win32FileAttributeData)
	// Git for Windows records the creation time where others record the last change.
	return file{handle, stat{size: info.Size(), changed: times.CreationTime.Nanoseconds(), modified: times.LastWriteTime.Nanoseconds()}}, nil
}

func (d *dir) readLink(name string) ([]byte, error) {
	target, err := os.Readlink(d.join(name))
	return []byte(filepath.ToSlash(target)), err
}

// lastChange returns the time of modification, as Windows has none that cannot be set back.
func (d *dir) lastChange(name string) (int64, error) {
	info, err := os.Lstat(d.join(name))
	if err != nil {
		return 0, err
	}
	return info.ModTime().UnixNano(), nil
}

func (f file) close() { _ = f.Close() } // it was only read
