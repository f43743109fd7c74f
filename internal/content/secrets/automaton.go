package secrets

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"sync"
	"sync/atomic"
	"unicode/utf8"
)

// automaton says whether a regular expression matches at one place. It is the
// expression's DFA, built as the text asks for it, and takes a few nanoseconds
// a byte where package regexp takes a hundred. Nearly every keyword is a false
// alarm, so regexp is left to take the real matches apart.
type automaton struct {
	program *syntax.Prog
	starts  [3]atomic.Pointer[state] // by what comes before, as in contexts

	mu     sync.Mutex
	states map[string]*state
}

// state is a set of places in the program, and the character that led there.
type state struct {
	next    [endOfText + 1]atomic.Pointer[state]
	threads []uint32
	context int
	final   bool // nothing further can change the answer
}

// The symbols are ASCII and these two.
const (
	notASCII  = utf8.RuneSelf
	endOfText = notASCII + 1
)

// maxStates bounds an automaton's memory. When it is full it starts afresh.
const maxStates = 4096

var (
	accepted = &state{final: true}
	rejected = &state{final: true}

	// All that ^ and \b need to know of the character before: there is none,
	// it is part of a word, or it is not.
	contexts = [3]rune{-1, 'a', ' '}
)

func contextOf(r rune) int {
	switch {
	case r < 0:
		return 0
	case syntax.IsWordChar(r):
		return 1
	}
	return 2
}

// newAutomaton panics on a bad pattern. The tests build every one.
func newAutomaton(pattern string) *automaton {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		panic(err)
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		panic(err)
	}
	a := &automaton{program: program}
	a.reset()
	return a
}

func (a *automaton) reset() {
	a.states = map[string]*state{}
	for context := range a.starts {
		a.starts[context].Store(&state{threads: []uint32{uint32(a.program.Start)}, context: context})
	}
}

// match reports whether a match begins at the start of text, and how many bytes
// it read to know. Before is the preceding character, or -1.
func (a *automaton) match(before rune, text []byte) (ok bool, read int) {
	s := a.starts[contextOf(before)].Load()
	for !s.final {
		symbol, size := endOfText, 0
		if read < len(text) {
			symbol, size = int(text[read]), 1
			if symbol >= notASCII {
				_, size = utf8.DecodeRune(text[read:])
				symbol = notASCII
			}
		}
		next := s.next[symbol].Load()
		if next == nil {
			next = a.step(s, rune(symbol))
			s.next[symbol].Store(next)
		}
		s, read = next, read+size
	}
	return s == accepted, read
}

// step works out the state that follows from on one symbol.
func (a *automaton) step(from *state, symbol rune) *state {
	if symbol == endOfText {
		symbol = -1
	}
	var threads []uint32
	seen := make([]bool, len(a.program.Inst))
	for todo := slices.Clone(from.threads); len(todo) > 0; {
		pc := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if seen[pc] {
			continue
		}
		seen[pc] = true
		switch inst := &a.program.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return accepted
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			todo = append(todo, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			todo = append(todo, inst.Out)
		case syntax.InstEmptyWidth:
			if inst.MatchEmptyWidth(contexts[from.context], symbol) {
				todo = append(todo, inst.Out)
			}
		default:
			if inst.MatchRune(symbol) {
				threads = append(threads, inst.Out)
			}
		}
	}
	if len(threads) == 0 {
		return rejected
	}
	slices.Sort(threads)
	return a.intern(slices.Compact(threads), contextOf(symbol))
}

func (a *automaton) intern(threads []uint32, context int) *state {
	key := []byte{byte(context)}
	for _, pc := range threads {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	s, ok := a.states[string(key)]
	if !ok {
		if len(a.states) >= maxStates {
			a.reset()
		}
		s = &state{threads: threads, context: context}
		a.states[string(key)] = s
	}
	return s
}
