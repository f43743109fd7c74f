package worktree

import (
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/airlock/airlock/cmd/audit/internal/worktree/gitdir"
	"github.com/airlock/airlock/internal/change"
)

// workspaceBytes is the size of a read buffer. A larger file is hashed as a stream.
const workspaceBytes = 1 << 20

// content is a regular file as it was read.
type content struct {
	stat
	data []byte
	id   plumbing.Hash // of data, as a blob
}

// workspace is the memory that reading needs, reused from file to file.
type workspace struct {
	buffer   []byte
	hasher   gitdir.Hasher
	contents []content
	entries  []change.Entry
}

var workspaces = sync.Pool{New: func() any { return &workspace{buffer: make([]byte, workspaceBytes)} }}

func newWorkspace() *workspace { return workspaces.Get().(*workspace) }

func (w *workspace) release() { workspaces.Put(w) }

// read takes a buffer that can hold the whole file.
func (w *workspace) read(f file, buffer []byte) (content, error) {
	data, err := f.readInto(buffer[:f.size])
	return content{stat: f.stat, data: data, id: w.hasher.Of(plumbing.BlobObject, data)}, err
}

func onlyFiles(listing []listed) bool {
	return len(listing) > 0 && !slices.ContainsFunc(listing, func(l listed) bool { return l.kind != regular })
}

// readAhead returns the ID that a folder of files has as it stands, or zero if
// it does not fit the workspace. Most folders are untouched, and the ID proves
// it with no base tree to read. For the others, the listing keeps what was read.
func (s *scanner) readAhead(d *dir, listing []listed, space *workspace) plumbing.Hash {
	const maxFiles = 1024 // a wider folder is worth spreading over the cores
	if len(listing) > maxFiles {
		return plumbing.ZeroHash
	}
	slices.SortFunc(listing, func(a, b listed) int { return strings.Compare(a.name, b.name) })
	space.contents, space.entries = slices.Grow(space.contents[:0], len(listing)), space.entries[:0]
	free := space.buffer
	for i, l := range listing {
		f, err := d.open(l.name)
		if err != nil {
			return plumbing.ZeroHash // reported later, if the file matters
		}
		if f.size > int64(len(free)) {
			f.close()
			return plumbing.ZeroHash
		}
		c, err := space.read(f, free)
		f.close()
		if err != nil {
			return plumbing.ZeroHash
		}
		free = free[len(c.data):]
		space.contents = append(space.contents, c)
		space.entries = append(space.entries, change.Entry{Name: l.name, Mode: s.modeOf(c.stat, change.Entry{}), ID: c.id})
		listing[i].ahead = &space.contents[i]
	}
	return space.hasher.Of(plumbing.TreeObject, change.EncodeTree(space.entries))
}

// modeOf returns the mode that git would record for a regular file.
func (h hints) modeOf(disk stat, was change.Entry) filemode.FileMode {
	switch {
	case !h.symlinks && was.Mode == filemode.Symlink, !h.fileMode && isRegular(was):
		return was.Mode
	case h.fileMode && disk.executable:
		return filemode.Executable
	}
	return filemode.Regular
}
