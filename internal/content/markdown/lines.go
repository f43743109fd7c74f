package markdown

import (
	"strings"

	"github.com/yuin/goldmark/v2/ast"
)

var (
	containerMarks = pattern(`^(?:[ \t>]|(?:[-+*]|\d{1,9}[.)])[ \t])*`)
	// A chat bot's /command, but not a path; or a runner's ::command::.
	command     = pattern(`^(?:(/[A-Za-z][\w-]*)(?:[^\w/.-]|\.?$|\.\s)|(::[\w-]+)(?:::| ))`)
	displayMath = pattern("^\\$\\$(?:[^\n$`<|]+|\n(?:[^\n$`<]+\n)+)\\$\\$(?: *\n| *$)")
	// Renderers disagree on whether the indented line is in the item.
	emptyItem   = pattern(`^(?:[ \t>]*(?:[-+*]|\d+[.)])[ \t])*[ \t>]*(?:[-+*]|\d+[.)])[ \t]*(?:\n[ \t>]*){2,}(?:  |\t)`)
	frontMatter = pattern(`^\s*(-+)[ \t]*(?:\n|$)`)
)

// checkLines defuses what has a meaning only at the start of a line: commands,
// and blocks that some forge knows and goldmark does not.
func (d *document) checkLines() {
	d.checkFrontMatter()
	end, mathEnd := 0, 0
	for line := range strings.Lines(d.source) {
		start := end
		end += len(line)
		at := start
		if !isLetter(line[0]) {
			at += len(containerMarks().FindString(line))
		}
		if d.hasCodeBlock && d.zones[start] == prose {
			d.expandTabs(start, at)
			d.doubtful = d.doubtful || !isLetter(line[0]) && emptyItem().MatchString(d.source[start:])
		}
		if at == end || d.zones[at] >= codeSpan {
			continue
		}
		content := d.source[at:end]
		switch c := content[0]; {
		case (c == '/' || strings.HasPrefix(content, "::")) && strings.TrimSpace(d.source[start:at]) == "":
			if m := command().FindStringSubmatch(content); m != nil {
				d.quote(at, at+len(m[1])+len(m[2]))
			}
		case d.zones[at] == rawHTML:
		case c == '<':
			d.checkLeadingTag(at, content)
		case strings.HasPrefix(content, "$$") && at >= mathEnd:
			mathEnd = d.checkMath(at)
		case strings.HasPrefix(content, "~~~"), strings.HasPrefix(content, ": "), strings.HasPrefix(content, ":\t"):
			d.escape(at) // a fence in the wrong place, or Gitea's definition list
		}
	}
}

// checkFrontMatter rewrites a first line of dashes. Gitea takes what follows for
// settings, or gives up on Markdown and shows code as live text.
func (d *document) checkFrontMatter() {
	switch at := frontMatter().FindStringSubmatchIndex(d.source); {
	case at == nil:
	case d.zones[at[2]] != prose:
		d.doubtful = true
	case at[3]-at[2] < len("---"):
		d.escape(at[2])
	default:
		d.replace(at[2], at[3], "***")
	}
}

// checkMath returns the end of the formula that $$ starts. Gitea reads on until
// it finds one, so $$ is escaped unless it plainly ends in its own paragraph.
func (d *document) checkMath(at int) int {
	formula := strings.TrimRight(displayMath().FindString(d.source[at:]), " \n")
	end, block := at+len(formula), d.leafAt(at)
	if formula == "" || end > block.end || strings.Contains(formula, "\n") && (d.indent(at) != "" || d.indent(block.start) != "") {
		d.escape(at)
		return at
	}
	return end
}

// expandTabs writes out the tabs after a list's or a quote's mark. goldmark can
// miscount their columns, and then takes text for indented code.
func (d *document) expandTabs(start, end int) {
	column, afterMark := 0, false
	for i := start; i < end; i++ {
		width := 1
		if c := d.source[i]; c == '\t' {
			if width = 4 - column%4; afterMark {
				d.replace(i, i+1, strings.Repeat(" ", width))
			}
		} else if c != ' ' {
			if afterMark = d.zones[i] == prose; !afterMark {
				return
			}
		}
		column += width
	}
}

// checkLeadingTag defuses a tag that goldmark reads as part of a paragraph, if
// GitHub could start an HTML block with it. Backticks mean nothing in there.
func (d *document) checkLeadingTag(at int, content string) {
	t, ok := readTag(content)
	if !ok || t.kind == inlineTag && strings.TrimSpace(content[t.length:]) != "" {
		return
	}
	l := d.leafAt(at)
	if t.kind != inlineTag || l.node == nil || l.node.Kind() != ast.KindParagraph || d.inGrid(at) || !d.continues(l.start, at) {
		d.quote(at, at+t.length)
	}
}
