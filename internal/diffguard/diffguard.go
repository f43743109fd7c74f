// Package diffguard is the one judge of a change: a pure function from a policy
// and a change to findings. Both audit and publish call it.
//
// Each file of this package holds one family of rules. docs/rules.md gives
// their reasons.
package diffguard

import (
	"slices"

	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/change/gitmatch"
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
}

// Result is what the rules found.
type Result struct {
	// Findings has those on the whole change first, then each file's, by path.
	Findings     []report.Finding
	Files        []report.File
	Checks       []report.Check // the rules that ran
	SelfImproved []string       // changed paths that self-improvement names
	NeedApproval []string       // changed paths whose entry requires approval
}

// fileRules judge one file each. Their order is that of a file's findings.
var fileRules = []func(*file){
	checkAllowed, checkPolicyFile, checkProtected,
	checkSubmodule, checkSymlink, checkExecutable, checkFilter, checkBinary,
	checkMaxLines, checkLinePattern,
	checkWhitespace, checkConflictMarkers, checkHiddenText,
	checkSyntax, checkSchemas, checkSecrets, checkWorkflow, checkChurn,
}

// Check runs every rule. It fails only when an object of the base cannot be read.
func Check(in Input) (*Result, error) {
	files := newFiles(&in)
	if err := checkPathNames(in.Change, files); err != nil {
		return nil, err
	}
	result := &Result{Files: make([]report.File, 0, len(files))}
	for _, rule := range rulesFor(in.Policy) {
		result.Checks = append(result.Checks, report.Check{Rule: rule})
	}
	result.Findings = checkLimits(&in, files)
	followRenames(files)

	attributes := gitmatch.NewAttributes(in.Change.Base.ReadFile)
	err := change.InParallel(len(files), func(i int) (err error) {
		f := files[i]
		if f.New.IsRegular() {
			if f.attributes, err = attributes.For(f.Path); err != nil {
				return err
			}
		}
		for _, rule := range fileRules {
			rule(f)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}

	for _, f := range files {
		result.Findings = append(result.Findings, f.allFindings()...)
		result.Files = append(result.Files, f.diffstat())
		if in.Policy.SelfImprovement.Matches(f.Path) {
			result.SelfImproved = append(result.SelfImproved, f.Path)
		}
		if f.entry != nil && f.entry.Approval {
			result.NeedApproval = append(result.NeedApproval, f.Path)
		}
	}
	return result, nil
}

// rulesFor leaves out the rules to which the policy gives nothing to check.
func rulesFor(p *policy.Policy) []report.Rule {
	rules := []report.Rule{
		report.NotAllowed, report.PolicyFile, report.Protected, report.PathName,
		report.Submodule, report.Symlink, report.Executable, report.Filter, report.Binary, report.TooLarge,
		report.Whitespace, report.ConflictMarker, report.HiddenText, report.Syntax, report.Secret, report.Workflow,
	}
	if slices.ContainsFunc(p.Allow, func(e policy.Entry) bool { return e.LinesMatch.Regexp != nil }) {
		rules = append(rules, report.LinePattern)
	}
	if len(p.Schemas) > 0 {
		rules = append(rules, report.Schema)
	}
	return rules
}
