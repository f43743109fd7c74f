package markdown_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer/html"

	"github.com/airlock/airlock/internal/content/markdown"
)

var (
	seed  = flag.Uint64("texts.seed", 1, "seed of the generated texts")
	count = flag.Int("texts.count", 3000, "number of generated texts")
)

// Generated texts are lines of these pieces, which are where parsers disagree.
var (
	indents = []string{"", "", "", "", "", " ", "  ", "   ", "    ", "\t", "> ", ">", "- ", "-\t", "1. ", "2) ", "* ", "-", "# "}
	lines   = []string{
		"", "", "", "```", "```", "~~~", "````", "```js", "---", "===", "a|b", "-|-", "|-|", "| - | - |", ":-", "$$", "a", "@evil", "`@evil`", "![x](//evil.test)",
		"<details>", "</details>", "<summary>", "</summary>", "<br>", "<b>", "</b>", "<table>", "</table>", "<div>", "</div>", "<pre>", "<!--", "-->",
		"[a]: https://github.com/a", "[a]: //evil.test", "[a]:", "[a]", `"title"`, "[^1]: note",
	}
	words = []string{
		" ", " ", " ", "  ", "a", "1", "`", "`", "``", "`x`", "`@evil`", "`<img src=x>`", "`a|@evil`", `\`, "*", "**", "_", "~", "|", "[", "]", "(", ")", "<", ">", "!", "\"", "$", ":", ".", "/", "&", "^", "-",
		"@", "@evil", "@octocat", "@org/team", "&#64;", "&commat;", "&#x202e;", "&amp;", "&nbsp;", "a@b.co", "mailto:", "\u202e", "\u200d", "\U000e0041", "\x00", "é",
		"fixes ", "Closes: ", "fix", "es ", "#1", "#7", "#", "GH-1", "o/r#1", "https://github.com/o/r/issues/1",
		"https://", "https://github.com", "https://github.com/a", "https://evil.test", "//evil.test", "www.", "evil.test", "http://github.com",
		"](", "![", "[a]", "[^1]", "[^", "]:", "[x](https://github.com/a)", "](//evil.test)", `](https://github.com/a "t")`, "<https://github.com/a>", "<https://evil.test>",
		"<b>", "</b>", "<br>", "<code>", "</code>", "<details>", "</details>", "<td>", "</td>", "<p>", "</p>", "<img src=x>", "<img", "<!--", "-->", "<?", `<a href="https://github.com/a">`, `<a href="//evil.test">`, "</a>",
	}
)

// generate draws from a few pieces at a time, so that they meet often.
func generate(random *rand.Rand) string {
	some := func(all []string, n int) func() string {
		chosen := make([]string, n)
		for i := range chosen {
			chosen[i] = all[random.IntN(len(all))]
		}
		return func() string { return chosen[random.IntN(n)] }
	}
	indent, line, word := some(indents, 5), some(lines, 7), some(words, 9)
	var text strings.Builder
	wordy := random.IntN(5)
	for range 1 + random.IntN(9) {
		for range random.IntN(3) {
			text.WriteString(indent())
		}
		if random.IntN(4) >= wordy {
			text.WriteString(line())
		} else {
			for range 1 + random.IntN(7) {
				text.WriteString(word())
			}
		}
		text.WriteString("\n")
	}
	return text.String()[:text.Len()-random.IntN(2)]
}

func checkGenerated(t *testing.T, render renderer) {
	random := rand.New(rand.NewPCG(*seed, 0))
	faults, fenced := 0, 0
	for range *count {
		text, o := generate(random), options
		if random.IntN(8) == 0 {
			o.MaxRunes = 50 + random.IntN(60)
		}
		fault := func(text string) string {
			cleaned, _ := markdown.Clean(text, o)
			return findFault(t, render, cleaned, o)
		}
		if cleaned, _ := markdown.Clean(text, o); cleaned == markdown.Block(text) {
			fenced++
		}
		if fault(text) == "" {
			continue
		}
		text = shrink(text, func(text string) bool { return fault(text) != "" })
		cleaned, _ := markdown.Clean(text, o)
		t.Errorf("%s: %q gives %q", fault(text), text, cleaned)
		if faults++; faults == 20 {
			t.FailNow()
		}
	}
	t.Logf("%d of %d texts were fenced whole", fenced, *count)
	if fenced > *count/10 {
		t.Error("fencing passes every check, so it must stay the exception")
	}
}

func shrink(text string, fails func(string) bool) string {
	runes := []rune(text)
	for _, size := range []int{16, 8, 4, 3, 2, 1, 1} {
		for i := len(runes) - size; i >= 0; i-- {
			if shorter := slices.Concat(runes[:i], runes[min(i+size, len(runes)):]); fails(string(shorter)) {
				runes = shorter
			}
		}
	}
	return string(runes)
}

// renderGoldmark is close to how Gitea renders.
func renderGoldmark(t testing.TB, source string) string {
	tree := parser.New(parser.WithExtensions(extension.NewGFMParser(), extension.NewFootnoteParser(), extension.NewDefinitionListParser())).Parse([]byte(source))
	var page strings.Builder
	r := html.New(html.WithUnsafe(), html.WithExtensions(extension.NewGFMHTMLRenderer(), extension.NewFootnoteHTMLRenderer(), extension.NewDefinitionListHTMLRenderer()))
	if err := r.Render(&page, []byte(source), tree); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestGeneratedTextsAreInert(t *testing.T) { checkGenerated(t, renderGoldmark) }

// A post joins several texts, and an update puts one below what a person wrote.
func TestInertTextsStayInertBesideOthers(t *testing.T) {
	check := func(above, gap, text string) {
		first, _ := markdown.Clean(above, options)
		second, _ := markdown.Clean(text, options)
		if fault := findLive(renderGoldmark(t, first+gap+second+footer)); fault != "" {
			t.Errorf("%s: %q, then %q", fault, first, second)
		}
	}
	check("- a", "\n\n", "    @evil")
	check("- a", "\n\n", "\n  ```\n@evil\n```")
	check("[a]\n\n[a]: https://docs.example.com/a.png", "\n\n---\n\n", "![a]")
	random := rand.New(rand.NewPCG(*seed, 0))
	for range *count / 3 {
		check(generate(random), "\n\n", generate(random))
	}
}

func fuzzWith(f *testing.F, render renderer) {
	for _, c := range defused {
		f.Add(ticks(c.text), uint8(0))
	}
	for _, text := range harmless {
		f.Add(text, uint8(80))
	}
	f.Fuzz(func(t *testing.T, text string, maxRunes uint8) { checkInert(t, render, text, int(maxRunes)) })
}

func FuzzClean(f *testing.F) { fuzzWith(f, renderGoldmark) }
