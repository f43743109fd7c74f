package validator

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/policy"
)

func TestMisspeltPlaceholderIsABadPolicy(t *testing.T) {
	for _, argument := range []string{
		"{stage:a.json}", "{Staged:a.json}", "{new:a.json}", "--old={head:a.json}", "{nope}", "{staged}", "{staged:}", "{diff:a}",
		"{staged:a.json", "{diff", "{staged: a.json}", "{stagd:a b.json}", "cat {dfif} | wc", "@{results}",
		"{staged:../a}", "{base:/etc/a}", "{base:.}", `{base:a\b}`,
	} {
		p := policy.Policy{Validators: []policy.Validator{{Command: policy.Command{Name: "check", Run: policy.Argv{"cat", argument}}}}}
		if err := CheckPlaceholders(&p); !errors.Is(err, policy.ErrInvalid) || !strings.Contains(err.Error(), `validator "check": {`) {
			t.Errorf("%s: got %v", argument, err)
		}
	}
	p := policy.Policy{Setup: []policy.Command{{Run: policy.Argv{"cat", "{diff}"}}}}
	if err := CheckPlaceholders(&p); !errors.Is(err, policy.ErrInvalid) {
		t.Errorf("{diff} in setup: got %v", err)
	}
}

func FuzzPlaceholders(f *testing.F) {
	f.Add("--base={base:a/../b.json},{diff} ${x} {dif")
	f.Fuzz(func(t *testing.T, argument string) {
		if checkArguments(policy.Argv{argument}, false) != nil {
			return
		}
		end := 0
		for _, p := range policy.Placeholders(argument) {
			if p.Start < end || argument[p.Start] != '{' || argument[p.End-1] != '}' || p.Path != "" && !filepath.IsLocal(p.Path) {
				t.Fatalf("got %+v", p)
			}
			end = p.End
		}
	})
}
