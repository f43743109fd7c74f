package brief

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/extension"
	renderer "github.com/yuin/goldmark/v2/renderer/html"
	"golang.org/x/net/html"

	"github.com/airlock/airlock/internal/content/markdown"
)

const (
	// maxSeenBytes is as much of a text as [seen] reads.
	maxSeenBytes = 64 << 10

	maxSeenAddress = 300
	// Past these limits the cost is no longer linear. A definition is copied into each link that uses it.
	maxSeenLinks = 2000
	maxPageBytes = 16 * maxSeenBytes
	maxPageDepth = 64
)

var errTooInvolved = errors.New("the text has too many levels, links or cells to tell what it shows")

var (
	unixLines     = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	languageClass = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^language-([\w+#-]{1,20})$`) })

	// Some forge or browser does not show what these hold.
	hidingElements = strings.Fields("audio frameset iframe math noembed noframes noscript nostyle object plaintext rp script style svg template textarea title video xmp")
	voidElements   = strings.Fields("br hr img input source wbr")
	blockElements  = strings.Fields("p div details summary table ul ol dl dt dd hr")
	// A line break between the children of these is the renderer's.
	containers = strings.Fields("body blockquote details ul ol li table thead tbody tr")
)

// seen returns what a reader of the page sees of a person's Markdown, for a
// model to read. It renders the text and reads the page back, so that all which
// a renderer hides is gone at once: comments, attributes, titles, an image's
// description, unused definitions and surplus table cells.
func seen(text string) string {
	var note string
	if text = unixLines.Replace(text); len(text) > maxSeenBytes {
		// A cut within a paragraph could open up a comment or a tag.
		text = text[:max(strings.LastIndex(text[:maxSeenBytes], "\n\n"), 0)]
		note = "\n\n[the rest is left out: the text is too long]"
	}
	page, err := renderPage(text)
	if err != nil {
		return "[left out: " + errTooInvolved.Error() + "]"
	}
	return strings.Trim(markdown.WithoutInvisible(readChildren(page), "")+note, "\n")
}

func renderPage(text string) (*html.Node, error) {
	if strings.Count(text, "](") > maxSeenLinks {
		return nil, errTooInvolved
	}
	root, ok := markdown.Tree(text)
	if !ok {
		return nil, errTooInvolved
	}
	var page cappedPage
	err := renderer.New(renderer.WithUnsafe(), renderer.WithExtensions(extension.NewTableHTMLRenderer())).Render(&page, []byte(text), root)
	if err != nil {
		return nil, errTooInvolved
	}
	return parsePage(page)
}

type cappedPage []byte

func (p *cappedPage) Write(data []byte) (int, error) {
	if len(*p)+len(data) > maxPageBytes {
		return 0, errTooInvolved
	}
	*p = append(*p, data...)
	return len(data), nil
}

// parsePage nests elements as they are written. A browser's repairs can copy each open element into every later paragraph.
func parsePage(page []byte) (*html.Node, error) {
	open := []*html.Node{{Data: "body"}}
	for tokens := html.NewTokenizer(bytes.NewReader(page)); tokens.Next() != html.ErrorToken; {
		switch token, parent := tokens.Token(), open[len(open)-1]; token.Type {
		case html.TextToken:
			parent.AppendChild(&html.Node{Type: html.TextNode, Data: token.Data})
		case html.StartTagToken, html.SelfClosingTagToken:
			element := &html.Node{Type: html.ElementNode, Data: token.Data, Attr: token.Attr}
			parent.AppendChild(element)
			if !slices.Contains(voidElements, token.Data) {
				open = append(open, element)
			}
		case html.EndTagToken:
			open = closeElement(open, token.Data)
		}
		if len(open) > maxPageDepth {
			return nil, errTooInvolved
		}
	}
	return open[0], nil
}

// closeElement lets only its own end tag close an element that hides.
func closeElement(open []*html.Node, name string) []*html.Node {
	for i := len(open) - 1; i > 0; i-- {
		if open[i].Data == name {
			return open[:i]
		}
		if slices.Contains(hidingElements, open[i].Data) {
			break
		}
	}
	return open
}

func readChildren(parent *html.Node) string {
	var out strings.Builder
	items := 0
	for node := range parent.ChildNodes() {
		switch {
		case node.Type == html.TextNode && node.Data == "\n" && slices.Contains(containers, parent.Data):
		case node.Type == html.TextNode:
			out.WriteString(node.Data)
		case node.Data == "li":
			mark := "- "
			if items++; parent.Data == "ol" {
				mark = fmt.Sprintf("%d. ", items)
			}
			out.WriteString(mark + indent(readChildren(node), "  ") + "\n")
		default:
			out.WriteString(readElement(node))
		}
	}
	return out.String()
}

func readElement(element *html.Node) string {
	name := element.Data
	switch {
	case slices.Contains(hidingElements, name):
		return "[left out: a " + name + " element]"
	case name == "img":
		return "[image]"
	case name == "br":
		return "\n"
	}
	text := readChildren(element)
	switch {
	case name == "pre":
		return "\n" + text + "\n"
	case name == "code" && element.Parent.Data == "pre":
		return fenced(markdown.WithoutInvisible(text, ""), attribute(element, "class"))
	case name == "code":
		return markdown.Code(markdown.WithoutInvisible(text, ""))
	case name == "a":
		return withAddress(text, attribute(element, "href"))
	case name == "blockquote":
		return "\n> " + indent(text, "> ") + "\n"
	case name == "td" || name == "th":
		return "| " + text + " "
	case name == "tr":
		return text + "|\n"
	case len(name) == 2 && name[0] == 'h' && name[1] >= '1' && name[1] <= '6':
		return "\n" + strings.Repeat("#", int(name[1]-'0')) + " " + text + "\n"
	case slices.Contains(blockElements, name):
		return "\n" + text + "\n"
	}
	return text
}

// fenced keeps a block's language, which tells a suggestion from a quotation.
func fenced(code, class string) string {
	block := markdown.Block(code)
	if language := languageClass().FindStringSubmatch(class); language != nil {
		return strings.Replace(block, "\n", language[1]+"\n", 1)
	}
	return block
}

// withAddress adds what pointing at a link shows. A link with no text cannot be pointed at.
func withAddress(text, address string) string {
	if strings.TrimSpace(markdown.WithoutInvisible(text, "")) == "" || address == "" || address == text || len(address) > maxSeenAddress {
		return text
	}
	return "[" + text + "](" + address + ")"
}

func attribute(element *html.Node, name string) string {
	for _, a := range element.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

// indent puts a prefix before every line but the first.
func indent(text, prefix string) string {
	return strings.ReplaceAll(strings.Trim(text, "\n"), "\n", "\n"+prefix)
}
