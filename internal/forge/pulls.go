package forge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/google/go-github/v62/github"

	"github.com/airlock/airlock/internal/forge/marker"
)

// ErrPullExists means that the branch already has an open pull request.
var ErrPullExists = errors.New("the branch already has a pull request")

// Pull is a pull request.
type Pull struct {
	Issue
	Draft      bool
	MergedAt   *time.Time
	Head, Base End

	// Only [Client.Pull] gives these.
	Commits, ChangedFiles int

	autoMerge bool          // GitHub's
	mergeBase plumbing.Hash // Gitea's
}

// End is the head or the base of a pull request.
type End struct {
	Ref        string
	Repository string // as owner/name; "" for a fork that is gone
	commit     plumbing.Hash
}

// Commit returns the commit that the branch is at.
func (e End) Commit() plumbing.Hash { return e.commit }

func pullOf(p *github.PullRequest) *Pull {
	if p == nil {
		return nil
	}
	issue := issueOf(&github.Issue{
		ID: p.ID, Number: p.Number, State: p.State, Title: p.Title, Body: p.Body, HTMLURL: p.HTMLURL,
		User: p.User, AuthorAssociation: p.AuthorAssociation, CreatedAt: p.CreatedAt, UpdatedAt: p.UpdatedAt,
		Labels: p.Labels, Assignees: p.Assignees, Comments: p.Comments,
	})
	return &Pull{
		Issue: *issue, Draft: p.GetDraft(), MergedAt: p.MergedAt.GetTime(), Head: endOf(p.Head), Base: endOf(p.Base),
		Commits: p.GetCommits(), ChangedFiles: p.GetChangedFiles(), autoMerge: p.AutoMerge != nil,
	}
}

func endOf(branch *github.PullRequestBranch) End {
	end := End{Ref: branch.GetRef(), Repository: branch.GetRepo().GetFullName(), commit: objectID(branch.GetSHA())}
	if strings.HasPrefix(end.Ref, "refs/pull/") { // Gitea, once the branch is deleted
		end.Ref = branch.GetLabel()
	}
	return end
}

// Branch returns the pull request's head branch, or "" if that is in a fork.
func (p *Pull) Branch() string {
	if p.Head.Repository == "" || p.Head.Repository != p.Base.Repository {
		return ""
	}
	return p.Head.Ref
}

// Pull reads one pull request.
func (c *Client) Pull(ctx context.Context, number int) (*Pull, error) {
	return c.dialect.pull(ctx, number)
}

// Head returns the last commit that the forge has taken into a pull request.
func (c *Client) Head(ctx context.Context, pull *Pull) (plumbing.Hash, error) {
	return c.dialect.head(ctx, pull)
}

// MergeScheduled reports whether a pull request is set to be merged when its checks pass.
func (c *Client) MergeScheduled(ctx context.Context, pull *Pull) (bool, error) {
	if pull.autoMerge {
		return true, nil
	}
	return c.dialect.timelineSchedulesMerge(ctx, pull.Number)
}

// Reread is [Client.Pull] and [Client.MergeScheduled] in one round trip.
func (c *Client) Reread(ctx context.Context, number int) (pull *Pull, scheduled bool, err error) {
	err = together(
		func() (err error) {
			pull, err = c.Pull(ctx, number)
			return err
		},
		func() (err error) {
			scheduled, err = c.dialect.timelineSchedulesMerge(ctx, number)
			return err
		},
	)
	if err != nil {
		return nil, false, err
	}
	return pull, scheduled || pull.autoMerge, nil
}

func (c *Client) pullPages(ctx context.Context, filter github.PullRequestListOptions) pageReader[*Pull] {
	return func(page github.ListOptions) ([]*Pull, *github.Response, error) {
		options := filter
		options.ListOptions = page
		pulls, response, err := c.github.PullRequests.List(ctx, c.owner, c.name, &options)
		return mapped(pulls, pullOf), response, err
	}
}

// OpenPulls lists the open pull requests of the whole repository.
func (c *Client) OpenPulls(ctx context.Context) ([]*Pull, error) {
	return allPages(c.pullPages(ctx, github.PullRequestListOptions{State: "open"}))
}

// PullsFrom lists a branch's open pull requests and, at least where it has
// none, its latest closed ones. The oldest comes first.
func (c *Client) PullsFrom(ctx context.Context, branch, target string) ([]*Pull, error) {
	pulls, err := c.dialect.pullsFrom(ctx, branch, target)
	pulls = slices.DeleteFunc(pulls, func(p *Pull) bool { return p.Branch() != branch })
	return byNumber(pulls), err
}

