package worktree

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/index"

	"github.com/airlock/airlock/cmd/audit/internal/worktree/gitdir"
	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/change/gitmatch"
)

// View is a second checkout that holds the base and its installed dependencies,
// and nothing of the agent's.
//
// Every file in it is a copy. A symbolic link would lead node back to the
// checkout, and Go refuses to embed one. A hard link would let a validator
// write to the checkout, and a running agent to the view.
type View struct {
	Relocation
	// Installed holds for untracked paths that belong in the view although no manifest explains them.
	Installed func(path string) bool
	// Changed holds for the paths of the change, which never count as installed.
	Changed func(path string) bool
	// AgentBegan, unless it is zero, is when installed files stopped being trusted.
	AgentBegan time.Time
}

// Written says what a view holds.
type Written struct {
	Files  int      // tracked or installed
	Extras []string // the paths that are there only because Installed holds for them
}

// viewWriter writes one repository's part of a view: the checkout's, or a submodule's.
type viewWriter struct {
	*Checkout
	*viewProgress
	prefix     string // of a submodule: its path, with a final slash
	attributes *gitmatch.Attributes
	sparse     sparseSet
	tracked    []*index.Entry
}

// viewProgress is what the writers of one view share.
type viewProgress struct {
	View
	pool    *workerPool
	mu      sync.Mutex
	written Written
}

// WriteView writes what the folder v.To lacks, and keeps what it has. It only reads the checkout.
func (c *Checkout) WriteView(ctx context.Context, base plumbing.Hash, v View) (Written, error) {
	w := &viewWriter{Checkout: c, viewProgress: &viewProgress{View: v, pool: newWorkerPool(ctx)}}
	defer w.pool.stop(nil)
	err := w.writeCommit(base)
	return w.written, err
}

func (w *viewWriter) writeCommit(commit plumbing.Hash) error {
	base, err := change.NewSnapshot(w, commit)
	if err != nil {
		return err
	}
	w.attributes, w.sparse = gitmatch.NewAttributes(base.ReadFile), readSparseSet(w.repo)
	root, err := openRoot(w.Root())
	if err != nil {
		return err
	}
	defer root.close()
	if err := w.makeFolder(""); err != nil {
		return err
	}
	if err := w.writeFolder(root, "", base.Tree); err != nil {
		return err
	}
	return w.repo.WriteBorrower(w.destination(".git"), commit, w.tracked)
}

func (w *viewWriter) destination(path string) string { return filepath.Join(w.To, w.prefix, path) }

func (w *viewWriter) makeFolder(path string) error {
	err := os.Mkdir(w.destination(path), 0o777)
	if err != nil {
		if existing, statErr := os.Lstat(w.destination(path)); statErr == nil && existing.IsDir() {
			return nil
		}
	}
	return err
}

func (w *viewWriter) countFiles(n int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.written.Files += n
}

// writeFolder takes the folder's path with a final slash. disk is nil if the checkout lacks the folder.
func (w *viewWriter) writeFolder(disk *dir, folder string, tree plumbing.Hash) error {
	entries, err := w.readTree(tree)
	if err != nil {
		return err
	}
	w.countFiles(len(entries))
	err = w.pool.each(len(entries), func(i int) error {
		path := folder + entries[i].Name
		err := w.writeEntry(disk, path, entries[i])
		switch {
		case errors.Is(err, change.ErrMissing) && w.sparse.omits(path, entries[i].IsDir()):
			return nil // a sparse checkout never fetched it
		case errors.Is(err, fs.ErrExist):
			return nil // it is there already, or this file system cannot tell the name from another
		}
		return err
	})
	if err != nil || disk == nil {
		return err
	}
	return w.copyInstalled(disk, folder, entries)
}

