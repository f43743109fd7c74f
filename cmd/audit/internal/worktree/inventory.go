package worktree

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/change"
)

// Inventory has, for each path below a folder, when it last changed. It shows
// what a program wrote there, at the cost of one system call a file.
type Inventory map[string]int64

// aFolder stands in for a folder's time, which changes with its contents.
const aFolder = -1

// TakeInventory follows no link.
func TakeInventory(ctx context.Context, folder string) (Inventory, error) {
	root, err := openRoot(folder)
	if err != nil {
		return nil, err
	}
	defer root.close()
	taker := inventoryTaker{pool: newWorkerPool(ctx), found: Inventory{}}
	defer taker.pool.stop(nil)
	err = taker.addBelow(root, "")
	// File times advance in ticks, and the next write must fall in a later one.
	time.Sleep(20 * time.Millisecond)
	return taker.found, err
}

type inventoryTaker struct {
	pool  *workerPool
	mu    sync.Mutex
	found Inventory
}

func (t *inventoryTaker) addBelow(d *dir, prefix string) error {
	listing, err := d.list()
	if err != nil {
		return err
	}
	return t.pool.each(len(listing), func(i int) error {
		name := listing[i].name
		if listing[i].kind != directory {
			changed, err := d.lastChange(name)
			t.add(prefix+name, changed)
			return err
		}
		t.add(prefix+name, aFolder)
		inner, err := d.openDir(name)
		if err != nil {
			return nil // no validator can read it either
		}
		defer inner.close()
		return t.addBelow(inner, prefix+name+"/")
	})
}

func (t *inventoryTaker) add(path string, changed int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.found[path] = changed
}

// Since returns the paths that are new, and those that have changed or gone. A folder comes before its contents.
func (now Inventory) Since(before Inventory) (added, altered []string) {
	for path := range now {
		if _, had := before[path]; !had {
			added = append(added, path)
		}
	}
	for path, changed := range before {
		if still, has := now[path]; !has || still != changed {
			altered = append(altered, path)
		}
	}
	slices.Sort(added)
	slices.Sort(altered)
	return added, altered
}

// Restore writes files of the base into the work tree again.
func (c *Checkout) Restore(base *change.Snapshot, paths []string) error {
	undo := &change.Change{Base: base}
	for _, path := range paths {
		entry, err := base.Lookup(path)
		if err != nil {
			return err
		}
		data, err := c.Read(plumbing.BlobObject, entry.ID)
		if err != nil {
			return err
		}
		undo.Files = append(undo.Files, &change.File{Path: path, New: change.Version{Mode: entry.Mode, ID: entry.ID, Data: data}})
	}
	return c.Apply(undo)
}
