package workflow

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

func numbered(format string, count int) string {
	var out strings.Builder
	for i := range count {
		out.WriteString(strings.ReplaceAll(strings.ReplaceAll(format, "<n>", fmt.Sprint(i)), "<next>", fmt.Sprint(i+1)))
	}
	return out.String()
}

func allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestInputPastALimitIsRefusedCheaply(t *testing.T) {
	big := strings.Repeat("a", 200_000)
	for name, c := range map[string]struct{ workflow, reason string }{
		"size":             {nightly + strings.Repeat("#\n", MaxBytes), "larger than 1 MiB"},
		"alias bomb":       {"a0: &a0 [x]\n" + numbered("a<next>: &a<next> [*a<n>, *a<n>, *a<n>]\n", 40) + nightly, "aliases"},
		"merge bomb":       {"a0: &a0 {x: y}\n" + numbered("a<next>: &a<next> {<<: [*a<n>, *a<n>]}\n", 30) + nightly, "aliases"},
		"long aliases":     {"a: &a " + big + "\nb: [" + strings.Repeat("*a, ", 1000) + "]\n" + nightly, "aliases"},
		"long variables":   {edit(withFlag(strings.Repeat(`--x "$A" `, 1000)), "TZ: UTC", "A: "+big), "variables"},
		"long JSON names":  {withGemini(`{"` + big + `": [` + strings.Repeat("1,", 1000) + "1]}"), "larger"},
		"flow nesting":     {"a: " + strings.Repeat("[", 500_000), "depth"},
		"block nesting":    {strings.Repeat("- ", 400_000), "depth"},
		"alias nesting":    {"a0: &a0 [x]\n" + numbered("a<next>: &a<next> [*a<n>]\n", 100), "levels deep"},
		"subshell nesting": {withScript(strings.Repeat("( ", 400_000)), "nests too deeply"},
		"command nesting":  {withScript(strings.Repeat("$(", 400_000)), "nests too deeply"},
		"pipeline":         {withScript(strings.Repeat("a|", 10_000) + "a"), "nests too deeply"},
		"eval nesting":     {withScript(strings.Repeat("eval ", 100)), "nests too deeply"},
		"permissions":      {with("contents: read", "{"+numbered("a<n>: write, ", 100)+"}"), "more scopes"},
	} {
		var result Result
		cost := allocated(func() { result = lint(t, nil, c.workflow) })
		if len(result.Findings) != 1 || result.Findings[0].Rule != InvalidWorkflow || !strings.Contains(result.Findings[0].Message, c.reason) || cost > 128<<20 {
			t.Errorf("%s: %d MiB allocated:%.500s", name, cost>>20, describe(result.Findings))
		}
	}
}

// growing holds workflows whose size follows n.
var growing = map[string]func(n int) string{
	"jobs":        func(n int) string { return nightly + numbered("  j<n>: {steps: [{run: claude -p hi}]}\n", n) },
	"steps":       func(n int) string { return nightly + numbered("      - {run: 'codex exec ${{ inputs.a<n> }}'}\n", n) },
	"commands":    func(n int) string { return withCommand(numbered("claude -p 'say <n>' --max-turns 5\n", n)) },
	"flags":       func(n int) string { return withFlag(numbered("--allowedTools 'Edit(a<n>)' ", n)) },
	"tools":       func(n int) string { return withTool(numbered("Bash(git <n>),", n)) },
	"settings":    func(n int) string { return withGemini("{" + numbered(`"a<n>": [1, "b"], `, n) + `"z": 1}`) },
	"expressions": func(n int) string { return with("Cite", numbered("${{ secrets.A<n> }} ", n)) },
	"brackets":    func(n int) string { return withScript("echo ${{ " + strings.Repeat("(inputs[", n) + " }}") },
	"variables": func(n int) string {
		return edit(withScript("${{ env.A0 }}"), "  TZ: UTC\n", numbered("  A<n>: ${{ env.A<next> }}\n", n))
	},
	"filters": func(n int) string { return edit(ordinary, "main,", numbered("b<n>, ", n)) },
}

func judgeBothWays(t testing.TB, workflow string) {
	p := parsePolicy(t, policyText)
	if findings := lint(t, p, workflow).Findings; len(findings) > 0 && findings[0].Rule == InvalidWorkflow {
		t.Fatal(describe(findings))
	}
	if findings, _ := CheckChange(p, nightlyPath, []byte(workflow), []byte(workflow+"# more\n"), named); len(findings) > 0 {
		t.Fatalf("%.500s", describe(findings))
	}
}

func TestCostIsLinear(t *testing.T) {
	for name, build := range growing {
		small, large := build(100), build(1000)
		if a, b := allocated(func() { judgeBothWays(t, small) }), allocated(func() { judgeBothWays(t, large) }); b > 15*a {
			t.Errorf("%s: ten times the input allocates %d times as much", name, b/a)
		}
	}
}

func BenchmarkJudge(b *testing.B) {
	for name, build := range growing {
		for _, n := range []int{1000, 10_000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for workflow := build(n); b.Loop(); {
					judgeBothWays(b, workflow)
				}
			})
		}
	}
}

func FuzzCheckChange(f *testing.F) {
	p := parsePolicy(f, policyText)
	f.Add(`--allowedTools "Bash(date),Edit(./a/{b,c})" # d`, `claude -p "a $B" <<E`, `{"tools": {"core": ["a\"", "${{ b }}"]}, "c": ${{ d }}}`)
	f.Add(`${{ a['b'].*[0] == 'c''' }} --settings '{}'`, "bash -c 'codex exec `a`' > $(b)", `[`)
	f.Fuzz(func(t *testing.T, flags, script, settings string) {
		for _, workflow := range []string{withFlag(flags), withCommand(script), withGemini(settings), flags} {
			result := lint(t, p, workflow)
			if _, improved := CheckChange(p, nightlyPath, []byte(nightly), []byte(workflow), named); improved && len(result.Findings) > 0 {
				t.Errorf("an improvement broke a rule:%s", describe(result.Findings))
			}
			valid := len(result.Findings) == 0 || result.Findings[0].Rule != InvalidWorkflow
			if findings, _ := CheckChange(p, nightlyPath, []byte(workflow), []byte(workflow), named); valid != (len(findings) == 0) {
				t.Errorf("against itself:%s", describe(findings))
			}
		}
	})
}
