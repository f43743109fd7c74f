package report

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxFileRows keeps a large change's findings from scrolling away.
const maxFileRows = 100

// Visible spells out what a terminal would act on or hide: control, bidi and
// other format characters, line breaks and invalid UTF-8.
func Visible(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == '\t' || unicode.IsGraphic(r) && (r != utf8.RuneError || size > 1) {
			out.WriteString(text[:size])
		} else {
			out.WriteString(strings.Trim(strconv.QuoteToASCII(text[:size]), `"`))
		}
		text = text[size:]
	}
	return out.String()
}

// Inert makes text safe for a log. A runner obeys "::" at the start of a line
// and "##[" anywhere in one.
func Inert(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		line = strings.ReplaceAll(Visible(line), "##[", `##\[`)
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			line = strings.Replace(line, "::", `\::`, 1)
		}
		lines[i] = line
	}
	return strings.Join(lines, "\n")
}

// Count writes a number with its noun, as in "1 file" and "2 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Totals describes a change's size, as in "2 files, +3 -1".
func Totals(files []File) string {
	var added, deleted int
	for _, f := range files {
		added, deleted = added+f.Added, deleted+f.Deleted
	}
	return fmt.Sprintf("%s, +%d -%d", Count(len(files), "file"), added, deleted)
}

// Place is the finding's path and line, or "" when it has no path.
func (f Finding) Place() string {
	if f.Path != "" && f.Line > 0 {
		return fmt.Sprintf("%s:%d", f.Path, f.Line)
	}
	return f.Path
}

// Headline is the verdict in one line.
func (r Report) Headline() string {
	switch r.Verdict {
	case Refused:
		errorCount := 0
		for _, f := range r.Findings {
			if f.Severity == Error {
				errorCount++
			}
		}
		return "refused: " + Count(errorCount, "problem")
	case NoChanges, Accepted:
		headline := "accepted: no files changed"
		if r.Verdict == NoChanges {
			headline = "no changes"
		} else if len(r.Files) > 0 {
			headline = "accepted: " + Totals(r.Files)
		}
		if r.ApprovalRequired {
			headline += "; needs approval"
		}
		return headline
	}
	return "could not finish"
}

// Describe says what was written, as in "pull request #7 created".
func (w Write) Describe(dryRun bool) string {
	subject := strings.ReplaceAll(w.Kind, "-", " ")
	if w.Number > 0 {
		subject += fmt.Sprintf(" #%d", w.Number)
	}
	if w.Name != "" {
		subject += " " + strconv.Quote(w.Name)
	}
	if dryRun && w.Action != "exists" {
		return subject + " would be " + w.Action
	}
	return subject + " " + w.Action
}

// Untouched reports whether the run concerns a pull request that it did not write.
func (r Report) Untouched() bool {
	return r.PullRequest != nil && r.PullRequest.URL != "" && (r.Operation == "none" || r.Operation == "held")
}

// Text is the report as a terminal shows it.
func (r Report) Text() string {
	var out strings.Builder
	writeDiffstat(&out, r.Files)
	WriteFindings(&out, r.Findings)
	if r.Verdict != "" {
		fmt.Fprintln(&out, r.Headline())
	}
	if r.Digest != "" && r.Verdict != Refused {
		fmt.Fprintln(&out, "digest:", r.Digest)
	}
	for _, w := range r.Writes {
		fmt.Fprintln(&out, strings.TrimSuffix(w.Describe(r.DryRun)+": "+w.URL, ": "))
	}
	if pull := r.PullRequest; r.Untouched() {
		fmt.Fprintf(&out, "pull request #%d left as it is (%s): %s\n", pull.Number, r.Operation, pull.URL)
	}
	if r.DryRun {
		fmt.Fprintln(&out, "dry run: nothing was written")
	}
	return out.String()
}

func writeDiffstat(out *strings.Builder, files []File) {
	const widestColumn = 60
	shown := files[:min(len(files), maxFileRows)]
	width := 0
	for _, f := range shown {
		width = max(width, min(utf8.RuneCountInString(Visible(f.Path)), widestColumn))
	}
	for _, f := range shown {
		size := fmt.Sprintf("+%d -%d", f.Added, f.Deleted)
		if f.Binary {
			size = "binary"
		}
		fmt.Fprintf(out, "  %-6s  %-*s  %s\n", f.Status, width, Visible(f.Path), size)
	}
	if more := len(files) - len(shown); more > 0 {
		fmt.Fprintf(out, "  and %d more\n", more)
	}
	if len(files) > 0 {
		out.WriteString("\n")
	}
}

// WriteFindings renders findings as a terminal shows them.
func WriteFindings(out *strings.Builder, findings []Finding) {
	for _, f := range findings {
		place := ""
		if f.Path != "" {
			place = Visible(f.Place()) + ": "
		}
		fmt.Fprintf(out, "%s[%s] %s%s\n", f.Severity, f.Rule, place, Visible(f.Message))
		for line := range strings.Lines(f.Excerpt) {
			fmt.Fprintf(out, "  | %s\n", strings.TrimSuffix(line, "\n"))
		}
		if f.Hint != "" {
			fmt.Fprintf(out, "  fix: %s\n", Visible(f.Hint))
		}
		out.WriteString("\n")
	}
}

// Advice is the message and the fix, for renderings that have one text field.
func (f Finding) Advice() string {
	if f.Hint == "" {
		return Visible(f.Message)
	}
	return Visible(f.Message) + "\nfix: " + Visible(f.Hint)
}
