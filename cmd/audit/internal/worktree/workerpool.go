package worktree

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// workerPool spreads nested loops over the cores. A loop takes on helpers while any
// are free, so neither one wide folder nor one deep one is left to one core.
type workerPool struct {
	ctx  context.Context
	stop context.CancelCauseFunc
	free atomic.Int32
}

func newWorkerPool(ctx context.Context) *workerPool {
	c := &workerPool{}
	c.ctx, c.stop = context.WithCancelCause(ctx)
	// With more hands than cores, a core that ends one job finds another waiting.
	c.free.Store(int32(2*runtime.GOMAXPROCS(0) - 1))
	return c
}

// err returns why the workerPool has stopped, or nil.
func (c *workerPool) err() error {
	if c.ctx.Err() == nil {
		return nil
	}
	return context.Cause(c.ctx)
}

// each calls do for every index below n. The first error stops the whole workerPool.
func (c *workerPool) each(n int, do func(i int) error) error {
	var next atomic.Int64
	var helpers sync.WaitGroup
	var work func()
	work = func() {
		for i := int(next.Add(1)) - 1; i < n && c.err() == nil; i = int(next.Add(1)) - 1 {
			if free := c.free.Load(); i+1 < n && free > 0 && c.free.CompareAndSwap(free, free-1) {
				helpers.Go(work)
			}
			if err := do(i); err != nil {
				c.stop(err)
			}
		}
		c.free.Add(1)
	}
	work()
	helpers.Wait()
	c.free.Add(-1) // the caller's own hand, lent out while it waited
	return c.err()
}
