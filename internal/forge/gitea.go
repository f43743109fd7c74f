package forge

import (
	"context"
	"fmt"
	"net/http"
	"slices"
)

// Before 1.26, Gitea ignores a workflow's permissions.
func (gitea) features() Features {
	return Features{AuthorName: "Airlock", AuthorEmail: "airlock@noreply.invalid"}
}

// adapt gives the size of a page under the name that most of Gitea's lists read.
func (gitea) adapt(r *http.Request) {
	if size := r.URL.Query().Get("per_page"); size != "" {
		r.URL.RawQuery += "&limit=" + size
	}
}

func (g gitea) readSelf(ctx context.Context) (Account, error) { return g.user(ctx) }

// hasWriteAccess goes by the list of who may be assigned, since Gitea tells an account's permission
// only to an administrator. That list holds those who may write and, in an organization, also the
// members of teams that may only read.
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
	case Status(permissionErr) != http.StatusForbidden:
		return permitted, permissionErr
	case err != nil || !hasLogin(assignable, login):
		return false, err
	case Status(teamsErr) == http.StatusMethodNotAllowed: // the owner is no organization
		return true, nil
	case teamsErr != nil:
		return false, teamsErr
	}
	return g.writesThroughTeams(ctx, login, teams)
}

type giteaTeam struct {
	ID         int64             `json:"id"`
	Permission string            `json:"permission"`
	Units      map[string]string `json:"units_map"`
}

func (t giteaTeam) writes() bool {
	return t.Permission == "owner" || t.Permission == "admin" || isWriteLevel(t.Units["repo.code"])
}

// writesThroughTeams decides for an account that may be assigned in an organization's repository.
func (g gitea) writesThroughTeams(ctx context.Context, login string, teams []giteaTeam) (bool, error) {
	if !slices.ContainsFunc(teams, func(t giteaTeam) bool { return !t.writes() }) {
		return true, nil
	}
	members := make([][]Account, len(teams))
	err := inParallel(len(teams), func(i int) (err error) {
		members[i], err = list[Account](ctx, g.Client, fmt.Sprintf("teams/%d/members", teams[i].ID), nil)
		return err
	})
	if IsRefusal(err) {
		return false, fmt.Errorf("this token cannot learn from Gitea whether %s may write; use the token of a member of the organization "+
			"with the scope read:organization, or of an administrator of the repository (%w)", login, err)
	}
	if err != nil {
		return false, err
	}
	onlyReads := false
	for i, team := range teams {
		if !hasLogin(members[i], login) {
			continue
		}
		if team.writes() {
			return true, nil
		}
		onlyReads = true
	}
	return !onlyReads, nil // in no team, it is a collaborator who may write
}

// mergeScheduled reads the timeline, as the pull request itself does not say.
func (g gitea) mergeScheduled(ctx context.Context, pull *Pull) (bool, error) {
	var events []struct {
		Type string `json:"type"`
	}
	// Without a page, Gitea sends the whole timeline.
	err := g.get(ctx, g.path("/issues/%d/timeline", pull.Number), &events)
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
