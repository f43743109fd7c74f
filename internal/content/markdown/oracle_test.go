package markdown_test

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/net/html"

	"github.com/airlock/airlock/internal/content/markdown"
)

var options = markdown.Options{
	Forge: "https://github.com", Repository: "o/r",
	Links: []string{"docs.example.com"}, Mentions: []string{"octocat", "org/docs"}, Closes: 7,
}

const (
	footerText = "Checked by Airlock"
	marker     = " airlock policy "
	footer     = "\n\n" + footerText + "\n\n<!--" + marker + "-->"
)

// renderer turns Markdown into HTML, raw HTML included.
type renderer func(t testing.TB, source string) string

// checkInert cleans a text, and fails if a reader's browser would hold anything live.
func checkInert(t testing.TB, render renderer, text string, maxRunes int) {
	t.Helper()
	o := options
	o.MaxRunes = maxRunes
	cleaned, err := markdown.Clean(text, o)
	if err != nil {
		t.Fatal(err)
	}
	if fault := findFault(t, render, cleaned, o); fault != "" {
		t.Fatalf("%s\n   text: %q\ncleaned: %q\n   html: %q", fault, text, cleaned, render(t, cleaned+footer))
	}
}

func findFault(t testing.TB, render renderer, cleaned string, o markdown.Options) string {
	if again, _ := markdown.Clean(cleaned, o); again != cleaned {
		return fmt.Sprintf("cleaning again gives %q", again)
	}
	if o.MaxRunes > 0 && utf8.RuneCountInString(cleaned) > o.MaxRunes {
		return "too long"
	}
	return findLive(render(t, cleaned+footer))
}

var (
	liveMention = regexp.MustCompile(`(?:^|[^A-Za-z0-9])@([A-Za-z0-9][\w/-]*)`)
	liveClosing = regexp.MustCompile(`(?i)(?:^|[^a-z0-9])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+((?:[\w.-]+/[\w.-]+)?#\d+|gh-\d+|https://github.com/\w+/\w+/issues/\d+)`)
	liveHidden  = regexp.MustCompile(`[\x00-\x08\x0e-\x1f\x{202a}-\x{202e}\x{2066}-\x{2069}\x{e0041}]`)
	// goldmark links lodash@4.17.21, which reaches nobody and is worth keeping.
	versionAsAddress = regexp.MustCompile(`^mailto:.*@.*\d$`)

	harmlessElements = strings.Fields(`html head body a b blockquote br code dd del details div dl dt em h1 h2 h3 h4 h5 h6 hr i input ins kbd li
		mark ol p pre s samp strong sub summary sup table tbody td th thead tr tt ul var`)
)

// findLive reads a page as a browser and a forge's filters would. It shares no code with the cleaner.
func findLive(page string) string {
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		return err.Error()
	}
	var words strings.Builder
	var last *html.Node
	comments := 0
	for n := range root.Descendants() {
		switch n.Type {
		case html.CommentNode:
			if comments++; n.Data != marker || comments > 1 {
				return "a comment"
			}
		case html.ElementNode:
			if fault := findLiveElement(n); fault != "" {
				return fault
			}
			if slices.Contains(strings.Fields("p li pre hr td th h1 h2 blockquote dd div details summary table"), n.Data) {
				words.WriteString("¶")
			}
		case html.TextNode:
			if fault := findLiveText(n); fault != "" {
				return fault
			}
			if strings.TrimSpace(n.Data) != "" {
				last = n
			}
			words.WriteString(wordsOf(n))
		}
	}
	for _, m := range liveClosing.FindAllStringSubmatch(words.String(), -1) {
		if !slices.Contains([]string{"#7", "gh-7", "o/r#7", "https://github.com/o/r/issues/7"}, strings.ToLower(m[1])) {
			return "a closing keyword for " + m[1]
		}
	}
	if comments == 0 || last == nil || last.Data != footerText || last.Parent.Data != "p" || last.Parent.Parent.Data != "body" {
		return "a swallowed footer"
	}
	return ""
}

// wordsOf returns a text node as the search for closing keywords sees it.
func wordsOf(n *html.Node) string {
	if inside(n, "code") {
		return "\ufffc"
	}
	if link := n.PrevSibling; link != nil && link.Data == "a" && !strings.HasPrefix(n.Data, " ") {
		return "¶" + n.Data // no reference runs on past a link's end
	}
	return n.Data
}

func findLiveText(n *html.Node) string {
	if liveHidden.MatchString(n.Data) {
		return "a hidden character"
	}
	if inside(n, "code") || inside(n, "a") {
		return ""
	}
	for _, m := range liveMention.FindAllStringSubmatch(n.Data, -1) {
		if !slices.Contains(options.Mentions, strings.ToLower(strings.TrimRight(m[1], "/"))) {
			return "a mention of " + m[1]
		}
	}
	return ""
}

func findLiveElement(n *html.Node) string {
	if !slices.Contains(harmlessElements, n.Data) {
		return "the element " + n.Data
	}
	for _, a := range n.Attr {
		if a.Key == "title" {
			return "a title"
		}
		if a.Key != "href" || versionAsAddress.MatchString(a.Val) {
			continue
		}
		origin := a.Val
		if i := strings.IndexAny(origin[min(len(origin), len("https://")):], "/?#"); i >= 0 {
			origin = origin[:len("https://")+i]
		}
		link, err := url.Parse(strings.NewReplacer(`\`, "/", "%", "").Replace(origin))
		relative := !regexp.MustCompile(`^(?:[A-Za-z][A-Za-z0-9+.-]*:|[/\\]{2})`).MatchString(a.Val)
		if !relative && (err != nil || link.Scheme != "https" || !slices.Contains([]string{"github.com", "docs.example.com"}, strings.ToLower(link.Host))) {
			return "a link to " + a.Val
		}
	}
	return ""
}

func inside(n *html.Node, element string) bool {
	for parent := range n.Ancestors() {
		if parent.Data == element {
			return true
		}
	}
	return false
}
