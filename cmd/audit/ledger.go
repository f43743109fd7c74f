package main

import (
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/airlock/airlock/internal/cli/plainfile"
	"github.com/airlock/airlock/internal/handoff/ledger"
	"github.com/airlock/airlock/internal/report"
)

// LedgerReading is what audit ledger prints.
type LedgerReading struct {
	Verdict  report.Verdict   `json:"verdict"`
	Head     string           `json:"head"`
	Events   []LedgerRow      `json:"events"` // up to the first break
	Findings []report.Finding `json:"findings"`
}

// LedgerRow is an event, and how far it can be trusted.
type LedgerRow struct {
	ledger.Event
	Standing string `json:"standing"`
}

// ReadLedger checks a ledger's chain. Anyone can write a whole chain, so
// publish's events are proven only against the head in its step summary.
func ReadLedger(file, head string) (*LedgerReading, error) {
	data, err := plainfile.Read(file, ledger.MaxBytes)
	if err != nil {
		return nil, report.Usagef("%w", err)
	} else if len(data) > ledger.MaxBytes {
		return nil, report.Usagef("%s is larger than %d MiB, so it is not a ledger", file, ledger.MaxBytes>>20)
	}
	l, err := ledger.Parse(data)
	if err == nil && head != "" {
		err = l.EndsAt(head)
	}
	reading := &LedgerReading{Verdict: report.Accepted, Head: l.Head()}
	if broken, ok := errors.AsType[*ledger.Break](err); ok {
		reading.Verdict = report.Refused
		reading.Findings = []report.Finding{{
			Rule: report.Ledger, Severity: report.Error, Path: file, Line: broken.Number,
			Message: broken.Error(), Hint: "take the ledger from the run's artifact again",
		}}
	}
	for i, event := range l.Events {
		standing := "recorded"
		switch {
		case event.Result == ledger.Unobserved:
			standing = ledger.Unobserved
		case i < l.Reported():
			standing = "reported"
		case err == nil && head != "":
			standing = "proven"
		}
		reading.Events = append(reading.Events, LedgerRow{event, standing})
	}
	return reading, nil
}

func (r *LedgerReading) String() string {
	var out strings.Builder
	cell := func(text string) string { return report.Visible(strings.ReplaceAll(text, "\t", " ")) }
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, e := range r.Events {
		// Columns are cut, since every row is padded to the widest and an agent can write any.
		fmt.Fprintf(table, "%d\t%s\t%.10s\t%.10s\t%s: %s\n", e.Number, e.Standing, cell(string(e.Phase)), cell(string(e.Kind)), cell(e.Name), cell(e.Result))
	}
	table.Flush()
	if r.Verdict == report.Refused {
		return fmt.Sprintf("%s\nbroken: %s\n", &out, r.Findings[0].Message)
	}
	return fmt.Sprintf("%s\nintact: %s, head %s\n", &out, report.Count(len(r.Events), "event"), r.Head)
}
