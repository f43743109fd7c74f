// Package policy reads the file that says what one agent may do. The types in
// this file are the format: the decoder, the JSON Schema for editors and the
// reference in the docs all follow their tags.
package policy

import "github.com/airlock/airlock/internal/change"

// DefaultPath is where a policy lives unless --policy says otherwise.
const DefaultPath = ".github/airlock.yml"

// Policy is one agent's policy. Build it with [Load] or [Parse].
type Policy struct {
	Allow              []Entry             `yaml:"allow" doc:"Paths that the agent may change. The first entry that matches a path governs it."`
	Deny               Patterns            `yaml:"deny" doc:"Paths that the agent may never change. Wins over allow."`
	Ignore             Patterns            `yaml:"ignore" doc:"Paths that never ship and are never a finding."`
	Limits             Limits              `yaml:"limits" doc:"Caps on the size of one pull request."`
	Schemas            SchemaMap           `yaml:"schemas" doc:"For each path or glob, the JSON Schema file that its content must satisfy."`
	Validators         []Validator         `yaml:"validators" doc:"The repository's own checks, run after the built-in rules pass."`
	Setup              []Command           `yaml:"setup" doc:"Commands that audit verify runs on the base before it applies the change."`
	Verify             Requirement         `yaml:"verify" doc:"Whether publish needs the validators to be rerun on a fresh runner."`
	Expires            Duration            `yaml:"expires" doc:"How long after the agent's run began a handoff may be published. If unset, a day where approval is due, and otherwise no limit."`
	SelfImprovement    Patterns            `yaml:"self-improvement" doc:"The agent's own workflow and notes, which it may change within narrow rules."`
	Agents             []string            `yaml:"agents" doc:"Further actions (owner/name) and programs that count as agents in workflows."`
	WorkflowExceptions []WorkflowException `yaml:"workflow-exceptions" doc:"Findings of audit workflow that are accepted, and shown as notices."`
	Requesters         []Requester         `yaml:"requesters" doc:"Who may start a run: write, anyone, or accounts beside those with write access. write by default where files may change, else anyone."`
	Links              []Host              `yaml:"links" doc:"Hosts that agent text may link to, beside the forge."`
	Mentions           []Account           `yaml:"mentions" doc:"Users and teams (org/team) that agent text may mention."`
	Result             Result              `yaml:"result" doc:"The agent's structured result."`
	PullRequest        PullRequest         `yaml:"pull-request" doc:"How a change is proposed."`
	Comment            *Comment            `yaml:"comment" doc:"Lets the agent comment on the issue or pull request of the run."`
	Issue              *Issue              `yaml:"issue" doc:"Lets the agent file issues."`
	Labels             *Labels             `yaml:"labels" doc:"Lets the agent label the issue or pull request of the run."`
	Review             *Review             `yaml:"review" doc:"Lets the agent review the pull request of the run."`
	FollowUp           *FollowUp           `yaml:"follow-up" doc:"Lets the agent add commits to an open pull request."`
	Status             *Status             `yaml:"status" doc:"Keeps one comment that tells the requester how the run ended."`

	Path   string // in the repository
	Digest string // SHA-256 over the policy and the schemas that it names
	index  allowIndex
}

// Entry allows a set of paths.
type Entry struct {
	Path       Pattern     `yaml:"path" doc:"A path or glob from the root: * stops at a slash, ** does not."`
	Regex      WholeRegexp `yaml:"regex" doc:"A regular expression that must match the whole path."`
	Ops        []Op        `yaml:"ops" doc:"The operations allowed. All three by default."`
	MaxLines   Count       `yaml:"max-lines" doc:"The most lines, added plus deleted, in each file."`
	LinesMatch Regexp      `yaml:"lines-match" doc:"A regular expression that every added and deleted line must match."`
	Permit     []Waiver    `yaml:"permit" doc:"Rules that are waived for these paths."`
	Approval   Requirement `yaml:"approval" doc:"Whether a person must approve a change to these paths."`
	Generated  bool        `yaml:"generated" doc:"Leaves these paths' lines out of limits.lines. Their bytes still count."`
}

// WorkflowException accepts one rule's findings in one workflow.
type WorkflowException struct {
	File   string `yaml:"file" doc:"The workflow's path."`
	Rule   string `yaml:"rule" doc:"The rule's name."`
	Reason string `yaml:"reason" doc:"Why the finding is acceptable."`
}

// Op is an operation on a path.
type Op change.Status

// Limits caps a change.
type Limits struct {
	Files Count `yaml:"files" doc:"Changed files."`
	Lines Count `yaml:"lines" doc:"Added plus deleted lines."`
	Bytes Size  `yaml:"bytes" doc:"Bytes in added lines; a binary file counts whole."`
}