// PullsAt lists the open pull requests whose head is a commit. The oldest comes first.
func (c *Client) PullsAt(ctx context.Context, head plumbing.Hash) ([]*Pull, error) {
	// GitHub's list of a commit's pull requests leaves out those from forks.
	pulls, err := c.OpenPulls(ctx)
	pulls = slices.DeleteFunc(pulls, func(p *Pull) bool { return p.Head.commit != head })
	return byNumber(pulls), err
}

// byNumber sorts pull requests, and drops one that two pages both held.
func byNumber(pulls []*Pull) []*Pull {
	slices.SortStableFunc(pulls, func(a, b *Pull) int { return a.Number - b.Number })
	return slices.CompactFunc(pulls, func(a, b *Pull) bool { return a.Number == b.Number })
}

// NewPull is a pull request to open.
type NewPull struct {
	Branch, Target, Title, Body string
	Draft                       bool // where the repository has drafts
}

// CreatePull opens a pull request. Its error wraps [ErrPullExists] when another writer came first.
func (c *Client) CreatePull(ctx context.Context, n NewPull) (pull *Pull, err error) {
	request := &github.NewPullRequest{Head: &n.Branch, Base: &n.Target, Title: new(c.pullTitle(n.Title, n.Draft)), Body: &n.Body}
	if n.Draft {
		request.Draft = &n.Draft
	}
	write := func() error {
		created, err := checked(c.github.PullRequests.Create(ctx, c.owner, c.name, request))
		pull = pullOf(created)
		return err
	}
	landed := func() (found bool, err error) {
		pull, err = c.findCreated(ctx, n)
		return pull != nil, err
	}
	err = c.Once(ctx, write, landed)
	switch {
	case n.Draft && says(err, "draft pull requests are not supported"):
		n.Draft = false
		return c.CreatePull(ctx, n)
	case says(err, "pull request already exists"):
		return nil, ErrPullExists
	}
	return pull, err
}

func (c *Client) pullTitle(title string, draft bool) string {
	if prefix := c.Features().draftPrefix; draft && !strings.HasPrefix(title, prefix) {
		return prefix + title
	}
	return title
}

// findCreated returns nil while the branch has neither this pull request nor an open one.
func (c *Client) findCreated(ctx context.Context, n NewPull) (*Pull, error) {
	pulls, err := c.PullsFrom(ctx, n.Branch, n.Target)
	for _, pull := range slices.Backward(pulls) {
		if pull.wasGiven(n.Body) {
			return pull, nil
		}
	}
	if slices.ContainsFunc(pulls, (*Pull).IsOpen) {
		return nil, ErrPullExists
	}
	return nil, err
}

// wasGiven goes by the marker, as a person may already have edited the text.
func (p *Pull) wasGiven(body string) bool {
	return strings.TrimSpace(p.Body) == strings.TrimSpace(body) || marker.In(body) && marker.Read(p.Body) == marker.Read(body)
}

// EditPull replaces a pull request's body and, unless that is "", its title. A draft stays
// one. Its error wraps [ErrMoved] when another writer came first.
func (c *Client) EditPull(ctx context.Context, pull *Pull, title, body string) error {
	edit := &github.PullRequest{Body: &body}
	if title != "" {
		edit.Title = new(c.pullTitle(title, pull.Draft))
	}
	return c.rewrite(ctx, pull, body, func() error {
		_, err := checked(c.github.PullRequests.Edit(ctx, c.owner, c.name, pull.Number, edit))
		if says(err, giteaLostEdit) {
			return fmt.Errorf("%w (%v)", ErrMoved, err) //nolint:errorlint // it is certain that this edit did not land
		}
		return err
	})
}

// ClosePull closes a pull request and replaces its body, in one request. Its error wraps [ErrMoved] as that of [Client.EditPull] does.
func (c *Client) ClosePull(ctx context.Context, pull *Pull, body string) error {
	return c.rewrite(ctx, pull, body, func() error { return c.dialect.closePull(ctx, pull.Number, body) })
}

// rewrite sends a new body again only while the pull request is as it was, or that would erase what someone has done since.
func (c *Client) rewrite(ctx context.Context, pull *Pull, body string, write func() error) error {
	return c.Once(ctx, write, func() (bool, error) {
		switch now, err := c.Pull(ctx, pull.Number); {
		case err != nil:
			return false, err
		case now.wasGiven(body):
			return true, nil
		case now.Body != pull.Body || now.Title != pull.Title || now.IsOpen() != pull.IsOpen() || now.autoMerge != pull.autoMerge:
			return false, ErrMoved
		}
		return false, nil
	})
}

// CountBranches counts the branches whose names start with a prefix.
func (c *Client) CountBranches(ctx context.Context, prefix string) (int, error) {
	return c.dialect.countBranches(ctx, prefix)
}
