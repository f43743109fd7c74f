package diffguard

import (
	"fmt"

	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

// size is a pull request as the limits count it.
type size struct {
	files, lines   int
	leastLines     int // below lines only where a diff may not be minimal
	generatedLines int // not among lines
	bytes          int64
}

// checkLimits holds the change to the limits, together with what its pull request already does.
func checkLimits(in *Input, files []*file) ([]report.Finding, error) {
	limits := in.Policy.Limits
	sharpen(files, int(limits.Lines)-measure(in, files).leastLines)
	total := measure(in, files)

	subject := "the change"
	if len(in.Earlier) > 0 {
		subject = "with its earlier commits, the pull request"
	}
	var findings []report.Finding
	refuse := func(key, amount string, limit any) {
		hint := fmt.Sprintf("make it smaller, or raise limits.%s in %s", key, in.Policy.Path)
		findings = append(findings, report.Errorf(report.TooLarge, hint, "%s %s; the limit is %v", subject, amount, limit))
	}
	if total.files > int(limits.Files) {
		refuse("files", fmt.Sprintf("touches %d files", total.files), limits.Files)
	}
	if total.lines > int(limits.Lines) {
		refuse("lines", "adds and deletes "+lineCount(total.lines, total.leastLines), limits.Lines)
	}
	if total.bytes > int64(limits.Bytes) {
		refuse("bytes", fmt.Sprintf("adds %d bytes", total.bytes), limits.Bytes)
	}
	for _, f := range files {
		f.waived = f.entry.Generated && total.lines+total.generatedLines > int(limits.Lines)
	}
	return findings, nil
}

func (s *size) addLines(entry *policy.Entry, lines, least int) {
	if entry.Generated {
		s.generatedLines += lines
		return
	}
	s.lines += lines
	s.leastLines += least
}

func measure(in *Input, files []*file) size {
	var total size
	counted := map[string]bool{}
	for _, f := range files {
		if f.earlier != nil {
			counted[f.Path] = true
		}
		if f.reverted() {
			continue
		}
		total.files++
		if f.moved {
			continue
		}
		lines, bytes := f.carried()
		total.addLines(f.entry, lines+f.whole.Changed(), lines+f.whole.AtLeast)
		total.bytes += bytes
		for _, hunk := range f.whole.Hunks {
			total.bytes += int64(len(hunk.New.Text))
		}
		if f.whole.after.binary && f.whole.before != f.whole.after && f.New.ID != f.original().ID {
			total.bytes += int64(len(f.New.Data))
		}
	}
	for _, e := range in.Earlier {
		if !counted[e.Path] {
			total.files++
			total.addLines(entryFor(in.Policy, e.Path), e.Lines, e.Lines)
			total.bytes += e.Bytes
		}
	}
	return total
}

// carried is what earlier commits did to the file, where no diff from its original covers that.
func (f *file) carried() (lines int, bytes int64) {
	if f.earlier == nil || f.hasOriginal() {
		return 0, 0
	}
	return f.earlier.Lines, f.earlier.Bytes
}

// sharpen looks harder for the minimal diffs that the first effort missed, for
// as long as the change may still fit. Room is what the limit leaves above the
// sum of the lower bounds.
func sharpen(files []*file, room int) {
	for _, f := range files {
		if c := f.whole; room >= 0 && !c.Minimal() && !f.entry.Generated {
			least := c.AtLeast
			effort := f.effort
			effort.Distance = least + room
			c.diff(effort)
			c.AtLeast = max(c.AtLeast, least)
			room -= c.AtLeast - least
		}
	}
}

func checkMaxLines(f *file) {
	if f.entry.MaxLines == 0 || f.moved {
		return
	}
	carried, _ := f.carried()
	if lines := carried + f.whole.Changed(); lines > int(f.entry.MaxLines) {
		f.insist(report.Error,
			fmt.Sprintf("%s are added and deleted in this file; the limit is %d", lineCount(lines, carried+f.whole.AtLeast), f.entry.MaxLines),
			fmt.Sprintf("make the edit smaller, or raise max-lines for %s in %s", f.entry.Path, f.in.Policy.Path))
	}
}

func lineCount(lines, least int) string {
	if least < lines {
		return fmt.Sprintf("between %d and %d lines", least, lines)
	}
	return fmt.Sprintf("%d lines", lines)
}
