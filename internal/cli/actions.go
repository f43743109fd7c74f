package cli

import (
	"crypto/rand"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sethvargo/go-githubactions"

	"github.com/airlock/airlock/internal/report"
)

const (
	maxAnnotations  = 10      // of one severity, in one step; the runner drops the rest
	maxSummaryBytes = 1 << 20 // beyond this the runner drops the whole summary
)

// Actions writes to the GitHub Actions runner. Its methods do nothing on nil.
type Actions struct {
	action *githubactions.Action
	redact func(string) string
}

// NewActions sends workflow commands to log, which should be standard error:
// the runner reads both streams, and standard output may carry JSON.
func NewActions(log io.Writer, getenv func(string) string, redact func(string) string) *Actions {
	return &Actions{githubactions.New(githubactions.WithWriter(log), githubactions.WithGetenv(getenv)), redact}
}

// Annotate marks the run with findings, which it redacts.
func (a *Actions) Annotate(findings []report.Finding) {
	if a == nil {
		return
	}
	shown := map[report.Severity]int{}
	for _, f := range (report.Report{Findings: findings}).Redacted(a.redact).Findings {
		if shown[f.Severity]++; shown[f.Severity] > maxAnnotations {
			continue
		}
		fields := map[string]string{"title": "Airlock: " + string(f.Rule)}
		if f.Path != "" {
			fields["file"] = report.Inert(report.Visible(f.Path))
		}
		if f.Line > 0 {
			fields["line"] = strconv.Itoa(f.Line)
		}
		annotation := a.action.WithFieldsMap(fields)
		switch message := report.Inert(f.Advice()); {
		case f.Severity == report.Error:
			annotation.Errorf("%s", message)
		case f.Rule == report.Delivery: // something that the policy asked for did not happen
			annotation.Warningf("%s", message)
		default:
			annotation.Noticef("%s", message)
		}
	}
}

// Outputs sets step outputs. Each value is made one line, because the
// library's delimiter is fixed and a second line could set a second output.
func (a *Actions) Outputs(outputs map[string]string) error {
	return a.toFile("GITHUB_OUTPUT", func() {
		for _, name := range slices.Sorted(maps.Keys(outputs)) {
			a.action.SetOutput(name, report.Visible(outputs[name]))
		}
	})
}

// TextOutput sets a step output of many lines. No text can guess its delimiter, and so set a second one.
func (a *Actions) TextOutput(name, text string) error {
	return a.toFile("GITHUB_OUTPUT", func() {
		delimiter := rand.Text()
		a.action.IssueFileCommand(&githubactions.Command{Name: "output", Message: name + "<<" + delimiter + "\n" + text + "\n" + delimiter})
	})
}

// Summary adds Markdown, which must be inert already, to the step's summary.
func (a *Actions) Summary(markdown string) error {
	return a.toFile("GITHUB_STEP_SUMMARY", func() {
		const note = "\n\nThe rest does not fit in a step summary."
		if markdown = a.redact(markdown); len(markdown) >= maxSummaryBytes {
			fits := markdown[:maxSummaryBytes-len(note)-2]
			markdown = fits[:max(strings.LastIndexByte(fits, '\n'), 0)] + note
		}
		a.action.AddStepSummary(markdown)
	})
}

// toFile runs a file command, in which the library reports failure by panicking.
func (a *Actions) toFile(variable string, command func()) (err error) {
	if a == nil || a.action.Getenv(variable) == "" {
		return nil
	}
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("writing to %s: %v", variable, failure)
		}
	}()
	command()
	return nil
}
