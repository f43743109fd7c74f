package diffguard

import (
	"fmt"
	"slices"

	"github.com/airlock/airlock/internal/change/linediff"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

func hasLinePatterns(p *policy.Policy) bool {
	return slices.ContainsFunc(p.Allow, func(e policy.Entry) bool { return e.LinesMatch.Regexp != nil })
}

// checkLinePattern holds every added and deleted line to lines-match. It follows
// no rename, since moving a file is more than such an entry means to allow.
func checkLinePattern(f *file) {
	if f.entry.LinesMatch.Regexp == nil {
		return
	}
	pattern := f.entry.LinesMatch
	hint := fmt.Sprintf("change only lines that match %s, or widen lines-match in %s", pattern, f.in.Policy.Path)
	if (f.edit.before.binary || f.edit.after.binary) && f.Old.ID != f.New.ID {
		f.refuse("binary content has no lines that could match lines-match", hint)
		return
	}
	for _, hunk := range f.edit.Hunks {
		for line := range hunk.Old.Lines() {
			if pattern.Match(bare(line)) {
				continue
			}
			if finding := f.refuse("a deleted line does not match lines-match", hint); finding != nil {
				finding.Line = min(hunk.New.Line, linediff.Count(f.New.Data))
				finding.Excerpt = f.excerpt(f.edit.before, line)
			}
		}
		for line := range hunk.New.Lines() {
			if !pattern.Match(bare(line)) {
				f.addAt(line, report.Error, "an added line does not match lines-match", hint)
			}
		}
	}
}
