package proposal

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/airlock/airlock/internal/content/markdown"
	"github.com/airlock/airlock/internal/policy"
)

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

// Show implements [Post].
func (c ReviewComment) Show() (heading, text string) {
	return fmt.Sprintf("Review comment on %s, %s", markdown.Code(c.Path), c.Lines()), c.Body
}

func grantReviewComments(p *policy.Policy) Grant {
	if p.Review == nil {
		return Grant{}
	}
	return grantOf(p.Review.Output)
}

func readReviewComment(e Entry) []Post {
	const longestPath = 4096
	const hint = "write one line's number, like 42; a range starts at start_line and ends at line"
	c := ReviewComment{
		Path:      strings.TrimPrefix(e.text("path"), "./"),
		Line:      int(e.number("line", math.MaxInt32, hint)),
		StartLine: int(e.number("start_line", math.MaxInt32, hint)),
		Side:      cmp.Or(strings.ToUpper(strings.TrimSpace(e.text("side"))), "RIGHT"),
		Body:      e.Markdown("body"),
	}
	if len(c.Path) > longestPath {
		e.fail("give the file's path from the repository's root", "the path is longer than %d bytes", longestPath)
	}
	if c.Side != "LEFT" && c.Side != "RIGHT" {
		e.fail("write RIGHT for a line of the new file, LEFT for one of the old", "%s is not a side", e.quoted(c.Side))
	}
	if c.StartLine > c.Line && c.Line > 0 {
		e.fail("a range starts at start_line and ends at line", "start_line %d is after line %d", c.StartLine, c.Line)
	}
	if c.StartLine == c.Line {
		c.StartLine = 0
	}
	return []Post{c}
}

// ReviewSummary is a review's own text and its verdict. No value of it approves.
type ReviewSummary struct {
	Body            string
	RequestsChanges bool
}

// Show implements [Post].
func (s ReviewSummary) Show() (heading, text string) {
	if s.RequestsChanges {
		return "Review that requests changes", s.Body
	}
	return "Review", s.Body
}

func grantReviewSummary(p *policy.Policy) Grant {
	if p.Review == nil {
		return Grant{}
	}
	return Grant{1, p.Review.Approval}
}

func readReviewSummary(e Entry) []Post {
	summary := ReviewSummary{Body: e.Markdown("body")}
	event := strings.ToUpper(strings.NewReplacer("-", "_", " ", "_").Replace(strings.TrimSpace(e.text("event"))))
	switch {
	case event == "" || event == "COMMENT":
	case event != "REQUEST_CHANGES":
		e.notice(e.place, "only a person approves", "the review is a COMMENT, and not %s", e.quoted(event))
	case e.policy.Review.RequestChanges:
		summary.RequestsChanges = true
	default:
		e.notice(e.place, "to allow it, set review.request-changes: true", "the review is a COMMENT, and not %s", e.quoted(event))
	}
	return []Post{summary}
}

// Reply is an answer in the review thread that holds a comment.
type Reply struct {
	CommentID int64
	Body      string
}

// Show implements [Post].
func (r Reply) Show() (heading, text string) {
	return fmt.Sprintf("Reply to review comment %d", r.CommentID), r.Body
}

func grantReplies(p *policy.Policy) Grant {
	if p.Review == nil {
		return Grant{}
	}
	return Grant{int(p.Review.Replies), p.Review.Approval}
}

func readReply(e Entry) []Post {
	id := e.number("comment_id", math.MaxInt64, "give the comment's numeric ID, as the task shows it")
	return []Post{Reply{id, e.Markdown("body")}}
}

// Resolve marks a review thread as resolved.
type Resolve struct{ ThreadID string }

// Show implements [Post].
func (r Resolve) Show() (heading, text string) {
	return "Review thread to resolve: " + markdown.Code(r.ThreadID), ""
}

func grantResolutions(p *policy.Policy) Grant {
	if p.Review == nil || !p.Review.Resolve {
		return Grant{}
	}
	return grantOf(p.Review.Output)
}

var threadID = regexp.MustCompile(`^[\w=+/-]*$`)

func readResolve(e Entry) []Post {
	const longestID = 200
	id := strings.TrimSpace(e.text("thread_id"))
	if len(id) > longestID || !threadID.MatchString(id) {
		e.fail("give the thread's ID, as the task shows it", "%s is not the ID of a thread", e.quoted(id))
	}
	return []Post{Resolve{id}}
}
