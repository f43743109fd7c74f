package publishing

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// The model test plays random histories through both binaries, and holds each
// write and each run's ending to the promises of docs/publishing.md and docs/posts.md.
// It knows posts by the words in them and commits by who pushed them, never by a marker or a seal.
//
//	modelhistory_test.go  what can happen
//	modelpeople_test.go   what people do
//	modelagent_test.go    what the agent does
//	modelattempt_test.go  publish, one request at a time
//	modelview_test.go     what the forge shows
//	modelwrites_test.go   what no write may do
//	modelending_test.go   what must hold when publish ends
var (
	firstSeed = flag.Uint64("model.seed", 1, "the seed of the first history")
	histories = flag.Uint64("model.histories", 8, "how many histories to play, each with the next seed")
	shrinking = flag.Duration("model.shrink", time.Minute, "how long to shorten a history that fails")
)

func TestModel(t *testing.T) {
	t.Parallel()
	var steps, attempts, writes atomic.Int64
	t.Cleanup(func() {
		t.Logf("%d steps, with %d runs of publish and %d writes", steps.Load(), attempts.Load(), writes.Load())
	})
	for seed := *firstSeed; seed < *firstSeed+*histories; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			h := randomHistory(seed)
			m := play(t, h)
			steps.Add(int64(m.steps))
			attempts.Add(int64(m.attempts))
			writes.Add(int64(m.writes))
			if m.broken != nil {
				m = shorten(t, h, m)
				t.Fatalf("%s: %s\nTo play it again: -run TestModel -model.seed %d -model.histories 1\nThe shortest history found, with %+v:\n%s",
					m.broken.promise, m.broken.detail, seed, h.options, strings.Join(m.log, "\n"))
			}
		})
	}
}

// model is a world, and what has happened in it.
type model struct {
	*world
	options
	now view

	runs    []*agentRun
	commits map[string]knownCommit // all but those that main began with, or got by a merge
	merges  int
	// latest is the latest run that has had its say on a text, by the text's place.
	latest map[place]int

	wordsWritten int
	scheduled    map[int]bool  // by the pull request's number
	closedBy     map[int]actor // who last closed an issue or a pull request
	reopened     map[int]bool  // a person has reopened what Airlock closed
	editedInside map[place]int // how often a person has edited within the agent's text
	undone       map[labelOn][]*agentRun
	labelledBy   map[labelOn][]*agentRun

	steps, attempts, writes int
	log                     []string
	broken                  *breach
}

type actor int

const (
	byPerson actor = iota + 1
	byAirlock
)

// labelOn is a label, on the issue or pull request of this number or off it.
type labelOn struct {
	number int
	name   string
	isOn   bool
}

// breach is a promise that was not kept.
type breach struct{ promise, detail string }

// The promises.
const (
	nothingLost  = "nothing that a person wrote is gone"
	nothingTwice = "nothing exists twice"
	newerStays   = "no newer work gives way to older"
	actedOnStays = "what a person has acted on is unchanged"
	textMatches  = "the description matches the branch"
	reportIsTrue = "the report matches the forge"
	workArrives  = "work that nothing hinders is published"
)

func (m *model) fail(promise, format string, args ...any) {
	if m.broken == nil {
		m.broken = &breach{promise, fmt.Sprintf(format, args...)}
	}
}

func (m *model) note(format string, args ...any) { m.log = append(m.log, fmt.Sprintf(format, args...)) }

// play takes a history's steps in a new world, until one breaks a promise.
func play(t *testing.T, h history) *model {
	m := &model{
		world: newWorld(t, startStandin(t), h.policy()), options: h.options,
		commits: map[string]knownCommit{}, latest: map[place]int{}, scheduled: map[int]bool{}, closedBy: map[int]actor{},
		reopened: map[int]bool{}, editedInside: map[place]int{}, undone: map[labelOn][]*agentRun{}, labelledBy: map[labelOn][]*agentRun{},
	}
	m.begin()
	for _, s := range h.steps {
		if m.broken == nil {
			m.steps++
			m.take(s)
		}
	}
	return m
}

// shorten drops steps and incidents for as long as the same promise still breaks.
func shorten(t *testing.T, h history, failed *model) *model {
	deadline := time.Now().Add(*shrinking)
	h.steps = h.steps[:failed.steps]
	try := func(steps []step) (stillFails bool) {
		if time.Now().After(deadline) {
			return false
		}
		m := play(t, history{h.options, steps})
		if m.broken == nil || m.broken.promise != failed.broken.promise {
			return false
		}
		h.steps, failed = steps[:m.steps], m
		return true
	}
	for size := len(h.steps) / 2; size > 0; size /= 2 {
		for at := 0; at+size < len(h.steps); {
			if !try(slices.Concat(h.steps[:at], h.steps[at+size:])) {
				at += size
			}
		}
	}
	for at := range h.steps {
		if calm := slices.Clone(h.steps); at < len(calm) && len(calm[at].incidents) > 0 {
			calm[at].incidents = nil
			try(calm)
		}
	}
	return failed
}
