package diffguard

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/change/linediff"
	"github.com/airlock/airlock/internal/report"
)

// checkConflictMarkers finds the markers that `git diff --check` does, less a heading's underline.
func checkConflictMarkers(f *file) {
	if !f.hasNewLines() || f.gitSkipsCheck() {
		return
	}
	size, _ := strconv.Atoi(f.attributes.Get("conflict-marker-size").Value)
	if size <= 0 {
		size = 7
	}
	inConflict := false
	for line := range f.addedLines() {
		if !isMarker(line.Text, size) || !inConflict && f.isUnderline(line) {
			continue
		}
		inConflict = line.Text[0] != '>'
		f.addAt(line, report.Error, "leftover conflict marker", f.orPermit("finish the merge"))
	}
}

func isMarker(line []byte, size int) bool {
	if len(line) < size || strings.IndexByte("<=>|", line[0]) < 0 || bytes.Count(line[:size], line[:1]) != size {
		return false
	}
	if line[0] == '<' || line[0] == '>' { // a merge always puts a label after these
		return len(line) > size && line[size] == ' '
	}
	return len(line) == size || strings.IndexByte(gitSpace, line[size]) >= 0
}

// isUnderline reports whether a marker is part of a heading.
func (f *file) isUnderline(line linediff.Span) bool {
	if line.Text[0] != '=' {
		return false
	}
	// These also draw above a heading, and around tables and blocks.
	if hasExtension(f.Path, ".rst", ".adoc", ".asciidoc") {
		return true
	}
	above := f.New.Data[:max(line.Offset-1, 0)]
	heading := bytes.TrimSpace(withoutMark(above[bytes.LastIndexByte(above, '\n')+1:]))
	underline := bytes.TrimSpace(line.Text)
	// In plain text and docstrings, an underline is as long as the words above it.
	first, _ := utf8.DecodeRune(heading)
	fits := isMarkdown(f.Path) || unicode.IsLetter(first) && utf8.RuneCount(heading) == len(underline)
	return len(heading) > 0 && len(bytes.Trim(underline, "=")) == 0 && fits
}
