package policy

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
)

func TestWhichValidatorsReadTheChange(t *testing.T) {
	for argument, want := range map[string]bool{
		"{diff}": true, "FILE={diff}": true, "cat {staged:a b.json} | wc": true, "{base:a}": true, "{result}": true, "{proposals}": true,
		"{files}": false, "test": false, "echo ${diff}": false, "${base:-main}": false, "f({base: 1})": false,
	} {
		if got := (Validator{Command: Command{Run: Argv{"check", argument}}}).ReadsChange(); got != want {
			t.Errorf("%s: got %v", argument, got)
		}
	}
}

func TestMisspeltPlaceholderIsABadPolicy(t *testing.T) {
	for _, argument := range []string{
		"{stage:a.json}", "{Staged:a.json}", "{new:a.json}", "--old={head:a.json}", "{nope}", "{staged}", "{staged:}", "{diff:a}",
		"{staged:a.json", "{diff", "{staged: a.json}", "{stagd:a b.json}", "cat {dfif} | wc", "@{results}",
		"{staged:../a}", "{base:/etc/a}", "{base:.}", `{base:a\b}`,
	} {
		p := Policy{Validators: []Validator{{Command: Command{Name: "check", Run: Argv{"cat", argument}}}}}
		if err := p.CheckPlaceholders(); !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), `validator "check": {`) {
			t.Errorf("%s: got %v", argument, err)
		}
	}
	p := Policy{Setup: []Command{{Run: Argv{"cat", "{diff}"}}}}
	if err := p.CheckPlaceholders(); !errors.Is(err, ErrInvalid) {
		t.Errorf("{diff} in setup: got %v", err)
	}
}

func FuzzPlaceholders(f *testing.F) {
	f.Add("--base={base:a/../b.json},{diff} ${x} {dif")
	f.Fuzz(func(t *testing.T, argument string) {
		found, _ := Placeholders(argument)
		end := 0
		for _, p := range found {
			if p.Start < end || argument[p.Start] != '{' || argument[p.End-1] != '}' || p.Path != "" && !filepath.IsLocal(p.Path) {
				t.Fatalf("got %+v", p)
			}
			end = p.End
		}
	})
}
