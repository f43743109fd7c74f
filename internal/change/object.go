// Package change models a proposed change as git objects: a base commit, a new
// tree, and the files in which they differ. Both phases build it with [Load],
// audit from a checkout and publish from a bundle.
package change

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-git/go-git/v5/plumbing"
)

// The hard limits. No policy lifts them.
const (
	MaxFileBytes  = 64 << 20  // one file
	MaxFiles      = 20_000    // changed files
	MaxTotalBytes = 256 << 20 // a handoff, once inflated
	MaxObjects    = 250_000   // files and folders in a handoff, old and new
	MaxDepth      = 256       // folders in one path
	MaxPathBytes  = 4096      // one path
)

var (
	// ErrMissing means that a source does not hold an object.
	ErrMissing = errors.New("missing object")
	// ErrTooLarge means that input is past a hard limit.
	ErrTooLarge = errors.New("past a hard limit")
	// ErrMalformed means that an object is not one that git would write.
	ErrMalformed = errors.New("malformed object")
)

// Object is a git object, inflated.
type Object struct {
	Type plumbing.ObjectType
	Data []byte
}

// Source yields objects that it has checked against their IDs. Its errors wrap
// [ErrMissing] for an absent object and [ErrTooLarge] for one over
// [MaxFileBytes]. It is safe for concurrent use.
type Source interface {
	Object(id plumbing.Hash) (Object, error)
}

// Objects is a [Source] in memory.
type Objects map[plumbing.Hash]Object

// Object implements [Source].
func (objects Objects) Object(id plumbing.Hash) (Object, error) {
	object, ok := objects[id]
	if !ok {
		return Object{}, fmt.Errorf("%w %s", ErrMissing, id)
	}
	return object, nil
}

// Add stores an object under the ID of its content. go-git's hash detects
// SHA-1 collision attacks, as git's does.
func (objects Objects) Add(kind plumbing.ObjectType, data []byte) plumbing.Hash {
	id := plumbing.ComputeHash(kind, data)
	objects[id] = Object{Type: kind, Data: data}
	return id
}

// Over returns a source that looks in objects first, and then in under.
func (objects Objects) Over(under Source) Source {
	return overlay{top: objects, under: under}
}

type overlay struct {
	top   Objects
	under Source
}

func (o overlay) Object(id plumbing.Hash) (Object, error) {
	if object, ok := o.top[id]; ok {
		return object, nil
	}
	return o.under.Object(id)
}

// CommitHeader is the part of a commit that Airlock reads. Authors, messages
// and signatures in a handoff are never used, so they are never parsed.
type CommitHeader struct {
	Tree    plumbing.Hash
	Parents []plumbing.Hash
}

// ParseCommit reads the lines that open a commit object.
func ParseCommit(data []byte) (CommitHeader, error) {
	tree, rest, ok := cutID(data, "tree ")
	if !ok {
		return CommitHeader{}, fmt.Errorf("%w: a commit names no tree", ErrMalformed)
	}
	header := CommitHeader{Tree: tree}
	for {
		var parent plumbing.Hash
		if parent, rest, ok = cutID(rest, "parent "); !ok {
			return header, nil
		}
		header.Parents = append(header.Parents, parent)
	}
}

func cutID(data []byte, field string) (id plumbing.Hash, rest []byte, ok bool) {
	line, rest, _ := bytes.Cut(data, []byte("\n"))
	digits, ok := bytes.CutPrefix(line, []byte(field))
	if !ok || !plumbing.IsHash(string(digits)) {
		return plumbing.ZeroHash, nil, false
	}
	return plumbing.NewHash(string(digits)), rest, true
}
