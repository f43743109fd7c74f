package testforge

// Posts is the part of a [Forge] that holds issues, comments and reviews.
type Posts interface {
	// Issues lists issues in every state, oldest first, without pull requests.
	Issues() []Issue
	// Comments lists the conversation on an issue or a pull request, oldest first.
	Comments(number int) []Comment
	// Reviews lists a pull request's reviews, oldest first.
	Reviews(number int) []Review

	// The rest act as the person.
	OpenIssue(title, body string) (number int)
	Comment(number int, body string)
}

// Comment is one entry in a conversation.
type Comment struct {
	ID           int64
	Author, Body string
}

// Review is a review with its inline comments.
type Review struct {
	ID                     int64
	Author, Body, CommitID string
	State                  string // in GitHub's words: COMMENTED, PENDING, APPROVED or CHANGES_REQUESTED
	Comments               []ReviewComment
}

// ReviewComment is a comment on a line, or a range of lines, of a diff.
type ReviewComment struct {
	Path, Body      string
	Side            string // LEFT or RIGHT
	Line, StartLine int    // StartLine is 0 for one line, and always on Gitea
}
