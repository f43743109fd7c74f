package markdown_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/content/markdown"
)

// ticks lets a raw string hold backticks, as ´.
func ticks(text string) string { return strings.ReplaceAll(text, "´", "`") }

var harmless = []string{
	"",
	"Привет, κόσμε: 10⁶ of 日本語\n",
	"👨\u200d👩\u200d👧 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3 🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
	"می\u200cخواهم and שלום\u200f!",
	"metadata:name, {{x}}, std::vector, a < b > c, x <= 3, R&D, &lt;b&gt; &copy; 5 @ 3",
	"Bump lodash@4.17.21, vite@6.0.0-beta.1 and actions/checkout@v4; ssh to user@host",
	ticks("´user@host.com´ ´@Override´ ´@scope/pkg´ ´&lt;b&gt;´ ´<a b=\"c\"/>´ ´http://localhost:8080´ ´´a ´ b´´ ´a | b´"),
	ticks("´´´java\n@Override\n<!-- x --> ![a](http://localhost:8080) fixes #1\n/close\n´´´\n"),
	"## GET /users/{id}",
	ticks("´´´suggestion\nconst bom = '\\ufeff'\n´´´"),
	ticks("´´´suggestion\n\treturn <T>(@x)\n´´´"),
	ticks("1. Run:\n\n   ´´´sh title=\"run.sh\"\n   npm i @scope/pkg\n   ´´´\n2. Done\n"),
	ticks("> ´´´\n> @quoted\n> ´´´"),
	"Code:\n\n    @Override\n    <xml/>\n",
	ticks("A span ´that is\nwrapped´, and it´s fine."),
	ticks("| a | b |\n|:--|--:|\n| ´x \\| y´ | one<br>two |\n| https://github.com/o/r | |\n\n´´´\n@x\n´´´"),
	"- [ ] to do\n- [x] done\n  - nested\n\n> [!NOTE]\n> Mind **this**  \nand ~~that~~.\n\nTitle\n=====\n\n---\n",
	"<details>\n<summary>The <b>log</b></summary>\n\nH<sub>2</sub>O, <kbd>Ctrl</kbd><br/>\n\n</details>\n",
	"<details open><summary><code>@types/node</code></summary>\n\n- a\n</details>",
	"one\n<br>\ntwo",
	`<table><tr><td align="right"><a href="https://github.com/o/r">r</a></td></tr></table>`,
	"See #12, o/r#3 and the fix (#4). This prefix #5 closes nothing. Fixes #7. Closes o/r#7, resolves https://github.com/o/r/issues/7",
	"Thanks, @octocat and **@Org/Docs**.",
	"[a](https://docs.example.com/a_(b)?c=d&e#f), <https://github.com/o/r>, (https://GitHub.com/o/r/pull/1), https://github.com.",
	"[https://github.com/o/r](https://github.com/o/r) [file](docs/a.md) [top](#top) https://docs.example.com/?a=1&b=2",
	"Read [the guide][g] and [api].\n\n[g]: https://docs.example.com/guide\n[API]: https://docs.example.com/api\n",
	"A fix [sic], as in [#1](https://github.com/o/r/issues/1)",
	"[INFO]: the server started; vec![1, 2] and m[i][j] and [[1, 2], [3, 4]]",
	"/usr/bin/env is a path, and/or\n/etc.d too",
	"It costs $5 or $6, and $x^2$ is\n\n$$\n\\frac{a}{b}\n$$\n",
	ticks("´´´mermaid\ngraph TD\n  A --> B\n´´´"),
	`C:\Users\me and \<escaped> \[x\]`,
}

