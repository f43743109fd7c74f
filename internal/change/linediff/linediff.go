// Package linediff finds minimal line diffs, and writes them as git patches.
//
// It exists because the Go diff libraries either stop searching after a hundred
// edits or give up by the clock, and a limit on changed lines needs a count that
// is exact and the same in both phases.
package linediff

import (
	"bytes"
	"iter"
	"sync"
)

// MaxDistance caps [Effort.Distance], because the search is quadratic in it.
const MaxDistance = 1 << 15

// Effort says how hard to look for a minimal diff. The search ends once both
// allowances are spent, and a quick diff that may be longer takes its place.
// Lines that only one side has, and sides with few repeated lines, need no search.
type Effort struct {
	Distance int // the diff is minimal if it changes at most this many lines
	Steps    int // or if it is found in this many steps, beyond a few for each line
	Hunks    int // if not 0, the most to keep: the last then spans all further edits
}

// Script is the edits that turn one text into another.
type Script struct {
	Hunks          []Hunk
	Added, Deleted int
	// AtLeast is a number of changed lines that no diff can go below.
	AtLeast int
}

// Changed is the number of added plus deleted lines.
func (s Script) Changed() int { return s.Added + s.Deleted }

// Minimal reports whether the script is known to be a shortest one.
func (s Script) Minimal() bool { return s.Changed() == s.AtLeast }

// Hunk replaces one run of lines with another. One of them may be empty.
type Hunk struct{ Old, New Span }

// Span is a run of whole lines, with their line endings.
type Span struct {
	Line   int // of the first, from 1
	Offset int // of the first byte
	Text   []byte
}

// Whole is the span of all of a text.
func Whole(text []byte) Span { return Span{Line: 1, Text: text} }

// Lines yields each line as a span of its own.
func (s Span) Lines() iter.Seq[Span] {
	return func(yield func(Span) bool) {
		line := s
		for line.Text = range bytes.Lines(s.Text) {
			if !yield(line) {
				return
			}
			line.Line++
			line.Offset += len(line.Text)
		}
	}
}

// End is the offset just past the span.
func (s Span) End() int { return s.Offset + len(s.Text) }

// take removes the first n lines from the span, and returns them.
func (s *Span) take(n int) Span {
	size := 0
	for i := 0; i < n && size < len(s.Text); i++ {
		if end := bytes.IndexByte(s.Text[size:], '\n'); end >= 0 {
			size += end + 1
		} else {
			size = len(s.Text)
		}
	}
	taken := Span{Line: s.Line, Offset: s.Offset, Text: s.Text[:size]}
	*s = Span{Line: s.Line + n, Offset: taken.End(), Text: s.Text[size:]}
	return taken
}

// Count is the number of lines in a text. The last needs no newline.
func Count(text []byte) int {
	count := bytes.Count(text, []byte{'\n'})
	if !atLineStart(text, len(text)) {
		count++
	}
	return count
}

// IsBinary reports whether content has a NUL byte, and so no lines.
func IsBinary(data []byte) bool { return bytes.IndexByte(data, 0) >= 0 }

// Diff compares two texts with an effort that finds the minimal diff of any
// ordinary edit, in time about linear in their size.
func Diff(before, after []byte) Script {
	return DiffWithin(before, after, Effort{Steps: 1 << 24, Hunks: 1 << 18})
}

// A search takes about a hundred bytes for each line. So texts that differ over
// more than windowLines are compared a window at a time, and only one large search runs at once.
const (
	windowLines            = 1 << 19
	largeLines, largeBytes = 1 << 14, 1 << 20
)

var largeSearch sync.Mutex

