package worktree

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/cmd/audit/internal/worktree/gitdir"
	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/change/gitmatch"
	"github.com/airlock/airlock/internal/report"
)

var (
	errFileCount  = fmt.Errorf("%w: more than %d files changed", change.ErrTooLarge, change.MaxFiles)
	errTotalBytes = fmt.Errorf("%w: the changed files hold more than %d MiB", change.ErrTooLarge, change.MaxTotalBytes>>20)
	errDepth      = fmt.Errorf("%w: a path is more than %d folders deep", change.ErrTooLarge, change.MaxDepth)
)

// Options is what a scan needs to know of the policy. The functions are called
// concurrently; a nil one holds for no path.
type Options struct {
	// Ignore holds for edits that neither ship nor count. A new folder for which it holds is not entered.
	Ignore func(path string) bool
	// Allowed holds for paths that the agent may change, and tells work from a stock action's litter.
	Allowed func(path string) bool
	// Named holds the paths that the policy allows by their exact names. They ship although git would ignore them.
	Named []string
	// Guarded holds for files whose edits must be seen, whatever else would hide them.
	Guarded func(path string) bool
	// Target is the short name of a pull request's target branch, on pull request events.
	Target string
}

// Scan is a work tree as git objects.
type Scan struct {
	Tree plumbing.Hash
	New  change.Objects // the trees and blobs of Tree that differ from the base's
	// Findings hold what no tree can, and one notice of what was left out.
	Findings []report.Finding
}

// scanner is one run of [Checkout.Scan].
type scanner struct {
	*Checkout
	Options
	pool       *workerPool
	attributes *gitmatch.Attributes
	sparse     sparseSet
	named      map[string]bool // Named, and the folders above them with a final slash
	stamps     func() map[gitdir.Stamp]bool
	target     func() (*change.Snapshot, error)
	claudeRan  bool       // claude-code-action has reset its files
	loading    sync.Mutex // held while a large file is in memory but not yet counted

	mu      sync.Mutex
	result  Scan
	omitted map[omission]bool
	files   int
	bytes   int
}

// Scan hashes every tracked file, and returns the work tree as a change to
// base. Past a hard limit on the whole change, its error wraps [change.ErrTooLarge].
func (c *Checkout) Scan(ctx context.Context, base plumbing.Hash, o Options) (*Scan, error) {
	snapshot, err := change.NewSnapshot(c, base)
	if err != nil {
		return nil, err
	}
	for _, holds := range []*func(string) bool{&o.Ignore, &o.Allowed, &o.Guarded} {
		if *holds == nil {
			*holds = func(string) bool { return false }
		}
	}
	s := &scanner{
		Checkout: c, Options: o, pool: newWorkerPool(ctx),
		attributes: c.attributesOf(snapshot),
		sparse:     readSparseSet(c.repo),
		named:      withFolders(o.Named),
		stamps:     sync.OnceValue(c.repo.Stamps),
		target:     sync.OnceValues(func() (*change.Snapshot, error) { return change.NewSnapshot(c, c.fetchedBranch(o.Target)) }),
		result:     Scan{New: change.Objects{}},
		omitted:    map[omission]bool{},
	}
	defer s.pool.stop(nil)
	root, err := openRoot(c.Root())
	if err != nil {
		return nil, err
	}
	defer root.close()
	s.claudeRan = root.has(claudeSnapshots)
	if s.result.Tree, err = s.scanFolder(&folder{dir: root, baseID: snapshot.Tree}); err != nil {
		return nil, err
	}
	if s.result.Tree.IsZero() {
		s.result.Tree = s.result.New.Add(plumbing.TreeObject, nil)
	}
	slices.SortFunc(s.result.Findings, func(a, b report.Finding) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Message, b.Message))
	})
	s.result.Findings = append(s.result.Findings, notice(s.omitted)...)
	return &s.result, nil
}

func (s *scanner) ignores(path string) bool { return s.Ignore(path) && !s.Guarded(path) }

func (s *scanner) keep(id plumbing.Hash, kind plumbing.ObjectType, data []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.result.New[id] = change.Object{Type: kind, Data: data}
}

// count charges changed files and their bytes to the hard limits.
func (s *scanner) count(files, size int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files += files
	s.bytes += size
	switch {
	case s.files > change.MaxFiles:
		return errFileCount
	case s.bytes > change.MaxTotalBytes:
		return errTotalBytes
	}
	return nil
}

// refusal is an error that concerns one path, and so becomes a finding.
type refusal struct {
	rule          report.Rule
	message, hint string
}

func (r refusal) Error() string { return r.message }

func (s *scanner) refuse(path string, r refusal) error {
	s.mu.Lock()
	s.result.Findings = append(s.result.Findings, report.Finding{Rule: r.rule, Severity: report.Error, Path: path, Message: r.message, Hint: r.hint})
	s.mu.Unlock()
	return s.count(1, 0)
}
