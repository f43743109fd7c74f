// Package report holds the one record in which every check speaks, and the
// report in which a phase collects them.
package report

import (
	"fmt"
	"slices"
	"strings"
)

// Rule is the stable name of a check.
type Rule string

// The rules on a change.
const (
	NotAllowed     Rule = "not-allowed"
	PolicyFile     Rule = "policy-file"
	PathName       Rule = "path-name"
	SpecialFile    Rule = "special-file"
	Submodule      Rule = "submodule"
	Filter         Rule = "filter"
	TooLarge       Rule = "too-large"
	LinePattern    Rule = "line-pattern"
	Schema         Rule = "schema"
	Validator      Rule = "validator"
	Workflow       Rule = "workflow"
	Protected      Rule = "protected"
	Symlink        Rule = "symlink"
	Executable     Rule = "executable"
	Binary         Rule = "binary"
	Whitespace     Rule = "whitespace"
	ConflictMarker Rule = "conflict-marker"
	HiddenText     Rule = "hidden-text"
	Syntax         Rule = "syntax"
	Secret         Rule = "secret"
)

// The rules on the rest of a run.
const (
	Ignored    Rule = "ignored"    // work that does not ship
	Churn      Rule = "churn"      // reformatting that can hide an edit
	Proposal   Rule = "proposal"   // what the agent asks to post
	Result     Rule = "result"     // the agent's structured result
	Title      Rule = "title"      // the pull request's title
	Unfinished Rule = "unfinished" // an agent that failed or gave up
	Handoff    Rule = "handoff"    // the files between the jobs
	Base       Rule = "base"       // the commit that a change sits on
	Requester  Rule = "requester"  // who may start a run
	Token      Rule = "token"      // a token in the agent's job that can push
	FollowUp   Rule = "follow-up"  // a commit for an open pull request
	Verify     Rule = "verify"     // validators rerun on a fresh runner
	Approval   Rule = "approval"   // a person's consent
	Delivery   Rule = "delivery"   // writing to the forge
	Ledger     Rule = "ledger"     // the chain of events
)

var allRules = []Rule{
	NotAllowed, PolicyFile, PathName, SpecialFile, Submodule, Filter, TooLarge, LinePattern, Schema, Validator, Workflow,
	Protected, Symlink, Executable, Binary, Whitespace, ConflictMarker, HiddenText, Syntax, Secret, Ignored, Churn,
	Proposal, Result, Title, Unfinished, Handoff, Base, Requester, Token, FollowUp, Verify, Approval, Delivery,
	Ledger,
}

// Rules lists every rule's name.
func Rules() []Rule { return slices.Clone(allRules) }

// KnownRules returns the rules that a list with commas names, and drops any other text.
func KnownRules(list string) []Rule {
	names := strings.Split(strings.ReplaceAll(list, " ", ""), ",")
	return slices.DeleteFunc(Rules(), func(rule Rule) bool { return !slices.Contains(names, string(rule)) })
}

// JoinRules writes the list that [KnownRules] reads.
func JoinRules(rules []Rule) string {
	names := make([]string, len(rules))
	for i, rule := range rules {
		names[i] = string(rule)
	}
	return strings.Join(names, ",")
}

// Severity says whether a finding refuses the run.
type Severity string

// An Error refuses the run; a Notice only informs.
const (
	Error  Severity = "error"
	Notice Severity = "notice"
)

// Finding is one thing that a check has to say. Its fields are raw text, often
// chosen by an agent: each rendering does its own escaping.
type Finding struct {
	Rule     Rule     `json:"rule"`
	Severity Severity `json:"severity"`
	Path     string   `json:"path"`
	Line     int      `json:"line"`    // from 1; 0 for a whole file
	Message  string   `json:"message"` // what is wrong
	Hint     string   `json:"hint"`    // what to do about it
	// Excerpt is the offending line, or a validator's output. It never holds a secret.
	Excerpt string `json:"excerpt,omitempty"`
}

// Errorf returns a finding that refuses the run as a whole, not one of its files.
func Errorf(rule Rule, hint, format string, args ...any) Finding {
	return Finding{Rule: rule, Severity: Error, Message: fmt.Sprintf(format, args...), Hint: hint}
}

// Noticef is like [Errorf] for a finding that only informs.
func Noticef(rule Rule, hint, format string, args ...any) Finding {
	return Finding{Rule: rule, Severity: Notice, Message: fmt.Sprintf(format, args...), Hint: hint}
}

// Refuses reports whether any finding is an error.
func Refuses(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Severity == Error })
}

// Check is one rule that ran on a change, and found no error.
type Check struct {
	Rule   Rule
	Waived []string // the changed paths that the policy exempts from it
}

// File is one row of a diffstat.
type File struct {
	Path    string `json:"path"`
	Status  string `json:"status"`
	Added   int    `json:"added"`
	Deleted int    `json:"deleted"`
	Binary  bool   `json:"binary,omitzero"`
}
