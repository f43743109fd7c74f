package workflowlint

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/content/actions"
	"github.com/airlock/airlock/internal/diffguard/workflow"
	"github.com/airlock/airlock/internal/testrig/sample"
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
	for name, c := range map[string]struct{ text, reason string }{
		"size":             {sample.Nightly + strings.Repeat("#\n", actions.MaxBytes), "larger than 1 MiB"},
		"alias bomb":       {"a0: &a0 [x]\n" + numbered("a<next>: &a<next> [*a<n>, *a<n>, *a<n>]\n", 40) + sample.Nightly, "aliases"},
		"merge bomb":       {"a0: &a0 {x: y}\n" + numbered("a<next>: &a<next> {<<: [*a<n>, *a<n>]}\n", 30) + sample.Nightly, "aliases"},
		"long aliases":     {"a: &a " + big + "\nb: [" + strings.Repeat("*a, ", 1000) + "]\n" + sample.Nightly, "aliases"},
		"long variables":   {sample.Edit(sample.WithFlag(strings.Repeat(`--x "$A" `, 1000)), "TZ: UTC", "A: "+big), "variables"},
		"long JSON names":  {sample.WithGemini(`{"` + big + `": [` + strings.Repeat("1,", 1000) + "1]}"), "larger"},
		"flow nesting":     {"a: " + strings.Repeat("[", 500_000), "levels deep"},
		"block nesting":    {strings.Repeat("- ", 400_000), "levels deep"},
		"alias nesting":    {"a0: &a0 [x]\n" + numbered("a<next>: &a<next> [*a<n>]\n", 100), "levels deep"},
		"subshell nesting": {sample.WithScript(strings.Repeat("( ", 400_000)), "nests too deeply"},
		"command nesting":  {sample.WithScript(strings.Repeat("$(", 400_000)), "nests too deeply"},
		"pipeline":         {sample.WithScript(strings.Repeat("a|", 10_000) + "a"), "nests too deeply"},
		"eval nesting":     {sample.WithScript(strings.Repeat("eval ", 100)), "nests too deeply"},
		"permissions":      {sample.With("contents: read", "{"+numbered("a<n>: write, ", 100)+"}"), "more scopes"},
	} {
		var result Result
		cost := allocated(func() { result = lint(t, nil, c.text) })
		if len(result.Findings) != 1 || result.Findings[0].Rule != invalidWorkflow || !strings.Contains(result.Findings[0].Message, c.reason) || cost > 128<<20 {
			t.Errorf("%s: %d MiB allocated:%.500s", name, cost>>20, sample.Describe(result.Findings))
		}
	}
}

// growing holds workflows whose size follows n.
var growing = map[string]func(n int) string{
	"jobs": func(n int) string { return sample.Nightly + numbered("  j<n>: {steps: [{run: claude -p hi}]}\n", n) },
	"steps": func(n int) string {
		return sample.Nightly + numbered("      - {run: 'codex exec ${{ inputs.a<n> }}'}\n", n)
	},
	"commands":    func(n int) string { return sample.WithCommand(numbered("claude -p 'say <n>' --max-turns 5\n", n)) },
	"flags":       func(n int) string { return sample.WithFlag(numbered("--allowedTools 'Edit(a<n>)' ", n)) },
	"tools":       func(n int) string { return sample.WithTool(numbered("Bash(git <n>),", n)) },
	"settings":    func(n int) string { return sample.WithGemini("{" + numbered(`"a<n>": [1, "b"], `, n) + `"z": 1}`) },
	"expressions": func(n int) string { return sample.With("Cite", numbered("${{ secrets.A<n> }} ", n)) },
	"brackets":    func(n int) string { return sample.WithScript("echo ${{ " + strings.Repeat("(inputs[", n) + " }}") },
	"variables": func(n int) string {
		return sample.Edit(sample.WithScript("${{ env.A0 }}"), "  TZ: UTC\n", numbered("  A<n>: ${{ env.A<next> }}\n", n))
	},
	"filters": func(n int) string { return sample.Edit(sample.Ordinary, "main,", numbered("b<n>, ", n)) },
}

func judgeBothWays(t testing.TB, text string) {
	p := sample.Policy(t, sample.PolicyText)
	if findings := lint(t, p, text).Findings; len(findings) > 0 && findings[0].Rule == invalidWorkflow {
		t.Fatal(sample.Describe(findings))
	}
	if findings := workflow.CheckChange(p, sample.Path, []byte(text), []byte(text+"# more\n"), sample.Named, nil); len(findings) > 0 {
		t.Fatalf("%.500s", sample.Describe(findings))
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
				for text := build(n); b.Loop(); {
					judgeBothWays(b, text)
				}
			})
		}
	}
}

func FuzzCheckChange(f *testing.F) {
	p := sample.Policy(f, sample.PolicyText)
	f.Add(`--allowedTools "Bash(date),Edit(./a/{b,c})" # d`, `claude -p "a $B" <<E`, `{"tools": {"core": ["a\"", "${{ b }}"]}, "c": ${{ d }}}`)
	f.Add(`${{ a['b'].*[0] == 'c''' }} --settings '{}'`, "bash -c 'codex exec `a`' > $(b)", `[`)
	f.Fuzz(func(t *testing.T, flags, script, settings string) {
		for _, text := range []string{sample.WithFlag(flags), sample.WithCommand(script), sample.WithGemini(settings), flags} {
			result := lint(t, p, text)
			if refusals := workflow.CheckChange(p, sample.Path, []byte(sample.Nightly), []byte(text), sample.Named, nil); len(refusals) == 0 && len(result.Findings) > 0 {
				t.Errorf("an improvement broke a rule:%s", sample.Describe(result.Findings))
			}
			valid := len(result.Findings) == 0 || result.Findings[0].Rule != invalidWorkflow
			if findings := workflow.CheckChange(p, sample.Path, []byte(text), []byte(text), sample.Named, nil); valid != (len(findings) == 0) {
				t.Errorf("against itself:%s", sample.Describe(findings))
			}
		}
	})
}
