package gitdir

import (
	"bytes"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing"
)

// Stamp is how a file stood when git last wrote or read it as a blob.
type Stamp struct {
	Blob              plumbing.Hash
	Changed, Modified int64  // in nanoseconds
	Size              uint32 // the index keeps the low bits
}

// Stamps returns the stamps in the index. They need no paths, so the halves of
// a split index need no merging. An index that cannot be read has none.
func (r *Repo) Stamps() map[Stamp]bool {
	stamps := map[Stamp]bool{}
	for _, path := range append(listFiles(r.gitDir, "sharedindex.", ""), filepath.Join(r.gitDir, "index")) {
		index, _ := readOptional(path)
		readStamps(index, stamps)
	}
	return stamps
}

// readStamps keeps no names. go-git's decoder does, and a small index can make those fill the memory.
func readStamps(index []byte, stamps map[Stamp]bool) {
	const extendedFlag = 0x4000
	c := cursor{rest: index}
	if string(c.take(4)) != "DIRC" {
		return
	}
	version, count := c.uint(4), c.uint(4)
	instant := func() int64 { return c.uint(4)*1e9 + c.uint(4) }
	for range count {
		before := len(c.rest)
		stamp := Stamp{Changed: instant(), Modified: instant()}
		c.take(5 * 4) // device, inode, mode, user and group
		stamp.Size = uint32(c.uint(4))
		copy(stamp.Blob[:], c.take(idSize))
		if c.uint(2)&extendedFlag != 0 {
			c.take(2)
		}
		if version == 4 {
			c.varint() // how much of the last path to drop
		}
		c.take(int64(bytes.IndexByte(c.rest, 0) + 1))
		if version < 4 {
			c.take(int64(len(c.rest)-before) & 7) // padding to a multiple of eight
		}
		if c.bad {
			return
		}
		stamps[stamp] = true
	}
}
