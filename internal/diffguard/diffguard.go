// Package diffguard is the one judge of a change: a pure function from a policy
// and a change to findings. Both audit and publish call it.
//
// rules.go is the table of rules, and docs/rules.md gives their reasons.
package diffguard

import (
	"cmp"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/content/document"
	"github.com/airlock/airlock/internal/content/secrets"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

// Input is all that the rules see.
type Input struct {
	Policy  *policy.Policy
	Change  *change.Change
	Secrets *secrets.Register
	Text    string           // the agent's title and body
	Earlier []change.Earlier // for a follow-up, what the pull request already does
	Budget  *document.Budget // what the run has left for parsing; nil is all of it
}

// Result is what the rules found.
type Result struct {
	// Findings has those on the whole change first, then each file's, by path.
	Findings     []report.Finding
	Files        []report.File
	Checks       []report.Check // the rules that ran and did not refuse
	SelfImproved []string       // changed paths that self-improvement names
	NeedApproval []string       // changed paths whose entry requires approval
}

// Check runs every rule. It fails only when an object of the base cannot be read.
func Check(in Input) (*Result, error) {
	in.Budget = cmp.Or(in.Budget, new(document.Budget))
	files, err := newFiles(&in)
	if err != nil {
		return nil, err
	}
	followRenames(files)

	result := &Result{Files: make([]report.File, 0, len(files))}
	for _, rule := range rules {
		if rule.applies != nil && !rule.applies(in.Policy) {
			continue
		}
		if err := rule.run(&in, files, result); err != nil {
			return nil, err
		}
	}

	for _, f := range files {
		result.Findings = append(result.Findings, f.findings...)
		result.Files = append(result.Files, f.diffstat())
		if in.Policy.SelfImprovement.Matches(f.Path) {
			result.SelfImproved = append(result.SelfImproved, f.Path)
		}
		if in.Policy.NeedsApproval(f.Path) {
			result.NeedApproval = append(result.NeedApproval, f.Path)
		}
	}
	return result, nil
}
