package report

import (
	"os"
	"regexp"
	"slices"
	"testing"
)

func TestEveryRuleAndNoOtherTextIsKnown(t *testing.T) {
	source, err := os.ReadFile("finding.go")
	if err != nil {
		t.Fatal(err)
	}
	list, want := "@everyone,secret x", []Rule(nil)
	for _, match := range regexp.MustCompile(`Rule = "([a-z-]+)"`).FindAllStringSubmatch(string(source), -1) {
		list, want = list+", "+match[1], append(want, Rule(match[1]))
	}
	if got := KnownRules(list); len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
