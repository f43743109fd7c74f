package runner

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Event is what triggered the run.
type Event struct {
	Name          string
	DefaultBranch string
	Subject       int    // the issue or pull request that the run is about, or 0
	IsPull        bool   // the subject is a pull request
	Head          string // the pull request's head commit, where the event names it
	FromFork      bool   // of a pull_request event and its like
	Request       Request
	Run           Run

	Title, Body string    // of the subject, where the event has them
	Time        time.Time // zero where the event does not say
}

// Request says who asked for the run, and with which post.
type Request struct {
	Sender string
	// Public means that someone without write access can cause such an event.
	Public bool
	Post   Post // zero where the event is no new or edited comment, review or issue
}

// Post is a comment, a review or an issue, as the event has it.
type Post struct {
	ID           int64
	Author, Body string
	Time         time.Time // of its last edit
}

// Run is the workflow run whose end is a workflow_run event.
type Run struct {
	ID           int64
	Head, Branch string // the commit and the branch that it ran on
	FromFork     bool
}

// Issue returns the subject if that is an issue, and else 0.
func (e Event) Issue() int {
	if e.IsPull {
		return 0
	}
	return e.Subject
}

// publicEvents need no write access. Nor does any event of a fork's pull request.
var publicEvents = []string{
	"issues", "issue_comment", "discussion", "discussion_comment", "fork", "watch", "gollum",
	"pull_request_comment", "pull_request_review", "pull_request_review_comment",
	"pull_request_approved", "pull_request_rejected", "pull_request_review_approved", "pull_request_review_rejected", // Gitea's reviews
}

type repository struct {
	ID            int64  `json:"id"`
	FullName      string `json:"full_name"`
	DefaultBranch string `json:"default_branch"`
}

type account struct {
	Login string `json:"login"`
}

type post struct {
	ID        int64     `json:"id"`
	User      account   `json:"user"`
	Title     string    `json:"title"`
	Body      string    `json:"body"`
	Content   string    `json:"content"` // the body of a review on Gitea
	Updated   time.Time `json:"updated_at"`
	Submitted time.Time `json:"submitted_at"`
}

type workflowRun struct {
	ID             int64      `json:"id"`
	Event          string     `json:"event"`
	HeadSHA        string     `json:"head_sha"`
	HeadBranch     string     `json:"head_branch"`
	HeadRepository repository `json:"head_repository"`
	Updated        time.Time  `json:"updated_at"`
	PullRequests   []struct {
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
	Action     string     `json:"action"`
	Sender     account    `json:"sender"`
	Repository repository `json:"repository"`
	Comment    *post      `json:"comment"`
	Review     *post      `json:"review"`
	Issue      struct {
		post
		Number      int       `json:"number"`
		PullRequest *struct{} `json:"pull_request"`
	} `json:"issue"`
	PullRequest struct {
		post
		Number int `json:"number"`
		Head   struct {
			SHA  string     `json:"sha"`
			Repo repository `json:"repo"`
		} `json:"head"`
	} `json:"pull_request"`
	WorkflowRun workflowRun `json:"workflow_run"`
}

func readEvent(name, file string) (Event, error) {
	var p payload
	if file != "" {
		data, err := os.ReadFile(file)
		if err != nil {
			return Event{}, err
		}
		if err := json.Unmarshal(data, &p, jsontext.AllowInvalidUTF8(true)); err != nil {
			return Event{}, err
		}
	}
	head, run := p.PullRequest.Head, p.WorkflowRun
	runPull, runHead := run.pull(p.Repository)
	return Event{
		Name:          name,
		DefaultBranch: p.Repository.DefaultBranch,
		Subject:       cmp.Or(p.PullRequest.Number, p.Issue.Number, runPull),
		IsPull:        p.PullRequest.Number != 0 || p.Issue.PullRequest != nil || runPull != 0,
		Head:          cmp.Or(head.SHA, runHead),
		FromFork:      head.Repo.FullName != "" && p.isOther(head.Repo),
		Request:       Request{Sender: p.Sender.Login, Public: p.isPublic(name), Post: p.requestingPost()},
		Run:           Run{ID: run.ID, Head: run.HeadSHA, Branch: run.HeadBranch, FromFork: p.isOther(run.HeadRepository) && run.ID != 0},
		Title:         cmp.Or(p.PullRequest.Title, p.Issue.Title),
		Body:          cmp.Or(p.PullRequest.Body, p.Issue.Body),
		Time:          slices.MaxFunc([]time.Time{p.requestingPost().Time, p.Issue.Updated, p.PullRequest.Updated, run.Updated}, time.Time.Compare),
	}, nil
}

// isOther is also true of a fork that has been deleted, which has no name.
func (p payload) isOther(r repository) bool { return r.FullName != p.Repository.FullName }

func (p payload) isPublic(name string) bool {
	head := p.PullRequest.Head.Repo
	if name == "workflow_run" {
		name, head = p.WorkflowRun.Event, p.WorkflowRun.HeadRepository
	}
	if !strings.HasPrefix(name, "pull_request") || slices.Contains(publicEvents, name) {
		// The origin of a longer chain of runs is not in the event.
		return slices.Contains(publicEvents, name) || name == "workflow_run"
	}
	// Anyone can open a pull request for a branch that is already there, and write its text. A bot is there by an owner's choice.
	byItsAuthor := slices.Contains([]string{"opened", "edited", "reopened", "ready_for_review"}, p.Action)
	return p.isOther(head) || byItsAuthor && !strings.HasSuffix(p.Sender.Login, "[bot]")
}

func (p payload) requestingPost() Post {
	written := cmp.Or(p.Comment, p.Review)
	if written == nil && (p.Action == "opened" || p.Action == "edited") {
		written = &p.Issue.post
	}
	if written == nil {
		return Post{}
	}
	return Post{
		ID: written.ID, Author: written.User.Login, Body: cmp.Or(written.Body, written.Content),
		Time: cmp.Or(written.Updated, written.Submitted),
	}
}
