// Package evidence writes Airlock's own Markdown: the footer of a pull
// request, the step summary and the approval card. Every string that an agent
// can choose enters it as code, or as text that is inert already.
package evidence

import (
	"fmt"
	"strings"

	"github.com/airlock/airlock/internal/content/markdown"
	"github.com/airlock/airlock/internal/report"
)

// page is Markdown in the making.
type page struct{ strings.Builder }

// block adds a paragraph, a heading or any other block.
func (p *page) block(format string, args ...any) {
	fmt.Fprintf(p, format+"\n\n", args...)
}

// rows adds one line for each of n items while they fit in budget bytes, and counts the rest.
func (p *page) rows(n, budget int, row func(i int) string) {
	for i := range n {
		line := row(i)
		if budget -= len(line) + 1; budget < 0 {
			p.block("\nAnd %d more.", n-i)
			return
		}
		p.WriteString(line + "\n")
	}
	p.WriteString("\n")
}

func (p *page) codeList(items []string, budget int) {
	p.rows(len(items), budget, func(i int) string { return "- " + markdown.Code(items[i]) })
}

func (p *page) files(files []report.File, budget int) {
	if len(files) == 0 {
		return
	}
	p.WriteString("| File | Change | Added | Deleted |\n|---|---|--:|--:|\n")
	p.rows(len(files), budget, func(i int) string {
		f := files[i]
		if f.Binary {
			return fmt.Sprintf("| %s | %s, binary | | |", markdown.CodeCell(f.Path), f.Status)
		}
		return fmt.Sprintf("| %s | %s | %d | %d |", markdown.CodeCell(f.Path), f.Status, f.Added, f.Deleted)
	})
}

// findings lists findings, with their offending lines if excerpts is set.
func (p *page) findings(findings []report.Finding, excerpts bool, budget int) {
	if len(findings) == 0 {
		return
	}
	p.rows(len(findings), budget, func(i int) string {
		f := findings[i]
		item := fmt.Sprintf("**%s** (%s)", f.Rule, f.Severity)
		if f.Path != "" {
			item += " at " + markdown.Code(f.Place())
		}
		item += ": " + markdown.Code(f.Message)
		if excerpts && f.Excerpt != "" {
			item += "\n" + markdown.Block(report.Inert(f.Excerpt))
		}
		if excerpts && f.Hint != "" {
			item += "\n\nFix: " + markdown.Code(f.Hint)
		}
		return "- " + strings.ReplaceAll(item, "\n", "\n  ")
	})
}

func codes[T ~string](items []T) string {
	spans := make([]string, len(items))
	for i, item := range items {
		spans[i] = markdown.Code(string(item))
	}
	return strings.Join(spans, ", ")
}
