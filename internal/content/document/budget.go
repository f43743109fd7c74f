package document

// Work is counted in steps and never in seconds, so that both phases reach the
// same verdict on any machine. Each reader prices its work so that a step stands
// for at most about 50 ns and 20 bytes.
const (
	maxDocumentSteps = 10_000_000 // bounds memory, which is freed after each document
	maxRunSteps      = 40_000_000 // bounds time

	valueSteps = 10 // a [Node], and the JSON value that is made of it
)

// Budget is the work that all parsing in one run may take. The zero value is a
// full budget. What it refuses depends on the order of its use, so it is for one goroutine.
type Budget struct{ spent, held int }

// Hold says how many bytes the run keeps in memory anyway, which leaves less for each document.
func (b *Budget) Hold(bytes int) {
	const bytesPerStep = 32
	b.held += bytes / bytesPerStep
}

// Meter charges the work on one document to a [Budget].
type Meter struct {
	budget *Budget
	spent  int
}

// Start begins a document. A nil budget stands for a run with only this one.
func (b *Budget) Start() *Meter {
	if b == nil {
		b = new(Budget)
	}
	return &Meter{budget: b}
}

// Spend pays for work before it is done. What is refused costs nothing.
func (m *Meter) Spend(steps int) *Error {
	switch {
	case m.budget.held+m.spent+steps > maxDocumentSteps:
		return &Error{Message: "it needs more work than one file may take", Cause: TooCostly}
	case m.budget.spent+steps > maxRunSteps:
		return &Error{Message: "with the files before it, it needs more work than one run may take", Cause: TooCostly}
	}
	m.spent += steps
	m.budget.spent += steps
	return nil
}
