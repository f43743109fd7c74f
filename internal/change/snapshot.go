package change

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Snapshot reads the files of one commit. It remembers every object that it
// reads, which is how a bundle comes to carry exactly what the rules need. It
// is safe for concurrent use.
type Snapshot struct {
	Commit plumbing.Hash
	Tree   plumbing.Hash

	source Source
	fetch  Fetcher // while borrowing
	mu     sync.Mutex
	used   Objects
	bytes  int64
	trees  map[plumbing.Hash][]Entry
}

// NewSnapshot opens a commit.
func NewSnapshot(source Source, commit plumbing.Hash) (*Snapshot, error) {
	s := &Snapshot{Commit: commit, source: source, used: Objects{}, trees: map[plumbing.Hash][]Entry{}}
	data, err := s.read(commit, plumbing.CommitObject)
	if err != nil {
		return nil, err
	}
	header, err := ParseCommit(data)
	if err != nil {
		return nil, err
	}
	s.Tree = header.Tree
	return s, nil
}

// Dir lists a folder in git's order; "" or "." is the root. A path that is not
// a folder has no entries. The caller must not alter the list.
func (s *Snapshot) Dir(dir string) ([]Entry, error) {
	entries, err := s.entries(s.Tree)
	if dir == "" || dir == "." {
		return entries, err
	}
	for name := range strings.SplitSeq(dir, "/") {
		at, found := slices.BinarySearchFunc(entries, Entry{Name: name, Mode: filemode.Dir}, CompareEntries)
		if err != nil || !found {
			return nil, err
		}
		entries, err = s.entries(entries[at].ID)
	}
	return entries, err
}

// Lookup finds the file, link or submodule at a path. Its error wraps
// [fs.ErrNotExist] when there is none.
func (s *Snapshot) Lookup(file string) (Entry, error) {
	entries, err := s.Dir(path.Dir(file))
	if err != nil {
		return Entry{}, err
	}
	at, found := slices.BinarySearchFunc(entries, Entry{Name: path.Base(file)}, CompareEntries)
	if !found {
		return Entry{}, fmt.Errorf("%s: %w", file, fs.ErrNotExist)
	}
	return entries[at], nil
}

// ReadFile returns a regular file's content. It follows no link: its error
// wraps [fs.ErrNotExist] for anything but a regular file.
func (s *Snapshot) ReadFile(file string) ([]byte, error) {
	return s.readAs(file, "a regular file", filemode.Regular, filemode.Executable)
}

// ReadLink returns a symbolic link's target. Its error wraps [fs.ErrNotExist] for anything but a link.
func (s *Snapshot) ReadLink(file string) (string, error) {
	target, err := s.readAs(file, "a symbolic link", filemode.Symlink)
	return string(target), err
}

func (s *Snapshot) readAs(file, kind string, modes ...filemode.FileMode) ([]byte, error) {
	entry, err := s.Lookup(file)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(modes, entry.Mode) {
		return nil, fmt.Errorf("%s is not %s: %w", file, kind, fs.ErrNotExist)
	}
	return s.read(entry.ID, plumbing.BlobObject)
}

// Fetcher reads an object from elsewhere, and checks it against its ID.
type Fetcher func(kind plumbing.ObjectType, id plumbing.Hash) ([]byte, error)

// Borrow calls read, during which the snapshot fetches the objects that its source lacks.
// It keeps what it has fetched. Nothing else may use the snapshot meanwhile.
func (s *Snapshot) Borrow(fetch Fetcher, read func() error) error {
	s.fetch = fetch
	defer func() { s.fetch = nil }()
	return read()
}

// Used returns every object read so far.
func (s *Snapshot) Used() Objects {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.used)
}

func (s *Snapshot) entries(id plumbing.Hash) ([]Entry, error) {
	s.mu.Lock()
	entries, ok := s.trees[id]
	s.mu.Unlock()
	if ok {
		return entries, nil
	}
	data, err := s.read(id, plumbing.TreeObject)
	if err != nil {
		return nil, err
	}
	if entries, err = ParseTree(data); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.trees[id] = entries
	return entries, nil
}

func (s *Snapshot) read(id plumbing.Hash, kind plumbing.ObjectType) ([]byte, error) {
	s.mu.Lock()
	object, ok := s.used[id]
	s.mu.Unlock()
	if !ok {
		var err error
		object, err = s.source.Object(id)
		if errors.Is(err, ErrMissing) && s.fetch != nil {
			object.Type = kind
			object.Data, err = s.fetch(kind, id)
		}
		if err != nil {
			return nil, err
		}
		if err = s.remember(id, object); err != nil {
			return nil, err
		}
	}
	if object.Type != kind {
		return nil, fmt.Errorf("%w: %s is a %s, not a %s", ErrMalformed, id, object.Type, kind)
	}
	return object.Data, nil
}

func (s *Snapshot) remember(id plumbing.Hash, object Object) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, ok := s.used[id]; !ok {
		s.used[id] = object
		s.bytes += int64(len(object.Data))
	}
	switch {
	case s.bytes > MaxTotalBytes:
		return errTotalBytes
	case len(s.used) > MaxObjects:
		return errObjects
	}
	return nil
}
