// Package runner reads what the workflow's runner says about the run. The
// agent chooses none of it.
package runner

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/airlock/airlock/internal/report"
)

// Env is the run's environment.
type Env struct {
	InActions  bool
	ServerURL  string
	APIURL     string
	Repository string // that is read and written
	Home       string // the repository of the workflow and its run
	Token      string
	SHA        string
	Ref        string
	BaseRef    string // a pull request's target branch
	RunID      int64
	Event      Event
}

// Read reads the GITHUB_ variables and the event's file.
func Read(getenv func(string) string) (Env, error) {
	env := Env{
		InActions:  getenv("GITHUB_ACTIONS") == "true",
		Repository: getenv("GITHUB_REPOSITORY"),
		Token:      strings.TrimSpace(getenv("GITHUB_TOKEN")),
		SHA:        getenv("GITHUB_SHA"),
		Ref:        getenv("GITHUB_REF"),
		BaseRef:    getenv("GITHUB_BASE_REF"),
	}
	server, api, err := locate(getenv("GITHUB_SERVER_URL"), getenv("GITHUB_API_URL"))
	if err != nil {
		return env, report.Usagef("%w", err)
	}
	env.ServerURL, env.APIURL = strings.TrimSuffix(server.String(), "/"), strings.TrimSuffix(api.String(), "/")
	if env.RunID, err = strconv.ParseInt(cmp.Or(getenv("GITHUB_RUN_ID"), "0"), 10, 64); err != nil {
		return env, report.Usagef("GITHUB_RUN_ID is not a number")
	}
	if env.Event, err = readEvent(getenv("GITHUB_EVENT_NAME"), getenv("GITHUB_EVENT_PATH")); err != nil {
		return env, report.Usagef("reading the event in GITHUB_EVENT_PATH: %w", err)
	}
	env.Home = env.Repository
	return env, nil
}

// RunURL links to the run, or is "" outside one.
func (e Env) RunURL() string {
	if e.RunID == 0 {
		return ""
	}
	return fmt.Sprintf("%s/%s/actions/runs/%d", e.ServerURL, e.Home, e.RunID)
}

// AgentRunID is the run in which the agent worked: under workflow_run the one
// that ended, and else this one. A later run has a higher ID.
func (e Env) AgentRunID() int64 { return cmp.Or(e.Event.Run.ID, e.RunID) }

// In returns the environment for work in a repository. If that is not the
// workflow's own, the event's numbers, commits and branches mean nothing there.
func (e Env) In(repository string) Env {
	if repository == "" || strings.EqualFold(repository, e.Repository) {
		return e
	}
	e.Repository, e.Home = repository, cmp.Or(e.Home, repository)
	e.SHA, e.Ref, e.BaseRef = "", "", ""
	e.Event = Event{Name: e.Event.Name, Request: e.Event.Request, Run: Run{ID: e.Event.Run.ID}}
	return e
}

// InOtherRepository reports whether the run works in another repository than its own.
func (e Env) InOtherRepository() bool { return e.Repository != e.Home }

// OnDefaultBranch reports whether GITHUB_SHA is known to be a commit of the default branch.
func (e Env) OnDefaultBranch() bool {
	return e.SHA != "" && e.Event.Name == "schedule" || e.Event.DefaultBranch != "" && e.Ref == "refs/heads/"+e.Event.DefaultBranch
}

// PullTarget is the target branch of the run's pull request, or "" if it has
// none. A comment's event does not name it, so there the default branch stands in.
func (e Env) PullTarget() string {
	if e.BaseRef == "" && e.Event.IsPull {
		return e.Event.DefaultBranch
	}
	return e.BaseRef
}

var mergeRef = regexp.MustCompile(`^refs/pull/\d+/merge$`)

// CheckNotMergeCommit rejects a base that is the merge which GitHub makes up
// for a pull request event. It is on no branch, so nothing can build on it.
func (e Env) CheckNotMergeCommit(base string) error {
	if base != e.SHA || !mergeRef.MatchString(e.Ref) {
		return nil
	}
	return report.Usagef("the base is the pull request's synthetic merge commit, which is on no branch; " +
		"check out github.event.pull_request.head.sha and give it as the base, " +
		"with the pull request's branch as the target, or its number as pull for a follow-up")
}

// locate completes one URL from the other. A lone URL never falls back to
// github.com for its partner, which would send the token to the wrong forge.
func locate(serverURL, apiURL string) (server, api *url.URL, err error) {
	if serverURL == "" && apiURL != "" {
		if api, err = parseURL("GITHUB_API_URL", apiURL); err != nil {
			return nil, nil, err
		}
		root, _, ownHost := strings.Cut(api.Path, "/api/v")
		if ownHost {
			return &url.URL{Scheme: api.Scheme, Host: api.Host, Path: root + "/"}, api, nil
		}
		if host := strings.TrimPrefix(api.Host, "api."); isCloud(host) {
			return &url.URL{Scheme: api.Scheme, Host: host, Path: "/"}, api, nil
		}
		return nil, nil, errors.New("GITHUB_API_URL is set and GITHUB_SERVER_URL is not; set both")
	}
	server, err = parseURL("GITHUB_SERVER_URL", cmp.Or(serverURL, "https://github.com"))
	switch {
	case err != nil:
	case apiURL != "":
		api, err = parseURL("GITHUB_API_URL", apiURL)
	case isCloud(server.Host):
		api = &url.URL{Scheme: server.Scheme, Host: "api." + server.Host, Path: "/"}
	default:
		api = server.JoinPath("api/v3/")
	}
	return server, api, err
}

func isCloud(host string) bool { return host == "github.com" || strings.HasSuffix(host, ".ghe.com") }

// parseURL never quotes its input, which might hold a password.
func parseURL(name, text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimRight(strings.TrimSpace(text), "/") + "/")
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Host == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return nil, fmt.Errorf("%s is not a plain http or https URL; write it like https://host/path, with no user, query or fragment", name)
	}
	u.Host = strings.ToLower(u.Host)
	return u, nil
}
