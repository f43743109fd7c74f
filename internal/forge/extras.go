package forge

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"
)

// Label is a label.
type Label struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
}

func labelOf(label *github.Label) Label { return Label{ID: label.GetID(), Name: label.GetName()} }

// FindLabel returns the label of a name, in whatever case.
func FindLabel(labels []Label, name string) (Label, bool) {
	at := slices.IndexFunc(labels, func(l Label) bool { return strings.EqualFold(l.Name, name) })
	if at < 0 {
		return Label{}, false
	}
	return labels[at], true
}

// LacksLabels returns those of the names that are not among the issue's labels.
func (i *Issue) LacksLabels(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, found := FindLabel(i.Labels, name)
		return found
	})
}

// Labels lists the repository's labels.
func (c *Client) Labels(ctx context.Context) ([]Label, error) {
	labels, err := allPages(func(page github.ListOptions) ([]*github.Label, *github.Response, error) {
		return c.github.Issues.ListLabels(ctx, c.owner, c.name, &page)
	})
	return mapped(labels, labelOf), err
}

// AddLabels adds labels, and notes in the issue those that it now has.
// Of a name that is no label yet, GitHub makes one and Gitea takes no notice.
func (c *Client) AddLabels(ctx context.Context, issue *Issue, names []string) error {
	return onceKnown(ctx, func(ctx context.Context) error {
		// go-github would send a bare list, which Gitea refuses.
		return c.set(ctx, http.MethodPost, c.path("/issues/%d/labels", issue.Number), object{"labels": names}, &issue.Labels)
	})
}

// RemoveLabel takes a label off an issue or pull request, if it is still there.
func (c *Client) RemoveLabel(ctx context.Context, number int, label Label) error {
	return unlessGone(c.dialect.removeLabel(repeatable(ctx), number, label))
}

// LabelChange is a label put on or taken off.
type LabelChange struct {
	Name  string
	Added bool
	By    Account
	When  time.Time
}

// LabelChanges lists what happened to the labels of an issue or pull request, oldest first.
func (c *Client) LabelChanges(ctx context.Context, number int) ([]LabelChange, error) {
	return c.dialect.labelChanges(ctx, number)
}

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
