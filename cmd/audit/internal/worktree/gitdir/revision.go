package gitdir

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/change"
)

// minShortID is the fewest digits that git takes for an ID.
const minShortID = 4

// Resolve returns the commit that a revision names: a ref or a full or short
// ID, followed by any of ~N, ^N, ^{} and ^{commit}.
func (r *Repo) Resolve(revision string) (plumbing.Hash, error) {
	id, err := r.resolve(revision)
	if errors.Is(err, change.ErrMissing) {
		err = unknown("its commit is not in this checkout; fetch it (in actions/checkout, set ref or raise fetch-depth)")
	}
	if reason, ok := errors.AsType[unknown](err); ok {
		return plumbing.ZeroHash, fmt.Errorf("%w %.100q: %w", ErrRevision, revision, reason)
	}
	return id, err
}

// unknown is why a revision names no commit.
type unknown string

func (u unknown) Error() string { return string(u) }

func (r *Repo) resolve(revision string) (plumbing.Hash, error) {
	end := strings.IndexAny(revision+"~", "~^")
	id, err := r.lookup(revision[:end])
	if err != nil {
		return id, err
	}
	id, parents, err := r.peel(id)
	steps := strings.NewReplacer("^{}", "^0", "^{commit}", "^0").Replace(revision[end:])
	for steps != "" && err == nil {
		rest := strings.TrimLeft(steps[1:], "0123456789")
		n, badNumber := strconv.Atoi(cmp.Or(steps[1:len(steps)-len(rest)], "1"))
		generations, parent := min(n, 1), n
		if steps[0] == '~' {
			generations, parent = n, 1
		} else if steps[0] != '^' || badNumber != nil {
			return id, unknown("only ~N and ^N may follow a name")
		}
		for ; generations > 0 && err == nil; generations-- {
			if parent > len(parents) {
				return id, unknown("the commit has no such parent")
			}
			id, parents, err = r.peel(parents[parent-1])
		}
		steps = rest
	}
	return id, err
}

// lookup tries a name in git's order: a full ID, refs, a short ID.
func (r *Repo) lookup(name string) (plumbing.Hash, error) {
	if plumbing.IsHash(name) {
		return plumbing.NewHash(name), nil
	}
	if name == "@" {
		name = "HEAD"
	}
	for _, rule := range plumbing.RefRevParseRules {
		if id, err := r.Ref(fmt.Sprintf(rule, name)); err != nil || !id.IsZero() {
			return id, err
		}
	}
	candidates, err := r.withPrefix(strings.ToLower(name))
	if err != nil {
		return plumbing.ZeroHash, err
	}
	var commit plumbing.Hash
	for id := range candidates {
		if _, _, err := r.peel(id); err == nil && commit.IsZero() {
			commit = id
		} else if err == nil {
			return commit, unknown("more than one commit starts so; give more digits")
		}
	}
	if commit.IsZero() {
		return commit, unknown("no branch, tag or commit in this checkout has that name; fetch it, or name one that is here")
	}
	return commit, nil
}

// withPrefix returns the objects whose IDs open with some hex digits.
func (r *Repo) withPrefix(digits string) (map[plumbing.Hash]bool, error) {
	found := map[plumbing.Hash]bool{}
	lowest := digits + plumbing.ZeroHash.String()[min(len(digits), int(2*idSize)):]
	if len(digits) < minShortID || !plumbing.IsHash(lowest) {
		return found, nil
	}
	r.openObjects.Do(r.findObjects)
	for _, dir := range r.objectDirs {
		for _, path := range listFiles(filepath.Join(dir, digits[:2]), digits[2:], "") {
			found[plumbing.NewHash(digits[:2]+filepath.Base(path))] = true
		}
	}
	for _, p := range r.packs {
		if err := p.index.addMatches(found, digits, plumbing.NewHash(lowest)); err != nil {
			return nil, fmt.Errorf("%w: %s: %w", ErrCorrupt, p.index.file.Name(), err)
		}
	}
	return found, nil
}

// peel follows tags to a commit, and returns it with its parents.
func (r *Repo) peel(id plumbing.Hash) (commit plumbing.Hash, parents []plumbing.Hash, err error) {
	for {
		object, err := r.Object(id)
		switch {
		case err != nil:
			return id, nil, err
		case object.Type == plumbing.CommitObject:
			header, err := change.ParseCommit(object.Data)
			return id, header.Parents, err
		case object.Type != plumbing.TagObject:
			return id, nil, unknown("it is a " + object.Type.String() + ", not a commit")
		}
		line, _, _ := bytes.Cut(object.Data, []byte("\n"))
		id = plumbing.NewHash(strings.TrimPrefix(string(line), "object "))
	}
}
