package markdown_test

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/content/markdown"
)

var titles = []struct{ text, want string }{
	{"fix: handle empty list", ""},
	{"chore(deps): bump lodash@4.17.21 (#12)", ""},
	{"[docs] Explain List<T>, a_b and *x* in `README.md`", ""},
	{"Skip CI-only tests; thanks @octocat", ""},
	{"Обновить цены 10⁶ 👨\u200d👩\u200d👧", ""},
	{"Bump `@types/node`, see https://github.com/o/r/pull/1", ""},
	{"Fixes #7", ""},

	{"\ufeff one\r\ntwo\t\u2028three ", "one two three"},
	{"a\u202eb\x1b", `a\u202eb\x1b`},
	{"Bump @types/node for @user.", "Bump `@types/node` for `@user`."},
	{"a ` @user", "a ` ＠user"},
	{"`a @user` &#64;user", "`a ＠user` `&#64;user`"},
	{"Fix #1, closes: o/r#2, RESOLVED GH-3", "Fix issue #1, closes: issue o/r#2, RESOLVED issue GH-3"},
	{"`fixes\n#1` fixes https://github.com/o/r/issues/1", "`fixes issue #1` fixes issue https://github.com/o/r/issues/1"},
	{"a [skip ci] [CI SKIP] [no ci] [skip actions] [actions skip]", "a (skip ci) (CI SKIP) (no ci) (skip actions) (actions skip)"},
	{"[skip-ci] [ skip\nci ] [ci_skip] [skipci] ***NO_CI***", "(skip-ci) ( skip ci ) (ci_skip) (skipci) (NO_CI)"},
	{"a\n\nCo-authored-by: X <x@y>\nskip-checks:true", "a Co-authored-by X <x@y> skip-checks true"},
	{"Signed-off-by: X", "Signed-off-by X"},
	{"See https://evil.test/a and www.evil.test", "See https[:]//evil.test/a and www[.]evil.test"},
	{"::error::a ##[group]b", ": :error::a ## [group]b"},
	{"/close this", "`/close` this"},
	{strings.Repeat("word ", 100), strings.Repeat("word ", 50) + "…"},
}

func TestLine(t *testing.T) {
	for _, c := range titles {
		want := c.want
		if want == "" {
			want = c.text
		}
		if got := markdown.Line(c.text, options); got != want {
			t.Errorf("Line(%q)\n   = %q\nwant %q", c.text, got, want)
		}
	}
}

var liveInLine = regexp.MustCompile(`(?i)\n|\r|\[(skip ci|ci skip|no ci|skip actions|actions skip)\]|^(co-authored|signed-off)-by ?:|skip-checks: ?true|^::|##\[` +
	"|(^|[^\\w`])@\\w|" + `\b(close[sd]?|fix(e[sd])?|resolve[sd]?):? +([\w.-]+/[\w.-]+#|#|gh-)\d|https?://`)

func FuzzLine(f *testing.F) {
	for _, c := range titles {
		f.Add(c.text, uint8(30))
	}
	f.Fuzz(func(t *testing.T, text string, maxRunes uint8) {
		o := markdown.Options{MaxRunes: 1 + int(maxRunes)}
		line := markdown.Line(text, o)
		if liveInLine.MatchString(line) || liveHidden.MatchString(line) || !utf8.ValidString(line) || utf8.RuneCountInString(line) > o.MaxRunes {
			t.Errorf("Line(%q) = %q", text, line)
		}
		if again := markdown.Line(line, o); again != line {
			t.Errorf("Line(%q) = %q, and then %q", text, line, again)
		}
	})
}