func (w *viewWriter) writeEntry(disk *dir, path string, entry change.Entry) error {
	if err := checkPath(path); err != nil {
		return err
	}
	if entry.IsDir() {
		return w.writeSubfolder(disk, path, entry)
	}
	w.mu.Lock()
	w.tracked = append(w.tracked, &index.Entry{Name: path, Mode: entry.Mode, Hash: entry.ID})
	w.mu.Unlock()
	switch entry.Mode {
	case filemode.Submodule:
		return w.writeSubmodule(path, entry.ID)
	case filemode.Symlink:
		target, err := w.Read(plumbing.BlobObject, entry.ID)
		if err != nil {
			return err
		}
		if w.link(w.prefix+path, string(target)) == nil {
			return nil
		}
		// Where links are not allowed, git too writes a file that holds the target.
	}
	out, err := create(w.destination(path), entry.Mode == filemode.Executable)
	if err != nil {
		return err
	}
	if err = errors.Join(w.writeContent(out, disk, path, entry), out.Close()); err != nil {
		return errors.Join(err, os.Remove(out.Name()))
	}
	return nil
}

func (w *viewWriter) writeSubfolder(disk *dir, path string, entry change.Entry) error {
	if err := w.makeFolder(path); err != nil {
		return err
	}
	if disk != nil {
		disk, _ = disk.openDir(entry.Name) // without it, the files come from the base's objects
	}
	if disk != nil {
		defer disk.close()
	}
	return w.writeFolder(disk, path+"/", entry.ID)
}

// writeSubmodule leaves the folder empty if the submodule is not checked out.
func (w *viewWriter) writeSubmodule(path string, pinned plumbing.Hash) error {
	if err := w.makeFolder(path); err != nil {
		return err
	}
	repo, err := gitdir.Open(filepath.Join(w.Root(), path))
	if errors.Is(err, ErrNoCheckout) {
		return nil
	} else if err != nil {
		return err
	}
	defer repo.Close()
	inner := &viewWriter{Checkout: &Checkout{repo: repo}, viewProgress: w.viewProgress, prefix: w.prefix + path + "/"}
	return inner.writeCommit(pinned)
}

// writeContent copies the checkout's file, which is quicker than unpacking the
// blob, and keeps the copy only if it proves to be the base's.
func (w *viewWriter) writeContent(out *os.File, disk *dir, path string, entry change.Entry) error {
	id, size := copyAndHash(out, disk, entry.Name)
	if id == entry.ID {
		return nil
	}
	blob, err := w.Read(plumbing.BlobObject, entry.ID)
	if err != nil {
		return err
	}
	// The agent can write the checkout's settings, so only the base's attributes convert.
	conv, err := hints{}.conversionFor(w.attributes, path)
	if err != nil {
		return err
	}
	if conv.filter == "lfs" {
		if downloaded, err := pointsTo(blob, size, out); downloaded || err != nil {
			return err
		}
	}
	if err := out.Truncate(0); err != nil {
		return err
	}
	_, err = out.WriteAt(conv.toWorkTree(entry.ID, blob), 0)
	return err
}

// copyAndHash returns the ID and size of what it wrote, or zeros if it could not copy the file.
func copyAndHash(out io.Writer, disk *dir, name string) (id plumbing.Hash, size int64) {
	if disk == nil {
		return plumbing.ZeroHash, 0
	}
	in, err := disk.open(name)
	if err != nil {
		return plumbing.ZeroHash, 0
	}
	defer in.close()
	space := newWorkspace()
	defer space.release()
	space.hasher.Start(plumbing.BlobObject, in.size)
	if _, err := io.CopyBuffer(io.MultiWriter(out, &space.hasher), io.NewSectionReader(in, 0, in.size), space.buffer); err != nil {
		return plumbing.ZeroHash, 0
	}
	return space.hasher.ID(), in.size
}

func create(file string, executable bool) (*os.File, error) {
	permissions := fs.FileMode(0o666)
	if executable {
		permissions = 0o777
	}
	// O_NONBLOCK means nothing to a regular file, but spares os four system calls.
	return os.OpenFile(file, os.O_RDWR|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, permissions)
}
