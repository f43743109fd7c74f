package worktree

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// workerPool spreads nested loops over the cores. A loop starts more workers while
// any are free, so neither one wide folder nor one deep one is left to one core.
type workerPool struct {
	ctx  context.Context
	stop context.CancelCauseFunc
	free atomic.Int32
}

func newWorkerPool(ctx context.Context) *workerPool {
	p := &workerPool{}
	p.ctx, p.stop = context.WithCancelCause(ctx)
	// With more workers than cores, a core that ends one job finds another waiting.
	p.free.Store(int32(2*runtime.GOMAXPROCS(0) - 1))
	return p
}

// err returns why the pool has stopped, or nil.
func (p *workerPool) err() error {
	if p.ctx.Err() == nil {
		return nil
	}
	return context.Cause(p.ctx)
}

// reserve takes a free worker, if there is one.
func (p *workerPool) reserve() bool {
	free := p.free.Load()
	return free > 0 && p.free.CompareAndSwap(free, free-1)
}

// each calls do for every index below n. The first error stops the whole pool.
func (p *workerPool) each(n int, do func(i int) error) error {
	var next atomic.Int64
	var workers sync.WaitGroup
	var work func()
	work = func() {
		defer p.free.Add(1)
		for p.err() == nil {
			i := int(next.Add(1)) - 1
			if i >= n {
				return
			}
			if i+1 < n && p.reserve() {
				workers.Go(work)
			}
			if err := do(i); err != nil {
				p.stop(err)
			}
		}
	}
	work()
	workers.Wait()
	p.free.Add(-1) // the caller counted as free while it waited
	return p.err()
}
