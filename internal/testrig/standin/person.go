package standin

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/airlock/airlock/internal/testrig/testforge"
)

// This file is how a test sees the state and acts on it. None of it is logged,
// intercepted or made to fail.

var _ testforge.Forge = (*Server)(nil)

// Call sends a request to a path below the repository's, such as /issues, with
// a body that is marshalled as JSON. It returns the reply's status and body.
func (s *Server) Call(role Role, method, path string, body any) (int, []byte) {
	r := httptest.NewRequest(method, "/repos/"+Repository+path, http.NoBody)
	if body != nil {
		r = httptest.NewRequest(method, r.URL.String(), bytes.NewReader(must(json.Marshal(body))))
	}
	r.Header.Set("Authorization", "Bearer "+s.Token(role))
	answer := s.answer(r)
	return answer.status, answer.body
}

// act is Call as the person. It must succeed, and returns the number in the reply.
func (s *Server) act(method, path string, body fields) int {
	s.t.Helper()
	return s.actAs(Person, method, path, body)
}

func (s *Server) actAs(role Role, method, path string, body fields) int {
	s.t.Helper()
	status, answer := s.Call(role, method, path, body)
	if status >= http.StatusMultipleChoices {
		s.t.Fatalf("%s %s: %d %s", method, path, status, answer)
	}
	var made struct {
		Number int `json:"number"`
	}
	check(json.Unmarshal(answer, &made))
	return made.Number
}

// OpenIssue opens an issue as the person.
func (s *Server) OpenIssue(title, body string) int {
	s.t.Helper()
	return s.act(http.MethodPost, "/issues", fields{"title": title, "body": body})
}

// OpenPull opens a pull request as the person.
func (s *Server) OpenPull(head, base, title string) int {
	s.t.Helper()
	return s.act(http.MethodPost, "/pulls", fields{"head": head, "base": base, "title": title})
}

// OpenForkPull opens a pull request to the default branch from a branch of
// owner's fork. The commit must be in [Server.Bare].
func (s *Server) OpenForkPull(owner, branch, commit string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	it := s.addItem(owner, "From a fork", "")
	it.isPull, it.owner, it.Head, it.Base = true, owner, branch, s.settings.DefaultBranch
	it.baseSHA = s.store.branch(it.Base).Hash.String()
	s.setHead(it, s.store.commit(commit))
	return it.Number
}

// Comment comments as the person.
func (s *Server) Comment(number int, body string) {
	s.t.Helper()
	s.act(http.MethodPost, fmt.Sprintf("/issues/%d/comments", number), fields{"body": body})
}

// CloseItem closes an issue or a pull request as the person.
func (s *Server) CloseItem(number int) {
	s.t.Helper()
	s.act(http.MethodPatch, fmt.Sprintf("/issues/%d", number), fields{"state": "closed"})
}

// Reopen reopens an issue or a pull request as the person.
func (s *Server) Reopen(number int) {
	s.t.Helper()
	s.act(http.MethodPatch, fmt.Sprintf("/issues/%d", number), fields{"state": "open"})
}

// EditPull replaces a pull request's title and body as the person.
func (s *Server) EditPull(number int, title, body string) {
	s.t.Helper()
	s.act(http.MethodPatch, fmt.Sprintf("/pulls/%d", number), fields{"title": title, "body": body})
}

// CommentAs comments as a person. For the outsider, it first makes the repository public.
func (s *Server) CommentAs(login string, number int, body string) {
	s.t.Helper()
	if login == testforge.Outsider {
		s.makePublic()
	}
	s.actAs(s.roleNamed(login), http.MethodPost, fmt.Sprintf("/issues/%d/comments", number), fields{"body": body})
}

func (s *Server) makePublic() {
	s.Configure(func(settings *Settings) { settings.Visibility = "public" })
}

// OpenPullFromFork makes the repository public, and opens a pull request from the outsider's fork.
func (s *Server) OpenPullFromFork(branch, commit string) int {
	s.makePublic()
	return s.OpenForkPull(testforge.Outsider, branch, commit)
}

// ScheduleMerge turns auto-merge on as the person.
func (s *Server) ScheduleMerge(number int) {
	s.t.Helper()
	s.inspect(number, func(*item) { s.autoMerges[number] = true })
}

// CancelMerge turns it off.
func (s *Server) CancelMerge(number int) {
	s.t.Helper()
	s.inspect(number, func(*item) { delete(s.autoMerges, number) })
}

// Merge merges a pull request as the person, with a merge commit. Its branch stays.
func (s *Server) Merge(number int) {
	s.t.Helper()
	s.merge(number, false)
}

// Squash is like Merge, but the pull request's commits do not join the base's history.
func (s *Server) Squash(number int) {
	s.t.Helper()
	s.merge(number, true)
}

func (s *Server) merge(number int, squash bool) {
	s.t.Helper()
	s.inspect(number, func(it *item) {
		if !it.isPull || it.State != "open" {
			s.t.Fatalf("#%d is not an open pull request", number)
		}
		base := heads + it.Base
		tree := s.Bare.Git("merge-tree", "--write-tree", base, it.HeadSHA)
		args := []string{"commit-tree", tree, "-m", fmt.Sprintf("Merge pull request #%d", number), "-p", base}
		if !squash {
			args = append(args, "-p", it.HeadSHA)
		}
		s.Bare.Git("update-ref", base, s.Bare.Git(args...))
		it.Merged = true
		it.setState("closed", Person.Login())
	})
}

func (s *Server) inspect(number int, look func(*item)) {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if number < 1 || number > len(s.items) {
		s.t.Fatalf("there is no #%d", number)
	}
	s.followBranches()
	look(s.items[number-1])
}

// Branches maps each branch's short name to its commit.
func (s *Server) Branches() map[string]string {
	branches := map[string]string{}
	for name, id := range s.store.refs(heads) {
		branches[strings.TrimPrefix(name, heads)] = id
	}
	return branches
}

// Pulls lists pull requests in every state, oldest first.
func (s *Server) Pulls() []testforge.Pull {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.followBranches()
	var pulls []testforge.Pull
	for _, it := range s.items {
		if it.isPull {
			pulls = append(pulls, it.Pull)
		}
	}
	return pulls
}

// Issues lists issues in every state, oldest first, without pull requests.
func (s *Server) Issues() []testforge.Issue {
	s.mu.Lock()
	defer s.mu.Unlock()
	var issues []testforge.Issue
	for _, it := range s.items {
		if !it.isPull {
			issues = append(issues, it.Issue)
		}
	}
	return issues
}

// Comments lists the conversation on an issue or a pull request.
func (s *Server) Comments(number int) (comments []testforge.Comment) {
	s.t.Helper()
	s.inspect(number, func(it *item) {
		for _, note := range it.comments {
			comments = append(comments, note.Comment)
		}
	})
	return comments
}

// Reviews lists a pull request's reviews.
func (s *Server) Reviews(number int) (reviews []testforge.Review) {
	s.t.Helper()
	s.inspect(number, func(it *item) {
		for _, r := range it.reviews {
			reviews = append(reviews, r.Review)
		}
	})
	return reviews
}
