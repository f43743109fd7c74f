package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/google/go-github/v62/github"
)

// ErrNoBranch means that the repository has no branch of that name.
var ErrNoBranch = errors.New("no such branch")

func (c *Client) readSettings(ctx context.Context) (*github.Repository, error) {
	return c.settings.get(func() (*github.Repository, error) {
		settings, err := checked(c.github.Repositories.Get(ctx, c.owner, c.name))
		switch {
		case Status(err) == http.StatusNotFound:
			return nil, fmt.Errorf("the forge shows no repository %s to this token; check GITHUB_REPOSITORY, GITHUB_API_URL and GITHUB_TOKEN (%w)", c.repository, err)
		case err == nil && settings.GetDefaultBranch() == "":
			return nil, fmt.Errorf("the forge names no default branch for %s; check GITHUB_API_URL", c.repository)
		}
		return settings, err
	})
}

// DefaultBranch returns the name of the repository's default branch.
func (c *Client) DefaultBranch(ctx context.Context) (string, error) {
	s, err := c.readSettings(ctx)
	return s.GetDefaultBranch(), err
}

// RequireIssues fails if the repository has issues turned off.
func (c *Client) RequireIssues(ctx context.Context) error {
	s, err := c.readSettings(ctx)
	if err == nil && s.HasIssues != nil && !*s.HasIssues {
		return errors.New(issuesAdvice)
	}
	return err
}

// missing tells what a 404 means: a forge also answers so for a repository that the token may not see.
func (c *Client) missing(ctx context.Context, what string, kind error) error {
	if _, err := c.DefaultBranch(ctx); err != nil {
		return err
	}
	return fmt.Errorf("%s: %w", what, kind)
}

// Branch is a branch as it is now.
type Branch struct {
	Tip       plumbing.Hash
	Protected bool
	// RulesOnly means that rulesets alone protect it. They often cover every branch.
	RulesOnly bool

	commit *Commit // where the reply described the tip in full
}

// Branch reads a branch, never a tag of the same name. Its error wraps [ErrNoBranch].
func (c *Client) Branch(ctx context.Context, name string) (*Branch, error) {
	var reply struct {
		Name   string `json:"name"`
		Commit struct {
			listedCommit
			GiteaID hash `json:"id"`
		} `json:"commit"`
		Protected  bool `json:"protected"`
		Protection *struct {
			Enabled *bool `json:"enabled"`
		} `json:"protection"`
	}
	err := c.get(ctx, c.path("/branches/%s", name), &reply)
	// The old name of a renamed branch redirects to the new one.
	if Status(err) == http.StatusNotFound || err == nil && reply.Name != name {
		return nil, c.missing(ctx, name, ErrNoBranch)
	}
	if err != nil {
		return nil, err
	}
	branch := &Branch{Tip: plumbing.Hash(cmp.Or(reply.Commit.SHA, reply.Commit.GiteaID)), Protected: reply.Protected}
	branch.RulesOnly = reply.Protection != nil && reply.Protection.Enabled != nil && !*reply.Protection.Enabled
	if commit := reply.Commit.flatten(); !commit.Tree.IsZero() {
		branch.commit = &commit
	}
	if branch.Tip.IsZero() {
		return nil, fmt.Errorf("the forge names no commit for the branch %s", name)
	}
	return branch, nil
}

// Contains reports whether a commit is in a branch's history. Its error wraps [ErrNoBranch].
func (c *Client) Contains(ctx context.Context, branch string, commit plumbing.Hash) (bool, error) {
	current, err := c.Branch(ctx, branch)
	if err != nil || current.Tip == commit {
		return err == nil, err
	}
	contained, err := c.isAncestor(ctx, commit, current.Tip)
	if Status(err) == http.StatusNotFound { // an unknown commit, or on GitHub an unrelated one
		return false, nil
	}
	return contained && err == nil, err
}

// isAncestor asks what the commit has that the tip lacks, so that a yes is an empty reply.
func (c *Client) isAncestor(ctx context.Context, commit, tip plumbing.Hash) (bool, error) {
	if c.IsGitea() { // whose comparison also finds no commits between unrelated histories
		var ahead []struct{}
		err := c.get(ctx, c.path("/commits?sha=%s&not=%s&limit=1&stat=false&files=false&verification=false", commit, tip), &ahead)
		return ahead != nil && len(ahead) == 0, err
	}
	var reply struct {
		Ahead *int `json:"total_commits"`
	}
	err := c.get(ctx, c.path("/compare/%s...%s?per_page=1", tip, commit), &reply)
	return reply.Ahead != nil && *reply.Ahead == 0, err
}

// hash is an object ID in JSON.
type hash plumbing.Hash

func (h *hash) UnmarshalText(text []byte) error {
	if len(text) > 0 && !plumbing.IsHash(string(text)) {
		return fmt.Errorf("%.80q is not a SHA-1 object ID", text)
	}
	*h = hash(plumbing.NewHash(string(text)))
	return nil
}

// named is any JSON object that has an object ID.
type named struct {
	SHA hash `json:"sha"`
}

func (n named) id() plumbing.Hash { return plumbing.Hash(n.SHA) }
