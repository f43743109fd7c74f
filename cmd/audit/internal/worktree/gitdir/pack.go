package gitdir

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"

	"github.com/airlock/airlock/internal/change"
)

const (
	maxDeltaDepth  = 4095 // the most that git writes
	maxEntryHeader = 32   // a type and size, then an offset or an ID
	recentBytes    = 16 << 20
)

var errPackEntry = errors.New("its entry in a pack is malformed")

type pack struct {
	file   *os.File
	index  *packIndex
	recent *recentObjects
}

func openPack(indexPath string, recent *recentObjects) (*pack, error) {
	file, _, err := openRegular(strings.TrimSuffix(indexPath, ".idx") + ".pack")
	if err != nil {
		return nil, err
	}
	index, err := openPackIndex(indexPath)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", indexPath, err), file.Close())
	}
	return &pack{file: file, index: index, recent: recent}, nil
}

func (p *pack) close() error { return errors.Join(p.file.Close(), p.index.file.Close()) }

// packEntry is the header before an entry's zlib stream.
type packEntry struct {
	kind plumbing.ObjectType
	size int64 // of the stream, inflated
	base int64 // where a delta's base is
}

// enter reads the header at offset, and starts the stream after it.
func (p *pack) enter(in *inflater, offset int64) (packEntry, error) {
	header, _ := in.raw.Peek(maxEntryHeader) // a short read makes the cursor bad
	c := cursor{rest: header}
	b := c.uint(1)
	entry := packEntry{kind: plumbing.ObjectType(b >> 4 & 7), size: b & 0x0f}
	for shift := 4; b >= 0x80 && shift < 56; shift += 7 {
		b = c.uint(1)
		entry.size |= b & 0x7f << shift
	}
	switch entry.kind {
	case plumbing.OFSDeltaObject:
		entry.base = offset - c.varint()
	case plumbing.REFDeltaObject:
		var id plumbing.Hash
		copy(id[:], c.take(idSize))
		var err error
		if entry.base, _, err = p.index.offset(id); err != nil {
			return packEntry{}, err
		}
	}
	if c.bad || b >= 0x80 || !entry.kind.Valid() || entry.kind.IsDelta() && entry.base <= 0 {
		return packEntry{}, errPackEntry
	}
	if _, err := in.raw.Discard(len(header) - len(c.rest)); err != nil {
		return packEntry{}, err
	}
	return entry, in.start()
}

// read returns one entry as it is stored.
func (p *pack) read(offset int64) (packEntry, []byte, error) {
	in := newInflater(p.file, offset)
	defer in.release()
	entry, err := p.enter(in, offset)
	if err != nil {
		return entry, nil, err
	}
	data, err := in.readAll(entry.size)
	return entry, data, err
}

// object returns the object at offset, with its deltas applied. The deltas that
// wait for it are depth in number, and held in bytes.
func (p *pack) object(offset int64, depth int, held int64) (change.Object, error) {
	if object, ok := p.recent.get(packOffset{p, offset}); ok {
		return object, nil
	}
	entry, data, err := p.read(offset)
	if err != nil {
		return change.Object{}, err
	}
	object := change.Object{Type: entry.kind, Data: data}
	if entry.kind.IsDelta() {
		if depth == maxDeltaDepth {
			return change.Object{}, errors.New("its chain of deltas has no end")
		}
		held += entry.size
		if held > change.MaxTotalBytes || deltaResultSize(data) > change.MaxFileBytes {
			return change.Object{}, errObjectSize
		}
		if object, err = p.object(entry.base, depth+1, held); err != nil {
			return change.Object{}, err
		}
		if object.Data, err = packfile.PatchDelta(object.Data, data); err != nil {
			return change.Object{}, err
		}
	}
	if depth > 0 || entry.kind.IsDelta() || object.Type == plumbing.TreeObject {
		p.recent.put(packOffset{p, offset}, object)
	}
	return object, nil
}

func (p *pack) size(offset int64) (int64, error) {
	in := newInflater(p.file, offset)
	defer in.release()
	entry, err := p.enter(in, offset)
	if err != nil || !entry.kind.IsDelta() {
		return entry.size, err
	}
	sizes := make([]byte, min(entry.size, 2*binary.MaxVarintLen64))
	_, err = io.ReadFull(in.inflated, sizes)
	return deltaResultSize(sizes), err
}

// deltaResultSize reads the second of the two sizes that open a delta. If they
// are malformed, it returns one that is past every limit.
func deltaResultSize(delta []byte) int64 {
	const absurd = 1 << 62
	_, n := binary.Uvarint(delta)
	size, m := binary.Uvarint(delta[max(n, 0):])
	if n <= 0 || m <= 0 {
		return absurd
	}
	return int64(min(size, absurd))
}

type packOffset struct {
	pack   *pack
	offset int64
}

// recentObjects keeps what is likely to be read again: the links of delta
// chains, and trees. When it is full it starts afresh.
type recentObjects struct {
	mu      sync.Mutex
	objects map[packOffset]change.Object
	bytes   int
}

func (r *recentObjects) get(at packOffset) (change.Object, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	object, ok := r.objects[at]
	return object, ok
}

func (r *recentObjects) put(at packOffset, object change.Object) {
	const overhead = 100
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.objects == nil || r.bytes > recentBytes {
		r.objects, r.bytes = map[packOffset]change.Object{}, 0
	}
	r.objects[at] = object
	r.bytes += cap(object.Data) + overhead
}
