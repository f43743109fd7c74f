package document

import (
	"cmp"
	"runtime"
	"sync/atomic"
)

// Work is counted in steps and never in seconds, so that both phases reach the
// same verdict on any machine. Each reader prices its work so that a step stands
// for at most about 50 ns and 20 bytes.
const (
	maxDocumentSteps = 10_000_000 // bounds memory, which is freed after each document
	maxRunSteps      = 40_000_000 // bounds time

	valueSteps = 10 // a [Node], and the JSON value that is made of it
)

// Budget is the work that all parsing in one run may take. The zero value is a
// full budget. What it refuses depends on the order of its use, so only
// [Budget.Try] is for several goroutines.
type Budget struct {
	spent, held int
	refused     bool
	tried       atomic.Int64 // the steps of trials that are not paid for
}

// Hold says how many bytes the run keeps in memory anyway, which leaves less for each document.
func (b *Budget) Hold(bytes int) {
	const bytesPerStep = 32
	b.held += bytes / bytesPerStep
}

// Try does work ahead of its turn. When that comes, pay charges it, or reports
// false if it must be done again on the budget itself. So the outcome is always
// that of working in order. Trials that run at once share one document's memory,
// and all of them together take no longer than a run may.
func (b *Budget) Try(work func(*Budget)) (pay func() bool) {
	share := (maxDocumentSteps - b.held) / max(runtime.GOMAXPROCS(0), 16)
	start := max(b.spent+int(b.tried.Load()), maxRunSteps-share)
	trial := &Budget{spent: start}
	work(trial)
	steps := trial.spent - start
	b.tried.Add(int64(steps))
	return func() bool {
		b.tried.Add(-int64(steps))
		return !trial.refused && b.Start().Spend(steps)
	}
}

// Meter charges the work on one document to a [Budget]. It keeps the first
// failure, and pays for nothing after it.
type Meter struct {
	Failure *Error
	budget  *Budget
	spent   int
}

// Start begins a document. A nil budget stands for a run with only this one.
func (b *Budget) Start() *Meter {
	if b == nil {
		b = new(Budget)
	}
	return &Meter{budget: b}
}

// Fail records why the document cannot be read, unless that is known.
func (m *Meter) Fail(failure *Error) { m.Failure = cmp.Or(m.Failure, failure) }

// Spend pays for work before it is done, and reports whether it may go ahead. What is refused costs nothing.
func (m *Meter) Spend(steps int) bool {
	switch {
	case m.Failure != nil:
	case m.budget.held+m.spent+steps > maxDocumentSteps:
		m.refuse("it needs more work than one file may take")
	case m.budget.spent+steps > maxRunSteps:
		m.refuse("with the files before it, it needs more work than one run may take")
	default:
		m.spent += steps
		m.budget.spent += steps
	}
	return m.Failure == nil
}

func (m *Meter) refuse(message string) {
	m.Failure = &Error{Message: message, Cause: TooCostly}
	m.budget.refused = true
}
