package forge

import (
	"sync"
	"sync/atomic"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/google/go-github/v62/github"
)

// known is what cannot change, or is taken not to within a run, and so is read once.
type known struct {
	settings memo[*github.Repository]
	self     memo[Account]
	commits  memos[plumbing.Hash, Commit]
	folders  memos[string, folder]
	writes   atomic.Int64 // that were sent
}

// memo keeps the first answer that is not an error.
type memo[T any] struct {
	mu    sync.Mutex
	known bool
	value T
}

func (m *memo[T]) get(load func() (T, error)) (T, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.known {
		return m.value, nil
	}
	var err error
	m.value, err = load()
	m.known = err == nil
	return m.value, err
}

// memos is a memo for each key.
type memos[K comparable, T any] struct{ byKey sync.Map }

func (m *memos[K, T]) get(key K, load func() (T, error)) (T, error) {
	one, _ := m.byKey.LoadOrStore(key, &memo[T]{})
	return one.(*memo[T]).get(load)
}
