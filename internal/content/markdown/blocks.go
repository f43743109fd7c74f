package markdown

import (
	"sort"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	tables "github.com/yuin/goldmark/v2/extension/ast"
)

// checkBlocks makes sure that what goldmark read as code is code to every renderer.
func (d *document) checkBlocks() {
	for _, f := range d.fences {
		d.checkFence(f)
	}
	for _, span := range d.spans {
		d.checkSpan(span)
	}
	for _, g := range d.grids {
		d.checkGrid(g)
	}
	for _, l := range d.leaves {
		if l.node.Kind() == tables.KindTableCell && l.node.NextSibling() == nil {
			d.showExtraCells(l.end)
		}
		if l.node.Kind() == ast.KindHeading {
			d.showAttributes(l.extent)
		}
	}
}

var (
	// A fence's first line is not shown, so it may hold a language and one setting.
	fenceInfo = pattern(`^(?:[\w+#.:/,{}-]{1,40}(?: [\w-]{1,20}=["']?[\w./-]{1,60}["']?)?(?:[ \t]|$))?`)
	// Forges draw these languages, and a drawing can link, load and hide.
	drawnLanguage = pattern(`(?i)^\W*(mermaid|math|geojson|topojson|stl)\b`)
	activeDrawing = pattern(`(?i)//|%[%{]|\$\$|@\{|&#|#\w+;|\\[ux\d]|<(?:a|img|style)\b|\b(?:click|href|links?|url|src|img|image|icon|config)\b|` + hidingMacros)
)

func (d *document) checkFence(f fence) {
	opening, content, _ := strings.Cut(d.source[f.start:f.end], "\n")
	afterMarks := strings.TrimLeft(opening, opening[:1])
	marks := opening[:len(opening)-len(afterMarks)]
	if len(marks) > maxTicks {
		d.doubtful = true
	}
	info := strings.Trim(afterMarks, " \t")
	kept := strings.TrimSpace(fenceInfo().FindString(info))
	if drawnLanguage().MatchString(kept) && activeDrawing().MatchString(content) {
		kept = "text"
	}
	// One click commits a suggestion, so one that was cut or respelt must not stay one.
	if strings.HasPrefix(strings.ToLower(kept), "suggestion") && (!f.closed || d.respelt && spelledOut().MatchString(content)) {
		kept = "text"
	}
	if kept != info {
		d.replace(f.start+len(marks), f.start+len(opening), kept)
	}
	// Inside a list or a quote, the footer's first line ends the fence.
	if !f.closed && f.node.Parent().Kind() == ast.KindDocument {
		if !strings.HasSuffix(d.source, "\n") {
			marks = "\n" + marks
		}
		d.replace(len(d.source), len(d.source), marks)
	}
}

var headingAttributes = pattern(`(?s)\{(?:\s*[#.].*|.*=.*)\}$`)

// showAttributes escapes the brace that ends a heading. Gitea would take
// {a="b"} for the heading's attributes, and show none of it.
func (d *document) showAttributes(heading extent) {
	text := strings.TrimRight(d.source[heading.start:heading.end], " \t\n")
	if last := heading.start + len(text) - 1; headingAttributes().MatchString(text) && !escapedAt(d.source, last) {
		d.escape(last)
	}
}

var (
	spanBreak = pattern(`\n[ \t>]*`)
	emailEnd  = pattern(`^[\w` + emailMarks + `]+@[\w-]+\.`)
	plainWord = pattern(`^(?:--?)?[\pL@]`)
)

// checkSpan keeps a code span whole for a renderer that sees a table, or the
// start of a block, where goldmark does not.
func (d *document) checkSpan(span extent) {
	code := d.source[span.start:span.end]
	ticks := runLength(code)
	if ticks > maxTicks || escapedAt(d.source, span.start) {
		d.doubtful = true
	}
	if strings.Contains(code, "@") && d.continuesEmail(span) {
		d.replace(span.start, span.start, " ")
	}
	inGrid := d.inGrid(span.start)
	if strings.Contains(code, "\n") {
		for _, at := range spanBreak().FindAllStringIndex(code, -1) {
			if inGrid || ticks >= 3 || !plainWord().MatchString(code[at[1]:]) {
				d.replace(span.start+at[0], span.start+at[1], " ") // as it renders anyway
			}
		}
	}
	if inGrid {
		d.escapePipes(span)
	}
}

// continuesEmail reports whether Gitea would take a span's first backtick for
// part of an e-mail address that starts before it.
func (d *document) continuesEmail(span extent) bool {
	before := strings.TrimRight(d.source[:span.start], emailMarks)
	return before != "" && isAlphanumeric(before[len(before)-1]) && emailEnd().MatchString(d.source[span.start:span.end])
}

func (d *document) inGrid(at int) bool {
	i := sort.Search(len(d.grids), func(i int) bool { return d.grids[i].end > at })
	return i < len(d.grids) && d.grids[i].start <= at
}

func (d *document) escapePipes(e extent) {
	for i := e.start; i < e.end; i++ {
		if d.source[i] == '|' && d.source[i-1] != '\\' {
			d.escape(i)
		}
	}
}

// showExtraCells joins the cells past a row's last column, which renderers
// drop, to that column.
func (d *document) showExtraCells(from int) {
	rest, _, _ := strings.Cut(d.source[from:], "\n")
	d.escapePipes(extent{from, from + len(strings.TrimRight(rest, "| \t"))})
}

var (
	listMarker = pattern(`^(?:[-+*]|\d+[.)])(?:\s|$)`)
	underline  = pattern(`^[ \t]*\n?[ \t>]*(?:=+|--?)[ \t]*(?:\n|$)`)
)

// checkGrid looks for rows that goldmark takes as a paragraph's lines, and
// GitHub as the start of something else. From there on the two can disagree on
// which list a line is in, and so on whether it is code.
func (d *document) checkGrid(g grid) {
	d.doubtful = d.doubtful || underline().MatchString(d.source[g.end:])
	for _, row := range g.rows {
		aligned := g.topLevel && len(d.indent(row.start)) < 4 && !strings.Contains(d.indent(row.start), "\t") || d.continues(g.start, row.start)
		if d.hasCodeBlock && (!aligned || listMarker().MatchString(d.source[row.start:row.end])) {
			d.doubtful = true
		}
	}
}

// indent returns what comes before a place on its line.
func (d *document) indent(at int) string {
	return d.source[strings.LastIndexByte(d.source[:at], '\n')+1 : at]
}

// continues reports whether a line starts right below a paragraph's first,
// inside the same quotes and lists.
func (d *document) continues(first, line int) bool {
	return d.indent(line) == strings.Map(func(r rune) rune {
		if r == '>' || r == '\t' {
			return r
		}
		return ' '
	}, d.indent(first))
}

// runLength counts how often a text repeats its first byte.
func runLength(text string) int { return len(text) - len(strings.TrimLeft(text, text[:1])) }
