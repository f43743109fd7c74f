package forge

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"slices"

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

// ReadFile returns a regular file of up to 1 MiB from the default branch.
// Its error wraps [fs.ErrNotExist] when there is none.
func (c *Client) ReadFile(ctx context.Context, path string) ([]byte, error) {
	if !fs.ValidPath(path) {
		return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	// go-github's own call refuses a name with two dots in it.
	var reply bytes.Buffer
	if err := c.get(ctx, c.path("/contents/%s", path), &reply); Status(err) == http.StatusNotFound {
		return nil, c.missing(ctx, path, fs.ErrNotExist)
	} else if err != nil {
		return nil, err
	}

	var file github.RepositoryContent
	if isFolder := bytes.HasPrefix(reply.Bytes(), []byte("[")); !isFolder {
		if err := json.Unmarshal(reply.Bytes(), &file); err != nil {
			return nil, fmt.Errorf("the reply for %s is not the API's; check GITHUB_API_URL", path)
		}
	}
	if file.GetType() != "file" {
		return nil, fmt.Errorf("%s is not a regular file: %w", path, fs.ErrNotExist)
	}
	content, err := file.GetContent()
	if err != nil || len(content) != file.GetSize() {
		return nil, fmt.Errorf("the forge did not send all %d bytes of %s; keep the file under 1 MiB", file.GetSize(), path)
	}
	return []byte(content), nil
}

// pushGuards are the rules that keep ordinary pushes off a branch.
var pushGuards = []string{"update", "pull_request", "required_status_checks", "required_deployments", "merge_queue"}

// RulesGuardPushes reports whether a ruleset keeps ordinary pushes off a branch,
// even if this token may bypass it. Only GitHub has rulesets.
func (c *Client) RulesGuardPushes(ctx context.Context, branch string) (bool, error) {
	type rule struct { // go-github fails on the types that it does not know
		Type string `json:"type"`
	}
	rules, err := list[rule](ctx, c, c.path("/rules/branches/%s", branch), nil)
	return slices.ContainsFunc(rules, func(r rule) bool { return slices.Contains(pushGuards, r.Type) }), err
}
