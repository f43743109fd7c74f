package forge

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/google/go-github/v62/github"
)

// Only GraphQL gives a thread's ID, and tells whether it is resolved.
const (
	commentPage = ` { pageInfo { hasNextPage endCursor } nodes {
		fullDatabaseId state author { __typename login } authorAssociation body url diffHunk
		createdAt lastEditedAt pullRequestReview { fullDatabaseId } } }`

	threadsQuery = `($owner: String!, $name: String!, $number: Int!, $after: String) {
		repository(owner: $owner, name: $name) { pullRequest(number: $number) {
		reviewThreads(first: 100, after: $after) { pageInfo { hasNextPage endCursor } nodes {
		id isResolved isOutdated path line originalLine diffSide comments(first: 100)` + commentPage + ` } } } } }`

	moreCommentsQuery = `($id: ID!, $after: String) {
		node(id: $id) { ... on PullRequestReviewThread { comments(first: 100, after: $after)` + commentPage + ` } } }`

	resolveMutation = `($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { isResolved } } }`
)

type connection[T any] struct {
	Nodes    []T
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
}

// all returns a first page's nodes, and those of every page after it.
func (page connection[T]) all(next func(after string) (connection[T], error)) (nodes []T, err error) {
	for range maxPages {
		nodes = append(nodes, page.Nodes...)
		if !page.PageInfo.HasNextPage {
			return nodes, nil
		}
		if page, err = next(page.PageInfo.EndCursor); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("a list of review threads or of their comments is longer than %d pages", maxPages)
}

type threadNode struct {
	ID, Path, DiffSide     string
	IsResolved, IsOutdated bool
	Line, OriginalLine     int
	Comments               connection[commentNode]
}

type numberedNode struct {
	ID int64 `json:"fullDatabaseId,string"`
}

type commentNode struct {
	numberedNode
	State, AuthorAssociation, Body, URL, DiffHunk string
	CreatedAt, LastEditedAt                       time.Time
	PullRequestReview                             numberedNode
	Author                                        struct {
		Type  string `json:"__typename"`
		Login string
	}
}

func (n commentNode) comment() ThreadComment {
	author := Account{Login: n.Author.Login, Type: n.Author.Type}
	if author.Type == "Bot" {
		author.Login += "[bot]" // as REST names it
	}
	return ThreadComment{review: n.PullRequestReview.ID, Post: Post{
		ID: n.ID, Author: author, Body: n.Body, URL: n.URL, Created: n.CreatedAt, Updated: n.LastEditedAt, Association: n.AuthorAssociation,
	}}
}

func (g gitHub) threads(ctx context.Context, number int) ([]*Thread, error) {
	variables := object{"owner": g.owner, "name": g.name, "number": number}
	read := func() (connection[threadNode], error) {
		var data struct {
			Repository struct {
				PullRequest struct{ ReviewThreads connection[threadNode] }
			}
		}
		err := g.query(ctx, threadsQuery, variables, &data)
		return data.Repository.PullRequest.ReviewThreads, err
	}
	first, err := read()
	if err != nil {
		return nil, err
	}
	nodes, err := first.all(func(after string) (connection[threadNode], error) {
		variables["after"] = after
		return read()
	})
	if err != nil {
		return nil, err
	}
	return Each(nodes, func(node threadNode) (*Thread, error) { return g.thread(ctx, node) })
}

func (g gitHub) thread(ctx context.Context, node threadNode) (*Thread, error) {
	comments, err := node.Comments.all(func(after string) (connection[commentNode], error) {
		var data struct{ Node threadNode }
		err := g.query(ctx, moreCommentsQuery, object{"id": node.ID, "after": after}, &data)
		return data.Node.Comments, err
	})
	thread := &Thread{
		ID: node.ID, Path: node.Path, Line: cmp.Or(node.Line, node.OriginalLine), Left: node.DiffSide == "LEFT",
		Resolved: node.IsResolved, Outdated: node.IsOutdated,
	}
	for _, comment := range comments {
		if comment.State != "PENDING" {
			thread.Code = cmp.Or(thread.Code, lastCode(comment.DiffHunk))
			thread.Comments = append(thread.Comments, comment.comment())
		}
	}
	return thread, err
}

// reply answers the thread's first comment, as GitHub takes no reply to a reply.
// go-github's method uses an older form of the request, which the API's description lacks.
func (g gitHub) reply(ctx context.Context, number int, thread *Thread, body string) (Post, error) {
	var made github.PullRequestComment
	err := g.create(ctx, g.path("/pulls/%d/comments/%d/replies", number, thread.Comments[0].ID), object{"body": body}, &made)
	return Post{ID: made.GetID(), URL: made.GetHTMLURL()}, err
}

// Resolve marks a thread as resolved, where the forge [Features.ResolvesThreads].
func (c *Client) Resolve(ctx context.Context, thread *Thread) error {
	return gitHub{c}.mutate(repeatable(ctx), resolveMutation, object{"id": thread.ID})
}
