package markdown_test

import (
	"fmt"
	"strings"
	"testing"
)

// BenchmarkClean times an ordinary report, and shapes that make parsers slow,
// at a usual size, at ten times that, and at 1 MB.
func BenchmarkClean(b *testing.B) {
	const report = "## Prices\n\nThe price of `basic` rose by 2%, as [the notice](https://docs.example.com/n) says. Thanks to @user for spotting it.\n\n" +
		"| Plan | Old | New |\n|---|---|---|\n| basic | 10 | 10.2 |\n\n- [x] checked https://example.org/prices\n\n```json\n{\"basic\": 10.2}\n```\n\n"
	for _, shape := range []struct{ name, start, unit string }{
		{"report", "", report},
		{"prose", "", "The quick brown fox jumps over the lazy dog, and goes home with what it got.\n"},
		{"quotes", "", ">"},
		{"lists", "", "- "},
		{"deep lines", "", strings.Repeat("- ", 30) + "a\n"},
		{"empty items", "```\n```\n", "-\n"},
		{"blank lines", "```\n```\n-", "\n"},
		{"brackets", "", "["},
		{"bracket lines", "", "[a\n"},
		{"definitions", "", "[a]: b\n"},
		{"footnotes", "", "[^"},
		{"links", "", "[a]("},
		{"link tails", "", "](a)"},
		{"images", "", "![[]()"},
		{"emphasis", "", "*a **a "},
		{"backticks", "", "\\``\n"},
		{"spans", "", "a`b`"},
		{"tags", "", "<details>"},
		{"angles", "", "<a "},
		{"end tags", "", "<b></i>"},
		{"comments", "", "<!--"},
		{"addresses", "", "https://github.com/a)"},
		{"schemes", "", "a://)"},
		{"mentions", "", "@a "},
		{"at signs", "", "a@"},
		{"references", "", "a#1"},
		{"keywords", "fixes", " :["},
		{"formulas", "", "$$\n"},
		{"entities", "", "&a"},
		{"backslashes", "", `\`},
		{"controls", "", "\x1b"},
		{"wide table", strings.Repeat("|a", 900) + "\n" + strings.Repeat("|-", 900) + "\n", "a\n"},
		{"long table", "a|b\n-|-\n", "`\\|`|b|c\n"},
		{"code in tables", "", "a\n-|\n`a`\n\n"},
	} {
		for _, size := range []int{5_000, 50_000, 1_000_000} {
			text := shape.start + strings.Repeat(shape.unit, size/len(shape.unit))
			b.Run(fmt.Sprintf("%s/%d", shape.name, size), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					clean(b, text, options)
				}
			})
		}
	}
}
