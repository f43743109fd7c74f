package cli

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/airlock/airlock/internal/report"
)

var hostile = []string{
	"::set-output name=a::b", "x\n::add-mask::y", "x\r::error::y", "\u00a0 ::stop-commands::x", "a ##[error]b",
	"\x1b[2Jclear", "\u202eevil", "\u009b31m", "a\u2028::b", "x\n_GitHubActionsFileCommandDelimeter_\nsecond=1",
}

func printer(files string) (*Printer, *bytes.Buffer, *bytes.Buffer) {
	var stdout, stderr bytes.Buffer
	redact := strings.NewReplacer(`pass"word`, "***").Replace
	getenv := func(name string) string { return filepath.Join(files, name) }
	return &Printer{Stdout: &stdout, Stderr: &stderr, Redact: redact, Actions: NewActions(&stderr, getenv, redact)}, &stdout, &stderr
}

func reportOf(text string) report.Report {
	r := report.Report{Files: []report.File{{Path: text, Status: "add"}}}
	r.Add(report.Finding{Rule: report.NotAllowed, Severity: report.Error, Path: text, Line: 2, Message: text, Hint: text, Excerpt: text})
	return r
}

func TestAgentTextNeverBecomesACommand(t *testing.T) {
	command := regexp.MustCompile(`(?m)^[\s\pZ]*::|##\[|[\r\x1b\x{9b}\x{202e}\x{2028}]`)
	ours := regexp.MustCompile(`(?m)^::error (file=[^:,\n]*,line=2,)?title=Airlock%3A [a-z-]+::`)
	for _, text := range hostile {
		p, stdout, stderr := printer(t.TempDir())
		err := errors.Join(
			p.Report(reportOf(text), Text), p.Report(reportOf(text), JSON), p.Text(text+"\n"), p.JSON(text))
		if err != nil {
			t.Fatal(err)
		}
		p.Actions.Annotate(reportOf(text).Findings)
		p.Fail("audit", errors.New(text))
		if got := len(ours.FindAllString(stderr.String(), -1)); got != 4 {
			t.Errorf("%q: %d annotations, want 4:\n%s", text, got, stderr)
		}
		if log := stdout.String() + ours.ReplaceAllString(stderr.String(), "annotation "); command.MatchString(log) {
			t.Errorf("%q: live %q in\n%s", text, command.FindString(log), log)
		}
	}
}

func TestJSONKeepsEveryStringWhole(t *testing.T) {
	for _, text := range append(hostile, "é → 中 \U000e0041", `\##[`) {
		p, stdout, _ := printer(t.TempDir())
		var got report.Report
		if err := errors.Join(p.Report(reportOf(text), JSON), json.Unmarshal(stdout.Bytes(), &got)); err != nil {
			t.Fatal(err)
		}
		if got.Files[0].Path != text || got.Findings[0].Message != text {
			t.Errorf("%q came back as %q", text, got.Files[0].Path)
		}
	}
}

func TestAValueCannotSetASecondOutput(t *testing.T) {
	for _, text := range hostile {
		dir := t.TempDir()
		p, _, _ := printer(dir)
		if err := p.Actions.Outputs(map[string]string{"name": text}); err != nil {
			t.Fatal(err)
		}
		if written, _ := os.ReadFile(filepath.Join(dir, "GITHUB_OUTPUT")); bytes.Count(written, []byte("\n")) != 3 {
			t.Errorf("%q wrote\n%s", text, written)
		}
	}
}

func TestEveryRenderingIsRedacted(t *testing.T) {
	const secret = `pass"word`
	dir := t.TempDir()
	p, stdout, stderr := printer(dir)
	err := errors.Join(
		p.Report(reportOf(secret), Text), p.Report(reportOf(secret), JSON), p.Text(secret), p.JSON([]string{secret}),
		p.Actions.Summary(secret))
	if err != nil {
		t.Fatal(err)
	}
	p.Fail("audit", errors.New(secret))
	summary, _ := os.ReadFile(filepath.Join(dir, "GITHUB_STEP_SUMMARY"))
	if all := stdout.String() + stderr.String() + string(summary); strings.Contains(all, "word") {
		t.Errorf("the secret is in\n%s", all)
	}
}

func TestALongSummaryIsCutRatherThanDropped(t *testing.T) {
	dir := t.TempDir()
	p, _, _ := printer(dir)
	if err := p.Actions.Summary(strings.Repeat("a line\n", 200_000)); err != nil {
		t.Fatal(err)
	}
	if written, _ := os.ReadFile(filepath.Join(dir, "GITHUB_STEP_SUMMARY")); len(written) > 1<<20 || !bytes.Contains(written, []byte("does not fit")) {
		t.Errorf("wrote %d bytes", len(written))
	}
}

func TestAnUnwritableRunnerFileIsAnError(t *testing.T) {
	p, _, _ := printer(filepath.Join(t.TempDir(), "absent"))
	if err := p.Actions.Outputs(map[string]string{"a": "b"}); err == nil {
		t.Error("no error")
	}
}
