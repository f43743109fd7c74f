// Package proposal turns what an agent says into a plan of what may be posted.
// [Kinds] is the one table of what it can ask for, and [Judge] holds its raw
// text to the policy, in every phase.
package proposal

import (
	"slices"

	"github.com/airlock/airlock/internal/content/document"
	"github.com/airlock/airlock/internal/content/secrets"
)

// AgentOutput is an agent's text as it wrote it, and as the handoff carries it.
type AgentOutput struct {
	Title, Body       string
	Result, Proposals string
}

// Context is what the workflow, and never the agent's text, says about the run.
type Context struct {
	Forge, Repository string
	Secrets           *secrets.Register
	Budget            *document.Budget // for all parsing in the run
	Issue             int              // that the pull request may close, or 0
	HasChange         bool             // files changed
	FollowUp          bool             // the change goes to an open pull request, whose text stays
	NoSubject         bool             // the run is known to have no issue or pull request to post on
	// StillWorking means that the agent checks its own work, and may yet give a title and a result.
	StillWorking bool
	// What findings call the two files. By default, result and proposals.
	ResultName, ProposalsName string
}

// Plan is what may be posted. All its text is inert, but for Uncut, Result and Proposals.
type Plan struct {
	Title, CommitMessage, Body string
	Labels                     []string // of the pull request, with the policy's own
	Uncut                      string   // the title and the whole body, for rules to read
	Result                     string   // the structured result, as JSON
	Proposals                  string   // the proposals, one JSON object a line

	Posts []Planned
	Notes []Note

	Finished   bool // a noop or a result, and no report_incomplete
	Incomplete bool // report_incomplete
}

// Planned is a post, with what its row of the table says of it.
type Planned struct {
	Post          Post
	Output        Output
	NeedsApproval bool
}

// Note is a message for the step summary.
type Note struct {
	Kind string // noop, missing_tool, missing_data or report_incomplete
	Text string // Markdown
}

// Of returns a plan's posts of one type, in the agent's order.
func Of[T Post](plan *Plan) []T {
	var posts []T
	for _, planned := range plan.Posts {
		if post, ok := planned.Post.(T); ok {
			posts = append(posts, post)
		}
	}
	return posts
}

// Outputs lists the outputs that the plan has a post for, each once.
func (p *Plan) Outputs() []Output {
	var outputs []Output
	for _, planned := range p.Posts {
		if !slices.Contains(outputs, planned.Output) {
			outputs = append(outputs, planned.Output)
		}
	}
	return outputs
}
