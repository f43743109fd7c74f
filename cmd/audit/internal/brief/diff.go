package brief

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/airlock/airlock/internal/content/markdown"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/proposal"
)

const (
	maxDiffFiles = 300
	maxDiffBytes = 1 << 20
	maxFileDiff  = 128 << 10
	maxLineBytes = 2000
)

// Diff says what diff.txt holds, and which lines can take a review comment.
type Diff struct {
	Files []ChangedFile `json:"files"`
	Whole bool          `json:"whole"` // the pull request changes no other file
}

// ChangedFile is one file of the diff.
type ChangedFile struct {
	Path    string `json:"path"`
	OldPath string `json:"old_path"`
	Bytes   Span   `json:"bytes"` // in diff.txt, with Last past the end
	Shown   []Span `json:"shown"` // the new file's lines in each hunk
	Deleted []Span `json:"deleted"`
}

// Span is a range of lines or bytes.
type Span struct {
	First int `json:"first"`
	Last  int `json:"last"`
}

// numberDiff returns a diff as text, each line with its number in the old and the new file.
func numberDiff(files []*forge.DiffFile, redact func(string) string) ([]ChangedFile, string) {
	var out strings.Builder
	changed := make([]ChangedFile, len(files))
	for i, file := range files {
		changed[i] = ChangedFile{Path: file.Path(), OldPath: file.OldPath, Bytes: Span{First: out.Len()}}
		hunks := changed[i].numberHunks(file.Hunks)
		fmt.Fprintf(&out, "file %s\n", redact(describeFile(file)))
		switch room := min(maxFileDiff, maxDiffBytes-out.Len()); {
		case hunks == "":
			out.WriteString("[no lines are shown: the file is binary, too large, or only renamed]\n")
		case room <= 0:
			out.WriteString("[left out: the diff is too long]\n")
		default:
			out.WriteString(head(clipLines(redact(markdown.WithoutInvisible(hunks, "[invisible]"))), room))
		}
		out.WriteString("\n")
		changed[i].Bytes.Last = out.Len()
	}
	return changed, out.String()
}

func describeFile(file *forge.DiffFile) string {
	quoted := func(path string) string { return strconv.Quote(markdown.WithoutInvisible(path, "[invisible]")) }
	switch {
	case file.OldPath == "":
		return quoted(file.NewPath) + ", new"
	case file.NewPath == "":
		return quoted(file.OldPath) + ", deleted"
	case file.OldPath != file.NewPath:
		return quoted(file.NewPath) + ", renamed from " + quoted(file.OldPath)
	}
	return quoted(file.NewPath)
}

func (f *ChangedFile) numberHunks(hunks []*gitdiff.TextFragment) string {
	var out strings.Builder
	for _, hunk := range hunks {
		before, after := int(hunk.OldPosition), int(hunk.NewPosition)
		if hunk.NewLines > 0 {
			f.Shown = append(f.Shown, Span{after, after + int(hunk.NewLines) - 1})
		}
		out.WriteString("  old   new\n")
		for _, line := range hunk.Lines {
			var inOld, inNew string
			if line.Op == gitdiff.OpDelete {
				f.noteDeleted(before)
			}
			if line.Old() {
				inOld, before = strconv.Itoa(before), before+1
			}
			if line.New() {
				inNew, after = strconv.Itoa(after), after+1
			}
			fmt.Fprintf(&out, "%5s %5s %s%s\n", inOld, inNew, line.Op, strings.TrimRight(line.Line, "\r\n"))
		}
	}
	return out.String()
}

func (f *ChangedFile) noteDeleted(line int) {
	if last := len(f.Deleted) - 1; last >= 0 && f.Deleted[last].Last == line-1 {
		f.Deleted[last].Last = line
	} else {
		f.Deleted = append(f.Deleted, Span{line, line})
	}
}

// File returns the changed file that has, or had, a path.
func (d Diff) File(path string) (ChangedFile, bool) {
	at := slices.IndexFunc(d.Files, func(f ChangedFile) bool { return f.Path == path })
	if at < 0 {
		at = slices.IndexFunc(d.Files, func(f ChangedFile) bool { return f.OldPath == path })
	}
	if at < 0 {
		return ChangedFile{}, false
	}
	return d.Files[at], true
}

// CheckPlace fails for a review comment that is known to be off the diff, and names the nearest lines that would do.
func (d Diff) CheckPlace(c proposal.ReviewComment) error {
	file, found := d.File(c.Path)
	spans, lines, otherSide := file.Shown, "lines of the new file", "; for a deleted line, give its old number and the side LEFT"
	if c.Side == "LEFT" {
		spans, lines, otherSide = file.Deleted, "deleted lines", "; for any other line, give its new number and the side RIGHT"
	}
	switch {
	case !found && !d.Whole:
		return nil // publish has the whole diff
	case !found:
		return fmt.Errorf("the pull request does not change %q; give a path that get_diff shows, or say it in the review's summary", c.Path)
	case file.Path != c.Path && c.Side != "LEFT":
		return fmt.Errorf("%q is renamed; give its new path, %q", c.Path, file.Path)
	case len(spans) == 0:
		return fmt.Errorf("the diff shows no %s in %q%s, or say it in the review's summary", lines, c.Path, otherSide)
	case slices.ContainsFunc(spans, func(s Span) bool { return s.First <= cmp.Or(c.StartLine, c.Line) && c.Line <= s.Last }):
		return nil
	}
	distance := func(s Span) int { return max(s.First-c.Line, c.Line-s.Last, 0) }
	nearest := slices.SortedStableFunc(slices.Values(spans), func(a, b Span) int { return distance(a) - distance(b) })
	var names []string
	for _, span := range nearest[:min(len(nearest), 3)] {
		names = append(names, fmt.Sprintf("%d to %d", span.First, span.Last))
	}
	return fmt.Errorf("the diff of %q does not show %s in one hunk; the nearest %s that would do are %s%s",
		c.Path, c.Lines(), lines, strings.Join(names, ", "), otherSide)
}

// head returns the whole lines that fit in size, and a note if that is not all.
func head(text string, size int) string {
	if len(text) <= size {
		return text
	}
	end := strings.LastIndexByte(text[:size], '\n') + 1
	if end < size-maxLineBytes-100 {
		return strings.ToValidUTF8(text[:size], "") + " [the rest is left out: it is too long]\n"
	}
	return text[:end] + "[the rest is left out: it is too long]\n"
}

// clipLines comes after redaction, which would not know half a secret.
func clipLines(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if len(line) > maxLineBytes {
			line = strings.ToValidUTF8(line[:maxLineBytes], "") + " [the rest of the line is left out]\n"
		}
		out.WriteString(line)
	}
	return out.String()
}
