package markdown

import (
	"cmp"
	"slices"
	"strings"
)

// edit replaces some bytes, or shows them as code.
type edit struct {
	extent
	text   string
	asCode bool
	// A precaution is made only along with other edits, which could give its
	// harmless bytes a meaning.
	precaution bool
}

func (d *document) replace(start, end int, text string) {
	d.edits = append(d.edits, edit{extent: extent{start, end}, text: text})
}

// escape takes the meaning from the punctuation mark at a place.
func (d *document) escape(at int) { d.replace(at, at+1, `\`+d.source[at:at+1]) }

// quote shows bytes as code. They hold no backtick and no line break.
func (d *document) quote(start, end int) {
	d.edits = append(d.edits, edit{extent: extent{start, end}, asCode: true})
}

func (d *document) needsEdits() bool {
	return slices.ContainsFunc(d.edits, func(e edit) bool { return !e.precaution })
}

// edited applies the edits. One that overlaps an earlier one waits for the next round.
func (d *document) edited() string {
	slices.SortStableFunc(d.edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	var out []byte
	copied := 0
	for i := 0; i < len(d.edits); i++ {
		e := d.edits[i]
		if e.start < copied {
			continue
		}
		out = append(out, d.source[copied:e.start]...)
		// Two code spans cannot touch, so they become one.
		for e.asCode && i+1 < len(d.edits) && d.edits[i+1].asCode && d.edits[i+1].start <= e.end {
			i++
			e.end = max(e.end, d.edits[i].end)
		}
		switch {
		case !e.asCode:
			out = append(out, e.text...)
		case d.zones[e.start] == rawHTML && !d.opensBlock(e.start):
			out = append(out, htmlCode(d.source[e.start:e.end])...)
		default:
			out = appendSpan(out, d.source[e.start:e.end], d.source[e.end:])
		}
		copied = e.end
	}
	return string(out) + d.source[copied:]
}

// opensBlock reports whether an HTML block starts at a place. Quoting that tag ends the block.
func (d *document) opensBlock(at int) bool {
	return strings.TrimLeft(d.source[d.leafAt(at).start:at], " \t") == ""
}

// appendSpan adds a code span whose backticks neither neighbour can disturb.
func appendSpan(out []byte, content, after string) []byte {
	if escapedAt(out, len(out)) {
		out = append(out, '\\')
	} else if len(out) > 0 && out[len(out)-1] == '`' {
		out = append(out, ' ')
	}
	out = append(out, "`"+content+"`"...)
	if strings.HasPrefix(after, "`") {
		out = append(out, ' ')
	}
	return out
}

// escapedAt reports whether an odd number of backslashes comes before a place.
func escapedAt[T string | []byte](text T, at int) bool {
	start := at
	for start > 0 && text[start-1] == '\\' {
		start--
	}
	return (at-start)%2 == 1
}
