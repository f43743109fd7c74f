package linediff

import "slices"

// pairsPerLine is how many pairs of equal lines, for each line, chain may be
// given. Its time and memory are in proportion to them.
const pairsPerLine = 4

// link is a pair of equal lines, and the pair before it in a chain.
type link struct{ x, y, previous int32 }

// chain finds the longest rising chain of pairs of equal lines (Hunt and
// Szymanski). The nth copy of a line is paired with the other side's copies
// within reach of the nth. When that is all of them, the result is minimal,
// however far the lines have moved.
func chain(a, b *side, reach int) []run {
	starts, copies := b.copiesByID()
	seen := make([]int, len(a.counts))

	longest := min(len(a.ids), len(b.ids))
	links := make([]link, 0, longest)
	ends := make([]int32, 0, longest) // ends[n] is the least y at which a chain of n+1 pairs ends
	tips := make([]int32, 0, longest) // and tips[n] is that chain's last link
	for x, id := range a.ids {
		all := copies[starts[id]:starts[id+1]]
		near := all[min(max(seen[id]-reach, 0), len(all)):min(seen[id]+reach+1, len(all))]
		seen[id]++
		// Backwards, so that no chain uses this line twice.
		for _, y := range slices.Backward(near) {
			n, found := len(ends), false
			if n > 0 && y <= ends[n-1] {
				n, found = slices.BinarySearch(ends, y)
			}
			if found {
				continue
			}
			if n == len(ends) {
				ends, tips = append(ends, 0), append(tips, 0)
			}
			previous := int32(-1)
			if n > 0 {
				previous = tips[n-1]
			}
			ends[n], tips[n] = y, int32(len(links))
			links = append(links, link{x: int32(x), y: y, previous: previous})
		}
	}

	for n := len(tips) - 1; n > 0; n-- {
		tips[n-1] = links[tips[n]].previous
	}
	var runs []run
	for _, tip := range tips {
		runs = appendRun(runs, run{x: int(links[tip].x), y: int(links[tip].y), length: 1})
	}
	return runs
}

// copiesByID lists where each line occurs: copies[starts[id]:starts[id+1]], in order.
func (s *side) copiesByID() (starts, copies []int32) {
	starts = make([]int32, len(s.counts)+2)
	for _, id := range s.ids {
		starts[id+2]++
	}
	for i := 1; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	copies = make([]int32, len(s.ids))
	for i, id := range s.ids {
		copies[starts[id+1]] = int32(i)
		starts[id+1]++
	}
	return starts, copies
}

// widen grows runs over the equal lines beside them, which a chain of short reach misses.
func widen(a, b []lineID, runs []run) []run {
	wide := make([]run, 0, len(runs)+1)
	var x, y int
	for _, r := range append(runs, run{x: len(a), y: len(b)}) {
		head := commonPrefix(a[x:r.x], b[y:r.y])
		tail := commonSuffix(a[x+head:r.x], b[y+head:r.y])
		wide = appendRun(wide, run{x: x, y: y, length: head})
		wide = appendRun(wide, run{x: r.x - tail, y: r.y - tail, length: tail + r.length})
		x, y = r.x+r.length, r.y+r.length
	}
	return wide
}
