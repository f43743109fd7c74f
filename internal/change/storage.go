package change

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/storage/memory"
)

// Storage is a [Source] on go-git's storage in memory, where there are no hooks and no configuration.
type Storage struct{ git *memory.Storage }

// Store puts each object under the ID of its content, as [Objects.Add] does, hashing on all cores.
func Store(objects []Object) (Storage, error) {
	ids := make([]plumbing.Hash, len(objects))
	ForEach(len(objects), func(i int) { ids[i] = plumbing.ComputeHash(objects[i].Type, objects[i].Data) })
	storage := Storage{memory.NewStorage()}
	for i, id := range ids {
		if _, err := storage.git.SetEncodedObject(stored{id, objects[i]}); err != nil {
			return Storage{}, err
		}
	}
	return storage, nil
}

// Object implements [Source].
func (s Storage) Object(id plumbing.Hash) (Object, error) {
	found, err := s.git.EncodedObject(plumbing.AnyObject, id)
	if err != nil {
		return Object{}, fmt.Errorf("%w %s", ErrMissing, id)
	}
	return found.(stored).object, nil
}

// WritePack encodes the objects as a git packfile without deltas, in order of ID.
func (objects Objects) WritePack(w io.Writer) error {
	storage := memory.NewStorage()
	for id, object := range objects {
		if _, err := storage.SetEncodedObject(stored{id, object}); err != nil {
			return err
		}
	}
	ids := slices.Collect(maps.Keys(objects))
	plumbing.HashesSort(ids)

	const noDeltas = 0 // the size of the window in which to look for them
	out := bufio.NewWriterSize(w, 64<<10)
	if _, err := packfile.NewEncoder(out, storage, false).Encode(ids, noDeltas); err != nil {
		return err
	}
	return out.Flush()
}

// Pack is [Objects.WritePack] into memory.
func (objects Objects) Pack() []byte {
	var pack bytes.Buffer
	_ = objects.WritePack(&pack) // a buffer takes every write
	return pack.Bytes()
}

// stored is an object for go-git that cannot be altered. go-git's own type would copy the content, and hash it again.
type stored struct {
	id     plumbing.Hash
	object Object
}

func (s stored) Hash() plumbing.Hash       { return s.id }
func (s stored) Type() plumbing.ObjectType { return s.object.Type }
func (s stored) Size() int64               { return int64(len(s.object.Data)) }
func (stored) SetType(plumbing.ObjectType) {}
func (stored) SetSize(int64)               {}

func (s stored) Reader() (io.ReadCloser, error) {
	return io.NopCloser(bytes.NewReader(s.object.Data)), nil
}

func (stored) Writer() (io.WriteCloser, error) { return nil, errors.ErrUnsupported }
