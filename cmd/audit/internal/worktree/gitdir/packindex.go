package gitdir

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"sort"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// The layout of a version 2 index: a signature, 256 running counts by first
// byte, then for each object an ID, a CRC and an offset, each in its own table.
const (
	indexSignature = "\xfftOc\x00\x00\x00\x02"
	idsStart       = int64(len(indexSignature)) + 256*4
	idSize         = int64(len(plumbing.ZeroHash))
	idsPerRead     = 128
)

// packIndex searches an index on disk, so its cost does not follow the history's length.
type packIndex struct {
	file   *os.File
	starts [257]int64 // the first object whose ID opens with each byte, then the count of all
}

func openPackIndex(path string) (*packIndex, error) {
	file, _, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	header := make([]byte, idsStart)
	_, err = file.ReadAt(header, 0)
	counts, ok := bytes.CutPrefix(header, []byte(indexSignature))
	if err != nil || !ok {
		return nil, errors.Join(fmt.Errorf("%w: not a version 2 pack index; run git repack -ad", ErrCorrupt), file.Close())
	}
	index := &packIndex{file: file}
	for i := range 256 {
		index.starts[i+1] = max(index.starts[i], int64(binary.BigEndian.Uint32(counts[4*i:])))
	}
	return index, nil
}

// seek returns the position of the first ID that is not below id, and that ID.
// It is zero if no such ID has the same first byte.
func (x *packIndex) seek(id plumbing.Hash) (position int64, found plumbing.Hash, err error) {
	var buffer [idsPerRead * idSize]byte
	low, high := x.starts[id[0]], x.starts[int(id[0])+1]
	// IDs are spread evenly, so the first read is nearly always the last.
	middle := low + (high-low)*int64(binary.BigEndian.Uint16(id[1:]))>>16
	for ; low < high; middle = (low + high) / 2 {
		first := max(low, middle-idsPerRead/2)
		count := min(high-first, idsPerRead)
		if _, err := x.file.ReadAt(buffer[:count*idSize], idsStart+first*idSize); err != nil {
			return 0, found, err
		}
		at := int64(sort.Search(int(count), func(i int) bool {
			return bytes.Compare(buffer[int64(i)*idSize:][:idSize], id[:]) >= 0
		}))
		if at > 0 {
			low = first + at
		}
		if at < count {
			high, found = first+at, plumbing.Hash(buffer[at*idSize:])
		}
	}
	return low, found, nil
}

// addMatches adds the IDs that open with some hex digits. lowest is the least such ID that there could be.
func (x *packIndex) addMatches(found map[plumbing.Hash]bool, digits string, lowest plumbing.Hash) error {
	const maxMatches = 1000
	position, id, err := x.seek(lowest)
	end := min(x.starts[256], position+maxMatches)
	for err == nil && position < end && strings.HasPrefix(id.String(), digits) {
		found[id] = true
		position++
		_, err = x.file.ReadAt(id[:], idsStart+position*idSize)
	}
	return err
}

// offset returns where an object is in the pack.
func (x *packIndex) offset(id plumbing.Hash) (offset int64, ok bool, err error) {
	const largeOffset = 1 << 31
	position, found, err := x.seek(id)
	if err != nil || found != id || id.IsZero() {
		return 0, false, err
	}
	count := x.starts[256]
	offsets := idsStart + count*(idSize+4)
	offset, err = x.number(offsets+position*4, 4)
	if offset >= largeOffset {
		offset, err = x.number(offsets+count*4+(offset-largeOffset)*8, 8)
	}
	return max(offset, 0), err == nil, err
}

func (x *packIndex) number(at, width int64) (int64, error) {
	c := cursor{rest: make([]byte, width)}
	_, err := x.file.ReadAt(c.rest, at)
	return c.uint(width), err
}
