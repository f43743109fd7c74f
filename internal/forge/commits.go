package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/google/go-github/v62/github"
)

// ErrNoBranch means that the repository has no branch of that name.
var ErrNoBranch = errors.New("no such branch")

// objectID is zero for what is no SHA-1 object ID.
func objectID(text string) plumbing.Hash {
	if !plumbing.IsHash(text) {
		return plumbing.ZeroHash
	}
	return plumbing.NewHash(text)
}

// Commit is a commit as the forge describes it.
type Commit struct {
	ID, Tree plumbing.Hash
	Parents  []plumbing.Hash
	Message  string
	Verified bool // the forge vouches for its signature
}

func commitOf(commit *github.Commit) Commit {
	if commit == nil {
		return Commit{}
	}
	return Commit{
		ID: objectID(commit.GetSHA()), Tree: objectID(commit.GetTree().GetSHA()), Parents: mapped(commit.Parents, commitID),
		Message: commit.GetMessage(), Verified: commit.GetVerification().GetVerified(),
	}
}

func commitID(commit *github.Commit) plumbing.Hash { return objectID(commit.GetSHA()) }

// listedCommitOf reads the shape that a commit has outside GitHub's Git Data API.
func listedCommitOf(listed *github.RepositoryCommit) Commit {
	if listed == nil {
		return Commit{}
	}
	commit := commitOf(listed.Commit)
	commit.ID, commit.Parents = objectID(listed.GetSHA()), mapped(listed.Parents, commitID)
	return commit
}

// Commit reads a commit, once in a run.
func (c *Client) Commit(ctx context.Context, id plumbing.Hash) (Commit, error) {
	return c.known.commits.get(id, func() (Commit, error) { return c.dialect.commit(ctx, id) })
}

// Branch is a branch as it is now.
type Branch struct {
	Tip       plumbing.Hash
	Protected bool
	// RulesOnly means that rulesets alone protect it. They often cover every branch.
	RulesOnly bool

	name   string
	commit Commit // where the reply described the tip in full
}

// Branch reads a branch, never a tag of the same name. Its error wraps [ErrNoBranch].
func (c *Client) Branch(ctx context.Context, name string) (*Branch, error) {
	branch, err := c.dialect.branch(ctx, name)
	switch {
	case Status(err) == http.StatusNotFound:
		return nil, c.missing(ctx, name, ErrNoBranch)
	case err != nil:
		return nil, err
	case branch.name != name: // the old name of a renamed branch redirects to the new one
		return nil, c.missing(ctx, name, ErrNoBranch)
	case branch.Tip.IsZero():
		return nil, fmt.Errorf("the forge names no SHA-1 commit for the branch %s", name)
	}
	return branch, nil
}

// Tip reads the commit at a branch's tip.
func (c *Client) Tip(ctx context.Context, branch *Branch) (Commit, error) {
	if !branch.commit.Tree.IsZero() {
		return branch.commit, nil
	}
	return c.Commit(ctx, branch.Tip)
}

// Contains reports whether a commit is in a branch's history. Its error wraps [ErrNoBranch].
func (c *Client) Contains(ctx context.Context, branch string, commit plumbing.Hash) (bool, error) {
	// Asking by name beside the branch's own read saves a round trip. A no is asked again, by ID.
	byName := make(chan bool, 1)
	go func() {
		contained, err := c.dialect.isAncestor(ctx, commit, plumbing.NewBranchReferenceName(branch).String())
		byName <- contained && err == nil
	}()
	current, err := c.Branch(ctx, branch)
	contained := <-byName
	if err != nil {
		return false, err
	}
	if contained || current.Tip == commit {
		return true, nil
	}
	contained, err = c.dialect.isAncestor(ctx, commit, current.Tip.String())
	if err != nil {
		return false, unlessGone(err) // an unknown commit, or on GitHub an unrelated one
	}
	return contained, nil
}
