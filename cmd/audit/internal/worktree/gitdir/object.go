package gitdir

import (
	"crypto/sha1"
	"errors"
	"fmt"
	"hash"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/change/gitmatch"
)

// maxObjectDirs bounds a chain of alternates.
const maxObjectDirs = 64

// Hasher computes object IDs with the processor's SHA-1. It does not look for
// collision attacks: publish does, on all that ships. The zero value is ready.
type Hasher struct {
	hash.Hash
	scratch [32]byte
}

// Start begins an object whose content is then written to the hasher.
func (h *Hasher) Start(kind plumbing.ObjectType, size int64) {
	if h.Hash == nil {
		h.Hash = sha1.New()
	}
	h.Reset()
	header := append(append(h.scratch[:0], kind.String()...), ' ')
	h.Write(append(strconv.AppendInt(header, size, 10), 0))
}

// ID returns the ID of the object that was written.
func (h *Hasher) ID() plumbing.Hash { return plumbing.Hash(h.Sum(h.scratch[:0])) }

// Of returns an object's ID.
func (h *Hasher) Of(kind plumbing.ObjectType, data []byte) plumbing.Hash {
	h.Start(kind, int64(len(data)))
	h.Write(data)
	return h.ID()
}

// Object implements [change.Source]. Replace refs and grafts have no effect.
// The caller must not alter the data.
func (r *Repo) Object(id plumbing.Hash) (change.Object, error) {
	var object change.Object
	p, offset, err := r.locate(id)
	switch {
	case p != nil:
		object, err = p.object(offset, 0, 0)
	case err == nil:
		object, _, err = r.looseObject(id, true)
	}
	if err != nil {
		return change.Object{}, r.explain(id, err)
	}
	if new(Hasher).Of(object.Type, object.Data) != id {
		return change.Object{}, r.explain(id, errors.New("its content does not match its ID"))
	}
	return object, nil
}

// Size returns the size that an object's header claims. Nothing vouches for it.
func (r *Repo) Size(id plumbing.Hash) (size int64, err error) {
	p, offset, err := r.locate(id)
	switch {
	case p != nil:
		size, err = p.size(offset)
	case err == nil:
		_, size, err = r.looseObject(id, false)
	}
	if err != nil {
		return 0, r.explain(id, err)
	}
	return size, nil
}

// explain says which object could not be read, and what to do.
func (r *Repo) explain(id plumbing.Hash, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist) && r.packErr != nil:
		return fmt.Errorf("reading object %s: %w", id, r.packErr)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w %s: a shallow or partial clone may lack it; run git fetch origin %[2]s, or clone without a filter", change.ErrMissing, id)
	case errors.Is(err, change.ErrTooLarge), errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("reading object %s: %w", id, err)
	}
	return fmt.Errorf("%w: object %s: %w; clone the repository again", ErrCorrupt, id, err)
}

// locate returns a nil pack for an object that is in none.
func (r *Repo) locate(id plumbing.Hash) (*pack, int64, error) {
	r.openObjects.Do(r.findObjects)
	for _, p := range r.packs {
		offset, found, err := p.index.offset(id)
		if err != nil {
			return nil, 0, err
		}
		if found {
			return p, offset, nil
		}
	}
	return nil, 0, nil
}

// findObjects opens the packs of the repository and of its alternates.
func (r *Repo) findObjects() {
	r.objectDirs = []string{filepath.Join(r.commonDir, "objects")}
	for i := 0; i < len(r.objectDirs); i++ {
		dir := r.objectDirs[i]
		for line := range strings.SplitSeq(readLine(filepath.Join(dir, "info", "alternates")), "\n") {
			if path, _, quoted := gitmatch.Unquote(line); quoted {
				line = path
			}
			alternate := resolvePath(dir, line)
			if !strings.HasPrefix(line, "#") && len(r.objectDirs) < maxObjectDirs && !slices.Contains(r.objectDirs, alternate) {
				r.objectDirs = append(r.objectDirs, alternate)
			}
		}
		for _, path := range listFiles(filepath.Join(dir, "pack"), "", ".idx") {
			if p, err := openPack(path, &r.recent); err == nil {
				r.packs = append(r.packs, p)
			} else if !errors.Is(err, fs.ErrNotExist) {
				r.packErr = err
			}
		}
	}
}
