package forge

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/forge/marker"
)

// Review is a review of a pull request.
type Review struct {
	Post
	Commit          plumbing.Hash
	Pending         bool // begun and not submitted, so that only its author sees it
	RequestsChanges bool // and has not been dismissed
	// Marker is the one in its body. Gitea keeps no body for a pending review, which then has that of its comments.
	Marker marker.Marker
}

// Thread is an inline comment and its replies.
type Thread struct {
	ID       string // on Gitea, the ID of its first comment
	Path     string
	Line     int    // at the head; where it was begun if it is outdated, and on Gitea
	Left     bool   // the line is the old file's
	Code     string // the line's text when the thread was begun
	Resolved bool
	Outdated bool            // its line has changed since, which Gitea does not tell
	Comments []ThreadComment // oldest first, and never none
}

// ThreadComment is a comment in a thread. Updated is zero, or Created, for one that was never edited.
type ThreadComment struct {
	Post
	// Marker is the one in its body. A comment without one has that of its author's review.
	Marker marker.Marker

	review int64
}

// BegunUnder reports whether a thread's first comment is marked as an inline
// comment of this policy's. The caller must still check that comment's author.
func (t *Thread) BegunUnder(policy string) bool {
	m := t.Comments[0].Marker
	return m.Kind == marker.Review && m.Policy == policy
}

// ReviewsAndThreads reads a pull request's reviews and its submitted threads, oldest first.
func (c *Client) ReviewsAndThreads(ctx context.Context, number int) ([]*Review, []*Thread, error) {
	reviews, threads, err := c.dialect.reviewsAndThreads(ctx, number)
	if err != nil {
		return nil, nil, err
	}
	byID := map[int64]*Review{}
	for _, review := range reviews {
		byID[review.ID] = review
	}
	for _, thread := range threads {
		for i := range thread.Comments {
			comment := &thread.Comments[i]
			comment.Marker = marker.Read(comment.Body)
			if review := byID[comment.review]; comment.Marker.Kind == "" && review != nil && review.Author.Is(comment.Author) {
				comment.Marker = review.Marker
			}
		}
	}
	return reviews, slices.DeleteFunc(threads, func(t *Thread) bool { return len(t.Comments) == 0 }), nil
}

// ReviewComments lists the inline comments and replies that came with one review.
func (c *Client) ReviewComments(ctx context.Context, number int, review int64) ([]Post, error) {
	return list[Post](ctx, c, c.path("/pulls/%d/reviews/%d/comments", number, review), nil)
}

// NewReview is a review to submit. It cannot approve.
type NewReview struct {
	Commit          plumbing.Hash
	Body            string
	RequestsChanges bool
	Inline          []InlineComment
}

func (n NewReview) event() string {
	if n.RequestsChanges {
		return "REQUEST_CHANGES"
	}
	return "COMMENT"
}

// InlineComment is a comment on lines of a diff.
type InlineComment struct {
	Path            string
	Line, StartLine int  // StartLine is 0 for a single line
	Left            bool // the lines are the old file's
	Body            string
}

// CreateReview submits a review. After any error, part of it may have landed.
func (c *Client) CreateReview(ctx context.Context, number int, n NewReview) (Post, error) {
	review, err := c.dialect.createReview(ctx, number, n)
	// GitHub reports some of its own breakdowns as invalid requests.
	if failed, ok := errors.AsType[*Error](err); ok && failed.says("internal error occurred") {
		failed.Uncertain = true
	}
	return review, err
}

// RefusesVerdict reports whether a review failed because its author may not request changes there.
func RefusesVerdict(err error) bool { return isInvalid(err) && says(err, "your own pull") }

// RefusedPaths returns the paths of the inline comments for which a review failed: those that
// the forge calls too large, or else all, since it does not say which comment it could not place.
func RefusedPaths(err error, inline []InlineComment) []string {
	if !isInvalid(err) {
		return nil
	}
	paths := mapped(inline, func(comment InlineComment) string { return comment.Path })
	named := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !says(err, "entry "+path+" diff is too large") })
	if len(named) > 0 {
		return named
	}
	return paths
}

// DiscardReview deletes a pending review, if it is still there.
func (c *Client) DiscardReview(ctx context.Context, number int, id int64) error {
	// go-github's method wants a reply, and Gitea gives none.
	return unlessGone(c.set(ctx, http.MethodDelete, c.path("/pulls/%d/reviews/%d", number, id), nil, nil))
}

// DismissReview withdraws a request for changes.
func (c *Client) DismissReview(ctx context.Context, number int, id int64, message string) error {
	err := c.dialect.dismissReview(repeatable(ctx), number, id, message)
	if says(err, "dismiss a dismissed") {
		return nil
	}
	return err
}

// Reply adds a comment to a thread.
func (c *Client) Reply(ctx context.Context, number int, thread *Thread, body string) (Post, error) {
	return c.dialect.reply(ctx, number, thread, body)
}
