package linediff

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/airlock/airlock/internal/change"
)

// contextLines is how many unchanged lines stand on each side of a hunk.
const contextLines = 3

// WritePatch writes files as `git diff --binary --no-renames` would, for `git apply`.
func WritePatch(w io.Writer, files []*change.File) error {
	out := new(bytes.Buffer)
	for _, f := range files {
		if f.Status() == change.Modify && f.Old.Mode != f.New.Mode && (!f.Old.IsRegular() || !f.New.IsRegular()) {
			// Git spells a change of kind as a delete and an add.
			writeFile(out, &change.File{Path: f.Path, Old: f.Old})
			writeFile(out, &change.File{Path: f.Path, New: f.New})
		} else {
			writeFile(out, f)
		}
		if _, err := out.WriteTo(w); err != nil {
			return err
		}
	}
	return nil
}

// writeFile leaves the header and binary content to the library. Its hunks would
// hold a copy of every line, and lack the tab that tells patch where a name ends.
func writeFile(out *bytes.Buffer, f *change.File) {
	before, after := content(f.Old), content(f.New)
	header := gitdiff.File{
		OldName: f.Path, OldMode: fs.FileMode(f.Old.Mode), IsNew: !f.Old.Exists(),
		NewName: f.Path, IsDelete: !f.New.Exists(),
	}
	if f.New.Mode != f.Old.Mode {
		header.NewMode = fs.FileMode(f.New.Mode)
	}
	if f.New.ID != f.Old.ID {
		header.OldOIDPrefix, header.NewOIDPrefix = f.Old.ID.String(), f.New.ID.String()
		header.IsBinary = IsBinary(before) || IsBinary(after)
		header.BinaryFragment, header.ReverseBinaryFragment = literal(after), literal(before)
	}
	out.WriteString(header.String())
	if header.IsBinary || bytes.Equal(before, after) {
		return
	}
	fmt.Fprintf(out, "--- %s\n+++ %s\n", name("a/"+f.Path, f.Old), name("b/"+f.Path, f.New))
	writeHunks(out, before, Diff(before, after).Hunks)
}

func literal(data []byte) *gitdiff.BinaryFragment {
	return &gitdiff.BinaryFragment{Method: gitdiff.BinaryPatchLiteral, Size: int64(len(data)), Data: data}
}

// name spells a path as the library does in a header.
func name(path string, v change.Version) string {
	if !v.Exists() {
		return "/dev/null"
	}
	_, line, _ := strings.Cut((&gitdiff.File{IsCopy: true, NewName: path}).String(), "\ncopy to ")
	quoted := strings.TrimSuffix(line, "\n")
	if strings.Contains(path, " ") {
		return quoted + "\t"
	}
	return quoted
}

func content(v change.Version) []byte {
	if v.Mode == filemode.Submodule {
		return fmt.Appendf(nil, "Subproject commit %s\n", v.ID)
	}
	return v.Data
}

// writeHunks groups the hunks whose context would touch.
func writeHunks(out *bytes.Buffer, before []byte, hunks []Hunk) {
	for len(hunks) > 0 {
		n := 1
		for n < len(hunks) && Count(before[hunks[n-1].Old.End():hunks[n].Old.Offset]) <= 2*contextLines {
			n++
		}
		writeGroup(out, before, hunks[:n])
		hunks = hunks[n:]
	}
}

func writeGroup(out *bytes.Buffer, before []byte, hunks []Hunk) {
	first, last := hunks[0], hunks[len(hunks)-1]
	lead := min(contextLines, first.Old.Line-1)
	start := first.Old.Offset
	for range lead {
		start = bytes.LastIndexByte(before[:start-1], '\n') + 1
	}
	rest := Whole(before[last.Old.End():])
	trailing := rest.take(contextLines).Text

	extent := func(first, last Span) string {
		from := first.Line - lead
		switch count := last.Line + Count(last.Text) + Count(trailing) - from; count {
		case 0:
			return fmt.Sprintf("%d,0", from-1)
		case 1:
			return fmt.Sprint(from)
		default:
			return fmt.Sprintf("%d,%d", from, count)
		}
	}
	fmt.Fprintf(out, "@@ -%s +%s @@\n", extent(first.Old, last.Old), extent(first.New, last.New))
	for _, h := range hunks {
		writeLines(out, ' ', before[start:h.Old.Offset])
		writeLines(out, '-', h.Old.Text)
		writeLines(out, '+', h.New.Text)
		start = h.Old.End()
	}
	writeLines(out, ' ', trailing)
}

func writeLines(out *bytes.Buffer, sign byte, text []byte) {
	for line := range bytes.Lines(text) {
		out.WriteByte(sign)
		out.Write(line)
	}
	if !atLineStart(text, len(text)) {
		out.WriteString("\n\\ No newline at end of file\n")
	}
}
