package proposal

import (
	"math"

	"github.com/airlock/airlock/internal/policy"
)

// Output is a section of the policy that allows posts. Publish has one writer for each.
type Output string

// The outputs beside the change itself.
const (
	Comments Output = "comment"
	Issues   Output = "issue"
	Labels   Output = "labels"
	Reviews  Output = "review"
)

// Kind is one type of proposal. Parsing, caps, approval, the approval card, the
// agent's contract and its tools all follow from these rows.
type Kind struct {
	Type    string // as GitHub Agentic Workflows names it
	Purpose string // for the agent
	Fields  []Field
	Output  Output // that writes its posts; "" if it makes none
	Enable  string // what the policy must say to allow it
	Cap     string // the policy's key for its cap; "" if a run takes just one, or any number

	NeedsChange bool // it describes the change, and means nothing without one
	Grant       func(*policy.Policy) Grant
	Read        func(Entry) []Post
}

// Grant is what a policy allows of one kind. The zero value allows nothing.
type Grant struct {
	Max      int
	Approval policy.Requirement
}

// Unlimited is the Max of a kind that writes nothing to the forge.
const Unlimited = math.MaxInt

// Single reports whether a run takes just one proposal of this kind.
func (k Kind) Single(p *policy.Policy) bool { return k.Cap == "" && k.Grant(p).Max == 1 }

// Field is one field of a proposal.
type Field struct {
	Name     string
	Type     FieldType
	Required bool
	Purpose  string
}

// FieldType is a field's type, as JSON Schema names it.
type FieldType string

// The types of field. A list holds text.
const (
	Text   FieldType = "string"
	Number FieldType = "integer"
	List   FieldType = "array"
)

// The types of proposal that other code must tell from the rest.
const (
	CreatePullRequest = "create_pull_request"
	AddComment        = "add_comment"
	noop              = "noop"
	reportIncomplete  = "report_incomplete"
)

// Kinds is all that an agent can ask for. Nothing in it merges, approves,
// deletes or closes, and no field chooses where to write.
var Kinds = []Kind{
	{
		Type: CreatePullRequest, Purpose: "Give the title and the description of the pull request for your edits.",
		Fields: []Field{
			{"title", Text, false, "One line."},
			{"body", Text, false, "What changed and why, in Markdown."},
			{"labels", List, false, "Labels for the pull request."},
		},
		NeedsChange: true, Grant: always(1), Read: readPullRequest,
	},
	{
		Type: "push_to_pull_request_branch", Purpose: "Give the commit message for edits that go to an open pull request.",
		Fields: []Field{{"message", Text, true, "Its first paragraph is used."}},
		Enable: "follow-up: {}", NeedsChange: true, Grant: grantPush, Read: readPush,
	},
	{
		Type: AddComment, Purpose: "Comment on the issue or pull request of this run.",
		Fields: []Field{{"body", Text, true, "Markdown."}},
		Output: Comments, Enable: "comment: {max: 1}", Cap: "comment.max", Grant: grantComments, Read: readComment,
	},
	{
		Type: "create_issue", Purpose: "File an issue.",
		Fields: []Field{
			{"title", Text, true, "One line."},
			{"body", Text, true, "Markdown."},
			{"labels", List, false, "Labels for the issue."},
		},
		Output: Issues, Enable: "issue: {max: 1}", Cap: "issue.max", Grant: grantIssues, Read: readIssue,
	},
	{
		Type: "add_labels", Purpose: "Add labels to the issue or pull request of this run.",
		Fields: []Field{{"labels", List, true, "Their names."}},
		Output: Labels, Enable: "labels: {allowed: [bug]}", Cap: "labels.max", Grant: grantAddedLabels, Read: readAddedLabels,
	},
	{
		Type: "remove_labels", Purpose: "Remove labels from the issue or pull request of this run.",
		Fields: []Field{{"labels", List, true, "Their names."}},
		Output: Labels, Enable: "labels: {removable: [triage]}", Cap: "labels.max", Grant: grantRemovedLabels, Read: readRemovedLabels,
	},
	{
		Type: "create_pull_request_review_comment", Purpose: "Comment on lines of the pull request's diff.",
		Fields: []Field{
			{"path", Text, true, "The file's path from the repository's root."},
			{"line", Number, true, "The line, or the last line of a range."},
			{"body", Text, true, "Markdown."},
			{"start_line", Number, false, "The first line of a range."},
			{"side", Text, false, "RIGHT, the default, for lines of the new file; LEFT for deleted lines."},
		},
		Output: Reviews, Enable: "review: {max: 20}", Cap: "review.max", Grant: grantReviewComments, Read: readReviewComment,
	},
	{
		Type: "submit_pull_request_review", Purpose: "Give the review's summary and its verdict.",
		Fields: []Field{
			{"body", Text, false, "The summary, in Markdown."},
			{"event", Text, false, "COMMENT, the default, or REQUEST_CHANGES if the policy allows it."},
		},
		Output: Reviews, Enable: "review: {}", Grant: grantReviewSummary, Read: readReviewSummary,
	},
	{
		Type: "reply_to_pull_request_review_comment", Purpose: "Reply in a review thread of the pull request.",
		Fields: []Field{
			{"comment_id", Number, true, "The ID of a comment in that thread."},
			{"body", Text, true, "Markdown."},
		},
		Output: Reviews, Enable: "review: {replies: 10}", Cap: "review.replies", Grant: grantReplies, Read: readReply,
	},
	{
		Type: "resolve_pull_request_review_thread", Purpose: "Resolve a review thread that you began, and that is dealt with.",
		Fields: []Field{{"thread_id", Text, true, "The thread's ID."}},
		Output: Reviews, Enable: "review: {resolve: true}", Cap: "review.max", Grant: grantResolutions, Read: readResolve,
	},
	{
		Type: noop, Purpose: "Say that you finished, and that nothing needs doing.",
		Fields: []Field{{"message", Text, false, "Why not."}},
		Grant:  always(Unlimited), Read: readNote,
	},
	{
		Type: "missing_tool", Purpose: "Tell the maintainers of a tool that you lacked.",
		Fields: []Field{{"tool", Text, false, "Its name."}, {"reason", Text, false, "What it was needed for."}},
		Grant:  always(Unlimited), Read: readNote,
	},
	{
		Type: "missing_data", Purpose: "Tell the maintainers of information that you lacked.",
		Fields: []Field{{"data_type", Text, false, "What was missing."}, {"reason", Text, false, "What it was needed for."}},
		Grant:  always(Unlimited), Read: readNote,
	},
	{
		Type: reportIncomplete, Purpose: "Say that you could not finish. Undo your edits first: none will be published.",
		Fields: []Field{{"reason", Text, false, "What stopped you."}},
		Grant:  always(Unlimited), Read: readNote,
	},
}

// Allowed returns the kinds that are of use to an agent under a policy.
func Allowed(p *policy.Policy) []Kind {
	var kinds []Kind
	for _, kind := range Kinds {
		if kind.Grant(p).Max > 0 && (p.AllowsChanges() || !kind.NeedsChange) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

func always(limit int) func(*policy.Policy) Grant {
	return func(*policy.Policy) Grant { return Grant{Max: limit} }
}

func grantOf(section policy.Output) Grant { return Grant{int(section.Max), section.Approval} }
