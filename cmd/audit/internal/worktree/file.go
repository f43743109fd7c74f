package worktree

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/report"
)

var errSpecial = refusal{report.SpecialFile, "a FIFO, socket or device has taken the file's place", "restore the file, or delete it"}

// visitFile returns the entry for anything on disk but a folder.
func (s *scanner) visitFile(f *folder, it *item) (change.Entry, error) {
	if c := it.ahead; c != nil && c.id == it.was.ID && isRegular(it.was) && s.modeOf(c.stat, it.was) == it.was.Mode {
		return it.was, nil
	}
	path := f.path + it.name
	if !exists(it.was) {
		if it.kind == special {
			return it.was, nil // git does not see it either
		}
		if hidden, err := s.hides(f, it); hidden || err != nil {
			return it.was, err
		}
	}
	r := reading{scanner: s, space: newWorkspace(), path: path, was: it.was}
	defer r.release()
	version, err := r.read(f.dir, it.listed)
	now := change.Entry{Name: it.name, Mode: version.Mode, ID: version.ID}
	isTwin := slices.ContainsFunc(it.twins, func(twin change.Entry) bool { return twin.ID == now.ID })
	unchanged := err == nil && (now == it.was || isTwin)
	if unchanged || s.ignores(path) {
		return it.was, nil
	}
	if refused, ok := errors.AsType[refusal](err); ok {
		return it.was, s.refuse(path, refused)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return s.visitAbsent(f, it)
	case errors.Is(err, fs.ErrPermission):
		return it.was, fmt.Errorf("%w; make it readable, or list it under ignore in the policy", err)
	case errors.Is(err, errTotalBytes):
		return it.was, err // no one file is to blame
	case err != nil:
		return it.was, fmt.Errorf("reading %q: %w", path, err)
	case s.isLitter(path, it.was, now):
		return it.was, nil
	}
	if err := s.count(1, len(version.Data)-r.counted); err != nil || now.ID == it.was.ID {
		return now, err
	}
	if !r.large {
		version.Data = bytes.Clone(version.Data) // the workspace is about to be reused
	}
	s.keep(now.ID, plumbing.BlobObject, version.Data)
	return now, nil
}

// reading is one file on its way to a blob.
type reading struct {
	*scanner
	space   *workspace
	path    string
	was     change.Entry
	counted int  // bytes that were charged before they were read
	large   bool // the file has memory of its own, and holds the scanner's loading lock
}

func (r *reading) release() {
	r.space.release()
	if r.large {
		r.loading.Unlock()
	}
}

// read returns the file as git would store it. For the base's blob it may return no data.
func (r *reading) read(d *dir, l listed) (change.Version, error) {
	switch {
	case l.kind == special:
		return change.Version{}, errSpecial
	case l.kind == link:
		target, err := d.readLink(l.name)
		return r.blob(filemode.Symlink, target), err
	case l.ahead != nil:
		return r.clean(*l.ahead)
	}
	f, err := d.open(l.name)
	if err != nil {
		return change.Version{}, err
	}
	defer f.close()
	if f.size > workspaceBytes {
		return r.readLarge(f)
	}
	c, err := r.space.read(f, r.space.buffer)
	if err != nil {
		return change.Version{}, err
	}
	return r.clean(c)
}

func (r *reading) blob(mode filemode.FileMode, data []byte) change.Version {
	return change.Version{Mode: mode, ID: r.space.hasher.Of(plumbing.BlobObject, data), Data: data}
}

// clean undoes what git does to a file when it checks it out.
func (r *reading) clean(c content) (change.Version, error) {
	raw := change.Version{Mode: r.modeOf(c.stat, r.was), ID: c.id, Data: c.data}
	if raw.Mode == filemode.Symlink && r.Guarded(r.path) {
		raw.Mode = filemode.Regular // a validator would run the file, not the link's target
	}
	untouched := change.Version{Mode: raw.Mode, ID: r.was.ID}
	if c.id == r.was.ID || raw.Mode == filemode.Symlink {
		return raw, nil
	}
	conv, err := r.conversionFor(r.attributes, r.path)
	if err != nil {
		return raw, err
	}
	if same, err := r.untouchedUnderFilter(conv, c.stat, bytes.NewReader(c.data)); same || err != nil {
		return untouched, err
	}
	data, encodingErr := conv.toGit(c.data, nil)
	if encodingErr == nil && bytes.Equal(data, c.data) {
		return raw, nil
	}
	cleaned := r.blob(raw.Mode, data)
	// Cleaning drops bytes, and an edit to a guarded file could hide in those.
	guarded := r.Guarded(r.path)
	if encodingErr == nil && cleaned.ID == r.was.ID && !guarded {
		return untouched, nil
	}
	if isRegular(r.was) {
		base, err := r.Read(plumbing.BlobObject, r.was.ID)
		if err != nil {
			return raw, err
		}
		if bytes.Equal(conv.toWorkTree(r.was.ID, base), c.data) {
			return untouched, nil
		}
		if conv.keepsCRLF(base) {
			data, encodingErr = conv.toGit(c.data, base)
			cleaned = r.blob(raw.Mode, data)
		}
	}
	if guarded || conv.filter != "" {
		return raw, nil
	}
	return cleaned, encodingErr
}
