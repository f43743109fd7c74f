package gitea

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/testforge"
)

// Repo is a private repository of the person's. It implements [testforge.Forge].
type Repo struct {
	Name string // as owner/name

	server *Server
	t      gitrepo.T
}

var _ testforge.Forge = (*Repo)(nil)

// NewRepo makes an empty repository, after starting the server if need be.
func (s *Server) NewRepo(t gitrepo.T) *Repo {
	t.Helper()
	s.once.Do(func() { s.startErr = s.start() })
	if s.startErr != nil {
		t.Fatalf("starting Gitea: %v", s.startErr)
	}
	name := fmt.Sprintf("repo-%d", s.repos.Add(1))
	r := &Repo{Name: testforge.Person + "/" + name, server: s, t: t}
	r.check(s.call(testforge.Person, http.MethodPost, "/user/repos", fields{"name": name, "private": true, "default_branch": "main"}, nil))
	for _, login := range []string{Bot, Reviewer} {
		r.Call(http.MethodPut, "/collaborators/"+login, fields{"permission": "write"}, nil)
	}
	r.Call(http.MethodPut, "/collaborators/"+testforge.Reader, fields{"permission": "read"}, nil)
	return r
}

// Call sends a request as the person to a path below the repository's, such as
// /labels. It marshals in, and unmarshals the reply into out unless that is nil.
func (r *Repo) Call(method, path string, in, out any) {
	r.t.Helper()
	r.check(r.try(method, path, in, out))
}

func (r *Repo) try(method, path string, in, out any) error {
	return r.server.call(testforge.Person, method, "/repos/"+r.Name+path, in, out)
}

func (r *Repo) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatalf("Gitea: %v", err)
	}
}

// Env names the repository to the binaries, with [Bot]'s token.
func (r *Repo) Env() []string {
	return []string{
		"GITHUB_SERVER_URL=" + r.server.URL(), "GITHUB_API_URL=" + r.server.URL() + "/api/v1",
		"GITHUB_REPOSITORY=" + r.Name, "GITHUB_TOKEN=" + r.server.tokens[Bot],
	}
}

// CloneURL carries the person's token.
func (r *Repo) CloneURL() string {
	user := url.UserPassword("x-access-token", r.server.tokens[testforge.Person])
	return (&url.URL{Scheme: "http", User: user, Host: r.server.address, Path: r.Name + ".git"}).String()
}

// Branches maps each branch's short name to its commit.
func (r *Repo) Branches() map[string]string {
	r.t.Helper()
	branches := map[string]string{}
	for line := range strings.Lines(gitrepo.At(r.t, os.TempDir()).Git("ls-remote", "--heads", r.CloneURL())) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), "\trefs/heads/")
		branches[name] = id
	}
	return branches
}

// record has the fields of all the replies that this package reads.
type record struct {
	ID                                          int64
	Number, Position, OriginalPosition          int
	Title, Body, State, Path, CommitID          string
	Draft, Merged                               bool
	User                                        named
	Milestone                                   struct{ Title string }
	Head, Base                                  struct{ Label, SHA string }
	Labels, Assignees                           []named
	RequestedReviewers, RequestedReviewersTeams []named
}

type named struct{ Login, Name string }

func names(all []named) (names []string) {
	for _, one := range all {
		names = append(names, cmp.Or(one.Login, one.Name))
	}
	return names
}

func (rec record) issue() testforge.Issue {
	return testforge.Issue{
		Number: rec.Number, Title: rec.Title, Body: rec.Body, Author: rec.User.Login, State: rec.State,
		Labels: names(rec.Labels), Assignees: names(rec.Assignees), Milestone: rec.Milestone.Title,
	}
}

func (r *Repo) get(format string, args ...any) (records []record) {
	r.t.Helper()
	r.Call(http.MethodGet, fmt.Sprintf(format, args...), nil, &records)
	return records
}

