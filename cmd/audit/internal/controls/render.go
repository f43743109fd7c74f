package controls

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/airlock/airlock/internal/content/markdown"
	"github.com/airlock/airlock/internal/report"
)

// Text is the table for a terminal, with a line for each item of a list, and
// below it each cause with the controls that it blocks.
func (c *Comparison) Text() string {
	var table, out strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "VERDICT\tCONTROL\tDECLARED\tMEASURED")
	for _, row := range c.Rows {
		declared, measured := cell(row.Declared, report.Visible), cell(row.Measured, report.Visible)
		height := max(len(declared), len(measured))
		declared, measured = append(declared, make([]string, height)...), append(measured, make([]string, height)...)
		lead := string(row.Verdict) + "\t" + report.Visible(row.Control)
		for i := range height {
			fmt.Fprintf(columns, "%s\t%s\t%s\n", lead, declared[i], measured[i])
			lead = "\t"
		}
	}
	_ = columns.Flush() // a strings.Builder takes everything
	for line := range strings.Lines(table.String()) {
		out.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	var explained []string
	for _, row := range c.Rows {
		if row.Cause == "" || slices.Contains(explained, row.Cause) {
			continue
		}
		explained = append(explained, row.Cause)
		fmt.Fprintf(&out, "\nBLOCKED: %s\n", report.Visible(row.Cause))
		for _, other := range c.Rows {
			if other.Cause == row.Cause {
				fmt.Fprintf(&out, "  %s\n", report.Visible(other.Control))
			}
		}
	}
	return out.String() + "\n" + c.headline() + "\n"
}

// Markdown is the table for a step summary.
func (c *Comparison) Markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "### Controls\n\n%s\n\n| Verdict | Control | Declared | Measured |\n|---|---|---|---|\n", c.headline())
	for _, row := range c.Rows {
		measured := cell(row.Measured, markdown.CodeCell)
		if row.Cause != "" {
			measured = cell(row.Cause, markdown.CodeCell)
		}
		fmt.Fprintf(&out, "| %s | %s | %s | %s |\n", row.Verdict, markdown.CodeCell(row.Control),
			strings.Join(cell(row.Declared, markdown.CodeCell), "<br>"), strings.Join(measured, "<br>"))
	}
	return out.String()
}

func cell(value any, escape func(string) string) []string {
	switch value := value.(type) {
	case nil:
		return []string{"-"}
	case []string:
		if len(value) == 0 {
			return []string{"(none)"}
		}
		return sorted(value, escape)
	}
	return []string{escape(cmp.Or(fmt.Sprint(value), `""`))}
}

func (c *Comparison) headline() string {
	counts := map[Verdict]int{}
	for _, row := range c.Rows {
		counts[row.Verdict]++
	}
	return fmt.Sprintf("%s: %d as declared, %d different, %d blocked", c.Repository, counts[OK], counts[Differs], counts[Blocked])
}
