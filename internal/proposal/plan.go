// Package proposal turns what an agent says into a plan of what may be posted.
// [Gather] reads the agent's files in audit; [Judge] holds them to the policy
// in both phases.
package proposal

import (
	"fmt"

	"github.com/airlock/airlock/internal/content/secrets"
)

// Context is what the workflow, and never the agent, says about the run.
type Context struct {
	Forge, Repository string
	Trigger           int // the issue that triggered the run, or 0
	Secrets           *secrets.Register
	// What findings call the two files. By default, result and proposals.
	ResultName, ProposalsName string
}

// Input is the agent's output as audit's flags give it.
type Input struct {
	Title                   string
	Body, Result, Proposals []byte
}

// AgentOutput is what the handoff stores of the agent's output.
type AgentOutput struct {
	Title, Body       string // Body is pr-body.md: rendered and inert
	Result, Proposals string
}

// Plan is what may be posted. All its text is inert.
type Plan struct {
	Title, CommitMessage, Body string
	Labels                     []string // with the policy's own

	Comments []string
	Issues   []Issue
	Review   []ReviewComment
	Notes    []Note

	Finished   bool // a noop or a result, and no report_incomplete
	Incomplete bool // report_incomplete
}

// Issue is an issue to file. Its title has the policy's prefix.
type Issue struct {
	Title, Body string
	Labels      []string // with the policy's own
}

// ReviewComment is an inline comment on a pull request's diff.
type ReviewComment struct {
	Path            string
	Line, StartLine int    // StartLine is 0 for a single line
	Side            string // LEFT or RIGHT
	Body            string
}

// Lines names the lines that the comment is on, as in "lines 3 to 5".
func (c ReviewComment) Lines() string {
	lines := fmt.Sprintf("line %d", c.Line)
	if c.StartLine != 0 {
		lines = fmt.Sprintf("lines %d to %d", c.StartLine, c.Line)
	}
	if c.Side == "LEFT" {
		lines += " of the old file"
	}
	return lines
}

// Note is a message for the step summary.
type Note struct {
	Kind string // noop, missing_tool, missing_data or report_incomplete
	Text string // Markdown
}