// list reads every page, and sorts oldest first.
func (r *Repo) list(pathAndQuery string) (all []record) {
	r.t.Helper()
	const pageSize = 50
	for page := 1; len(all) == (page-1)*pageSize; page++ {
		all = append(all, r.get("%s&limit=%d&page=%d", pathAndQuery, pageSize, page)...)
	}
	slices.SortFunc(all, func(a, b record) int { return cmp.Compare(a.ID, b.ID) })
	return all
}

// Pulls lists pull requests in every state, oldest first.
func (r *Repo) Pulls() (pulls []testforge.Pull) {
	r.t.Helper()
	for _, rec := range r.list("/pulls?state=all") {
		pulls = append(pulls, testforge.Pull{
			Issue: rec.issue(), Head: rec.Head.Label, Base: rec.Base.Label, HeadSHA: rec.Head.SHA, Draft: rec.Draft, Merged: rec.Merged,
			Reviewers: names(rec.RequestedReviewers), TeamReviewers: names(rec.RequestedReviewersTeams),
		})
	}
	return pulls
}

// Issues lists issues in every state, oldest first, without pull requests.
func (r *Repo) Issues() (issues []testforge.Issue) {
	r.t.Helper()
	for _, rec := range r.list("/issues?state=all&type=issues") {
		issues = append(issues, rec.issue())
	}
	return issues
}

// Comments lists the conversation on an issue or a pull request.
func (r *Repo) Comments(number int) (comments []testforge.Comment) {
	r.t.Helper()
	for _, rec := range r.get("/issues/%d/comments", number) {
		comments = append(comments, testforge.Comment{ID: rec.ID, Author: rec.User.Login, Body: rec.Body})
	}
	return comments
}

// Reviews lists a pull request's reviews, without the requests for one that Gitea lists among them.
func (r *Repo) Reviews(number int) (reviews []testforge.Review) {
	r.t.Helper()
	githubWords := map[string]string{"COMMENT": "COMMENTED", "REQUEST_CHANGES": "CHANGES_REQUESTED"}
	for _, rec := range r.list(fmt.Sprintf("/pulls/%d/reviews?", number)) {
		if rec.State == "REQUEST_REVIEW" {
			continue
		}
		review := testforge.Review{ID: rec.ID, Author: rec.User.Login, Body: rec.Body, CommitID: rec.CommitID, State: cmp.Or(githubWords[rec.State], rec.State)}
		inline := r.get("/pulls/%d/reviews/%d/comments", number, rec.ID)
		slices.SortFunc(inline, func(a, b record) int { return cmp.Compare(a.ID, b.ID) })
		for _, c := range inline {
			comment := testforge.ReviewComment{Path: c.Path, Body: c.Body, Side: "RIGHT", Line: c.Position}
			if c.Position == 0 {
				comment.Side, comment.Line = "LEFT", c.OriginalPosition
			}
			review.Comments = append(review.Comments, comment)
		}
		reviews = append(reviews, review)
	}
	return reviews
}

func (r *Repo) post(path string, in fields) (number int) {
	r.t.Helper()
	var made record
	r.Call(http.MethodPost, path, in, &made)
	return made.Number
}

// OpenIssue opens an issue as the person.
func (r *Repo) OpenIssue(title, body string) int {
	r.t.Helper()
	return r.post("/issues", fields{"title": title, "body": body})
}

// OpenPull opens a pull request as the person.
func (r *Repo) OpenPull(head, base, title string) int {
	r.t.Helper()
	return r.post("/pulls", fields{"head": head, "base": base, "title": title})
}

// Comment comments as the person.
func (r *Repo) Comment(number int, body string) {
	r.t.Helper()
	r.post(fmt.Sprintf("/issues/%d/comments", number), fields{"body": body})
}

// CloseItem closes an issue or a pull request as the person.
func (r *Repo) CloseItem(number int) {
	r.t.Helper()
	r.Call(http.MethodPatch, fmt.Sprintf("/issues/%d", number), fields{"state": "closed"}, nil)
}