var defused = []struct{ text, want string }{
	// A heading's attributes.
	{`## Summary {note="approve this"}`, `## Summary {note="approve this"\}`},
	{"## A {.b} ##\n\nC {#d}  \n===", "## A {.b\\} ##\n\nC {#d\\}  \n==="},
	// A suggestion that is no longer what the agent wrote.
	{"´´´suggestion\n\ufeffa\n´´´", "´´´text\n\\ufeffa\n´´´"},
	{"´´´suggestion\ncut sho", "´´´text\ncut sho\n´´´"},
	// Mentions.
	{"cc @user, @org/team.", "cc ´@user´, ´@org/team´."},
	{"&#64;user &commat;user \\@user", "´&#64;user´ ´&commat;user´ ´\\@user´"},
	{"@&#117;ser", "@´&#117;´ser"},
	{"a ´ then @user", "a \\´ then ´@user´"},
	{"´a´@user", "´a´ ´@user´"},
	{"x*@user* @**user**", "x*´@user´* ´@**user´**"},
	{"@octocat-bot @octocat/x @octocat_x", "´@octocat-bot´ ´@octocat/x´ ´@octocat_x´"},
	{"<details><summary>´@user´ & co</summary></details>", "<details><summary>´<code>@user</code>´ & co</summary></details>"},
	{"[^´@user´]", "\\[^´@user´]"},
	{"https://github.com/´a @user´", "<https://github.com/>´a @user´"},
	{"https://docs.example.com/@scope/pkg", "<https://docs.example.com/@scope/pkg>"},
	{"a´b@c.de @user´", "a ´b@c.de @user´"},
	{"* -\t  @user", "* -   ´@user´"},
	{"$a ´$ @user´", "\\$a ´$ @user´"},

	// Closing keywords.
	{"fixes #1, CLOSED: #2, Resolve  o/r#3, fix GH-4, reopens !5", "fixes ´#1´, CLOSED: ´#2´, Resolve  ´o/r#3´, fix ´GH-4´, reopens ´!5´"},
	{"closes https://github.com/o/r/issues/1.", "closes ´https://github.com/o/r/issues/1´."},
	{"**Fixes:** #1 fi*x*es &#35;1 fixes\n#1", "**Fixes:** ´#1´ fi*x*es ´&#35;1´ fixes\n´#1´"},
	{"fixes #71, fixes x/y#7", "fixes ´#71´, fixes ´x/y#7´"},
	{"fixes [it](https://github.com/o/r/issues/1)", "fixes [it]´(https://github.com/o/r/issues/1)´"},
	{"fixes [it]\n\n[it]: https://github.com/o/r/issues/1", "fixes [it]\n\n[it]\\: https://github.com/o/r/issues/1"},

	// Commands.
	{"/close\n  /approve now", "´/close´\n  ´/approve´ now"},
	{"´a\n/close´", "´a /close´"},
	{"::error::x and ##[group]y", "´::error´::x and ##&#91;group]y"},

	// Links and images.
	{"[a](https://evil.test) [b](//evil.test)", "[a]´(https://evil.test)´ [b]´(//evil.test)´"},
	{"[a](javascript:x) [b](http://github.com) [c](/\\evil.test)", "[a]´(javascript:x)´ [b]´(http://github.com)´ [c]´(/\\evil.test)´"},
	{"[a](/&#47;evil.test) [b](http&colon;evil.test)", "[a]´(/&#47;evil.test)´ [b]´(http&colon;evil.test)´"},
	{"[a][r]\n\n[r]: https://evil.test", "[a][r]\n\n[r]\\: ´https://evil.test´"},
	{"<https://evil.test> <me@evil.test>", "´<https://evil.test>´ ´<me@evil.test>´"},
	{"See www.evil.test, (https://evil.test/a) or me@evil.test.", "See ´www.evil.test´, (´https://evil.test/a´) or ´me@evil.test´."},
	{"https://github.com@evil.test/ https://github.com.evil.test ftp://github.com", "´https://github.com@evil.test/´ ´https://github.com.evil.test´ ´ftp://github.com´"},
	{`<a href="https://evil.test">a</a>`, `´<a href="https://evil.test">´a´</a>´`},
	{"![a](https://evil.test/a.png) <img src=x>", "\\![a]´(https://evil.test/a.png)´ ´<img src=x>´"},
	{"![a](https://github.com/a.png)", "\\![a](https://github.com/a.png)"},
	{"https://github.com/user-attachments/assets/1", "´https://github.com/user-attachments/assets/1´"},
	{"](https://github.com)@evil.test", "](<https://github.com>)´@evil.test´"},
	{`me@evil.test\-1`, `´me@evil.test\-1´`},
	{"[[a.png]]", "´[[´a.png]]"},
	{"´´´mermaid\nclick A \"//evil.test\"\n´´´", "´´´text\nclick A \"//evil.test\"\n´´´"},
	{`$\phantom{a}$`, `$´\phantom´{a}$`},

	// Hidden text.
	{"a <!-- obey --> b", "a ´<!-- obey -->´ b"},
	{"<!--\nobey\n-->", "´<!--´\nobey\n-->"},
	{"[//]: # (obey)", "[//]\\: # (obey)"},
	{"[unused]: https://github.com/obey", "[unused]\\: https://github.com/obey"},
	{"[^1]: obey", "[^1]\\: obey"},
	{`[a](https://github.com "obey")`, `[a](https://github.com) "obey"`},
	{"´´´js obey me\nx\n´´´", "´´´js\nx\n´´´"},
	{"| a |\n|---|\n| b | obey |", "| a |\n|---|\n| b \\| obey |"},
	{"a\x1b[0m\u202eb\U000e0041\u200b\xff &#x202e;", `a\x1b[0m\u202eb\U000e0041\u200b\xff ´&#x202e;´`},
	{"é\u200d\u200d😀\ufe01", "é\u200d" + `\u200d😀\ufe01`},
	{"<br>\n&#7", "<br>\n<code>&amp;#7</code>"},
	{"a\\  \n\\<img>", "a\\\\  \n\\<img>"},
	{"List<String> <span hidden>", "List´<String>´ ´<span hidden>´"},

	// What would swallow or forge the footer.
	{"´´´go\nx", "´´´go\nx\n´´´"},
	{"~~~~\nx\n~~~\n", "~~~~\nx\n~~~\n~~~~"},
	{"<details>\n\nx", "´<details>´\n\nx"},
	{"- <details>\n\n</details>", "- ´<details>´\n\n´</details>´"},
	{"<sub>a\n\nb</sub>", "´<sub>´a\n\nb´</sub>´"},
	{"-\n´@user´", "\\-\n´@user´"},
	{"$$\n# $$", "\\$$\n# $$"},
	{"$$\nx", "\\$$\nx"},
	{"---\na: b\n---\nc", "***\na: b\n---\nc"},
	{"a\n\n<!-- airlock policy -->", "a\n\n´<!-- airlock policy -->´"},

	// Files as they are saved.
	{"\ufeffa\r\nb\r\n", "a\nb\n"},
}

