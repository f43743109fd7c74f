package validator

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/airlock/airlock/cmd/audit/internal/worktree"
	"github.com/airlock/airlock/internal/policy"
)

// view is where the readers of one run see the base. They share it, and what
// one of them writes is undone before the next starts.
type view struct {
	Job
	readersLeft int

	temporary string // holds the copy; "" until a reader needs one
	files     int    // in the copy
	asked     untracked
	extras    []string           // the paths in the copy that only asked explains
	inventory worktree.Inventory // of the copy or the checkout, before the last reader ran
}

// untracked is what one reader asks for beyond the base and its dependencies.
type untracked struct {
	named     []string
	installed policy.Patterns
}

// run runs a reader. Without a checkout there is no base, and its folder is empty.
func (v *view) run(ctx context.Context, p process, installed policy.Patterns) (*failure, error) {
	v.readersLeft--
	if v.Base == nil {
		p.dir = filepath.Join(p.scratch, "view")
		if err := os.Mkdir(p.dir, 0o700); err != nil {
			return nil, err
		}
		return p.run(ctx, v.Secrets)
	}
	if _, inside := (worktree.Relocation{From: v.Checkout.Root()}).Inside(p.scratch); inside {
		return nil, fmt.Errorf("the temporary folder %s is inside the checkout, where tools would find the agent's files; set TMPDIR to one outside", os.TempDir())
	}
	if v.CheckoutIsBase {
		return v.runInCheckout(ctx, p)
	}
	if err := v.moveToCopy(ctx, &p, installed); err != nil {
		return nil, fmt.Errorf("making a view of the base: %w", err)
	}
	failure, err := p.run(ctx, v.Secrets)
	if failure != nil {
		failure.output = worktree.Relocation{From: p.dir, To: "."}.InText(failure.output)
	}
	return failure, err
}

// moveToCopy brings the copy up to date, and leads a process's paths there.
func (v *view) moveToCopy(ctx context.Context, p *process, installed policy.Patterns) (err error) {
	if v.temporary == "" {
		if v.temporary, err = makeTemporary(); err != nil {
			return err
		}
	}
	p.dir = filepath.Join(v.temporary, filepath.Base(v.Dir)) // some tools name a project after its folder
	move := worktree.Relocation{From: v.Checkout.Root(), To: p.dir}
	asked := untracked{slices.DeleteFunc(namedPaths(*p, move), v.tracks), installed}
	if !v.reset(ctx, p.dir, asked) {
		if err := v.fill(ctx, move, asked); err != nil {
			return err
		}
		if v.readersLeft > 0 {
			if v.inventory, err = worktree.TakeInventory(ctx, p.dir); err != nil {
				return err
			}
		}
	}
	relocate(p, move)
	return redirectPython(p, move)
}

// reset removes from the copy what the last reader wrote or asked for, and reports whether nothing is missing then.
func (v *view) reset(ctx context.Context, dir string, asked untracked) (whole bool) {
	now, err := worktree.TakeInventory(ctx, dir)
	if err != nil { // there is no copy yet, or a reader has made it unreadable
		removeTemporary(dir)
		return false
	}
	added, altered := now.Since(v.inventory)
	whole = len(altered) == 0 && slices.Equal(asked.named, v.asked.named) && slices.Equal(asked.installed, v.asked.installed)
	if !whole {
		altered = append(altered, v.extras...)
	}
	if removeBelow(dir, slices.Concat(added, altered)) != nil {
		removeTemporary(dir)
		return false
	}
	return whole
}

// fill writes what the copy lacks.
func (v *view) fill(ctx context.Context, move worktree.Relocation, asked untracked) error {
	changed := map[string]bool{}
	for _, f := range v.changedFiles() {
		changed[f.Path] = true
	}
	written, err := v.Checkout.WriteView(ctx, v.Base.Commit, worktree.View{
		Relocation: move,
		AgentBegan: v.AgentBegan,
		Changed:    func(path string) bool { return changed[path] },
		Installed:  asked.includes,
	})
	v.asked, v.extras, v.files = asked, written.Extras, max(v.files, written.Files)
	return err
}

func (v *view) tracks(path string) bool {
	entry, err := v.Base.Lookup(path)
	return err == nil && entry.Mode != filemode.Submodule
}

// remove leaves a large copy to a process that outlives audit, since deleting takes longer than copying did.
func (v *view) remove() {
	const large = 2000
	remover := exec.Command("/bin/sh", "-c", `rm -rf "$0" || { chmod -R u+rwx "$0"; rm -rf "$0"; }`, v.temporary)
	remover.Dir, remover.Env = "/", []string{"PATH=/usr/bin:/bin"}
	if v.files < large || onWindows || remover.Start() != nil {
		removeTemporary(v.temporary)
		return
	}
	go func() { _ = remover.Wait() }() // what cannot be removed changes no verdict
}

// removeBelow removes paths in order, and follows no link out of dir.
func removeBelow(dir string, paths []string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, path := range paths {
		if err := root.RemoveAll(path); err != nil && !errors.Is(err, syscall.ENOTDIR) {
			return err
		}
	}
	return nil
}

// includes reports whether an untracked file or folder is, or holds, what is asked for.
func (u untracked) includes(path string) bool {
	holds := func(name string) bool { return strings.HasPrefix(name+"/", path+"/") }
	isListed := func(p policy.Pattern) bool {
		return holds(p.Glob()) || doublestar.MatchUnvalidated(strings.TrimSuffix(p.Glob(), "/**"), path)
	}
	return slices.ContainsFunc(u.named, holds) || slices.ContainsFunc(u.installed, isListed) || u.installed.Covers(path)
}
