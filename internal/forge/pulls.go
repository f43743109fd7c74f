package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/google/go-github/v62/github"
)

// ErrPullExists means that the branch already has an open pull request.
var ErrPullExists = errors.New("the branch already has a pull request")

const (
	// recentPulls is how far back a branch's closed pull requests are read.
	recentPulls = 20
	// giteaClosedPages bounds the search for them on Gitea, which cannot filter by branch.
	giteaClosedPages = 20
	// giteaDraft is the title prefix that makes a draft on Gitea.
	giteaDraft = "WIP: "
	// giteaLostEdit is what Gitea tells the slower of two writers of one text.
	giteaLostEdit = "is already changed"
)

// Pull is a pull request.
type Pull struct {
	Issue
	Draft    bool       `json:"draft"`
	MergedAt *time.Time `json:"merged_at"`
	Head     End        `json:"head"`
	Base     End        `json:"base"`

	AutoMerge *struct{} `json:"auto_merge"`

	// Only [Client.Pull] gives these.
	Commits        int  `json:"commits"`
	ChangedFiles   int  `json:"changed_files"`
	GiteaMergeBase hash `json:"merge_base"`
}

// End is the head or the base of a pull request.
type End struct {
	named
	Ref   string `json:"ref"`
	Label string `json:"label"`
	Repo  struct {
		FullName string `json:"full_name"`
	} `json:"repo"`
}

// Branch returns the pull request's head branch, or "" if that is in a fork.
func (p *Pull) Branch() string {
	switch {
	case p.Head.Repo.FullName == "" || p.Head.Repo.FullName != p.Base.Repo.FullName:
		return ""
	case strings.HasPrefix(p.Head.Ref, "refs/pull/"): // Gitea, once the branch is deleted
		return p.Head.Label
	}
	return p.Head.Ref
}

// Pull reads one pull request.
func (c *Client) Pull(ctx context.Context, number int) (*Pull, error) {
	var pull Pull
	return &pull, c.get(ctx, c.path("/pulls/%d", number), &pull)
}

// Head returns the last commit that the forge has taken into a pull request.
func (c *Client) Head(ctx context.Context, pull *Pull) (plumbing.Hash, error) {
	if !c.IsGitea() {
		return pull.Head.id(), nil
	}
	// Gitea reports where the branch is now, even for a pull request closed long ago.
	var refs []struct {
		Object named `json:"object"`
	}
	err := c.get(ctx, c.path("/git/refs/pull/%d/head", pull.Number), &refs)
	if Status(err) == http.StatusNotFound || err == nil && len(refs) == 0 {
		return plumbing.ZeroHash, nil
	}
	if err != nil {
		return plumbing.ZeroHash, err
	}
	return refs[0].Object.id(), nil
}

// OpenPulls lists the open pull requests of the whole repository.
func (c *Client) OpenPulls(ctx context.Context) ([]*Pull, error) {
	return list[*Pull](ctx, c, c.path("/pulls"), url.Values{"state": {"open"}})
}

// PullsFrom lists a branch's open pull requests and, at least where it has
// none, its latest closed ones. The oldest comes first.
func (c *Client) PullsFrom(ctx context.Context, branch, target string) (pulls []*Pull, err error) {
	if c.IsGitea() {
		pulls, err = c.giteaPullsFrom(ctx, branch, target)
	} else {
		owner, _, _ := strings.Cut(c.repository, "/")
		query := url.Values{"head": {owner + ":" + branch}, "sort": {"created"}, "direction": {"desc"}}
		pulls, err = openAndRecent[*Pull](ctx, c, c.path("/pulls"), query, recentPulls)
	}
	pulls = slices.DeleteFunc(pulls, func(p *Pull) bool { return p.Branch() != branch })
	slices.SortFunc(pulls, func(a, b *Pull) int { return a.Number - b.Number })
	return slices.CompactFunc(pulls, func(a, b *Pull) bool { return a.Number == b.Number }), err
}

