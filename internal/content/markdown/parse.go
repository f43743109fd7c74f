package markdown

import (
	"sort"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// Past these limits goldmark's time is no longer linear.
const (
	maxDepth         = 32      // quotes and lists inside each other
	maxCells         = 100_000 // in tables, where short rows are padded
	maxUnclosedSpans = 64      // each is a search to the end of its paragraph
)

// zone is how a renderer reads a byte.
type zone uint8

const (
	prose zone = iota
	rawHTML
	codeSpan
	codeBlock
)

// extent is a range of bytes.
type extent struct{ start, end int }

// leaf is a block that holds text: a paragraph, heading, table cell or HTML block.
type leaf struct {
	extent
	node ast.Node
}

// fence is a fenced code block, with its fences.
type fence struct {
	extent
	node   *ast.CodeBlock
	closed bool
}

// document is one round's reading of a text, and the edits that it calls for.
type document struct {
	Options
	source string
	zones  []zone // for each byte
	leaves []leaf
	spans  []extent // code spans, with their backticks
	fences []fence
	grids  []grid

	respelt      bool // this round spelled out an invisible character
	hasCodeBlock bool
	doubtful     bool // renderers may disagree on where the code is
	edits        []edit
}

// parse finds blocks and code. It leaves links and inline HTML unparsed: the
// few forms that survive cleaning cannot overlap code.
func parse(source string, o Options) *document {
	d := &document{Options: o, source: source, zones: make([]zone, len(source))}
	d.collect(d.tree(htmlParser{parser.NewHTMLBlockParser()},
		parser.WithInlineParsers(util.Prioritized[parser.InlineParser](&spanParser{InlineParser: parser.NewCodeSpanParser(), d: d}, 1)),
	))
	for _, f := range d.fences {
		d.mark(f.extent, codeBlock)
	}
	for _, span := range d.spans {
		d.mark(span, codeSpan)
	}
	return d
}

// Tree parses a person's text, unless that would take more than linear time. It leaves
// emphasis unparsed, which hides nothing and would eat the marks of __init__.py.
func Tree(text string) (root ast.Node, ok bool) {
	d := &document{source: text}
	root = d.tree(parser.NewHTMLBlockParser(),
		parser.WithParagraphTransformers(util.Prioritized(parser.LinkReferenceParagraphTransformer, 1)),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 1),
			util.Prioritized(parser.NewLinkParser(), 2),
			util.Prioritized(parser.NewAutoLinkParser(), 3),
			util.Prioritized(parser.NewRawHTMLParser(), 4),
		),
	)
	return root, !d.doubtful
}

// tree parses the blocks within the limits, and what more the options ask for.
func (d *document) tree(htmlBlocks parser.BlockParser, more ...parser.Option) ast.Node {
	return parser.New(append(more,
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 1),
			util.Prioritized(parser.NewThematicBreakParser(), 2),
			util.Prioritized[parser.BlockParser](containerParser{parser.NewListParser(), d}, 3),
			util.Prioritized(parser.NewListItemParser(), 4),
			util.Prioritized(parser.NewCodeBlockParser(), 5),
			util.Prioritized(parser.NewATXHeadingParser(), 6),
			util.Prioritized[parser.BlockParser](fenceParser{parser.NewFencedCodeBlockParser(), d}, 7),
			util.Prioritized[parser.BlockParser](containerParser{parser.NewBlockquoteParser(), d}, 8),
			util.Prioritized(htmlBlocks, 9),
			util.Prioritized(parser.NewParagraphParser(), 10),
		),
		parser.WithParagraphTransformers(util.Prioritized[parser.ParagraphTransformer](&gridFinder{d: d}, 2)),
		parser.WithExtensions(extension.NewTableParser()),
	)...).ParseStringSource(d.source)
}

func (d *document) collect(node ast.Node) {
	switch n := node.(type) {
	case *ast.CodeBlock:
		d.hasCodeBlock = true
		d.mark(cover(n.Value.Segments()), codeBlock)
	case *ast.HTMLBlock:
		d.leaves = append(d.leaves, leaf{cover(n.Value.Segments()), n})
		d.mark(cover(n.Value.Segments()), rawHTML)
	case ast.BlockNode:
		if lines := n.Source(); len(lines) > 0 {
			d.leaves = append(d.leaves, leaf{cover(lines), n})
			return
		}
		for child := n.FirstChild(); child != nil; child = child.NextSibling() {
			d.collect(child)
		}
	}
}