// Command is a program that the repository trusts.
type Command struct {
	Name    string    `yaml:"name" doc:"The name in reports. The program's name by default."`
	Run     Argv      `yaml:"run" doc:"The program and its arguments, as a list. No shell reads them."`
	Timeout Duration  `yaml:"timeout" doc:"How long it may run."`
	Env     []EnvName `yaml:"env" doc:"Environment variables to pass on, beside PATH and LANG."`
}

// Validator is a command that judges a change.
type Validator struct {
	Command   `yaml:",inline"`
	Paths     Patterns `yaml:"paths" doc:"Run only when one of these paths changed."`
	Installed Patterns `yaml:"installed" doc:"Further untracked files, such as built tools, that a validator which reads the change needs beside the base."`
}

// Result describes the agent's structured result.
type Result struct {
	Schema *Schema `yaml:"schema" doc:"The JSON Schema file that the result must satisfy."`
}

// PullRequest says how a change is proposed.
type PullRequest struct {
	Branch         Branch      `yaml:"branch" doc:"The agent's branch. airlock/ and the policy file's name by default."`
	Base           Branch      `yaml:"base" doc:"The target branch. The default branch by default."`
	Title          Template    `yaml:"title" doc:"A Go template for the title."`
	FallbackTitle  string      `yaml:"fallback-title" doc:"The title when the agent gave none."`
	TitleMatch     Regexp      `yaml:"title-match" doc:"A regular expression that the finished title must match."`
	Body           Template    `yaml:"body" doc:"A Go template for the body."`
	CommitMessage  Template    `yaml:"commit-message" doc:"A Go template for the one-line commit message. The title by default."`
	ClosesIssue    bool        `yaml:"closes-issue" doc:"Lets the body close the event's issue, or the one that the workflow names."`
	Labels         []string    `yaml:"labels" doc:"Labels that are always added."`
	AllowedLabels  []string    `yaml:"allowed-labels" doc:"Further labels from which the agent may choose."`
	Assignees      []Account   `yaml:"assignees" doc:"Users to assign."`
	Reviewers      []Account   `yaml:"reviewers" doc:"Users to ask for a review."`
	TeamReviewers  []Account   `yaml:"team-reviewers" doc:"Teams to ask for a review."`
	Milestone      Count       `yaml:"milestone" doc:"The number of a milestone."`
	Draft          bool        `yaml:"draft" doc:"Opens the pull request as a draft."`
	Signoff        bool        `yaml:"signoff" doc:"Adds a Signed-off-by trailer."`
	Author         Identity    `yaml:"author" doc:"The commit's author, as Name <address>."`
	Signed         bool        `yaml:"signed" doc:"Commits through GitHub's API, so that GitHub signs the commit."`
	CloseWhenEmpty bool        `yaml:"close-when-empty" doc:"Closes the open pull request when the agent finishes with no changes."`
	MaxOpen        Count       `yaml:"max-open" doc:"The most open pull requests of this agent, over all branch suffixes."`
	Approval       Requirement `yaml:"approval" doc:"Whether a person must approve every change."`
}

// Output is what every optional kind of output has.
type Output struct {
	Max      Count       `yaml:"max" doc:"How many a run may post; for follow-up, how many commits a pull request may get."`
	Approval Requirement `yaml:"approval" doc:"Whether a person must approve it."`
}

// Comment allows comments.
type Comment struct {
	Output `yaml:",inline"`
	Sticky bool     `yaml:"sticky" doc:"Keeps one comment, updated in place."`
	Body   Template `yaml:"body" doc:"A Go template for the comment, when the agent proposed none."`
}

// Issue allows new issues.
type Issue struct {
	Output        `yaml:",inline"`
	TitlePrefix   string    `yaml:"title-prefix" doc:"Text put before every title."`
	Labels        []string  `yaml:"labels" doc:"Labels that are always added."`
	AllowedLabels []string  `yaml:"allowed-labels" doc:"Further labels from which the agent may choose."`
	Assignees     []Account `yaml:"assignees" doc:"Users to assign."`
}

// Labels allows adding and removing labels, at most Max of each.
type Labels struct {
	Output    `yaml:",inline"`
	Allowed   LabelPatterns `yaml:"allowed" doc:"Labels that the agent may add. With *, a name matches labels that exist."`
	Removable LabelPatterns `yaml:"removable" doc:"Labels that the agent may remove."`
}

// Review allows one review, of at most Max inline comments.
type Review struct {
	Output         `yaml:",inline"`
	RequestChanges bool  `yaml:"request-changes" doc:"Lets the review request changes. It never approves."`
	Replies        Count `yaml:"replies" doc:"The most replies in review threads. None by default."`
	Resolve        bool  `yaml:"resolve" doc:"Lets the agent resolve threads that it began."`
}

// FollowUp allows commits on an open pull request.
type FollowUp struct {
	Output `yaml:",inline"`
	Pulls  PullScope `yaml:"pulls" doc:"own, the default, for the agent's pull requests; any also for a person's."`
}

// Status allows one comment that says how a run ended. It holds no agent text.
type Status struct{}
