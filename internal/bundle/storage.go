package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/airlock/airlock/internal/change"
)

// storage is a [change.Source] on go-git's storage in memory, where there are no hooks and no configuration.
type storage struct{ git *memory.Storage }

// store puts each object under the ID of its content, hashing on all cores.
func store(objects []change.Object) (storage, error) {
	ids := make([]plumbing.Hash, len(objects))
	change.ForEach(len(objects), func(i int) { ids[i] = plumbing.ComputeHash(objects[i].Type, objects[i].Data) })
	s := storage{memory.NewStorage()}
	for i, id := range ids {
		if _, err := s.git.SetEncodedObject(stored{id, objects[i]}); err != nil {
			return storage{}, err
		}
	}
	return s, nil
}

func (s storage) Object(id plumbing.Hash) (change.Object, error) {
	found, err := s.git.EncodedObject(plumbing.AnyObject, id)
	if err != nil {
		return change.Object{}, fmt.Errorf("%w %s", change.ErrMissing, id)
	}
	return found.(stored).object, nil
}

// stored is an object for go-git that cannot be altered. go-git's own type would copy the content, and hash it again.
type stored struct {
	id     plumbing.Hash
	object change.Object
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
