// Package worktree turns a checkout into the tree that git would commit,
// without running git and without believing the index. The base commit's
// ignore and attribute files rule; the checkout's own settings are hints that
// can make less ship, never more.
package worktree

import (
	"fmt"
	"runtime"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/cmd/audit/internal/worktree/gitdir"
	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/change/gitmatch"
)

var (
	// ErrNoCheckout means that a folder is not in a git work tree.
	ErrNoCheckout = gitdir.ErrNoCheckout
	// ErrUnsupported means that a repository has a format that cannot be read, such as SHA-256.
	ErrUnsupported = gitdir.ErrUnsupported
	// ErrRevision means that a revision names no commit in the checkout.
	ErrRevision = gitdir.ErrRevision
)

// Checkout is a work tree and its repository.
type Checkout struct {
	repo *gitdir.Repo
	hints
}

// hints are the settings that say how git wrote the work tree.
type hints struct {
	fileMode   bool // the executable bit means something
	symlinks   bool // links are links, not files that hold a target
	precompose bool // new names are stored as NFC
	letters    gitmatch.Case
	autoCRLF   bool // files without a text attribute are converted if they look like text
	writeCRLF  bool // text without an eol attribute is checked out with CRLF
}

// Open opens the checkout that holds dir.
func Open(dir string) (*Checkout, error) {
	repo, err := gitdir.Discover(dir)
	if err != nil {
		return nil, err
	}
	return &Checkout{repo: repo, hints: readHints(repo.Config)}, nil
}

func readHints(config gitdir.Config) hints {
	windows := runtime.GOOS == "windows"
	h := hints{
		fileMode:   config.Bool("core.filemode", true) && !windows,
		symlinks:   config.Bool("core.symlinks", true),
		precompose: config.Bool("core.precomposeunicode", false),
		letters:    gitmatch.Case(config.Bool("core.ignorecase", false)),
	}
	switch eol := config["core.eol"]; {
	case config["core.autocrlf"] == "input":
		h.autoCRLF = true
	case config.Bool("core.autocrlf", false):
		h.autoCRLF, h.writeCRLF = true, true
	default:
		h.writeCRLF = eol == "crlf" || windows && eol != "lf"
	}
	return h
}

// Root returns the work tree's top folder, with links resolved.
func (c *Checkout) Root() string { return c.repo.Root }

// Resolve returns the commit that a revision names: HEAD, a branch, a tag, or
// a full or short ID, followed by any of ~N and ^N.
func (c *Checkout) Resolve(revision string) (plumbing.Hash, error) { return c.repo.Resolve(revision) }

// Object implements [change.Source].
func (c *Checkout) Object(id plumbing.Hash) (change.Object, error) { return c.repo.Object(id) }

// Read returns the content of an object of a given kind. Unlike a snapshot, it keeps nothing in memory.
func (c *Checkout) Read(kind plumbing.ObjectType, id plumbing.Hash) ([]byte, error) {
	object, err := c.Object(id)
	if err == nil && object.Type != kind {
		err = fmt.Errorf("%w: %s is a %s, not a %s", change.ErrMalformed, id, object.Type, kind)
	}
	return object.Data, err
}

// readTree returns no entries for the zero ID.
func (c *Checkout) readTree(id plumbing.Hash) ([]change.Entry, error) {
	if id.IsZero() {
		return nil, nil
	}
	data, err := c.Read(plumbing.TreeObject, id)
	if err != nil {
		return nil, err
	}
	return change.ParseTree(data)
}

// Close releases the checkout's open files.
func (c *Checkout) Close() error { return c.repo.Close() }

func (c *Checkout) attributesOf(base *change.Snapshot) *gitmatch.Attributes {
	attributes := gitmatch.NewAttributes(base.ReadFile)
	attributes.Case = c.letters
	return attributes
}
