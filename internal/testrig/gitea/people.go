package gitea

import (
	"fmt"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/airlock/airlock/internal/testrig/testforge"
)

// ReadOnlyToken is a token of [Bot]'s that can only read.
func (r *Repo) ReadOnlyToken() string { return r.server.readOnlyToken }

// TokenOf returns an account's token, which has every scope.
func (r *Repo) TokenOf(login string) string { return r.server.tokens[login] }

// NewToken makes a token with some scopes, such as write:repository.
func (r *Repo) NewToken(login string, scopes ...string) string {
	r.t.Helper()
	token, err := r.server.newToken(login, scopes...)
	r.check(err)
	return token
}

// CallAs is like [Repo.Call], as another account.
func (r *Repo) CallAs(login, method, path string, in, out any) {
	r.t.Helper()
	r.check(r.server.call(login, method, "/repos/"+r.Name+path, in, out))
}

// CommentAs comments as an account. For the outsider, it first makes the repository public.
func (r *Repo) CommentAs(login string, number int, body string) {
	r.t.Helper()
	if login == testforge.Outsider {
		r.makePublic()
	}
	r.CallAs(login, http.MethodPost, fmt.Sprintf("/issues/%d/comments", number), fields{"body": body}, nil)
}

func (r *Repo) makePublic() {
	r.t.Helper()
	r.Call(http.MethodPatch, "", fields{"private": false}, nil)
}

// OpenPullFromFork makes the repository public, and opens a pull request to main from the outsider's fork.
// A repository can be forked once.
func (r *Repo) OpenPullFromFork(branch, commit string) int {
	r.t.Helper()
	r.makePublic()
	r.CallAs(testforge.Outsider, http.MethodPost, "/forks", fields{}, nil)
	fork := &Repo{Name: testforge.Outsider + "/" + path.Base(r.Name), server: r.server, t: r.t}
	if fork.Branches()[branch] != commit {
		_ = fork.try(http.MethodDelete, "/branches/"+branch, nil, nil) // there may be none
		fork.CallAs(testforge.Outsider, http.MethodPost, "/branches", fields{"new_branch_name": branch, "old_ref_name": commit}, nil)
	}
	var made record
	r.CallAs(testforge.Outsider, http.MethodPost, "/pulls", fields{"head": testforge.Outsider + ":" + branch, "base": "main", "title": "From a fork"}, &made)
	return made.Number
}

// MoveToOrganization gives the repository to a new organization of the person's.
func (r *Repo) MoveToOrganization() {
	r.t.Helper()
	name := path.Base(r.Name)
	organization := "owner-of-" + name
	r.check(r.server.call(testforge.Person, http.MethodPost, "/orgs", fields{"username": organization}, nil))
	r.Call(http.MethodPost, "/transfer", fields{"new_owner": organization}, nil)
	r.Name = organization + "/" + name
}

// AddTeam gives the repository's organization a team that may read, or write. Its members cease to be collaborators.
func (r *Repo) AddTeam(level string, members ...string) {
	r.t.Helper()
	var team record
	units := fields{"repo.code": level, "repo.issues": level, "repo.pulls": level}
	settings := fields{"name": level, "permission": "read", "units_map": units, "includes_all_repositories": true}
	r.check(r.server.call(testforge.Person, http.MethodPost, "/orgs/"+path.Dir(r.Name)+"/teams", settings, &team))
	for _, login := range members {
		r.check(r.server.call(testforge.Person, http.MethodPut, fmt.Sprintf("/teams/%d/members/%s", team.ID, login), nil, nil))
		r.Call(http.MethodDelete, "/collaborators/"+login, nil, nil)
	}
}

// Reopen reopens an issue or a pull request as the person.
func (r *Repo) Reopen(number int) {
	r.t.Helper()
	r.Call(http.MethodPatch, fmt.Sprintf("/issues/%d", number), fields{"state": "open"}, nil)
}

// EditPull replaces a pull request's title and body as the person.
func (r *Repo) EditPull(number int, title, body string) {
	r.t.Helper()
	r.Call(http.MethodPatch, fmt.Sprintf("/pulls/%d", number), fields{"title": title, "body": body}, nil)
}

// Merge merges a pull request as the person, with a merge commit. Its branch stays.
func (r *Repo) Merge(number int) {
	r.t.Helper()
	r.merge(number, fields{"Do": "merge", "force_merge": true})
}

// ScheduleMerge protects main with a check that never runs, and sets a pull request to be merged when it passes.
func (r *Repo) ScheduleMerge(number int) {
	r.t.Helper()
	if r.try(http.MethodGet, "/branch_protections/main", nil, nil) != nil {
		rule := fields{"rule_name": "main", "enable_push": true, "enable_status_check": true, "status_check_contexts": []string{"never"}}
		r.Call(http.MethodPost, "/branch_protections", rule, nil)
	}
	r.merge(number, fields{"Do": "merge", "merge_when_checks_succeed": true})
}

// CancelMerge undoes [Repo.ScheduleMerge], but for the protection.
func (r *Repo) CancelMerge(number int) {
	r.t.Helper()
	r.Call(http.MethodDelete, fmt.Sprintf("/pulls/%d/merge", number), nil, nil)
}

func (r *Repo) merge(number int, how fields) {
	r.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(100 * time.Millisecond) {
		// Gitea works out in the background whether a pull request can be merged.
		err := r.try(http.MethodPost, fmt.Sprintf("/pulls/%d/merge", number), how, nil)
		if err == nil || !strings.Contains(err.Error(), "try again later") || time.Now().After(deadline) {
			r.check(err)
			return
		}
	}
}
