package bundle

import (
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/change"
)

const (
	maxHeaderBytes = 1024
	// Room for the bundle's own commit, beside what audit counted.
	maxObjects       = change.MaxObjects + 1
	maxInflatedBytes = change.MaxTotalBytes + 1024
	// Deflate shrinks nothing by more than this factor, and grows nothing by more than this margin.
	maxDeflateRatio = 1032
	maxBundleBytes  = maxInflatedBytes + maxInflatedBytes/16
)

// ErrWrongBase means that a sound bundle sits on another commit.
var ErrWrongBase = errors.New("wrong base")

var header = regexp.MustCompile(`^` + signature + `\n-([0-9a-f]{40})(?: .*)?\n([0-9a-f]{40}) ` + Ref + `\n\n`)

// Read imports a bundle of the given size into a fresh store in memory, and
// returns the change that it makes to base. It believes nothing in the bundle:
// every limit is checked before the bytes are inflated, and every object is
// stored under the hash of its content.
func Read(r io.ReaderAt, size int64, base plumbing.Hash) (*change.Change, error) {
	if size > maxBundleBytes {
		return nil, fmt.Errorf("%w: the bundle is larger than %d MiB", change.ErrTooLarge, change.MaxTotalBytes>>20)
	}
	start := make([]byte, maxHeaderBytes)
	n, _ := r.ReadAt(start, 0) // a short read fails the match
	fields := header.FindSubmatch(start[:n])
	if fields == nil {
		return nil, fmt.Errorf("it is not a version 2 git bundle with one base and the one ref %s", Ref)
	}
	prerequisite, tip := plumbing.NewHash(string(fields[1])), plumbing.NewHash(string(fields[2]))
	if prerequisite != base {
		return nil, fmt.Errorf("%w: the bundle sits on %s, not on %s", ErrWrongBase, prerequisite, base)
	}

	packStart := int64(len(fields[0]))
	objects, err := readPack(io.NewSectionReader(r, packStart, size-packStart))
	if err != nil {
		return nil, fmt.Errorf("reading its pack: %w", err)
	}
	imported, err := store(objects)
	if err != nil {
		return nil, err
	}
	object, err := imported.Object(tip)
	if err != nil || object.Type != plumbing.CommitObject {
		return nil, errors.New("its ref names no commit in its pack")
	}
	commit, err := change.ParseCommit(object.Data)
	if err != nil {
		return nil, err
	}
	if len(commit.Parents) != 1 || commit.Parents[0] != base {
		return nil, errors.New("it must hold one commit, whose only parent is the base")
	}
	return change.Load(imported, base, commit.Tree)
}
