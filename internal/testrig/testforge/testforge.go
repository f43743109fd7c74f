// Package testforge is what the GitHub stand-in and real Gitea have in common,
// so that one test body runs on either.
package testforge

// Forge is one repository on a forge. It starts empty, with main as its default
// branch. Its methods fail the test when the forge refuses them.
type Forge interface {
	Posts

	// Env holds GITHUB_SERVER_URL, GITHUB_API_URL, GITHUB_REPOSITORY and
	// GITHUB_TOKEN as NAME=value. The token can write, and is not the person's.
	Env() []string
	// CloneURL carries the credentials of the person, who administers the repository.
	CloneURL() string

	// ReadOnlyToken is a token of the account in Env that can only read.
	ReadOnlyToken() string
	// TokenOf is the personal token of [Person], [Writer], [Reader] or [Outsider].
	TokenOf(login string) string
	// CommentAs comments as one of those. For the outsider, it first makes the repository public.
	CommentAs(login string, number int, body string)
	// OpenPullFromFork makes the repository public, and opens a pull request to main from a
	// branch of the outsider's fork. The commit must be on one of the repository's branches.
	OpenPullFromFork(branch, commit string) (number int)

	// Branches maps each branch's short name to its commit.
	Branches() map[string]string
	// Pulls lists pull requests in every state, oldest first.
	Pulls() []Pull

	// The rest act as the person.
	OpenPull(head, base, title string) (number int)
	CloseItem(number int)
	Reopen(number int)
	EditPull(number int, title, body string)
	Merge(number int)
	// ScheduleMerge sets a pull request to be merged when a check passes, which none will.
	ScheduleMerge(number int)
	CancelMerge(number int)
}

// The logins of people.
const (
	Person   = "maintainer" // administers the repository
	Writer   = "reviewer"   // a collaborator who may write
	Reader   = "reader"     // a collaborator who may only read
	Outsider = "outsider"   // has an account, and no more
)

// Issue is an issue, or the part of a pull request that is like one.
type Issue struct {
	Number              int
	Title, Body, Author string
	State               string // open or closed
	Labels, Assignees   []string
	Milestone           string // its title
}

// Pull is a pull request.
type Pull struct {
	Issue
	Head, Base, HeadSHA      string // Head and Base are short branch names
	Draft, Merged            bool
	Reviewers, TeamReviewers []string
}
