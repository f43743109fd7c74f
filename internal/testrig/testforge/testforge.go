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

	// Branches maps each branch's short name to its commit.
	Branches() map[string]string
	// Pulls lists pull requests in every state, oldest first.
	Pulls() []Pull

	// The rest act as the person.
	OpenPull(head, base, title string) (number int)
	CloseItem(number int)
	Merge(number int)
}

// Person is the login of the repository's administrator.
const Person = "maintainer"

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
