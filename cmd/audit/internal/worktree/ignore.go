package worktree

import (
	"errors"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/cmd/audit/internal/worktree/gitdir"
	"github.com/airlock/airlock/cmd/audit/internal/worktree/gitignore"
	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/change/gitmatch"
)

const ignoreFile = ".gitignore"

// ignoreRules are the two sets of rules in force in a folder. A new file ships
// only if neither ignores it, so the checkout's can never undo the base's.
type ignoreRules struct {
	base, checkout ignoreStack
	// cache is the new folder that this one is in, if that ignores its own .gitignore.
	cache string
}

type ignoreStack struct {
	files *gitignore.Stack
	all   bool // this folder is ignored, and was entered for its tracked files
}

func (st ignoreStack) ignores(path string, isFolder bool) bool {
	if st.all {
		return true
	}
	ignored, _ := st.files.Match(path, isFolder)
	return ignored
}

// hides reports whether an item that the base lacks stays out of the change.
func (s *scanner) hides(f *folder, it *item) (bool, error) {
	path, isFolder := f.path+it.name, it.kind == directory
	if !isFolder && s.Guarded(path) {
		return false, nil
	}
	if s.Ignore(path) {
		return true, nil
	}
	rules, err := f.rules()
	if err != nil {
		return false, err
	}
	byBase, byCheckout := rules.base.ignores(path, isFolder), rules.checkout.ignores(path, isFolder)
	shown := path
	if isFolder {
		shown += "/"
	}
	switch {
	case s.named[shown] && !isPrivateLitter(shown):
		return false, nil
	case byBase && byCheckout:
		s.noteAllowed(f.dir, path, it.listed)
	case byBase:
		s.omit(ignoredByBase, shown)
	case byCheckout && rules.cache != "":
		s.omit(ignoredByCheckout, rules.cache)
	case byCheckout:
		s.omit(ignoredByCheckout, shown)
	case isPrivateLitter(shown):
		s.omit(litter, shown)
	default:
		return false, nil
	}
	return true, nil
}

// withFolders returns a set of paths and, with a final slash, of the folders above them.
func withFolders(paths []string) map[string]bool {
	set := map[string]bool{}
	for _, path := range paths {
		set[path] = true
		for end, b := range []byte(path) {
			if b == '/' {
				set[path[:end+1]] = true
			}
		}
	}
	return set
}

// loadRules runs only once a folder, or one below it, has something new.
func (s *scanner) loadRules(f *folder) (rules ignoreRules, err error) {
	if f.parent == nil {
		for _, data := range s.repo.Excludes() {
			rules.checkout.files = rules.checkout.files.With("", data, s.letters)
		}
	} else {
		if rules, err = f.parent.rules(); err != nil {
			return rules, err
		}
		path := strings.TrimSuffix(f.path, "/")
		rules.base.all, rules.checkout.all = rules.base.ignores(path, true), rules.checkout.ignores(path, true)
	}
	inBase, onDisk, err := s.readIgnoreFile(f)
	rules.base.files = rules.base.files.With(f.path, inBase, s.letters)
	rules.checkout.files = rules.checkout.files.With(f.path, onDisk, s.letters)
	if f.baseID.IsZero() && rules.cache == "" && rules.checkout.ignores(f.path+ignoreFile, false) {
		rules.cache = f.path
	}
	return rules, err
}

func (s *scanner) readIgnoreFile(f *folder) (inBase, onDisk []byte, err error) {
	was, disk := change.Entry{}, absent
	for i := range f.items {
		if it := &f.items[i]; it.name == ignoreFile {
			was, disk = it.was, it.kind
		}
	}
	if disk == regular {
		onDisk = readHint(f.dir, ignoreFile)
	}
	if !isRegular(was) {
		return nil, onDisk, nil
	}
	if new(gitdir.Hasher).Of(plumbing.BlobObject, onDisk) == was.ID {
		return onDisk, onDisk, nil
	}
	inBase, err = s.Read(plumbing.BlobObject, was.ID)
	if disk != absent || !s.sparse.omits(f.path+ignoreFile, false) {
		return inBase, onDisk, err
	}
	if errors.Is(err, change.ErrMissing) {
		s.omit(notFetched, f.path+ignoreFile)
		return nil, nil, nil
	}
	return inBase, inBase, err
}

// readHint returns nil for a file that cannot be read, which git too only warns of.
func readHint(d *dir, name string) []byte {
	f, err := d.open(name)
	if err != nil {
		return nil
	}
	defer f.close()
	if f.size > gitdir.MaxHintBytes {
		return nil
	}
	data, _ := f.readInto(make([]byte, f.size))
	return data
}

// sparseSet says which files a sparse checkout leaves off the disk.
type sparseSet struct {
	enabled, cone bool
	patterns      *gitignore.Stack
}

func readSparseSet(repo *gitdir.Repo) (set sparseSet) {
	var patterns []byte
	patterns, set.enabled = repo.SparsePatterns()
	if set.enabled {
		set.cone = repo.Config.Bool("core.sparsecheckoutcone", false)
		set.patterns = set.patterns.With("", patterns, gitmatch.ExactCase)
	}
	return set
}

// omits holds for a folder only if nothing in it can be selected, which cone mode alone promises.
func (set sparseSet) omits(path string, isFolder bool) bool {
	return set.enabled && (set.cone || !isFolder) && !set.patterns.Selects(path, isFolder)
}
