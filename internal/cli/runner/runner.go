// Package runner reads what the workflow's runner says about the run. The
// agent chooses none of it.
package runner

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/airlock/airlock/internal/report"
)

// Env is the run's environment.
type Env struct {
	InActions  bool
	ServerURL  string
	APIURL     string
	Repository string
	Token      string
	SHA        string
	Ref        string
	BaseRef    string // a pull request's target branch
	RunID      int64
	Event      Event
}

// Event is what triggered the run.
type Event struct {
	Name          string
	DefaultBranch string
	Issue         int    // the triggering issue, if it is not a pull request
	Subject       int    // the triggering issue or pull request
	Head          string // the pull request's head commit
	FromFork      bool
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
	if file := getenv("GITHUB_EVENT_PATH"); file != "" {
		if env.Event, err = readEvent(file); err != nil {
			return env, report.Usagef("reading the event in GITHUB_EVENT_PATH: %w", err)
		}
	}
	env.Event.Name = getenv("GITHUB_EVENT_NAME")
	return env, nil
}

// RunURL links to the run, or is "" outside one.
func (e Env) RunURL() string {
	if e.RunID == 0 {
		return ""
	}
	return fmt.Sprintf("%s/%s/actions/runs/%d", e.ServerURL, e.Repository, e.RunID)
}

// OnDefaultBranch reports whether GITHUB_SHA is known to be a commit of the default branch.
func (e Env) OnDefaultBranch() bool {
	return e.Event.Name == "schedule" || e.Event.DefaultBranch != "" && e.Ref == "refs/heads/"+e.Event.DefaultBranch
}

// PullTarget is the target branch of the run's pull request, or "" if it has
// none. A comment's event does not name it, so there the default branch stands in.
func (e Env) PullTarget() string {
	if e.BaseRef == "" && e.Event.Subject != e.Event.Issue {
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

type repository struct {
	ID            int64  `json:"id"`
	FullName      string `json:"full_name"`
	DefaultBranch string `json:"default_branch"`
}

type workflowRun struct {
	Event        string `json:"event"`
	HeadSHA      string `json:"head_sha"`
	PullRequests []struct {
		Number int `json:"number"`
		Base   struct {
			Repo repository `json:"repo"`
		} `json:"base"`
	} `json:"pull_requests"`
}

// pull returns the one pull request of a repository that a run was for, or 0, and its head, or "".
func (w workflowRun) pull(in repository) (number int, head string) {
	var numbers []int
	for _, pull := range w.PullRequests {
		if pull.Base.Repo.ID == in.ID { // GitHub also lists those that forks open against themselves
			numbers = append(numbers, pull.Number)
		}
	}
	switch {
	case len(numbers) == 1:
		return numbers[0], w.HeadSHA
	case strings.HasPrefix(w.Event, "pull_request"):
		return 0, w.HeadSHA
	}
	return 0, "" // a comment's run, say, whose commit is the default branch's
}

type payload struct {
	Repository repository `json:"repository"`
	Issue      struct {
		Number      int       `json:"number"`
		PullRequest *struct{} `json:"pull_request"`
	} `json:"issue"`
	PullRequest struct {
		Number int `json:"number"`
		Head   struct {
			SHA  string     `json:"sha"`
			Repo repository `json:"repo"`
		} `json:"head"`
	} `json:"pull_request"`
	WorkflowRun workflowRun `json:"workflow_run"`
}

func readEvent(file string) (Event, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return Event{}, err
	}
	var p payload
	if err := json.Unmarshal(data, &p, jsontext.AllowInvalidUTF8(true)); err != nil {
		return Event{}, err
	}
	head := p.PullRequest.Head
	runPull, runHead := p.WorkflowRun.pull(p.Repository)
	event := Event{
		DefaultBranch: p.Repository.DefaultBranch,
		Subject:       cmp.Or(p.PullRequest.Number, p.Issue.Number, runPull),
		Head:          cmp.Or(head.SHA, runHead),
		FromFork:      head.Repo.FullName != "" && head.Repo.FullName != p.Repository.FullName,
	}
	if p.Issue.PullRequest == nil {
		event.Issue = p.Issue.Number
	}
	return event, nil
}
