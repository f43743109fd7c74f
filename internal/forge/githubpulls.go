package forge

import (
	"context"
	"fmt"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/google/go-github/v62/github"
)

const (
	// recentPulls is how far back a branch's closed pull requests are read.
	recentPulls = 20
	// GitHub lists no more files than this for a pull request, and for a commit.
	maxPullFiles, maxCommitFiles = 3000, 300
)

func (g gitHub) pull(ctx context.Context, number int) (*Pull, error) {
	pull, err := checked(g.github.PullRequests.Get(ctx, g.owner, g.name, number))
	return pullOf(pull), err
}

func (gitHub) head(_ context.Context, pull *Pull) (plumbing.Hash, error) {
	return pull.Head.commit, nil
}

func (g gitHub) pullsFrom(ctx context.Context, branch, _ string) ([]*Pull, error) {
	inState := func(state string) pageReader[*Pull] {
		return g.pullPages(ctx, github.PullRequestListOptions{State: state, Head: g.owner + ":" + branch, Sort: "created", Direction: "desc"})
	}
	return openAndNewest(inState, (*Pull).IsOpen, recentPulls)
}

func (gitHub) timelineSchedulesMerge(context.Context, int) (bool, error) { return false, nil }

func (g gitHub) closePull(ctx context.Context, number int, body string) error {
	_, err := checked(g.github.PullRequests.Edit(ctx, g.owner, g.name, number, &github.PullRequest{State: new("closed"), Body: &body}))
	return err
}

func (g gitHub) countBranches(ctx context.Context, prefix string) (int, error) {
	refs, err := checked(g.github.Git.ListMatchingRefs(ctx, g.owner, g.name, &github.ReferenceListOptions{Ref: "heads/" + prefix}))
	return len(refs), err
}

func (g gitHub) diff(ctx context.Context, pull *Pull) ([]*DiffFile, error) {
	listed, err := allPages(func(page github.ListOptions) ([]*github.CommitFile, *github.Response, error) {
		return g.github.PullRequests.ListFiles(ctx, g.owner, g.name, pull.Number, &page)
	})
	if err == nil && (len(listed) != pull.ChangedFiles || len(listed) >= maxPullFiles) {
		err = fmt.Errorf("%w: %d of %d files", ErrCutShort, len(listed), pull.ChangedFiles)
	}
	return parseListed(listed), err
}

func (g gitHub) commitDiff(ctx context.Context, id plumbing.Hash) ([]*DiffFile, error) {
	commit, err := checked(g.github.Repositories.GetCommit(ctx, g.owner, g.name, id.String(), nil))
	if err != nil {
		return nil, err
	}
	if len(commit.Files) >= maxCommitFiles {
		err = fmt.Errorf("%w: the files of the commit %s", ErrCutShort, id)
	}
	return parseListed(commit.Files), err
}

func (g gitHub) mergeBase(ctx context.Context, pull *Pull) (plumbing.Hash, error) {
	comparison, err := g.compare(ctx, pull.Base.commit.String(), pull.Head.commit)
	return objectID(comparison.GetMergeBaseCommit().GetSHA()), err
}

func (g gitHub) pullCommits(ctx context.Context, number int) ([]*github.RepositoryCommit, error) {
	return allPages(func(page github.ListOptions) ([]*github.RepositoryCommit, *github.Response, error) {
		return g.github.PullRequests.ListCommits(ctx, g.owner, g.name, number, &page)
	})
}
