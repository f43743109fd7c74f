package forge

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/google/go-github/v62/github"
)

// Assign adds assignees, and notes in the issue those that it now has.
func (c *Client) Assign(ctx context.Context, issue *Issue, logins []string) error {
	return onceKnown(ctx, func(ctx context.Context) error {
		assigned, err := c.dialect.assign(ctx, issue, logins)
		if err == nil {
			issue.Assignees = assigned
		}
		return err
	})
}

// SetMilestone takes a milestone's number, which on Gitea is its ID.
func (c *Client) SetMilestone(ctx context.Context, number, milestone int) error {
	return onceKnown(ctx, func(ctx context.Context) error {
		return c.set(ctx, http.MethodPatch, c.path("/issues/%d", number), github.IssueRequest{Milestone: &milestone}, nil)
	})
}

// RequestUsers asks users for a review. One that the forge refuses fails them all.
func (c *Client) RequestUsers(ctx context.Context, number int, logins []string) error {
	return onceKnown(ctx, func(ctx context.Context) error {
		return c.requestReview(ctx, number, github.ReviewersRequest{Reviewers: logins})
	})
}

// requestReview does not read the reply, which Gitea gives in a shape of its own.
func (c *Client) requestReview(ctx context.Context, number int, from github.ReviewersRequest) error {
	return c.set(ctx, http.MethodPost, c.path("/pulls/%d/requested_reviewers", number), from, nil)
}

// RequestTeams is [Client.RequestUsers] for teams, each as a slug or as org/slug.
func (c *Client) RequestTeams(ctx context.Context, number int, teams []string) error {
	slugs := make([]string, len(teams))
	for i, team := range teams {
		slugs[i] = team[strings.LastIndex(team, "/")+1:]
	}
	// No wait for an unresolved node here: it is how GitHub says that the token cannot see teams.
	err := c.requestReview(ctx, number, github.ReviewersRequest{TeamReviewers: slugs})
	if failure, ok := errors.AsType[*Error](err); ok && failure.says(unresolvedNode) {
		failure.Advice = "the token cannot see teams; publish with a GitHub App token that may read members, or a personal access token"
	}
	return err
}

const unresolvedNode = "could not resolve to a node"

// onceKnown adds to a set on a pull request, which GitHub may not know for a moment after its creation.
func onceKnown(ctx context.Context, add func(context.Context) error) error {
	for attempt := 1; ; attempt++ {
		err := add(repeatable(ctx))
		if !says(err, unresolvedNode) {
			return err
		}
		if attempt == maxAttempts {
			return errors.New("GitHub does not know the new pull request yet")
		}
		if err := Pause(ctx, attempt); err != nil {
			return err
		}
	}
}