func (c *Client) giteaPullsFrom(ctx context.Context, branch, target string) ([]*Pull, error) {
	isFromBranch := func(p *Pull) bool { return p.Branch() == branch }
	open, err := c.OpenPulls(ctx)
	if err != nil || slices.ContainsFunc(open, isFromBranch) {
		return open, err
	}
	// This finds just one pull request, but a 404 saves the search.
	var first Pull
	err = c.get(ctx, c.path("/pulls/")+url.PathEscape(target)+"/"+url.PathEscape(branch), &first)
	if Status(err) == http.StatusNotFound {
		return nil, nil
	}
	read := pagesOf[*Pull](ctx, c, c.path("/pulls"), url.Values{"state": {"closed"}, "sort": {"recentupdate"}})
	pulls := []*Pull{&first}
	for number := 1; err == nil && number <= giteaClosedPages; number++ {
		var closed []*Pull
		closed, _, err = read(github.ListOptions{Page: number, PerPage: fullPage})
		pulls = append(pulls, closed...)
		if len(closed) == 0 || slices.ContainsFunc(closed, isFromBranch) {
			break
		}
	}
	return pulls, err
}

// NewPull is a pull request to open.
type NewPull struct {
	Branch, Target, Title, Body string
	Draft                       bool // where the repository has drafts
}

// CreatePull opens a pull request. Its error wraps [ErrPullExists] when another writer came first.
func (c *Client) CreatePull(ctx context.Context, n NewPull) (*Pull, error) {
	body := object{"head": n.Branch, "base": n.Target, "title": c.pullTitle(n.Title, n.Draft), "body": n.Body}
	if n.Draft {
		body["draft"] = true
	}
	pull := &Pull{}
	err := c.Once(ctx, func() error { return c.create(ctx, c.path("/pulls"), body, pull) }, func() (bool, error) {
		pulls, err := c.PullsFrom(ctx, n.Branch, n.Target)
		switch at := slices.IndexFunc(pulls, (*Pull).IsOpen); {
		case at < 0:
			return false, err
		case strings.TrimSpace(pulls[at].Body) != strings.TrimSpace(n.Body):
			return false, ErrPullExists
		default:
			pull = pulls[at]
			return true, nil
		}
	})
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
	if draft && c.IsGitea() && !strings.HasPrefix(title, giteaDraft) {
		return giteaDraft + title
	}
	return title
}

// EditPull replaces a pull request's body and, unless that is "", its title. A draft stays
// one. Its error wraps [ErrMoved] when another writer came first.
func (c *Client) EditPull(ctx context.Context, pull *Pull, title, body string) error {
	fields := object{"body": body}
	if title != "" {
		fields["title"] = c.pullTitle(title, pull.Draft)
	}
	err := c.set(ctx, http.MethodPatch, c.path("/pulls/%d", pull.Number), fields, nil)
	if says(err, giteaLostEdit) {
		return fmt.Errorf("%w (%w)", ErrMoved, err)
	}
	return err
}

// ClosePull closes a pull request and replaces its body, in one request.
func (c *Client) ClosePull(ctx context.Context, number int, body string) error {
	return c.close(ctx, c.path("/pulls/%d", number), object{"state": "closed", "body": body})
}

// CountBranches counts the branches whose names start with a prefix.
func (c *Client) CountBranches(ctx context.Context, prefix string) (int, error) {
	path := c.path("/git/matching-refs/heads/%s", prefix)
	if c.IsGitea() {
		path = c.path("/git/refs/heads/%s", prefix)
	}
	var refs []struct{}
	err := c.get(ctx, path, &refs)
	if c.IsGitea() && Status(err) == http.StatusNotFound {
		return 0, nil
	}
	return len(refs), err
}

// MergeScheduled reports whether a pull request is set to be merged when its checks pass.
func (c *Client) MergeScheduled(ctx context.Context, pull *Pull) (bool, error) {
	return c.dialect.mergeScheduled(ctx, pull)
}

// PullsAt lists the open pull requests whose head is a commit, those from forks too. The oldest comes first.
func (c *Client) PullsAt(ctx context.Context, head plumbing.Hash) ([]*Pull, error) {
	// GitHub's list of a commit's pull requests leaves out those from forks.
	pulls, err := c.OpenPulls(ctx)
	pulls = slices.DeleteFunc(pulls, func(p *Pull) bool { return p.Head.id() != head })
	return byNumber(pulls), err
}

// byNumber sorts pull requests, and drops one that two pages both held.
func byNumber(pulls []*Pull) []*Pull {
	slices.SortFunc(pulls, func(a, b *Pull) int { return a.Number - b.Number })
	return slices.CompactFunc(pulls, func(a, b *Pull) bool { return a.Number == b.Number })
}

// Commit returns the commit that the branch is at.
func (e End) Commit() plumbing.Hash { return e.id() }
