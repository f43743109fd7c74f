package cli

import (
	"bytes"
	"fmt"
	"io"
	"unicode"
	"unicode/utf16"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/airlock/airlock/internal/report"
)

// Format is a value of --format.
type Format string

// The formats.
const (
	Text Format = "text"
	JSON Format = "json"
)

// Printer is the one door to a process's output. All that passes it is
// redacted, and none of it can become a workflow command.
type Printer struct {
	Stdout, Stderr io.Writer
	Redact         func(string) string
	Actions        *Actions // nil outside GitHub Actions
}

// Report prints a phase's report, and in Actions annotates its findings.
func (p *Printer) Report(r report.Report, format Format) error {
	r = r.Redacted(p.Redact)
	p.Actions.Annotate(r.Findings)
	if format == JSON {
		return p.writeJSON(r)
	}
	return p.write(r.Text())
}

// Text prints text on standard output.
func (p *Printer) Text(text string) error { return p.write(p.Redact(text)) }

// JSON prints one value on standard output.
func (p *Printer) JSON(value any) error {
	return p.writeJSON(value, json.WithMarshalers(json.MarshalToFunc(func(out *jsontext.Encoder, s string) error {
		return out.WriteToken(jsontext.String(p.Redact(s)))
	})))
}

// Log prints a message on standard error.
func (p *Printer) Log(message string) {
	fmt.Fprintln(p.Stderr, report.Inert(p.Redact(message)))
}

// Fail prints why a program stopped, and in Actions annotates the run with it.
func (p *Printer) Fail(program string, err error) {
	p.Log(program + ": " + err.Error())
	p.Actions.Annotate([]report.Finding{{Rule: report.Rule(program), Severity: report.Error, Message: err.Error()}})
}

func (p *Printer) write(text string) error {
	_, err := io.WriteString(p.Stdout, report.Inert(text))
	return err
}

func (p *Printer) writeJSON(value any, options ...json.Options) error {
	options = append(options, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.WithIndent("  "))
	data, err := json.Marshal(value, options...)
	if err != nil {
		return err
	}
	// Both replacements occur only inside strings, whose values they keep.
	data = bytes.ReplaceAll(data, []byte("##["), []byte(`##\u005b`))
	out := make([]byte, 0, len(data)+1)
	for _, r := range string(data) {
		if r == '\n' || unicode.IsGraphic(r) {
			out = append(out, string(r)...)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	_, err = p.Stdout.Write(append(out, '\n'))
	return err
}
