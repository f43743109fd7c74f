package diffguard

import (
	"bytes"
	"hash/crc32"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/change"
)

// maxHolders is how many deleted files are remembered for one line. A line
// that more of them hold says little about any.
const maxHolders = 4

// maxIndexedLines is shared among the deleted files, whose first lines then stand for them.
const maxIndexedLines = 1 << 19

// followRenames compares a file with the one that it came from, so that moving
// a file makes neither its lines nor its old faults the agent's.
func followRenames(files []*file) {
	var deleted, unexplained []*file
	byID := map[plumbing.Hash][]*file{}
	for _, f := range files {
		// A version that the agent wrote in an earlier commit, perhaps under a waiver, vouches for nothing.
		trusted := f.earlier == nil || f.hasOriginal()
		if original := f.original(); trusted && original.IsRegular() {
			byID[original.ID] = append(byID[original.ID], f)
			if !f.New.Exists() {
				deleted = append(deleted, f)
			}
		}
	}
	for _, f := range files {
		if f.Old.Exists() || !f.New.IsRegular() || len(f.New.Data) == 0 {
			continue
		}
		sources := byID[f.New.ID]
		if len(sources) == 0 {
			unexplained = append(unexplained, f)
			continue
		}
		f.origin, f.fresh = sources[0].Path, &comparison{before: f.edit.after, after: f.edit.after}
		f.countAsMoveOf(sources[0])
		if len(sources) > 1 {
			byID[f.New.ID] = sources[1:]
		}
	}
	if len(deleted) == 0 || len(unexplained) == 0 {
		return
	}
	index := indexLines(deleted)
	sources := make([]*file, len(unexplained))
	change.ForEach(len(unexplained), func(i int) {
		f := unexplained[i]
		if likeliest := index.likeliest(f.edit.after.text()); likeliest >= 0 && f.adoptIfSimilar(deleted[likeliest]) {
			sources[i] = deleted[likeliest]
		}
	})
	for i, source := range sources {
		if source != nil {
			unexplained[i].countAsMoveOf(source)
		}
	}
}

// countAsMoveOf has the limits count only what differs from a deleted file. A copy counts whole.
func (f *file) countAsMoveOf(source *file) {
	if !source.New.Exists() && !source.moved && !f.original().Exists() {
		source.moved = true
		f.whole = f.fresh
	}
}

// adoptIfSimilar takes git's measure of a rename: half of the larger file is kept.
func (f *file) adoptIfSimilar(source *file) bool {
	before := *source.whole.before // a copy, as several files may come from one
	larger := max(len(before.data), len(f.New.Data))
	if larger > 2*min(len(before.data), len(f.New.Data)) {
		return false
	}
	c := f.compareWith(&before, f.edit.after)
	kept := len(f.New.Data)
	for _, hunk := range c.Hunks {
		kept -= len(hunk.New.Text)
	}
	if 2*kept < larger {
		return false
	}
	f.origin, f.fresh = source.Path, c
	return true
}

// lineIndex maps a line's checksum to the files that hold it. It only suggests; a diff decides.
type lineIndex map[uint32]holders

type holders struct {
	files [maxHolders]int32
	count int32
}

func indexLines(deleted []*file) lineIndex {
	index := lineIndex{}
	for i, f := range deleted {
		room := maxIndexedLines / len(deleted)
		for line := range bytes.Lines(f.whole.before.text()) {
			if room == 0 {
				break
			}
			room--
			sum := crc32.ChecksumIEEE(line)
			if h := index[sum]; h.count == 0 || h.count < maxHolders && h.files[h.count-1] != int32(i) {
				h.files[h.count] = int32(i)
				h.count++
				index[sum] = h
			}
		}
	}
	return index
}

// likeliest is the file that shares most with a text, or -1. Rare lines weigh
// more, so that a licence header does not decide.
func (index lineIndex) likeliest(text []byte) int {
	votes := map[int32]int{}
	best := int32(-1)
	for line := range bytes.Lines(text) {
		h := index[crc32.ChecksumIEEE(line)]
		weight := len(line)
		if h.count < maxHolders {
			weight *= 1000
		}
		for _, holder := range h.files[:h.count] {
			votes[holder] += weight
			if votes[holder] > votes[best] {
				best = holder
			}
		}
	}
	return int(best)
}
