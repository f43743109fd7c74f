package forge

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/google/go-github/v62/github"
)

const (
	// giteaClosedPages bounds the search for a branch's closed pull requests, since Gitea cannot filter by branch.
	giteaClosedPages = 20
	// giteaLostEdit is what Gitea tells the slower of two writers of one text.
	giteaLostEdit = "is already changed"
)

func (g gitea) pull(ctx context.Context, number int) (*Pull, error) {
	return g.pullAt(ctx, g.path("/pulls/%d", number))
}

func (g gitea) pullAt(ctx context.Context, path string) (*Pull, error) {
	var reply struct {
		github.PullRequest
		MergeBase string `json:"merge_base"`
	}
	if err := g.get(ctx, path, &reply); err != nil {
		return nil, err
	}
	pull := pullOf(&reply.PullRequest)
	pull.mergeBase = objectID(reply.MergeBase)
	return pull, nil
}

// head reads the ref, as Gitea reports where the branch is now, even for a pull request closed long ago.
func (g gitea) head(ctx context.Context, pull *Pull) (plumbing.Hash, error) {
	refs, err := g.refs(ctx, fmt.Sprintf("pull/%d/head", pull.Number))
	if len(refs) == 0 {
		return plumbing.ZeroHash, err
	}
	return objectID(refs[0].GetObject().GetSHA()), nil
}

func (g gitea) countBranches(ctx context.Context, prefix string) (int, error) {
	refs, err := g.refs(ctx, "heads/"+prefix)
	return len(refs), err
}

func (g gitea) refs(ctx context.Context, prefix string) (refs []*github.Reference, err error) {
	err = g.get(ctx, g.path("/git/refs/%s", prefix), &refs)
	if Status(err) == http.StatusNotFound {
		return nil, nil
	}
	return refs, err
}

func (g gitea) pullsFrom(ctx context.Context, branch, target string) ([]*Pull, error) {
	var open []*Pull
	var first *Pull
	err := together(
		func() (err error) {
			open, err = g.OpenPulls(ctx)
			return err
		},
		func() (err error) {
			// This finds just one pull request, but a 404 saves the search.
			first, err = g.pullAt(ctx, g.path("/pulls/")+url.PathEscape(target)+"/"+url.PathEscape(branch))
			return unlessGone(err)
		},
	)
	isFromBranch := func(p *Pull) bool { return p.Branch() == branch }
	if err != nil || first == nil || slices.ContainsFunc(open, isFromBranch) {
		return open, err
	}

	pulls := []*Pull{first}
	read := g.pullPages(ctx, github.PullRequestListOptions{State: "closed", Sort: "recentupdate"})
	for number := 1; number <= giteaClosedPages; number++ {
		closed, response, err := read(github.ListOptions{Page: number, PerPage: fullPage})
		if err != nil {
			return nil, failure(response, err)
		}
		pulls = append(pulls, closed...)
		if response.NextPage == 0 || slices.ContainsFunc(closed, isFromBranch) {
			break
		}
	}
	return pulls, nil
}

func (g gitea) timelineSchedulesMerge(ctx context.Context, number int) (bool, error) {
	var events []struct {
		Type string `json:"type"`
	}
	// Without a page, Gitea sends the whole timeline.
	err := g.get(ctx, g.path("/issues/%d/timeline", number), &events)
	scheduled := false
	for _, event := range events {
		switch event.Type {
		case "pull_scheduled_merge":
			scheduled = true
		case "pull_cancel_scheduled_merge":
			scheduled = false
		}
	}
	return scheduled, err
}

func (g gitea) closePull(ctx context.Context, number int, body string) error {
	return g.close(ctx, g.path("/pulls/%d", number), body)
}

// close looks again after a failure, since Gitea fails the slower of two runs that close at once.
func (g gitea) close(ctx context.Context, path, body string) error {
	_, err := g.call(ctx, http.MethodPatch, path, object{"state": "closed", "body": body}, nil)
	for attempt := 1; err != nil && !errors.Is(err, ErrReadOnly) && attempt < maxAttempts; attempt++ {
		if err := Pause(ctx, attempt); err != nil {
			return err
		}
		var now Issue
		if g.get(ctx, path, &now) == nil && !now.IsOpen() {
			return nil
		}
	}
	return err
}

func (g gitea) diff(ctx context.Context, pull *Pull) ([]*DiffFile, error) {
	return g.patch(ctx, g.path("/pulls/%d.diff", pull.Number))
}

func (g gitea) commitDiff(ctx context.Context, id plumbing.Hash) ([]*DiffFile, error) {
	return g.patch(ctx, g.path("/git/commits/%s.diff", id))
}

// patch reads git's own output, since Gitea's lists of files have no patches.
func (g gitea) patch(ctx context.Context, path string) ([]*DiffFile, error) {
	var patch bytes.Buffer
	if err := g.get(ctx, path, &patch); err != nil {
		return nil, err
	}
	parsed, _, err := gitdiff.Parse(&patch)
	if err != nil {
		err = fmt.Errorf("%w: %w", ErrCutShort, err)
	}
	return mapped(parsed, patchedFile), err
}

func patchedFile(patch *gitdiff.File) *DiffFile {
	file := &DiffFile{OldPath: patch.OldName, NewPath: patch.NewName, Derived: patch.IsRename || patch.IsCopy, Hunks: patch.TextFragments}
	if patch.IsCopy {
		file.OldPath = ""
	}
	for _, hunk := range patch.TextFragments {
		file.Lines += int(hunk.LinesAdded + hunk.LinesDeleted)
	}
	return file
}

func (gitea) mergeBase(_ context.Context, pull *Pull) (plumbing.Hash, error) {
	return pull.mergeBase, nil
}

func (g gitea) pullCommits(ctx context.Context, number int) ([]*github.RepositoryCommit, error) {
	query := url.Values{"files": {"false"}, "verification": {"false"}}
	return list[*github.RepositoryCommit](ctx, g.Client, g.path("/pulls/%d/commits", number), query)
}
