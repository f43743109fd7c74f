package forge

import (
	"context"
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
