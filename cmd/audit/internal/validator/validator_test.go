package validator

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/content/secrets"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

func TestEveryValidatorRunsAndNoShellReadsItsArguments(t *testing.T) {
	findings, err := Run(t.Context(), validators(acting("args", "$HOME; *", "", "a b"), acting("pass"), acting("args", "third")), newJob(t))
	if err != nil || len(findings) != 2 || findings[1].Excerpt != "third" {
		t.Fatalf("got %+v, %v", findings, err)
	}
	want := report.Finding{
		Rule: report.Validator, Severity: report.Error, Message: `validator "check" failed (exit status 3)`,
		Hint: "fix what it reports", Excerpt: "$HOME; *\n\na b",
	}
	if got := findings[0]; got != want {
		t.Errorf("got %+v", got)
	}
}

func TestMissingProgramCouldNotFinish(t *testing.T) {
	for program, want := range map[string]string{"airlock-has-no-such-program": "is not in PATH", "scripts/absent": "scripts/absent"} {
		findings, err := Run(t.Context(), validators(acting("args"), command(program), acting("args")), newJob(t))
		if len(findings) != 1 || err == nil || errors.Is(err, policy.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %+v, %v", program, findings, err)
		}
	}
}

func TestOneValidatorCannotAlterWhatTheNextIsGiven(t *testing.T) {
	job := newJob(t)
	job.Result = []byte("{}")
	given := []string{"{result}", "{files}", "$HOME/.npmrc", "$TMPDIR/note"}
	got := heard(t, job, acting(append([]string{"write"}, given...)...), acting(append([]string{"cat"}, given...)...))
	if want := "<{}><><absent><absent>"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSetupLeavesItsWorkToValidators(t *testing.T) {
	job := newJob(t)
	if err := Setup(t.Context(), []policy.Command{acting("write", "node_modules/a"), acting("write", "$HOME/go/bin/tool")}, job); err != nil {
		t.Fatal(err)
	}
	got := heard(t, job, acting("write", "$HOME/note"), acting("cat", "node_modules/a", "$HOME/go/bin/tool", "$HOME/note"))
	if want := "<written><written><absent>"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSetupStopsAtItsFirstFailure(t *testing.T) {
	job := newJob(t)
	job.Secrets = secrets.NewRegister("a private value")
	err := Setup(t.Context(), []policy.Command{acting("args", "no lockfile: a private value"), acting("write", "ran")}, job)
	if want := "setup command \"check\" failed (exit status 3), so no validator ran\nno lockfile: " + secrets.Mask; err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(filepath.Join(job.Dir, "ran")); err == nil {
		t.Error("the second command ran")
	}
}

func TestForgeTokenIsWithheldUnderAnyName(t *testing.T) {
	job, c := newJob(t), acting("pass")
	job.Environ = append(job.Environ, "GITHUB_TOKEN=a private value", "FORGE_AUTH=a private value")
	c.Env = []policy.EnvName{"FORGE_AUTH"}
	if _, err := Run(t.Context(), validators(c), job); !errors.Is(err, policy.ErrInvalid) || strings.Contains(err.Error(), "private") {
		t.Errorf("got %v", err)
	}
}
