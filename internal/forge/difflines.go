package forge

import (
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// Shows reports whether one hunk has both ends of a range, as a review comment needs: as added
// or context lines on the right, and as deleted lines on the left. Code is the last line's text.
func (f *DiffFile) Shows(left bool, first, last int) (code string, shown bool) {
	for _, hunk := range f.Hunks {
		_, starts := lineIn(hunk, left, first)
		code, ends := lineIn(hunk, left, last)
		if starts && ends && first <= last {
			return code, true
		}
	}
	return "", false
}

func lineIn(hunk *gitdiff.TextFragment, left bool, wanted int) (code string, found bool) {
	number, count := int(hunk.NewPosition), int(hunk.NewLines)
	if left {
		number, count = int(hunk.OldPosition), int(hunk.OldLines)
	}
	if wanted < number || wanted >= number+count {
		return "", false
	}
	for _, line := range hunk.Lines {
		if left && !line.Old() || !left && !line.New() {
			continue
		}
		if number == wanted {
			return strings.TrimSpace(line.Line), !left || line.Op == gitdiff.OpDelete
		}
		number++
	}
	return "", false
}

// lastCode is the text of the line that a comment is on, with which the comment's hunk ends.
func lastCode(hunk string) string {
	hunk = strings.TrimSuffix(hunk, "\n")
	hunk = strings.TrimSuffix(hunk, "\n\\ No newline at end of file")
	line := hunk[strings.LastIndexByte(hunk, '\n')+1:]
	return strings.TrimSpace(line[min(1, len(line)):])
}
