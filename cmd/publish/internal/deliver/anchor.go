package deliver

import (
	"cmp"
	"slices"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/proposal"
)

const sideLeft = "LEFT"

// anchor splits comments into those whose lines the diff shows, and the rest.
func anchor(comments []proposal.ReviewComment, diff []*forge.DiffFile) (inline []forge.InlineComment, outside []proposal.ReviewComment) {
	for _, c := range comments {
		left := c.Side == sideLeft
		at := slices.IndexFunc(diff, func(file *forge.DiffFile) bool {
			// The old side of a rename answers to both names.
			named := file.Path() == c.Path || left && file.OldPath == c.Path
			return named && slices.ContainsFunc(file.Hunks, func(hunk *gitdiff.TextFragment) bool { return holds(hunk, c) })
		})
		if at < 0 {
			outside = append(outside, c)
			continue
		}
		inline = append(inline, forge.InlineComment{Path: diff[at].Path(), Line: c.Line, StartLine: c.StartLine, Left: left, Body: c.Body})
	}
	return inline, outside
}

// holds reports whether one hunk has both ends of a comment's range: as added
// or context lines on the right, and as deleted lines on the left.
func holds(hunk *gitdiff.TextFragment, c proposal.ReviewComment) bool {
	first, last := int64(cmp.Or(c.StartLine, c.Line)), int64(c.Line)
	if c.Side != sideLeft {
		return hunk.NewPosition <= first && first <= last && last < hunk.NewPosition+hunk.NewLines
	}
	number, started := hunk.OldPosition, false
	for _, line := range hunk.Lines {
		if line.Op == gitdiff.OpDelete {
			if started = started || number == first; started && number == last {
				return true
			}
		}
		if line.Old() {
			number++
		}
	}
	return false
}
