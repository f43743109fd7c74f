package validator

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/airlock/airlock/cmd/audit/internal/worktree"
)

// runInCheckout runs a reader in a checkout that is the base, and then undoes what it wrote.
func (v *view) runInCheckout(ctx context.Context, p process) (failed *failure, err error) {
	if v.inventory == nil {
		if v.inventory, err = worktree.TakeInventory(ctx, v.Dir); err != nil {
			return nil, err
		}
	}
	if failed, err = p.run(ctx, v.Secrets); err != nil {
		return nil, err
	}
	if err := v.restoreCheckout(ctx); err != nil {
		return nil, fmt.Errorf("undoing what it wrote in the checkout: %w", err)
	}
	return failed, nil
}

func (v *view) restoreCheckout(ctx context.Context) error {
	now, err := worktree.TakeInventory(ctx, v.Dir)
	if err != nil {
		return err
	}
	added, altered := now.Since(v.inventory)
	if len(altered) > 0 {
		v.inventory = nil
	}
	// Nothing holds the earlier state of .git or of a dependency. Such a folder keeps
	// its new files, which the altered ones may need, and later readers get a copy.
	if slices.ContainsFunc(altered, v.isUntracked) {
		v.CheckoutIsBase = false
		altered = slices.DeleteFunc(altered, v.isUntracked)
		added = slices.DeleteFunc(added, func(file string) bool { return v.isUntracked(path.Dir(file)) })
	}
	if err := removeBelow(v.Dir, slices.Concat(added, altered)); err != nil {
		return err
	}
	return v.Checkout.Restore(v.Base, slices.DeleteFunc(altered, v.isTrackedFolder))
}

func (v *view) isUntracked(path string) bool { return !v.tracks(path) && !v.isTrackedFolder(path) }

func (v *view) isTrackedFolder(path string) bool {
	entries, _ := v.Base.Dir(path) // what cannot be read cannot be restored
	return len(entries) > 0
}
