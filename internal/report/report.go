package report

import (
	"errors"
	"fmt"
	"slices"
)

// Verdict is the outcome of judging a run.
type Verdict string

// The verdicts. A run that could not be judged has none.
const (
	Accepted  Verdict = "accepted"
	NoChanges Verdict = "no-changes"
	Refused   Verdict = "refused"
)

// Report is all that a phase has to say, and the object that --format json prints.
type Report struct {
	Verdict          Verdict   `json:"verdict,omitzero"`
	Base             string    `json:"base"`
	Tree             string    `json:"tree"`
	Digest           string    `json:"digest"`
	Files            []File    `json:"files"`
	Findings         []Finding `json:"findings"`
	ApprovalRequired bool      `json:"approval_required,omitzero"`

	// What publish did, or in a dry run would do.
	Operation   string       `json:"operation,omitzero"`
	PullRequest *PullRequest `json:"pull_request,omitzero"`
	Writes      []Write      `json:"writes,omitempty"`
	DryRun      bool         `json:"dry_run,omitzero"`
	LedgerHead  string       `json:"ledger_head,omitzero"`

	Error string `json:"error,omitzero"` // why the phase could not finish
}

// PullRequest is the pull request that a run concerns. A dry run's has no
// number until it exists.
type PullRequest struct {
	Number   int    `json:"number"`
	URL      string `json:"url"`
	Branch   string `json:"branch"`
	HeadSHA  string `json:"head_sha"`
	Verified bool   `json:"verified"`
}

// Write is one thing done on the forge.
type Write struct {
	Kind   string `json:"kind"`
	Action string `json:"action"`
	Number int    `json:"number,omitzero"` // of the issue or pull request that it is, or is on
	ID     int64  `json:"id,omitzero"`     // of a comment or a review
	Name   string `json:"name,omitzero"`   // of a label
	URL    string `json:"url,omitzero"`
}

// Add appends findings, and refuses the run if one is an error.
func (r *Report) Add(findings ...Finding) {
	r.Findings = append(r.Findings, findings...)
	if Refuses(findings) {
		r.Verdict = Refused
	}
}

// Refused reports whether a finding has refused the run.
func (r Report) Refused() bool { return r.Verdict == Refused }

// RefusingRules lists the rules that have an error among the findings, each once.
func (r Report) RefusingRules() []Rule {
	var rules []Rule
	for _, f := range r.Findings {
		if f.Severity == Error && !slices.Contains(rules, f.Rule) {
			rules = append(rules, f.Rule)
		}
	}
	return rules
}

// Redacted returns a copy in which redact has been applied to every string
// that an agent or a forge can choose.
func (r Report) Redacted(redact func(string) string) Report {
	r.Error = redact(r.Error)
	r.Findings = slices.Clone(r.Findings)
	for i := range r.Findings {
		f := &r.Findings[i]
		f.Path, f.Message, f.Hint, f.Excerpt = redact(f.Path), redact(f.Message), redact(f.Hint), redact(f.Excerpt)
	}
	r.Files = slices.Clone(r.Files)
	for i := range r.Files {
		r.Files[i].Path = redact(r.Files[i].Path)
	}
	return r
}

// ErrUsage marks an error that the workflow's author must fix.
var ErrUsage = errors.New("bad usage")

// Usagef returns an error that wraps [ErrUsage].
func Usagef(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrUsage, fmt.Errorf(format, args...))
}
