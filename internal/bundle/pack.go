package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"

	"github.com/airlock/airlock/internal/change"
)

var errInflation = fmt.Errorf("%w: it would inflate to more than %d MiB a file, %d MiB in all, or its own size allows",
	change.ErrTooLarge, change.MaxFileBytes>>20, change.MaxTotalBytes>>20)

// readPack reads what [change.Objects.WritePack] writes. It uses go-git's scanner
// and not its parser, which would inflate any size and resolve deltas.
func readPack(pack *io.SectionReader) ([]change.Object, error) {
	scanner := packfile.NewScanner(pack)
	_, count, err := scanner.Header()
	if err != nil {
		return nil, errors.New("it is not a version 2 pack")
	}
	if count > maxObjects {
		return nil, fmt.Errorf("%w: it has more than %d objects", change.ErrTooLarge, change.MaxObjects)
	}

	var objects []change.Object
	budget := min(maxInflatedBytes, pack.Size()*maxDeflateRatio)
	for range count {
		object, err := nextObject(scanner, min(budget, change.MaxFileBytes))
		if err != nil {
			return nil, err
		}
		budget -= int64(len(object.Data))
		objects = append(objects, object)
	}
	return objects, checkEnd(scanner, pack.Size())
}

func nextObject(scanner *packfile.Scanner, maxSize int64) (change.Object, error) {
	header, err := scanner.NextObjectHeader()
	switch {
	case err != nil:
		return change.Object{}, fmt.Errorf("an object's header is broken: %w", err)
	case header.Type != plumbing.CommitObject && header.Type != plumbing.TreeObject && header.Type != plumbing.BlobObject:
		// Deltas above all: a chain of small ones can cost without bound.
		return change.Object{}, fmt.Errorf("it holds an object of type %s, which audit never writes", header.Type)
	case header.Length < 0 || header.Length > maxSize:
		return change.Object{}, errInflation
	}

	content := bytes.NewBuffer(make([]byte, 0, header.Length))
	size, _, err := scanner.NextObject(content) // which inflates no more than the stated length
	switch {
	case errors.Is(err, packfile.ErrInflatedSizeMismatch):
		return change.Object{}, errors.New("an object is longer than its stated length")
	case err != nil:
		return change.Object{}, fmt.Errorf("an object is broken: %w", err)
	case size < header.Length:
		return change.Object{}, errors.New("an object is shorter than its stated length")
	}
	return change.Object{Type: header.Type, Data: content.Bytes()}, nil
}

// checkEnd wants the checksum after the last object, and nothing more.
func checkEnd(scanner *packfile.Scanner, size int64) error {
	_, checksumErr := scanner.Checksum()
	end, err := scanner.SeekFromStart(0) // the only way to learn how far it has read
	switch {
	case err != nil:
		return err
	case end < size:
		return errors.New("it goes on after its last object")
	case checksumErr != nil:
		return errors.New("its checksum does not match")
	}
	return nil
}
