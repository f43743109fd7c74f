package worktree

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/report"
)

// readLarge keeps a large file out of memory unless it has changed.
func (r *reading) readLarge(f file) (change.Version, error) {
	if r.ignores(r.path) {
		return change.Version{Mode: r.was.Mode, ID: r.was.ID}, nil
	}
	if isRegular(r.was) {
		if same, err := r.untouchedLarge(f); same || err != nil {
			return change.Version{Mode: r.modeOf(f.stat, r.was), ID: r.was.ID}, err
		}
	}
	if f.size > change.MaxFileBytes {
		return change.Version{}, refusal{
			report.TooLarge,
			fmt.Sprintf("the file has %d bytes, and no changed file may have more than %d MiB", f.size, change.MaxFileBytes>>20),
			"leave it out of the change, or list it under ignore in the policy",
		}
	}
	if !exists(r.was) { // it cannot turn out unchanged, so too much is refused unread
		r.counted = int(f.size)
		if err := r.count(0, r.counted); err != nil {
			return change.Version{}, err
		}
	}
	r.loading.Lock()
	r.large = true
	if err := r.pool.err(); err != nil {
		return change.Version{}, err
	}
	c, err := r.space.read(f, make([]byte, f.size))
	if err != nil {
		return change.Version{}, err
	}
	return r.clean(c)
}

// untouchedLarge reads the file only if its size leaves room for doubt.
func (r *reading) untouchedLarge(f file) (bool, error) {
	size, err := r.repo.Size(r.was.ID)
	if errors.Is(err, change.ErrMissing) {
		size, err = f.size, nil
	}
	if err != nil {
		return false, err
	}
	if size == f.size {
		return r.streamsToBase(f, size, false)
	}
	conv, err := r.conversionFor(r.attributes, r.path)
	if err != nil {
		return false, err
	}
	mayBeCRLF := conv.filter == "" && conv.text != notText && size < f.size && f.size <= 2*size
	if mayBeCRLF && !r.Guarded(r.path) {
		return r.streamsToBase(f, size, true)
	}
	return r.untouchedUnderFilter(conv, f.stat, f)
}

// streamsToBase reports whether a file hashes to the base's blob, of a given size.
func (r *reading) streamsToBase(f file, size int64, dropCR bool) (bool, error) {
	r.space.hasher.Start(plumbing.BlobObject, size)
	err := r.stream(f, f.size, func(chunk []byte, last bool) int {
		used := len(chunk)
		if dropCR {
			if !last && chunk[used-1] == '\r' {
				used-- // its line feed may open the next chunk
			}
			chunk = bytes.ReplaceAll(chunk[:used], crlf, lf)
		}
		r.space.hasher.Write(chunk)
		return used
	})
	if err != nil {
		return false, err
	}
	return r.space.hasher.ID() == r.was.ID, nil
}

// stream hands a file to use in chunks. What use does not take is offered again.
func (r *reading) stream(source io.ReaderAt, size int64, use func(chunk []byte, last bool) (used int)) error {
	const chunkBytes = 128 << 10 // stays in the processor's cache
	space := newWorkspace()
	defer space.release()
	for offset := int64(0); offset < size && r.pool.err() == nil; {
		chunk := space.buffer[:min(chunkBytes, size-offset)]
		if n, err := source.ReadAt(chunk, offset); n < len(chunk) {
			return fmt.Errorf("it shrank or broke during the scan: %w", err)
		}
		offset += int64(use(chunk, offset+int64(len(chunk)) == size))
	}
	return r.pool.err()
}