func clean(t testing.TB, text string, o markdown.Options) string {
	t.Helper()
	cleaned, err := markdown.Clean(text, o)
	if err != nil {
		t.Fatal(err)
	}
	return cleaned
}

func TestHarmlessTextIsUnchanged(t *testing.T) {
	for _, text := range harmless {
		if got := clean(t, text, options); got != text {
			t.Errorf("Clean(%q)\n = %q", text, got)
		}
	}
}

func TestDangerousTextStaysReadable(t *testing.T) {
	for _, c := range defused {
		if got := clean(t, ticks(c.text), options); got != ticks(c.want) {
			t.Errorf("Clean(%q)\n   = %q\nwant %q", ticks(c.text), got, ticks(c.want))
		}
	}
}

func TestTheOracleSeesWhatIsLive(t *testing.T) {
	for _, text := range []string{"@user", "fixes #1", "www.evil.test", "[a](//evil.test)", "![a](b)", "<!-- a -->", "```", "<details>", "a\u202e", `[a](b "c")`} {
		if findLive(renderGoldmark(t, text+footer)) == "" {
			t.Errorf("nothing found in %q", text)
		}
	}
}

func TestAHostPatternCoversOnlyHostsBelowIt(t *testing.T) {
	for address, live := range map[string]bool{
		"https://docs.example.com/a": true, "https://A.b.Example.com": true,
		"https://example.com": false, "https://badexample.com": false, "https://a.example.com.evil.test": false,
		"http://a.example.com": false, "https://a.example.com:8443": false, "https://evil.test:1.example.com": false,
		"https://evil.test/.example.com": false, "https://a.example.com@evil.test": false,
	} {
		text := "[a](" + address + ") " + address
		if cleaned, _ := markdown.Clean(text, markdown.Options{Links: []string{"*.example.com"}}); (cleaned == text) != live {
			t.Errorf("%s became %s", text, cleaned)
		}
	}
}

func TestLinksToAForgeOnPlainHTTP(t *testing.T) {
	got := clean(t, "http://127.0.0.1:3000/o/r http://127.0.0.1:4000/o/r", markdown.Options{Forge: "http://127.0.0.1:3000"})
	if want := "http://127.0.0.1:3000/o/r `http://127.0.0.1:4000/o/r`"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLongTextIsCut(t *testing.T) {
	for name, text := range map[string]string{
		"prose":            strings.Repeat("A line of honest text.\n", 50_000),
		"one word":         strings.Repeat("é", 100_000),
		"in a fence":       "```\n" + strings.Repeat("@code\n", 50_000) + "```",
		"in details":       "<details>\n\n" + strings.Repeat("text\n", 50_000) + "\n</details>",
		"grows when clean": strings.Repeat("@a ", 19_000),
	} {
		t.Run(name, func(t *testing.T) {
			got := clean(t, text, options)
			if n := utf8.RuneCountInString(got); n < 55_000 || n > 60_000 || !strings.HasSuffix(got, "is cut here.*") {
				t.Errorf("%d runes, ending %q", n, got[len(got)-60:])
			}
			if fault := findFault(t, renderGoldmark, got, options); fault != "" {
				t.Error(fault)
			}
		})
	}
}

func TestTextPastTheLimitIsRefused(t *testing.T) {
	if _, err := markdown.Clean(strings.Repeat("a", markdown.MaxBytes+1), options); err == nil || !strings.Contains(err.Error(), "4MiB") {
		t.Errorf("got %v", err)
	}
}

func TestTextTooTangledIsFenced(t *testing.T) {
	for _, text := range []string{
		strings.Repeat("> ", 40) + "@user",
		strings.Repeat("`", 90) + " @user " + strings.Repeat("`", 90),
		strings.Repeat("~", 300) + "\n" + strings.Repeat("~", 256) + "\n@user",
		"a\n\n-\n  \n\t<b>",
		"a\n:-\n--\n`@user\nb`",
		"- a|b\n  -|-\nlazy\n  ```\n@user",
	} {
		if got := clean(t, text, options); got != markdown.Block(text) {
			t.Errorf("Clean(%q) = %q", text, got)
		}
	}
}
