package linediff

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"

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

func writeFile(out *bytes.Buffer, f *change.File) {
	oldName, newName := quote("a/"+f.Path), quote("b/"+f.Path)
	fmt.Fprintf(out, "diff --git %s %s\n", oldName, newName)
	if strings.Contains(f.Path, " ") {
		oldName, newName = oldName+"\t", newName+"\t" // tells patch where the name ends
	}
	sameMode := ""
	switch oldMode, newMode := uint32(f.Old.Mode), uint32(f.New.Mode); {
	case !f.Old.Exists():
		oldName = "/dev/null"
		fmt.Fprintf(out, "new file mode %o\n", newMode)
	case !f.New.Exists():
		newName = "/dev/null"
		fmt.Fprintf(out, "deleted file mode %o\n", oldMode)
	case oldMode != newMode:
		fmt.Fprintf(out, "old mode %o\nnew mode %o\n", oldMode, newMode)
	default:
		sameMode = fmt.Sprintf(" %o", newMode)
	}
	if f.Old.ID == f.New.ID {
		return
	}
	fmt.Fprintf(out, "index %s..%s%s\n", f.Old.ID, f.New.ID, sameMode)

	before, after := content(f.Old), content(f.New)
	if IsBinary(before) || IsBinary(after) {
		out.WriteString("GIT binary patch\n")
		writeLiteral(out, after)
		writeLiteral(out, before)
	} else if hunks := Diff(before, after).Hunks; len(hunks) > 0 {
		fmt.Fprintf(out, "--- %s\n+++ %s\n", oldName, newName)
		writeHunks(out, before, hunks)
	}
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

// writeLiteral writes content deflated, in git's own base 85.
func writeLiteral(out *bytes.Buffer, data []byte) {
	const (
		digits  = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
		lengths = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz" // a line starts with how many bytes it holds
	)
	var deflated bytes.Buffer
	deflater := zlib.NewWriter(&deflated)
	_, _ = deflater.Write(data) // a Buffer does not fail
	_ = deflater.Close()

	fmt.Fprintf(out, "literal %d\n", len(data))
	for line := range slices.Chunk(deflated.Bytes(), len(lengths)) {
		out.WriteByte(lengths[len(line)-1])
		for group := range slices.Chunk(line, 4) {
			var padded [4]byte
			copy(padded[:], group)
			value := binary.BigEndian.Uint32(padded[:])
			for place := uint32(85 * 85 * 85 * 85); place > 0; place /= 85 {
				out.WriteByte(digits[value/place%85])
			}
		}
		out.WriteByte('\n')
	}
	out.WriteByte('\n')
}

// quote puts a name in C's quotes where it has a byte that git would escape.
func quote(name string) string {
	var escaped []byte
	for _, c := range []byte(name) {
		switch {
		case c == '"' || c == '\\':
			escaped = append(escaped, '\\', c)
		case c < ' ' || c > '~':
			escaped = fmt.Appendf(escaped, `\%03o`, c)
		default:
			escaped = append(escaped, c)
		}
	}
	if len(escaped) == len(name) {
		return name
	}
	return `"` + string(escaped) + `"`
}
