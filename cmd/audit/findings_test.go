package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/cli"
	"github.com/airlock/airlock/internal/report"
)

func TestFindingsAreRedactedAndNeverACommand(t *testing.T) {
	const text = "pass[\"word x\n::add-mask::y\r::error::y a ##[error]b \x1b[2J \u202e \u009b \u2028::b"
	live := regexp.MustCompile(`(?m)word|^[\s\pZ]*::|##\[|[\r\x1b\x{9b}\x{202e}\x{2028}]`)
	finding := report.Finding{Rule: report.Workflow, Severity: report.Error, Path: text, Message: text, Hint: text, Excerpt: text}
	for _, format := range []cli.Format{cli.Text, cli.JSON, sarifFormat} {
		var log strings.Builder
		out := &cli.Printer{Stdout: &log, Redact: strings.NewReplacer(`pass["word`, "***").Replace}
		if err := printFindings(out, []report.Finding{finding}, format); err != nil {
			t.Fatal(err)
		}
		if live.MatchString(log.String()) || !strings.Contains(log.String(), "add-mask") {
			t.Errorf("%s: %q in\n%s", format, live.FindString(log.String()), &log)
		}
	}
}