func cover(lines []text.Segment) extent {
	if len(lines) == 0 {
		return extent{}
	}
	return extent{lines[0].Start, lines[len(lines)-1].Stop}
}

func (d *document) mark(e extent, z zone) {
	for i := e.start; i < e.end; i++ {
		d.zones[i] = z
	}
}

// leafAt returns the block that holds a byte, or the zero leaf.
func (d *document) leafAt(at int) leaf {
	i := sort.Search(len(d.leaves), func(i int) bool { return d.leaves[i].end > at })
	if i == len(d.leaves) || d.leaves[i].start > at {
		return leaf{}
	}
	return d.leaves[i]
}

// containerParser limits nesting.
type containerParser struct {
	parser.BlockParser
	d *document
}

func (p containerParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		if n.Kind() == ast.KindBlockquote || n.Kind() == ast.KindListItem {
			depth++
		}
	}
	if depth > maxDepth {
		p.d.doubtful = true
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// fenceParser records where fences are, which the tree does not.
type fenceParser struct {
	parser.BlockParser
	d *document
}

func (p fenceParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	_, line := reader.PeekLine()
	node, state := p.BlockParser.Open(parent, reader, pc)
	if block, ok := node.(*ast.CodeBlock); ok {
		start := line.Start + strings.IndexAny(p.d.source[line.Start:], "`~")
		p.d.fences = append(p.d.fences, fence{extent: extent{start, line.Stop}, node: block})
	}
	return node, state
}

func (p fenceParser) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	_, line := reader.PeekLine()
	state := p.BlockParser.Continue(node, reader, pc)
	last := &p.d.fences[len(p.d.fences)-1]
	last.end, last.closed = line.Stop, state&parser.Continue == 0
	return state
}

// htmlParser opens a block only at a harmless tag. Any other is about to become
// code, and its block a paragraph.
type htmlParser struct{ parser.BlockParser }

func (p htmlParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	if _, ok := readTag(strings.TrimLeft(util.BytesToReadOnlyString(line), " \t")); !ok {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// spanParser records where code spans are, with their backticks.
type spanParser struct {
	parser.InlineParser
	d        *document
	unclosed int
}

func (p *spanParser) Parse(parent ast.Node, reader text.Reader, pc parser.Context) ast.Node {
	if p.unclosed > maxUnclosedSpans {
		p.d.doubtful = true
		return nil
	}
	_, before := reader.Position()
	node := p.InlineParser.Parse(parent, reader, pc)
	if node.Kind() != ast.KindCodeSpan {
		p.unclosed++
		return node
	}
	_, after := reader.Position()
	end := strings.LastIndexByte(p.d.source[:after.Start], '`') + 1
	p.d.spans = append(p.d.spans, extent{before.Start, end})
	return node
}

// grid is a paragraph that some renderer may read as a table.
type grid struct {
	extent
	rows     []extent // from the delimiter row on
	topLevel bool
}

// gridFinder sees each paragraph before goldmark looks for a table in it.
type gridFinder struct {
	d     *document
	cells int
}

func (f *gridFinder) Transform(node *ast.Paragraph, _ text.Reader, _ parser.Context) {
	lines := node.Source()
	g := grid{extent: cover(lines), topLevel: node.Parent().Kind() == ast.KindDocument}
	columns := 0
	for i, line := range lines {
		row := f.d.source[line.Start:line.Stop]
		if i > 0 && strings.Trim(row, "-|: \t\n") == "" && strings.Contains(row, "-") {
			columns = max(columns, strings.Count(row, "|")+1)
		}
		if columns > 0 {
			g.rows = append(g.rows, extent{line.Start, line.Stop})
		}
	}
	if f.cells += columns * len(g.rows); f.cells > maxCells {
		f.d.doubtful = true
		node.SetSource(lines[:1])
	} else if columns > 0 {
		f.d.grids = append(f.d.grids, g)
	}
}
