package workflow

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/airlock/airlock/internal/testrig/sample"
)

// mutants calls try with each workflow that differs from the document in one node.
func mutants(n *yaml.Node, place string, try func(name string)) {
	attempt := func(name string, mutate func()) {
		saved := *n
		n.Content = slices.Clone(n.Content)
		mutate()
		try(place + ": " + name)
		*n = saved
	}
	text := func(value string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: value} }
	replace := func(name string, other *yaml.Node) { attempt(name, func() { *n = *other }) }
	replace("null", &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Value: "null"})
	replace("list", &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{text("x")}})
	replace("mapping", &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{text("x"), text("y")}})
	replace("other text", text("other text"))
	replace("a choice", text("us"))

	switch n.Kind {
	case yaml.ScalarNode:
		replace("longer", text(n.Value+" more"))
		replace("expression", text(n.Value+" ${{ github.actor }}"))
		if number, err := strconv.Atoi(n.Value); err == nil {
			for name, value := range map[string]int{"half": number / 2, "double": 2 * number, "over double": 2*number + 1, "zero": 0, "negative": -number} {
				replace(name, text(strconv.Itoa(value)))
			}
		}
	case yaml.SequenceNode:
		for i, item := range n.Content {
			attempt(fmt.Sprint("remove ", i), func() { n.Content = slices.Delete(n.Content, i, i+1) })
			attempt(fmt.Sprint("repeat ", i), func() { n.Content = slices.Insert(n.Content, i, item) })
			if i > 0 {
				attempt(fmt.Sprint("swap ", i), func() { n.Content[i], n.Content[i-1] = n.Content[i-1], n.Content[i] })
			}
			mutants(item, fmt.Sprintf("%s[%d]", place, i), try)
		}
	default:
		for _, key := range []string{"unknown", "if", "env", "permissions", "timeout-minutes", "prompt", "default", "settings", "allowed_tools", "max_turns"} {
			attempt("add "+key, func() { n.Content = append(n.Content, text(key), text("5")) })
		}
		for i := 0; i < len(n.Content); i += 2 {
			key := n.Content[i].Value
			attempt("remove "+key, func() { n.Content = slices.Delete(n.Content, i, i+2) })
			attempt("rename "+key, func() { n.Content[i] = text(key + "2") })
			attempt("respell "+key, func() { n.Content[i] = text(strings.ToUpper(key[:1]) + strings.ToLower(key[1:])) })
			mutants(n.Content[i+1], strings.TrimPrefix(place+"."+key, "."), try)
		}
	}
}

func TestOnlyTheAllowedMutationsOfEachNodeAreAccepted(t *testing.T) {
	want := []string{
		"jobs.agent.steps[0]: add timeout-minutes",
		"jobs.agent.steps[1]: add timeout-minutes",
		"jobs.agent.steps[2].timeout-minutes: double",
		"jobs.agent.steps[2].timeout-minutes: half",
		"jobs.agent.steps[2].with.prompt: a choice",
		"jobs.agent.steps[2].with.prompt: longer",
		"jobs.agent.steps[2].with.prompt: other text",
		"jobs.agent.steps[3]: add timeout-minutes",
		"jobs.agent.timeout-minutes: double",
		"jobs.agent.timeout-minutes: half",
		"jobs.publish.steps[0]: add timeout-minutes",
		"jobs.publish.timeout-minutes: double",
		"jobs.publish.timeout-minutes: half",
		"on.workflow_dispatch.inputs.products.default: double",
		"on.workflow_dispatch.inputs.products.default: half",
		"on.workflow_dispatch.inputs.region.default: a choice",
		"on.workflow_dispatch.inputs.region.options[1]: a choice", // which it was already
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(sample.Nightly), &document); err != nil {
		t.Fatal(err)
	}
	p := sample.Policy(t, sample.PolicyText)
	var accepted []string
	tried := 0
	mutants(document.Content[0], "", func(name string) {
		mutant, err := yaml.Marshal(&document)
		if err != nil {
			t.Fatal(name, err)
		}
		tried++
		if findings := CheckChange(p, sample.Path, []byte(sample.Nightly), mutant, sample.Named, nil); len(findings) == 0 {
			accepted = append(accepted, name)
		}
	})
	if slices.Sort(accepted); !slices.Equal(accepted, want) {
		t.Errorf("accepted:\n%s", strings.Join(accepted, "\n"))
	}
	t.Logf("%d mutants, %d accepted", tried, len(accepted))
}

// The arguments are one node, so they get mutants of their own: each byte is
// removed, and each has one of the shell's special characters put before it.
func TestOnlyTheAllowedMutationsOfEachByteOfTheArgumentsAreAccepted(t *testing.T) {
	const arguments = `-p "Do it" --model big --max-turns 44 --allowedTools "Read,Bash(audit)" --disallowedTools Task`
	span := func(text string) [2]int {
		return [2]int{strings.Index(arguments, text), strings.Index(arguments, text) + len(text)}
	}
	within := func(at int, text string) bool { return span(text)[0] <= at && at <= span(text)[1] }
	p := sample.Policy(t, sample.PolicyText)
	before := sample.WithCommand("claude " + arguments)
	for at := range len(arguments) {
		for _, inserted := range []string{"", `"`, "'", ";", "`", "$x", `\`, "#", "*", ">", "\n", "x"} {
			mutant := arguments[:at] + inserted + arguments[at:]
			if inserted == "" {
				mutant = arguments[:at] + arguments[at+1:]
			}
			wording := within(at, "Do it") && !strings.ContainsAny(inserted, "\"`$\\") && strings.Count(mutant, `"`) == 4 && !strings.Contains(mutant, "Doit")
			smaller := inserted == "" && arguments[at] == '4'
			findings := CheckChange(p, sample.Path, []byte(before), []byte(sample.WithCommand("claude "+mutant)), sample.Named, nil)
			// A line break at the edge of a tool only parts it from the next.
			if spacing := inserted == "\n" && within(at, "Read,Bash(audit)") && strings.ContainsAny(arguments[at-1:at+1], `",`); (len(findings) == 0) != (wording || smaller || spacing) {
				t.Errorf("%q:%s", mutant, sample.Describe(findings))
			}
		}
	}
}
