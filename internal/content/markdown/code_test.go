package markdown_test

import (
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/content/markdown"
)

func TestValuesKeepTheirPlace(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{markdown.Code("a b"), "`a b`"},
		{markdown.Code(""), "` `"},
		{markdown.Code("`a``"), "``` `a`` ```"},
		{markdown.Code("a\r\n\tb\u202e\xff"), "`a\\r\\n\\tb\\u202e\\xff`"},
		{markdown.CodeCell("a|b"), "`a\\|b`"},
		{markdown.Block("a\r\n```\n"), "````\na\n```\n````"},
		{markdown.Cell("**a** | b\nc \\| d\\"), `**a** \| b c \| d\\`},
		{markdown.Cell("-"), `\-`},
		{markdown.Inline("# a\n\n- b"), `\# a - b`},
		{markdown.Inline("1. a"), `1\. a`},
		{markdown.Inline("-1.5 #2"), "-1.5 #2"},
		{markdown.Link("a](x) [b", "https://github.com/a b)|"), `[a\](x) \[b](https://github.com/a%20b%29%7C)`},
		{markdown.Link("a", " "), "a"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

// checkCode renders any text as code in each place where reports put it.
func checkCode(t *testing.T, render renderer, text string) {
	for _, source := range []string{"- " + markdown.Code(text), "| a |\n|---|\n| " + markdown.CodeCell(text) + " |", markdown.Block(text)} {
		page := render(t, source+footer)
		if fault := findLive(page); fault != "" || strings.Count(page, "<code>") != 1 {
			t.Errorf("%q renders as %q: %s", source, page, fault)
		}
	}
}

var awkwardCode = []string{"", " ", "`", "a\\", "\\|@user", "\\\\| @user", "```\n@user", strings.Repeat("`", 300) + "\n@user"}

func FuzzCode(f *testing.F) {
	for _, text := range awkwardCode {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { checkCode(t, renderGoldmark, text) })
}
