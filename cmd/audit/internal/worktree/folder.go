package worktree

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/airlock/airlock/cmd/audit/internal/worktree/gitdir"
	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/report"
)

// folder is a folder on disk, in the base, or in both.
type folder struct {
	parent *folder
	path   string // "" for the root, and otherwise with a final slash
	dir    *dir   // nil if it is not on disk
	baseID plumbing.Hash
	twins  []change.Entry
	items  []item
	rules  func() (ignoreRules, error)
}

// scanFolder returns a folder's tree, or zero if it holds no file.
func (s *scanner) scanFolder(f *folder) (plumbing.Hash, error) {
	var listing []listed
	if f.dir != nil {
		var err error
		if listing, err = f.dir.list(); err != nil {
			return plumbing.ZeroHash, err
		}
	}
	if at := slices.IndexFunc(listing, func(l listed) bool { return l.name == ".git" }); at >= 0 {
		if f.baseID.IsZero() && isRepository(f.dir) {
			return plumbing.ZeroHash, s.refuse(strings.TrimSuffix(f.path, "/"), refusal{
				report.Submodule, "the folder is a git repository of its own",
				"remove its .git, clone it outside the checkout, or list it under ignore in the policy",
			})
		}
		listing = slices.Delete(listing, at, at+1)
	}
	if !f.baseID.IsZero() && onlyFiles(listing) {
		space := newWorkspace()
		defer space.release()
		if s.readAhead(f.dir, listing, space) == f.baseID {
			return f.baseID, nil
		}
	}
	if err := s.pair(f, listing); err != nil {
		return plumbing.ZeroHash, err
	}
	f.rules = sync.OnceValues(func() (ignoreRules, error) { return s.loadRules(f) })
	err := s.pool.each(len(f.items), func(i int) (err error) {
		f.items[i].now, err = s.visit(f, &f.items[i])
		return err
	})
	if err != nil {
		return plumbing.ZeroHash, err
	}
	return s.writeTree(f), nil
}

func isRepository(d *dir) bool {
	_, err := gitdir.Open(d.path)
	return !errors.Is(err, ErrNoCheckout)
}

// writeTree keeps an unchanged folder's ID, even where the base spells its tree oddly.
func (s *scanner) writeTree(f *folder) plumbing.Hash {
	if !slices.ContainsFunc(f.items, func(it item) bool { return it.now != it.was }) {
		return f.baseID
	}
	entries := make([]change.Entry, 0, len(f.items))
	for i := range f.items {
		if now := f.items[i].now; exists(now) {
			entries = append(entries, now)
		}
	}
	if len(entries) == 0 {
		return plumbing.ZeroHash
	}
	slices.SortFunc(entries, change.CompareEntries)
	data := change.EncodeTree(entries)
	id := new(gitdir.Hasher).Of(plumbing.TreeObject, data)
	s.keep(id, plumbing.TreeObject, data)
	return id
}

// visit returns what the new tree holds under an item's name: zero for nothing.
func (s *scanner) visit(f *folder, it *item) (now change.Entry, err error) {
	switch {
	case it.kind == shadowed:
		return it.was, nil
	case it.kind == absent:
		return s.visitAbsent(f, it)
	case it.kind == directory && it.was.Mode == filemode.Submodule:
		return s.visitSubmodule(f, it)
	}
	visit := s.visitFile
	if it.kind == directory {
		visit = s.visitFolder
	}
	if !exists(it.was) || it.was.IsDir() == (it.kind == directory) {
		return visit(f, it)
	}
	// A file has become a folder, or a folder a file: one is new, and one is gone.
	if it.kind == directory && s.ignores(f.path+it.name) {
		return it.was, nil
	}
	if now, err = visit(f, &item{name: it.name, listed: it.listed}); exists(now) || err != nil {
		return now, err
	}
	return s.visitAbsent(f, it)
}

func (s *scanner) visitFolder(f *folder, it *item) (change.Entry, error) {
	path, isNew := f.path+it.name, !exists(it.was)
	if isNew {
		if hidden, err := s.hides(f, it); hidden || err != nil {
			return change.Entry{}, err
		}
		if strings.Count(path, "/") >= change.MaxDepth {
			return change.Entry{}, errDepth
		}
	}
	d, err := f.dir.openDir(it.listed.name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return s.visitAbsent(f, it)
	case errors.Is(err, fs.ErrPermission) && isNew:
		s.omit(unreadable, path+"/")
		return change.Entry{}, nil
	case err != nil:
		return change.Entry{}, err
	}
	defer d.close()
	return s.descend(f, it, d)
}

func (s *scanner) descend(f *folder, it *item, d *dir) (change.Entry, error) {
	id, err := s.scanFolder(&folder{parent: f, path: f.path + it.name + "/", dir: d, baseID: it.was.ID, twins: it.twins})
	if id.IsZero() {
		return change.Entry{}, err
	}
	return change.Entry{Name: it.name, Mode: filemode.Dir, ID: id}, err
}

// visitAbsent decides whether what the disk lacks was deleted.
func (s *scanner) visitAbsent(f *folder, it *item) (change.Entry, error) {
	path := f.path + it.name
	switch {
	case !exists(it.was), s.sparse.omits(path, it.was.IsDir()):
		return it.was, nil
	case it.was.IsDir():
		return s.descend(f, it, nil)
	case s.ignores(path), s.isLitter(path, it.was, change.Entry{}):
		return it.was, nil
	}
	return change.Entry{}, s.count(1, 0)
}

// visitSubmodule reads only which commit a submodule has checked out, if any.
func (s *scanner) visitSubmodule(f *folder, it *item) (change.Entry, error) {
	now := it.was
	repo, err := gitdir.Open(f.dir.join(it.listed.name))
	if errors.Is(err, ErrNoCheckout) || s.ignores(f.path+it.name) {
		return now, nil
	}
	if err != nil {
		return now, err
	}
	head, err := repo.Ref("HEAD")
	if !head.IsZero() {
		now.ID = head
	}
	return now, err
}

func exists(e change.Entry) bool { return e.Mode != filemode.Empty }

func isRegular(e change.Entry) bool { return change.Version{Mode: e.Mode}.IsRegular() }
