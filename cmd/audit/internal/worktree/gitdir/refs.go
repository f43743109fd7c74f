package gitdir

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// maxSymbolicDepth is how many symbolic refs git follows.
const maxSymbolicDepth = 5

// ref is an ID, or another ref's name. The zero value is an absent ref.
type ref struct {
	id     plumbing.Hash
	target string
}

// Ref returns what HEAD or a full ref name points at, or zero if there is no such ref.
func (r *Repo) Ref(name string) (plumbing.Hash, error) {
	for range maxSymbolicDepth {
		if !isRefName(name) {
			break
		}
		found, err := r.readRef(name)
		if err != nil || found.target == "" {
			return found.id, err
		}
		name = found.target
	}
	return plumbing.ZeroHash, nil
}

// isRefName keeps a name from reaching other files than refs.
func isRefName(name string) bool {
	if rest, ok := strings.CutPrefix(name, "refs/"); ok {
		return !strings.Contains(rest, "..") && !strings.ContainsAny(rest, " \\:\n\x00")
	}
	return name != "" && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == ""
}

func (r *Repo) readRef(name string) (ref, error) {
	dir := r.commonDir
	if !strings.HasPrefix(name, "refs/") || strings.HasPrefix(name, "refs/worktree/") || strings.HasPrefix(name, "refs/bisect/") {
		dir = r.gitDir
	}
	if r.reftable && name != "FETCH_HEAD" && name != "MERGE_HEAD" {
		return searchReftables(filepath.Join(dir, "reftable"), named(name))
	}
	text, err := readOptional(filepath.Join(dir, name))
	if err == nil && text == nil {
		text, err = r.packedRef(name)
	}
	if err != nil || text == nil {
		return ref{}, err
	}
	if target, ok := bytes.CutPrefix(text, []byte("ref:")); ok {
		return ref{target: string(bytes.TrimSpace(target))}, nil
	}
	digits := string(text[:min(len(text), int(2*idSize))])
	if !plumbing.IsHash(digits) {
		return ref{}, fmt.Errorf("%w: the ref %q holds no ID", ErrCorrupt, name)
	}
	return ref{id: plumbing.NewHash(digits)}, nil
}

func named(name string) refFilter {
	return func(listed string, _ ref) bool { return listed == name }
}

// packedRef returns the text before a name in packed-refs, or nil.
func (r *Repo) packedRef(name string) ([]byte, error) {
	packed, err := r.packedRefs()
	before, _, found := bytes.Cut(packed, []byte(" "+name+"\n"))
	if !found {
		return nil, err
	}
	return before[bytes.LastIndexByte(before, '\n')+1:], nil
}
