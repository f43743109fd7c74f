package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/google/go-github/v62/github"
)

// Before 1.26, Gitea ignores a workflow's permissions.
func (gitea) features() Features {
	return Features{WholeDiffs: true, AuthorName: "Airlock", AuthorEmail: "airlock@noreply.invalid", draftPrefix: "WIP: ", pageSize: "limit"}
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

// hasWriteAccess has three sources, none of them whole. An account's permission is told only to an
// administrator, and leaves out teams whose access is set by unit. Those who may be assigned are all who
// may write, and the members of teams that only read. A team's members are shown to each other and to owners.
func (g gitea) hasWriteAccess(ctx context.Context, login string) (bool, error) {
	var (
		permitted               bool
		assignable              []Account
		teams                   []giteaTeam
		permissionErr, teamsErr error
	)
	err := together(
		func() error { permitted, permissionErr = g.permits(ctx, login); return nil },
		func() error { teamsErr = g.get(ctx, g.path("/teams"), &teams); return nil },
		func() error { return g.get(ctx, g.path("/assignees"), &assignable) },
	)
	switch {
	case permitted:
		return true, nil
	case permissionErr != nil && Status(permissionErr) != http.StatusForbidden:
		return false, permissionErr
	case err != nil || !hasLogin(assignable, login):
		return false, err
	case teamsErr != nil && Status(teamsErr) != http.StatusMethodNotAllowed: // its answer outside an organization
		return false, teamsErr
	}

	writing := slices.DeleteFunc(slices.Clone(teams), giteaTeam.onlyReads)
	if len(writing) == len(teams) {
		return true, nil
	}
	members, err := Each(writing, func(team giteaTeam) ([]Account, error) {
		return list[Account](ctx, g.Client, fmt.Sprintf("teams/%d/members", team.ID), nil)
	})
	if hasLogin(slices.Concat(members...), login) {
		return true, nil
	}
	if err = cmp.Or(err, permissionErr); IsRefusal(err) {
		err = fmt.Errorf("cannot tell whether %s may write, since Gitea does not show this token who is in which team; list the account "+
			"under requesters in the policy, or use the token of an owner of the organization, with the scope read:organization", login)
	}
	return false, err
}

type giteaTeam struct {
	ID         int64             `json:"id"`
	Permission string            `json:"permission"`
	Units      map[string]string `json:"units_map"`
}

func (t giteaTeam) onlyReads() bool {
	return t.Permission != "owner" && t.Permission != "admin" && !isWriteLevel(t.Units["repo.code"])
}

// canPush does not stop at git's answer, as Gitea lets whoever may read begin a push, to open a pull request with.
func (g gitea) canPush(ctx context.Context) (bool, error) {
	var begins bool
	var settings *github.Repository
	err := together(
		func() (err error) { begins, err = g.beginsPush(ctx); return err },
		func() (err error) { settings, err = g.readSettings(ctx); return err },
	)
	if !begins && Status(err) == http.StatusNotFound {
		return false, nil
	}
	return begins && settings.GetPermissions()["push"], err
}
