package linediff

import (
	"bytes"
	"strings"
)

// lineID stands for a line's text: equal lines have equal IDs.
type lineID = int32

// run says that length lines from x in the old text equal those from y in the new.
type run struct{ x, y, length int }

// appendRun joins runs that touch, and drops empty ones.
func appendRun(runs []run, r run) []run {
	if r.length == 0 {
		return runs
	}
	if n := len(runs) - 1; n >= 0 && runs[n].x+runs[n].length == r.x && runs[n].y+runs[n].length == r.y {
		runs[n].length += r.length
		return runs
	}
	return append(runs, r)
}

// side is the lines of one text.
type side struct {
	ids    []lineID
	counts []int32 // how often each ID occurs
	places []int32 // each line's index before dropUnshared
}

// commonLines returns the lines that a diff keeps, and a lower bound on how
// many any diff changes. The bound is met when the search succeeds.
func commonLines(before, after []byte, effort Effort) (kept []run, atLeast int) {
	a, b := number(before, after)
	total := len(a.ids) + len(b.ids)
	a.dropUnshared(b)
	b.dropUnshared(a)
	shared := len(a.ids) + len(b.ids)

	pairs, surplus := 0, 0
	for id, count := range a.counts {
		if other := b.counts[id]; count > 0 && other > 0 {
			pairs += int(count) * int(other)
			surplus += int(max(count-other, other-count))
		}
	}

	var runs []run
	effort.Distance = min(effort.Distance-(total-shared), MaxDistance)
	if pairs <= pairsPerLine*shared {
		runs = chain(a, b, shared)
	} else if search := newSearch(a.ids, b.ids, effort); search.solve(0, len(a.ids), 0, len(b.ids)) {
		runs = search.runs
	} else {
		runs = widen(a.ids, b.ids, chain(a, b, 0))
		return restore(a, b, runs), total - shared + max(surplus, search.ruledOut)
	}
	for _, r := range runs {
		total -= 2 * r.length
	}
	return restore(a, b, runs), total
}

// number gives each distinct old line an ID. Lines that only the new text has all get 0.
func number(before, after []byte) (a, b *side) {
	a, b = &side{ids: make([]lineID, 0, Count(before))}, &side{ids: make([]lineID, 0, Count(after))}
	known := make(map[string]lineID, min(cap(a.ids), len(before)/32))
	for line := range strings.Lines(string(before)) {
		id := known[line]
		if id == 0 {
			id = lineID(len(known) + 1)
			known[line] = id
		}
		a.ids = append(a.ids, id)
	}
	for line := range bytes.Lines(after) {
		b.ids = append(b.ids, known[string(line)])
	}
	for _, s := range []*side{a, b} {
		s.counts = make([]int32, len(known)+1)
		for _, id := range s.ids {
			s.counts[id]++
		}
	}
	return a, b
}

// dropUnshared removes the lines that the other side lacks. Every diff changes those.
func (s *side) dropUnshared(other *side) {
	shared := s.ids[:0]
	s.places = make([]int32, 0, len(s.ids))
	for i, id := range s.ids {
		if other.counts[id] > 0 {
			shared = append(shared, id)
			s.places = append(s.places, int32(i))
		}
	}
	s.ids = shared
}

// restore turns runs over the shared lines into runs over all lines.
func restore(a, b *side, runs []run) []run {
	whole := make([]run, 0, len(runs)+1)
	for _, r := range runs {
		for i := range r.length {
			whole = appendRun(whole, run{x: int(a.places[r.x+i]), y: int(b.places[r.y+i]), length: 1})
		}
	}
	return whole
}
