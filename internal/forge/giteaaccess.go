package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/google/go-github/v62/github"
)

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
	members := make([][]Account, len(writing))
	err = inParallel(len(writing), func(i int) (err error) {
		members[i], err = list[Account](ctx, g.Client, fmt.Sprintf("teams/%d/members", writing[i].ID), nil)
		return err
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
