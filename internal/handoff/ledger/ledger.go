// Package ledger keeps a run's checks and writes as a hash chain, one JSON
// event a line. Events hold metadata only: no file content, no agent text.
package ledger

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// MaxBytes caps a ledger's file.
const MaxBytes = 8 << 20

// Phase is the job that recorded an event.
type Phase string

// The phases.
const (
	Audit   Phase = "audit"
	Publish Phase = "publish"
)

// Kind says what an event is about.
type Kind string

// Each phase's events stand between a Begin and an End.
const (
	Begin     Kind = "begin"
	Input     Kind = "input"
	Check     Kind = "check"
	Validator Kind = "validator"
	Control   Kind = "control"
	Write     Kind = "write"
	End       Kind = "end"
)

// Unobserved is the result of a control that Airlock cannot see.
const Unobserved = "unobserved"

// Event is one link of the chain. Hash is the SHA-256 of the event's JSON
// without its hash.
type Event struct {
	Number   int    `json:"number"`
	Phase    Phase  `json:"phase"`
	Kind     Kind   `json:"kind"`
	Name     string `json:"name"`
	Result   string `json:"result"`
	Previous string `json:"previous"`
	Hash     string `json:"hash,omitzero"`
}

func (e Event) encode() []byte {
	// Only invalid UTF-8 could fail, and the option replaces it.
	line, _ := json.Marshal(e, jsontext.AllowInvalidUTF8(true))
	return line
}

func (e Event) sum() string {
	e.Hash = ""
	sum := sha256.Sum256(e.encode())
	return hex.EncodeToString(sum[:])
}

// Ledger is an unbroken chain of events.
type Ledger struct {
	Events []Event
	phase  Phase
}

// Begin opens a phase's part of the chain.
func (l *Ledger) Begin(phase Phase, name, result string) {
	l.phase = phase
	l.Record(Begin, name, result)
}

// Record appends an event to the open phase.
func (l *Ledger) Record(kind Kind, name, result string) {
	event := Event{Number: len(l.Events) + 1, Phase: l.phase, Kind: kind, Name: name, Result: result, Previous: l.Head()}
	event.Hash = event.sum()
	l.Events = append(l.Events, event)
}

// Head is the last event's hash, which stands for the whole chain.
func (l *Ledger) Head() string {
	if len(l.Events) == 0 {
		return ""
	}
	return l.Events[len(l.Events)-1].Hash
}

// Has reports whether the chain passes through a hash.
func (l *Ledger) Has(hash string) bool {
	return slices.ContainsFunc(l.Events, func(e Event) bool { return e.Hash == hash })
}

// HasRoom reports whether another phase's events are sure to fit within [MaxBytes].
func (l *Ledger) HasRoom() bool { return len(l.Bytes()) <= MaxBytes/2 }

// Reported counts the events before the last publish began. They reached it in
// the handoff, so whatever phase they claim, the agent's job could have written them.
func (l *Ledger) Reported() int {
	for i, event := range slices.Backward(l.Events) {
		if event.Kind == Begin && event.Phase == Publish {
			return i
		}
	}
	return len(l.Events)
}

// Bytes returns the ledger's file.
func (l *Ledger) Bytes() []byte {
	var out []byte
	for _, event := range l.Events {
		out = append(append(out, event.encode()...), '\n')
	}
	return out
}

// Break is the first place where a chain does not hold.
type Break struct {
	Number int
	What   string
}

func (b *Break) Error() string { return fmt.Sprintf("event %d %s", b.Number, b.What) }

// Parse reads a ledger. On a [*Break] it also returns the events before it.
func Parse(data []byte) (*Ledger, error) {
	l := &Ledger{}
	for line := range bytes.Lines(bytes.TrimPrefix(data, []byte("\ufeff"))) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		number := len(l.Events) + 1
		var event Event
		switch err := json.Unmarshal(line, &event, json.RejectUnknownMembers(true)); {
		case err != nil || event.Hash != event.sum():
			return l, &Break{number, "was edited"}
		case event.Number != number:
			return l, &Break{number, fmt.Sprintf("is missing: event %d stands in its place", event.Number)}
		case event.Previous != l.Head():
			// Each is whole in itself, so the earlier one was rewritten along with its hash.
			l.Events = l.Events[:max(number-2, 0)]
			return l, &Break{max(number-1, 1), "was edited: the chain does not run through it"}
		}
		l.Events = append(l.Events, event)
	}
	if len(l.Events) == 0 || l.Events[len(l.Events)-1].Kind != End {
		return l, &Break{len(l.Events) + 1, "is missing: the ledger stops before its phase ends"}
	}
	return l, nil
}

// EndsAt returns a [*Break] unless head is the chain's own.
func (l *Ledger) EndsAt(head string) error {
	at := slices.IndexFunc(l.Events, func(e Event) bool { return e.Hash == head })
	switch {
	case at < 0:
		return &Break{len(l.Events) + 1, "is missing, or the chain was rewritten: it does not reach the given head"}
	case at < len(l.Events)-1:
		return &Break{at + 2, "was added after the given head"}
	}
	return nil
}
