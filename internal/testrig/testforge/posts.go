package testforge

// Posts is the part of a [Forge] that holds issues, comments, labels and reviews.
type Posts interface {
	// Issues lists issues in every state, oldest first, without pull requests.
	Issues() []Issue
	// Comments lists the conversation on an issue or a pull request, oldest first.
	Comments(number int) []Comment
	// Labels lists the labels on an issue or a pull request, sorted.
	Labels(number int) []string
	// Reviews lists a pull request's reviews, oldest first.
	Reviews(number int) []Review
	// Threads lists a pull request's review threads, oldest first.
	Threads(number int) []Thread

	// The rest act as the person.
	OpenIssue(title, body string) (number int)
	Comment(number int, body string)
	EditComment(id int64, body string)
	// CreateLabels adds to the repository's labels.
	CreateLabels(names ...string)
	// Label puts labels that exist on an issue or a pull request, and Unlabel takes one off.
	Label(number int, names ...string)
	Unlabel(number int, name string)
	// StartThread posts a review of one comment, on a line of a file as the pull request's head has it.
	StartThread(number int, path string, line int, body string) Thread
	// Reply adds to a thread.
	Reply(number int, thread Thread, body string)
}

// Comment is one entry in a conversation or in a thread.
type Comment struct {
	ID           int64
	Author, Body string
}

// Review is a review with its inline comments.
type Review struct {
	ID                     int64
	Author, Body, CommitID string
	State                  string // in GitHub's words: COMMENTED, PENDING, APPROVED, CHANGES_REQUESTED or DISMISSED
	Comments               []ReviewComment
}

// ReviewComment is a comment on a line, or a range of lines, of a diff.
type ReviewComment struct {
	Path, Body      string
	Side            string // LEFT or RIGHT
	Line, StartLine int    // StartLine is 0 for one line, and always on Gitea
}

// Thread is an inline comment and its replies. On Gitea it is all the comments on one line.
type Thread struct {
	ID         string // on Gitea, the ID of its first comment
	Path, Side string
	Line       int // where it was begun
	Resolved   bool
	Comments   []Comment
}
