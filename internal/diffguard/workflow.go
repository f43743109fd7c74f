package diffguard

import (
	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/diffguard/workflow"
)

func checkWorkflow(f *file) {
	if !workflow.IsWorkflow(f.Path) || f.reverted() {
		return
	}
	findings := workflow.CheckChange(f.in.Policy, f.Path, nilIfAbsent(f.original()), nilIfAbsent(f.New), f.in.Text, f.budget)
	for _, finding := range findings {
		if listed := f.add(finding.Severity, finding.Message, finding.Hint); listed != nil {
			listed.Line = finding.Line
			listed.Excerpt = f.excerpt(f.edit.after, f.line(finding.Line))
		}
	}
}

// nilIfAbsent tells an absent file from an empty one.
func nilIfAbsent(v change.Version) []byte {
	if !v.Exists() {
		return nil
	}
	return append([]byte{}, v.Data...)
}
