package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/google/go-github/v62/github"
)

func (c *Client) readSettings(ctx context.Context) (*github.Repository, error) {
	return c.known.settings.get(func() (*github.Repository, error) {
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
