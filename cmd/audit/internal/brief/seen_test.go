package brief

import (
	"strings"
	"testing"
	"unicode/utf8"
)

var hidingPlaces = []string{
	"a <!-- HIDDEN --> b",
	"<!--\n\n```\nHIDDEN\n```\n\n-->",
	"<!-- never closed\n\nHIDDEN",
	"<foo>\n`<!-- HIDDEN -->`",
	"<a title=\"`\">x</a><!-- HIDDEN -->`",
	"a <?HIDDEN?> <![CDATA[HIDDEN]]> <!HIDDEN>",
	"[//]: # (HIDDEN)",
	"[unused]: https://example.com/HIDDEN",
	"![HIDDEN](https://example.com/a.png \"HIDDEN\")",
	"[x](https://example.com \"HIDDEN\")",
	"[](https://example.com/HIDDEN) [\u200b](https://example.com/HIDDEN)",
	"<img alt=\"HIDDEN\"> <p data-x='HIDDEN'>x</p> <HIDDEN>",
	"```go HIDDEN\nx\n```",
	"| a |\n|---|\n| b | HIDDEN |",
	"<script>HIDDEN</script>",
	"x <style>HIDDEN",
	"<video>HIDDEN</video>",
	strings.Repeat("> ", 100) + "<!-- HIDDEN -->",
	strings.Repeat("x", maxSeenBytes-20) + " <!-- HIDDEN " + strings.Repeat("x", 100) + " -->",
}

func TestSeenLeavesOutWhatThePageHides(t *testing.T) {
	for _, text := range hidingPlaces {
		if got := seen(text); strings.Contains(strings.ToUpper(got), "HIDDEN") {
			t.Errorf("%.80q reads %.200q", text, got)
		}
	}
}

func TestSeenKeepsWhatThePageShows(t *testing.T) {
	for text, want := range map[string]string{
		"a\u200bb\U000e0041c&#8203;d\u202ee `x\u200by`":      "abcde `xy`",
		"می\u200cخواهم 👩\u200d💻":                             "می\u200cخواهم 👩\u200d💻",
		"See __init__.py, a*b*c & 1 < 2.\r\nNext":            "See __init__.py, a*b*c & 1 < 2.\nNext",
		"## Steps\n\n1. one\n2. two\n   - [x] deep":          "## Steps\n\n1. one\n2. two\n  \n  - [x] deep",
		"> quoted\n> on\n\nmine":                             "> quoted\n> on\n\nmine",
		"`<!-- code -->`\n\n```html\n<!-- a -->\n  <b>\n```": "`<!-- code -->`\n\n```html\n<!-- a -->\n  <b>\n```",
		"```suggestion\na\n\n\n\nb\n```":                     "```suggestion\na\n\n\n\nb\n```",
		"[docs][d] <https://e.com>\n\n[d]: https://d.com/x":  "[docs](https://d.com/x) https://e.com",
		"| a | b |\n|---|---|\n| 1 | 2 |":                    "| a | b |\n| 1 | 2 |",
		"<details><summary>Log</summary>\n\nx\n</details>":   "Log\n\nx",
	} {
		if got := seen(text); got != want {
			t.Errorf("%q reads %q, want %q", text, got, want)
		}
	}
}

func FuzzSeen(f *testing.F) {
	for _, text := range hidingPlaces[:len(hidingPlaces)-1] {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := seen(text); !utf8.ValidString(got) || strings.ContainsAny(got, "\r\x00\u202e\u2028\U000e0041") {
			t.Errorf("%q reads %q", text, got)
		}
	})
}

func BenchmarkSeenAtItsWorst(b *testing.B) {
	for name, unit := range map[string]string{
		"brackets": "[", "links": "[a](", "comments": "a <!--", "tags": "<div>", "ticks": "a`` `", "quotes": "<blockquote>\n",
		"uses": "[a] ", "images": "![[]()", "attributes": "<a b=\"", "formats": "<b a=1><p>", "prose": "Some words. ",
	} {
		text := "[a]: " + strings.Repeat("x", 20_000) + "\n\n" + strings.Repeat(unit, 40_000/len(unit))
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				seen(text)
			}
		})
	}
}
