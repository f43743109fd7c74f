package worktree

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/cmd/audit/internal/worktree/gitdir"
)

// maxPointerBytes is the size of the longest LFS pointer.
const maxPointerBytes = 1024

// untouchedUnderFilter recognises a file that another program checked out, and
// that nobody has changed since. That program is never run.
func (r *reading) untouchedUnderFilter(conv conversion, disk stat, source io.ReaderAt) (bool, error) {
	switch {
	case !isRegular(r.was):
		return false, nil
	case conv.filter == "lfs":
		return r.matchesPointer(disk.size, source)
	case !r.needsProgram(conv), r.Guarded(r.path):
		return false, nil
	}
	// Only the index knows what such a program made of the blob. Unlike the
	// time of modification, the time of last change cannot be set back.
	return r.stamps()[gitdir.Stamp{Blob: r.was.ID, Changed: disk.changed, Modified: disk.modified, Size: uint32(disk.size)}], nil
}

// needsProgram holds for a filter that is set up here, and for the legacy
// encodings, whose tables differ from one iconv to the next.
func (r *reading) needsProgram(conv conversion) bool {
	driver := "filter." + conv.filter
	return r.repo.Config[driver+".smudge"] != "" || r.repo.Config[driver+".process"] != "" ||
		conv.encoding != "" && !strings.HasPrefix(conv.encoding, "UTF")
}

// matchesPointer reports whether the base's blob is the LFS pointer to some content.
func (r *reading) matchesPointer(size int64, source io.ReaderAt) (bool, error) {
	pointerSize, err := r.repo.Size(r.was.ID)
	if err != nil || pointerSize > maxPointerBytes {
		return false, err
	}
	pointer, err := r.Read(plumbing.BlobObject, r.was.ID)
	if err != nil {
		return false, err
	}
	return pointsTo(pointer, size, source)
}

// pointsTo reports whether an LFS pointer names some content.
func pointsTo(pointer []byte, size int64, content io.ReaderAt) (bool, error) {
	lines := append(bytes.ReplaceAll(pointer, crlf, lf), '\n')
	if !bytes.Contains(lines, fmt.Appendf(nil, "\nsize %d\n", size)) {
		return false, nil
	}
	sum := sha256.New()
	if _, err := io.Copy(sum, io.NewSectionReader(content, 0, size)); err != nil {
		return false, err
	}
	return bytes.Contains(lines, fmt.Appendf(nil, "\noid sha256:%x\n", sum.Sum(nil))), nil
}
