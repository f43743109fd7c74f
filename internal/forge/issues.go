package forge

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/google/go-github/v62/github"
)

// Post is text that an account wrote: a comment, a review, or the opening of an issue.
type Post struct {
	ID     int64   `json:"id"`
	Author Account `json:"user"`
	Body   string  `json:"body"`
	URL    string  `json:"html_url"`

	Created     time.Time `json:"created_at"`
	Updated     time.Time `json:"updated_at"`         // of a comment, its last edit
	Association string    `json:"author_association"` // such as MEMBER or NONE; Gitea has none
}

// Issue is an issue, or what a pull request has in common with one.
type Issue struct {
	Post
	Number    int       `json:"number"`
	State     string    `json:"state"`
	Title     string    `json:"title"`
	Labels    []Label   `json:"labels"`
	Assignees []Account `json:"assignees"`
	Comments  int       `json:"comments"` // how many it has
}

// IsOpen reports whether the issue or pull request is open.
func (i *Issue) IsOpen() bool { return i.State == "open" }

// LacksAssignees returns those of the logins that are not assigned.
func (i *Issue) LacksAssignees(logins []string) []string {
	return slices.DeleteFunc(slices.Clone(logins), func(login string) bool { return hasLogin(i.Assignees, login) })
}

func hasLogin(accounts []Account, login string) bool {
	return slices.ContainsFunc(accounts, Account{Login: login}.Is)
}

// Issue reads an issue, or what a pull request has in common with one.
func (c *Client) Issue(ctx context.Context, number int) (*Issue, error) {
	return c.dialect.issue(ctx, number)
}

// IssuesBy lists an account's open issues, and its latest closed ones. Others may be among them.
func (c *Client) IssuesBy(ctx context.Context, author Account) ([]*Issue, error) {
	return c.dialect.issuesBy(ctx, author)
}

// NewIssue is an issue to file.
type NewIssue struct {
	Title, Body       string
	Labels, Assignees []string
}

// CreateIssue files an issue, without the labels and assignees that the forge will not take.
func (c *Client) CreateIssue(ctx context.Context, n NewIssue) (*Issue, error) {
	asked := n
	issue, err := c.dialect.createIssue(ctx, asked)
	// A refusal had no effect, so asking for less is safe.
	if isInvalid(err) && len(asked.Assignees) > 0 {
		asked.Assignees = nil
		issue, err = c.dialect.createIssue(ctx, asked)
	}
	if isInvalid(err) && len(asked.Labels) > 0 {
		asked.Labels = nil
		issue, err = c.dialect.createIssue(ctx, asked)
	}
	if err == nil && len(n.Assignees) > 1 && asked.Assignees == nil {
		_ = c.Assign(ctx, issue, n.Assignees) // this drops only the bad names, and the issue shows who is missing
	}
	return issue, err
}

func isInvalid(err error) bool {
	return IsRefusal(err) && (Status(err) == http.StatusUnprocessableEntity || Status(err) == http.StatusBadRequest)
}

// CloseIssue closes an issue and replaces its body, in one request.
func (c *Client) CloseIssue(ctx context.Context, number int, body string) error {
	return c.dialect.closeIssue(ctx, number, body)
}

// Comments lists the conversation of an issue or pull request, oldest first.
func (c *Client) Comments(ctx context.Context, number int) ([]Post, error) {
	comments, err := allPages(func(page github.ListOptions) ([]*github.IssueComment, *github.Response, error) {
		return c.github.Issues.ListComments(ctx, c.owner, c.name, number, &github.IssueListCommentsOptions{ListOptions: page})
	})
	return mapped(comments, commentOf), c.dialect.missingItem(ctx, number, err)
}

func commentOf(comment *github.IssueComment) Post {
	return Post{
		ID: comment.GetID(), Author: accountOf(comment.GetUser()), Body: comment.GetBody(), URL: comment.GetHTMLURL(),
		Created: comment.GetCreatedAt().Time, Updated: comment.GetUpdatedAt().Time, Association: comment.GetAuthorAssociation(),
	}
}

// CreateComment adds to the conversation of an issue or pull request.
func (c *Client) CreateComment(ctx context.Context, number int, body string) (Post, error) {
	comment, err := checked(c.github.Issues.CreateComment(ctx, c.owner, c.name, number, &github.IssueComment{Body: &body}))
	return commentOf(comment), err
}

// EditComment replaces a comment's text. It is never sent again blindly; see [Client.Once].
func (c *Client) EditComment(ctx context.Context, id int64, body string) error {
	_, err := checked(c.github.Issues.EditComment(ctx, c.owner, c.name, id, &github.IssueComment{Body: &body}))
	if says(err, giteaLostEdit) {
		return nil // as if the other edit had come a moment later
	}
	return err
}

// DeleteComment removes a comment, if it is still there.
func (c *Client) DeleteComment(ctx context.Context, id int64) error {
	return unlessGone(failure(c.github.Issues.DeleteComment(repeatable(ctx), c.owner, c.name, id)))
}

// unlessGone is the error of a removal, for which a thing that is not there is no failure.
func unlessGone(err error) error {
	if Status(err) == http.StatusNotFound {
		return nil
	}
	return err
}
