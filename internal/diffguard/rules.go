package diffguard

import (
	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/content/document"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

// rule is one row of [rules]. Its checks neither name it nor ask for waivers: [file.add] does both.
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
	{name: report.PolicyFile, onChange: checkPolicyFiles},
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

// run adds to the result what the rule finds in the change as a whole, and the evidence
// on the rule unless it refuses. Each file keeps its own findings.
func (r rule) run(in *Input, files []*file, result *Result) (err error) {
	for _, f := range files {
		f.tally = tally{rule: r.name}
	}
	var onChange []report.Finding
	if r.onChange != nil {
		onChange, err = r.onChange(in, files)
	}
	if r.onFile != nil {
		change.ForEach(len(files), func(i int) { r.onFile(files[i]) })
	}
	if r.onParsed != nil {
		r.parse(parsingOrder(r.name, files), in.Budget)
	}

	result.Findings = append(result.Findings, onChange...)
	check, refused := report.Check{Rule: r.name}, report.Refuses(onChange)
	for _, f := range files {
		f.findings = append(f.findings, f.summarize()...)
		refused = refused || f.errors > 0
		if f.waived {
			check.Waived = append(check.Waived, f.Path)
		}
	}
	if !refused && !r.informs {
		result.Checks = append(result.Checks, check)
	}
	return err
}

// parse tries all files at once, and then pays for each in order.
func (r rule) parse(files []*file, budget *document.Budget) {
	check := func(f *file, budget *document.Budget) {
		f.tally, f.budget = tally{rule: r.name}, budget
		r.onParsed(f)
	}
	pay := make([]func() bool, len(files))
	change.ForEach(len(files), func(i int) {
		pay[i] = budget.Try(func(trial *document.Budget) { check(files[i], trial) })
	})
	for i, f := range files {
		if !pay[i]() {
			check(f, budget)
		}
	}
}

// parsingOrder is fixed, so that the budget ends at the same file in each phase.
// A path with a waiver gets only what the others leave, and a forbidden one is not parsed.
func parsingOrder(name report.Rule, files []*file) []*file {
	var enforced, waived []*file
	for _, f := range files {
		switch {
		case f.forbidden:
		case f.waives(name):
			waived = append(waived, f)
		default:
			enforced = append(enforced, f)
		}
	}
	return append(enforced, waived...)
}
