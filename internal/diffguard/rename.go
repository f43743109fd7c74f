package diffguard

import (
	"bytes"
	"hash/crc32"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/report"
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
		f.follow(sources[0], &comparison{before: f.edit.after, after: f.edit.after})
		if len(sources) > 1 {
			byID[f.New.ID] = sources[1:]
		}
	}
	if len(deleted) == 0 || len(unexplained) == 0 {
		return
	}
	index := indexLines(deleted)
	sources, edits := make([]*file, len(unexplained)), make([]*comparison, len(unexplained))
	change.ForEach(len(unexplained), func(i int) {
		if likeliest := index.likeliest(unexplained[i].New.Data); likeliest >= 0 {
			sources[i] = deleted[likeliest]
			edits[i] = unexplained[i].compareIfSimilar(sources[i])
		}
	})
	for i, f := range unexplained {
		if edits[i] != nil {
			f.follow(sources[i], edits[i])
		}
	}
}

// follow has the limits and the content rules see only a file's edits since its source.
// To the limits a copy counts whole, as does a move to where lines count otherwise.
func (f *file) follow(source *file, edits *comparison) {
	sameLimits := source.entry.MaxLines == f.entry.MaxLines && source.entry.Generated == f.entry.Generated
	if sameLimits && !source.New.Exists() && !source.moved && !f.original().Exists() {
		source.moved, f.whole = true, edits
	}
	if !f.isStricterThan(source) {
		f.origin, f.fresh = source.Path, edits
	}
}

var contentRules = []report.Rule{report.Binary, report.Whitespace, report.ConflictMarker, report.HiddenText, report.Syntax, report.Secret}

// isStricterThan reports whether a fault that was harmless or excused at the source's path may not be at this one.
func (f *file) isStricterThan(source *file) bool {
	steers := func(f *file) bool { return steeredBy(f.Path) != "" || f.in.Policy.SelfImprovement.Matches(f.Path) }
	return steers(f) && !steers(source) || source.isTestData() && !f.isTestData() ||
		slices.ContainsFunc(contentRules, func(rule report.Rule) bool { return source.waives(rule) && !f.waives(rule) })
}

// compareIfSimilar takes git's measure of a rename: half of the larger file is kept. Otherwise it gives nil.
func (f *file) compareIfSimilar(source *file) *comparison {
	before := *source.whole.before // a copy, as several files may come from one
	larger := max(len(before.data), len(f.New.Data))
	if larger > 2*min(len(before.data), len(f.New.Data)) {
		return nil
	}
	after := f.edit.after
	if after.binary { // by the source's past, it may be text with an old NUL
		after = source.newContent(f.New.Data)
	}
	if after.binary {
		return nil
	}
	c := f.compareWith(&before, after)
	kept := len(f.New.Data)
	for _, hunk := range c.Hunks {
		kept -= len(hunk.New.Text)
	}
	if 2*kept < larger {
		return nil
	}
	return c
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
