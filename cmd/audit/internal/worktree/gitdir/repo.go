// Package gitdir reads a checkout's .git folder without running git. An
// agent may have written any of it, so every object is checked against its ID,
// every size is checked before it is allocated, and no read can block.
package gitdir

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

var (
	// ErrNoCheckout means that a folder is not in a git work tree.
	ErrNoCheckout = errors.New("not a git checkout")
	// ErrUnsupported means that a repository has a format that cannot be read.
	ErrUnsupported = errors.New("unsupported repository")
	// ErrRevision means that a revision names no commit in the checkout.
	ErrRevision = errors.New("unknown revision")
	// ErrCorrupt means that a file in .git is not what git wrote.
	ErrCorrupt = errors.New("damaged or altered repository")
)

// Repo is a repository with a work tree. It is safe for concurrent use.
type Repo struct {
	Root   string // the work tree, whatever core.worktree says
	Config Config

	gitDir     string // this work tree's own files
	commonDir  string // what linked work trees share
	reftable   bool
	packedRefs func() ([]byte, error)

	openObjects sync.Once
	objectDirs  []string
	packs       []*pack
	packErr     error // why a pack could not be opened
	recent      recentObjects
}

// Discover opens the repository whose work tree holds dir.
func Discover(dir string) (*Repo, error) {
	start, err := filepath.Abs(dir)
	if err == nil {
		start, err = filepath.EvalSymlinks(start)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoCheckout, err)
	}
	for root := start; ; root = filepath.Dir(root) {
		if repo, err := Open(root); !errors.Is(err, ErrNoCheckout) {
			return repo, err
		}
		if root == filepath.Dir(root) {
			return nil, fmt.Errorf("%w: no repository holds %s; check one out first, with git and not as an archive", ErrNoCheckout, start)
		}
	}
}

// Open opens the repository whose work tree is exactly root.
func Open(root string) (*Repo, error) {
	r := &Repo{Root: root, gitDir: filepath.Join(root, ".git")}
	if target, ok := strings.CutPrefix(readLine(r.gitDir), "gitdir: "); ok {
		r.gitDir = resolvePath(root, target)
	}
	r.commonDir = resolvePath(r.gitDir, readLine(filepath.Join(r.gitDir, "commondir")))
	objects, err := os.Stat(filepath.Join(r.commonDir, "objects"))
	hasHead := readLine(filepath.Join(r.gitDir, "HEAD")) != ""
	if err != nil || !objects.IsDir() || !hasHead {
		return nil, fmt.Errorf("%w: %s", ErrNoCheckout, root)
	}
	own := Config{}
	own.load(filepath.Join(r.commonDir, "config"), 0)
	if format, ok := own["extensions.objectformat"]; ok && format != "sha1" {
		return nil, fmt.Errorf("%w: its object format is %.20s, and only SHA-1 can be published; use a repository made with --object-format=sha1", ErrUnsupported, format)
	}
	switch storage := own["extensions.refstorage"]; storage {
	case "reftable":
		r.reftable = true
	case "", "files":
	default:
		return nil, fmt.Errorf("%w: its refs are stored as %.20s; run git refs migrate --ref-format=files", ErrUnsupported, storage)
	}
	if own.Bool("extensions.worktreeconfig", false) {
		own.load(filepath.Join(r.gitDir, "config.worktree"), 0)
	}
	r.Config = withUserConfig(own)
	r.packedRefs = sync.OnceValues(func() ([]byte, error) { return readOptional(filepath.Join(r.commonDir, "packed-refs")) })
	return r, nil
}

// Excludes returns the ignore files outside the work tree, lowest in rank
// first. One that cannot be read is empty.
func (r *Repo) Excludes() [][]byte {
	path := userFile("ignore")
	if configured, ok := r.Config["core.excludesfile"]; ok {
		path = resolvePath(r.Root, expandHome(configured))
	}
	return [][]byte{readHint(path), readHint(filepath.Join(r.commonDir, "info", "exclude"))}
}

// SparsePatterns returns the patterns of a sparse checkout, if this is one.
func (r *Repo) SparsePatterns() (patterns []byte, sparse bool) {
	patterns = readHint(filepath.Join(r.gitDir, "info", "sparse-checkout"))
	return patterns, patterns != nil && r.Config.Bool("core.sparsecheckout", false)
}

// Close releases the repository's open files.
func (r *Repo) Close() error {
	var errs []error
	for _, p := range r.packs {
		errs = append(errs, p.close())
	}
	return errors.Join(errs...)
}
