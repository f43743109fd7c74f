package ledger

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
)

func sample() *Ledger {
	l := &Ledger{}
	for _, phase := range []Phase{Audit, Publish} {
		l.Begin(phase, "agent", "success")
		l.Record(Check, "secret", "passed")
		l.Record(End, "verdict", "accepted")
	}
	return l
}

func brokenAt(t *testing.T, err error) int {
	t.Helper()
	broken, ok := errors.AsType[*Break](err)
	if !ok {
		t.Fatalf("got %v, want a break", err)
	}
	return broken.Number
}

func TestEachEditedOrMissingEventIsNamed(t *testing.T) {
	whole := sample()
	for i := range whole.Events {
		edited, missing := sample(), sample()
		edited.Events[i].Result = "other"
		missing.Events = slices.Delete(missing.Events, i, i+1)
		for name, l := range map[string]*Ledger{"edited": edited, "missing": missing} {
			if _, err := Parse(l.Bytes()); brokenAt(t, err) != i+1 || !strings.Contains(err.Error(), name) {
				t.Errorf("event %d %s: %v", i+1, name, err)
			}
		}

		// With its hash made to fit, the next event shows the edit, or for the last one the head does.
		edited.Events[i].Hash = edited.Events[i].sum()
		read, err := Parse(edited.Bytes())
		if i == len(whole.Events)-1 && err == nil {
			brokenAt(t, read.EndsAt(whole.Head()))
		} else if brokenAt(t, err) != i+1 {
			t.Errorf("event %d rehashed: %v", i+1, err)
		}
	}
}

func TestOnlyTheHeadShowsAWholePhaseMissingOrAdded(t *testing.T) {
	whole := sample()
	short := &Ledger{Events: whole.Events[:3]}
	if at := brokenAt(t, short.EndsAt(whole.Head())); at != 4 {
		t.Errorf("missing from %d", at)
	}
	if at := brokenAt(t, whole.EndsAt(short.Head())); at != 4 {
		t.Errorf("added from %d", at)
	}
}

func TestAnEarlierPublishCountsAsReported(t *testing.T) {
	l := sample()
	l.Begin(Publish, "time", "later")
	if got := l.Reported(); got != 6 {
		t.Errorf("%d events are reported, want 6", got)
	}
}

func TestALedgerSavedOnWindowsIsIntact(t *testing.T) {
	saved := "\ufeff" + strings.ReplaceAll(string(sample().Bytes()), "\n", "\r\n") + "\r\n"
	if l, err := Parse([]byte(saved)); err != nil || l.Head() != sample().Head() {
		t.Error(err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample().Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		l, err := Parse(data)
		if err != nil {
			return
		}
		if again, err := Parse(l.Bytes()); err != nil || !bytes.Equal(again.Bytes(), l.Bytes()) {
			t.Fatalf("an intact ledger does not survive writing: %v", err)
		}
	})
}
