package forge

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/google/go-github/v62/github"
)

// Before 1.26, Gitea ignores a workflow's permissions.
func (gitea) features() Features {
	return Features{WholeDiffs: true, AuthorName: "Airlock", AuthorEmail: "airlock@noreply.invalid"}
}

// adapt gives the size of a page under the name that most of Gitea's lists read.
func (gitea) adapt(r *http.Request) {
	if size := r.URL.Query().Get("per_page"); size != "" {
		r.URL.RawQuery += "&limit=" + size
	}
}

func (g gitea) readSelf(ctx context.Context) (Account, error) { return g.user(ctx) }

func (g gitea) branch(ctx context.Context, name string) (*Branch, error) {
	var reply struct {
		Name      string `json:"name"`
		Protected bool   `json:"protected"`
		Commit    struct {
			ID string `json:"id"`
		} `json:"commit"`
	}
	if err := g.get(ctx, g.path("/branches/%s", name), &reply); err != nil {
		return nil, err
	}
	return &Branch{Tip: objectID(reply.Commit.ID), Protected: reply.Protected, name: reply.Name}, nil
}

// commit asks for the tree apart, since Gitea gives a commit's own ID where its tree's should be.
func (g gitea) commit(ctx context.Context, id plumbing.Hash) (Commit, error) {
	var listed github.RepositoryCommit
	var tree github.Tree
	err := together(
		func() error { return g.get(ctx, g.path("/git/commits/%s?stat=false&files=false", id), &listed) },
		func() error { return g.get(ctx, g.path("/git/trees/%s?per_page=1", id.String()+"^{tree}"), &tree) },
	)
	commit := listedCommitOf(&listed)
	commit.Tree = objectID(tree.GetSHA())
	return commit, err
}

// isAncestor does not compare, as Gitea's comparison also finds no commits between unrelated histories.
func (g gitea) isAncestor(ctx context.Context, commit plumbing.Hash, tip string) (bool, error) {
	var ahead []struct{}
	query := "?sha=" + commit.String() + "&not=" + url.QueryEscape(tip) + "&limit=1&stat=false&files=false&verification=false"
	err := g.get(ctx, g.path("/commits")+query, &ahead)
	return ahead != nil && len(ahead) == 0, err
}

// treeEntries reads pages, whose total is in each reply's body.
func (g gitea) treeEntries(ctx context.Context, revision string) ([]*github.TreeEntry, error) {
	return allPages(func(page github.ListOptions) ([]*github.TreeEntry, *github.Response, error) {
		var reply struct {
			Entries []*github.TreeEntry `json:"tree"`
			Total   int                 `json:"total_count"`
		}
		response, err := g.call(ctx, http.MethodGet, g.path("/git/trees/")+revision+"?page="+strconv.Itoa(page.Page), nil, &reply)
		if err == nil {
			response.Header.Set(totalHeader, strconv.Itoa(reply.Total))
		}
		return reply.Entries, response, err
	})
}

func (g gitea) runCreated(ctx context.Context, runID int64) (time.Time, error) {
	var run struct {
		Created time.Time `json:"created_at"`
		Started time.Time `json:"started_at"`
	}
	err := g.get(ctx, g.path("/actions/runs/%d", runID), &run)
	return cmp.Or(run.Created, run.Started), err
}

func (gitea) requireEnvironments() error {
	return errors.New("this forge is Gitea, which has no deployment environments and so keeps no approvals")
}
