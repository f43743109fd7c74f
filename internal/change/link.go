package change

import (
	"fmt"
	"io/fs"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// ReadLink returns a symbolic link's target. Its error wraps [fs.ErrNotExist] for anything but a link.
func (s *Snapshot) ReadLink(file string) (string, error) {
	entry, err := s.Lookup(file)
	if err != nil {
		return "", err
	}
	if entry.Mode != filemode.Symlink {
		return "", fmt.Errorf("%s is not a symbolic link: %w", file, fs.ErrNotExist)
	}
	target, err := s.read(entry.ID, plumbing.BlobObject)
	return string(target), err
}
