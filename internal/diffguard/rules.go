package diffguard

import (
	"slices"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

// rule is one row of [rules]. Its checks do not ask for waivers: [file.add] applies those.
type rule struct {
	name report.Rule
	// applies is false where the policy gives the rule nothing to check. Nil is always.
	applies func(*policy.Policy) bool
	// onChange judges the files together. It fails when the base cannot be read.
	onChange func(*Input, []*file) ([]report.Finding, error)
	// onFile judges one file, in parallel with the others.
	onFile func(*file)
	// onParsed is onFile for a check that draws on the run's budget.
	onParsed func(*file)
	// informs marks a rule that only gives notices, and so is not one to pass.
	informs bool
}

// rules is every rule on a change, in the order of a file's findings.
var rules = []rule{
	{name: report.PathName, onChange: checkPathNames},
	{name: report.NotAllowed, onChange: checkEntries, onFile: checkAllowed},
	{name: report.PolicyFile, onChange: checkPolicyLinks, onFile: checkPolicyFile},
	{name: report.Protected, onFile: checkProtected},
	{name: report.Submodule, onFile: checkSubmodule},
	{name: report.Symlink, onFile: checkSymlink},
	{name: report.Executable, onFile: checkExecutable},
	{name: report.Filter, onFile: checkFilter},
	{name: report.Binary, onFile: checkBinary},
	{name: report.TooLarge, onChange: checkLimits, onFile: checkMaxLines},
	{name: report.LinePattern, applies: hasLinePatterns, onFile: checkLinePattern},
	{name: report.Whitespace, onFile: checkWhitespace},
	{name: report.ConflictMarker, onFile: checkConflictMarkers},
	{name: report.HiddenText, onFile: checkHiddenText},
	{name: report.Secret, onFile: checkSecrets},
	{name: report.Workflow, onParsed: checkWorkflow},
	{name: report.Schema, applies: hasSchemas, onParsed: checkSchemas},
	{name: report.Syntax, onParsed: checkSyntax}, // after those that no waiver could give more of the budget
	{name: report.Churn, onFile: checkChurn, informs: true},
}

// run returns the findings on the change as a whole. Each file keeps its own.
func (r rule) run(in *Input, files []*file) (findings []report.Finding, err error) {
	if r.onChange != nil {
		findings, err = r.onChange(in, files)
	}
	if r.onFile != nil {
		change.ForEach(len(files), func(i int) { r.onFile(files[i]) })
	}
	if r.onParsed != nil {
		for _, f := range parsingOrder(r.name, files) {
			r.onParsed(f)
		}
	}
	return findings, err
}

// parsingOrder is fixed, so that the budget ends at the same file in each phase.
// A path with a waiver gets only what the others leave, and a forbidden one is not parsed.
func parsingOrder(name report.Rule, files []*file) []*file {
	var enforced, waived []*file
	for _, f := range files {
		switch {
		case f.refusedBy(report.NotAllowed):
		case f.waives(name):
			waived = append(waived, f)
		default:
			enforced = append(enforced, f)
		}
	}
	return append(enforced, waived...)
}

// outcome is the evidence on a rule that has run. A rule that refuses has none.
func (r rule) outcome(onChange []report.Finding, files []*file) (check report.Check, ok bool) {
	check.Rule = r.name
	for _, f := range files {
		if f.refusedBy(r.name) {
			return check, false
		}
		if slices.Contains(f.waived, r.name) {
			check.Waived = append(check.Waived, f.Path)
		}
	}
	return check, !r.informs && !report.Refuses(onChange)
}
