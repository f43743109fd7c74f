package gitdir

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// The kinds of ref record.
const (
	refDeleted = iota
	refDirect
	refPeeled
	refSymbolic
)

// refFilter picks the record at which a search ends.
type refFilter func(name string, found ref) bool

// searchReftables looks through a stack of tables, newest first. It returns zero if no record is picked.
func searchReftables(dir string, wanted refFilter) (ref, error) {
	for _, file := range slices.Backward(strings.Fields(readLine(filepath.Join(dir, "tables.list")))) {
		path := filepath.Join(dir, filepath.Base(file))
		table, err := readBounded(path, maxRefsBytes)
		if err != nil {
			return ref{}, err
		}
		found, listed, err := searchReftable(table, wanted)
		if err != nil {
			return ref{}, fmt.Errorf("%w: %s is not a reftable", err, path)
		}
		if listed {
			return found, nil
		}
	}
	return ref{}, nil
}

// searchReftable reads the ref blocks, which come first in a table. A ref that
// is listed as deleted is absent, whatever older tables say.
func searchReftable(table []byte, wanted refFilter) (found ref, listed bool, err error) {
	c := cursor{rest: table}
	if string(c.take(4)) != "REFT" {
		return ref{}, false, ErrCorrupt
	}
	header := int64(24)
	if version := c.uint(1); version == 2 {
		header += 4
	}
	c.take(header - 5)
	// The first block's length counts the file's header.
	for ; !c.bad && c.uint(1) == 'r'; header = 0 {
		block := c.take(c.uint(3) - 4 - header)
		if found, listed, err = searchRefBlock(block, wanted); listed || err != nil {
			return found, listed, err
		}
		c.rest = bytes.TrimLeft(c.rest, "\x00")
	}
	if c.bad {
		return ref{}, false, ErrCorrupt
	}
	return ref{}, false, nil
}

func searchRefBlock(block []byte, wanted refFilter) (found ref, listed bool, err error) {
	// The records are followed by restart points of three bytes, and their count in two.
	tail := cursor{rest: block[max(len(block)-2, 0):]}
	whole := cursor{rest: block}
	c := cursor{rest: whole.take(int64(len(block)) - 2 - 3*tail.uint(2))}
	if whole.bad {
		return ref{}, false, ErrCorrupt
	}
	var key []byte
	for len(c.rest) > 0 {
		shared, lengthAndKind := c.varint(), c.varint()
		if shared > int64(len(key)) {
			return ref{}, false, ErrCorrupt
		}
		key = append(key[:shared], c.take(lengthAndKind>>3)...)
		c.varint() // the update's number
		found = ref{}
		switch kind := lengthAndKind & 7; kind {
		case refDeleted:
		case refDirect, refPeeled:
			copy(found.id[:], c.take(kind*idSize))
		case refSymbolic:
			found.target = string(c.take(c.varint()))
		default:
			c.bad = true
		}
		if c.bad {
			return ref{}, false, ErrCorrupt
		}
		if wanted(string(key), found) {
			return found, true, nil
		}
	}
	return ref{}, false, nil
}
