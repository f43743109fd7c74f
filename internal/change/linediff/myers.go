package linediff

import "math"

// stepsPerLine is the search that any diff gets, whatever the effort.
const stepsPerLine = 8

// search is Myers' algorithm in linear space: it looks from both ends for the
// middle of a shortest edit path, then solves each half.
type search struct {
	a, b   []lineID
	effort Effort
	runs   []run
	// ruledOut is how many edits a search that gave up has shown to be needed.
	ruledOut int
	// How many old lines the furthest path on each diagonal has passed, from each end.
	forward, backward []int32
}

func newSearch(a, b []lineID, effort Effort) *search {
	effort.Steps += stepsPerLine * (len(a) + len(b))
	// Reaching depth d takes more than d*d steps.
	depth := min(max(effort.Distance/2, int(math.Sqrt(float64(effort.Steps)))), (len(a)+len(b))/2) + 3
	return &search{a: a, b: b, effort: effort, forward: make([]int32, 2*depth+1), backward: make([]int32, 2*depth+1)}
}

// solve appends the runs that a[x0:x1] and b[y0:y1] share. It reports false if the effort ran out.
func (s *search) solve(x0, x1, y0, y1 int) bool {
	head := commonPrefix(s.a[x0:x1], s.b[y0:y1])
	s.runs = appendRun(s.runs, run{x: x0, y: y0, length: head})
	x0, y0 = x0+head, y0+head
	tail := commonSuffix(s.a[x0:x1], s.b[y0:y1])
	x1, y1 = x1-tail, y1-tail

	if x0 < x1 && y0 < y1 {
		x, y, found := s.middle(s.a[x0:x1], s.b[y0:y1])
		if !found {
			return false
		}
		// The halves together cost no more than finding the middle did, so they always finish.
		s.effort.Distance = math.MaxInt
		s.solve(x0, x0+x, y0, y0+y)
		s.solve(x0+x, x1, y0+y, y1)
	}
	s.runs = appendRun(s.runs, run{x: x1, y: y1, length: tail})
	return true
}

// middle returns a point halfway along a shortest edit path. Diagonal k holds
// the points where x-y is k, counted from the end at which the path starts.
func (s *search) middle(a, b []lineID) (x, y int, found bool) {
	n, m := len(a), len(b)
	zero, odd := len(s.forward)/2, (n-m)%2 != 0
	s.forward[zero+1], s.backward[zero+1] = 0, 0
	for d := 0; ; d++ {
		if s.effort.Steps < 0 && 2*d-1 > s.effort.Distance {
			s.ruledOut = 2*d - 1
			return 0, 0, false
		}
		for k := -d; k <= d; k += 2 {
			x := advance(s.forward, zero, k, d)
			if x < n && x-k < m && a[x] == b[x-k] {
				x += s.charge(commonPrefix(a[x:], b[x-k:]))
			}
			s.forward[zero+k] = int32(x)
			if facing := n - m - k; odd && -d < facing && facing < d && x+int(s.backward[zero+facing]) >= n {
				return x, x - k, true
			}
		}
		for k := -d; k <= d; k += 2 {
			x := advance(s.backward, zero, k, d)
			if x < n && x-k < m && a[n-x-1] == b[m-x+k-1] {
				x += s.charge(commonSuffix(a[:n-x], b[:m-x+k]))
			}
			s.backward[zero+k] = int32(x)
			if facing := n - m - k; !odd && -d <= facing && facing <= d && x+int(s.forward[zero+facing]) >= n {
				return n - x, m - x + k, true
			}
		}
		s.effort.Steps -= 2 * (d + 1)
	}
}

// advance spends edit number d to reach diagonal k from the better of its neighbours.
func advance(furthest []int32, zero, k, d int) int {
	switch k {
	case -d:
		return int(furthest[zero+k+1])
	case d:
		return int(furthest[zero+k-1]) + 1
	}
	return int(max(furthest[zero+k+1], furthest[zero+k-1]+1))
}

// charge counts a stretch of equal lines against the effort, and returns it.
func (s *search) charge(lines int) int {
	const linesPerStep = 16 // they are compared in blocks
	s.effort.Steps -= 1 + lines/linesPerStep
	return lines
}