// DiffWithin is like [Diff], with a chosen effort.
func DiffWithin(before, after []byte, effort Effort) Script {
	from, to := trimCommon(before, after)
	oldCount, newCount := Count(from.Text), Count(to.Text)
	b := builder{before: before, after: after, from: from, to: to, maxHunks: effort.Hunks}
	if oldCount == 0 || newCount == 0 {
		b.replace(oldCount, newCount)
		b.AtLeast = b.Changed()
		return b.Script
	}
	if oldCount+newCount > largeLines || len(from.Text)+len(to.Text) > largeBytes {
		largeSearch.Lock()
		defer largeSearch.Unlock()
	}
	if max(oldCount, newCount) > windowLines {
		b.compareWindows(Effort{Steps: effort.Steps / (1 + (oldCount+newCount)/windowLines)})
		b.AtLeast = max(oldCount-newCount, newCount-oldCount, 1)
		return b.Script
	}
	kept, atLeast := commonLines(from.Text, to.Text, effort)
	b.follow(append(kept, run{x: oldCount, y: newCount}))
	b.AtLeast = atLeast
	return b.Script
}

// builder makes a script from the front of what is left of two texts.
type builder struct {
	Script
	before, after []byte
	from, to      Span
	maxHunks      int
}

func (b *builder) compareWindows(effort Effort) {
	for len(b.from.Text)+len(b.to.Text) > 0 {
		from, to := b.from, b.to
		oldWindow, newWindow := from.take(windowLines).Text, to.take(windowLines).Text
		kept, _ := commonLines(oldWindow, newWindow, effort)
		// What follows the last kept lines may match in the next window, if that still moves on far enough.
		if n := len(kept) - 1; n < 0 || kept[n].x+kept[n].y+2*kept[n].length < windowLines/2 {
			kept = append(kept, run{x: Count(oldWindow), y: Count(newWindow)})
		}
		b.follow(kept)
	}
}

// follow replaces the lines before each run, and passes over the run.
func (b *builder) follow(kept []run) {
	var x, y int
	for _, r := range kept {
		b.replace(r.x-x, r.y-y)
		b.from.take(r.length)
		b.to.take(r.length)
		x, y = r.x+r.length, r.y+r.length
	}
}

func (b *builder) replace(deleted, added int) {
	if deleted+added == 0 {
		return
	}
	b.Deleted += deleted
	b.Added += added
	hunk := Hunk{Old: b.from.take(deleted), New: b.to.take(added)}
	if b.maxHunks == 0 || len(b.Hunks) < b.maxHunks {
		b.Hunks = append(b.Hunks, hunk)
		return
	}
	last := &b.Hunks[len(b.Hunks)-1]
	last.Old.Text = b.before[last.Old.Offset:hunk.Old.End()]
	last.New.Text = b.after[last.New.Offset:hunk.New.End()]
}

// trimCommon drops the lines with which both texts start and end.
func trimCommon(before, after []byte) (from, to Span) {
	start := commonPrefix(before, after)
	if start < len(before) || start < len(after) {
		start = bytes.LastIndexByte(before[:start], '\n') + 1
	}
	line := Count(before[:start]) + 1
	before, after = before[start:], after[start:]

	tail := commonSuffix(before, after)
	if !atLineStart(before, len(before)-tail) || !atLineStart(after, len(after)-tail) {
		_, wholeLines, _ := bytes.Cut(before[len(before)-tail:], []byte{'\n'})
		tail = len(wholeLines)
	}
	return Span{Line: line, Offset: start, Text: before[:len(before)-tail]},
		Span{Line: line, Offset: start, Text: after[:len(after)-tail]}
}

func atLineStart(text []byte, offset int) bool { return offset == 0 || text[offset-1] == '\n' }

// block is how many items are compared at once. Go compares arrays with vector
// instructions, which is what keeps repetitive files quick.
const block = 64

func commonPrefix[T byte | lineID](a, b []T) int {
	n, limit := 0, min(len(a), len(b))
	for n+block <= limit && a[n] == b[n] && *(*[block]T)(a[n:]) == *(*[block]T)(b[n:]) {
		n += block
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	return n
}

func commonSuffix[T byte | lineID](a, b []T) int {
	n, limit := 0, min(len(a), len(b))
	a, b = a[len(a)-limit:], b[len(b)-limit:]
	for n+block <= limit && a[limit-n-1] == b[limit-n-1] && *(*[block]T)(a[limit-n-block:]) == *(*[block]T)(b[limit-n-block:]) {
		n += block
	}
	for n < limit && a[limit-n-1] == b[limit-n-1] {
		n++
	}
	return n
}
