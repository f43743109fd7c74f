package standin

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/airlock/airlock/internal/testrig/testforge"
)

// threads lists the comments that begin a thread.
func (it *item) threads(role Role) []*inlineComment {
	return slices.DeleteFunc(it.reviewComments(), func(c *inlineComment) bool { return c.replyTo != nil || c.review.hiddenFrom(role) })
}

func (c *inlineComment) threadID() string { return fmt.Sprint("PRRT_kwDO", c.id) }

// withReplies lists the thread that a comment begins.
func (c *inlineComment) withReplies() []*inlineComment {
	return slices.DeleteFunc(c.review.on.reviewComments(), func(other *inlineComment) bool { return other != c && other.replyTo != c })
}

func (s *Server) findThread(id any) *inlineComment {
	for _, it := range s.items {
		for _, c := range it.reviewComments() {
			if c.replyTo == nil && c.threadID() == id {
				return c
			}
		}
	}
	return nil
}

// currentLine follows a comment's line through later pushes. It is nil once the line has changed.
func (s *Server) currentLine(c *inlineComment) any {
	if c.Side == "LEFT" || c.review.CommitID == c.review.on.HeadSHA {
		return c.Line
	}
	shift := 0
	for text := range strings.Lines(s.store.git.Git("diff-tree", "-p", "-U0", c.review.CommitID, c.review.on.HeadSHA, "--", ":(literal)"+c.Path)) {
		if !strings.HasPrefix(text, "@@ ") {
			continue
		}
		ranges := strings.Fields(text)
		start, deleted := hunkRange(ranges[1])
		_, added := hunkRange(ranges[2])
		switch {
		case start <= c.Line && c.Line < start+deleted:
			return nil
		case start < c.Line:
			shift += added - deleted
		}
	}
	return c.Line + shift
}

// hunkRange reads -3,2 or +3.
func hunkRange(text string) (start, count int) {
	first, length, given := strings.Cut(text[1:], ",")
	if !given {
		length = "1"
	}
	return integer(first), integer(length)
}

func (s *Server) threadNode(first *inlineComment, role Role) fields {
	line := s.currentLine(first)
	comments := slices.DeleteFunc(first.withReplies(), func(c *inlineComment) bool { return c.review.hiddenFrom(role) })
	return fields{
		"__typename": "PullRequestReviewThread", "id": first.threadID(), "isResolved": first.resolved, "isOutdated": line == nil,
		"path": first.Path, "line": line, "originalLine": first.Line, "diffSide": first.Side,
		"comments": connection(s, comments, s.threadCommentNode),
	}
}

func (s *Server) threadCommentNode(c *inlineComment) fields {
	r, state := c.review, "SUBMITTED"
	if r.State == "PENDING" {
		state = r.State
	}
	return fields{
		"__typename": "PullRequestReviewComment", "fullDatabaseId": strconv.FormatInt(c.id, 10), "state": state,
		"author": actorNode(r.Author), "authorAssociation": s.association(r.Author), "body": c.Body, "diffHunk": c.hunk,
		"url": s.reviewComment(c)["html_url"], "createdAt": stamp(r.submitted), "lastEditedAt": nil,
		"pullRequestReview": fields{"__typename": "PullRequestReview", "fullDatabaseId": strconv.FormatInt(r.ID, 10)},
	}
}

// association is how an author stands to the repository.
func (s *Server) association(login string) string {
	switch {
	case login == Person.Login():
		return "MEMBER"
	case s.isOutsider(login):
		return "NONE"
	}
	return "COLLABORATOR"
}

// createReply serves only the reply's form of the request. As on GitHub, a reply comes in a review of its own.
func (s *Server) createReply(c *call, it *item) reply {
	var in struct{ Body string }
	if !c.decode(&in) {
		return badJSON()
	}
	threads := it.threads(c.role)
	at := slices.IndexFunc(threads, func(first *inlineComment) bool { return first.id == c.number("comment_id") })
	switch {
	case at < 0: // which is so for a reply to a reply too
		return refuse(http.StatusNotFound, "Parent comment not found")
	case strings.TrimSpace(in.Body) == "":
		return invalidField("PullRequestReviewComment", "body", "missing_field")
	case checkText("", in.Body) != "":
		return invalid("PullRequestReviewComment", checkText("", in.Body))
	}
	first := threads[at]
	r := &review{on: it, submitted: time.Now()}
	r.Review = testforge.Review{ID: s.nextID(), Author: c.role.Login(), CommitID: it.HeadSHA, State: "COMMENTED"}
	answer := *first
	answer.id, answer.review, answer.replyTo, answer.Body = s.nextID(), r, first, in.Body
	r.inline, r.Comments = []*inlineComment{&answer}, []testforge.ReviewComment{answer.ReviewComment}
	it.reviews = append(it.reviews, r)
	return created(s.reviewComment(&answer))
}

// Threads lists a pull request's review threads.
func (s *Server) Threads(number int) (threads []testforge.Thread) {
	s.t.Helper()
	s.inspect(number, func(it *item) {
		for _, first := range it.threads(Person) {
			thread := testforge.Thread{ID: first.threadID(), Path: first.Path, Side: first.Side, Line: first.Line, Resolved: first.resolved}
			for _, c := range first.withReplies() {
				thread.Comments = append(thread.Comments, testforge.Comment{ID: c.id, Author: c.review.Author, Body: c.Body})
			}
			threads = append(threads, thread)
		}
	})
	return threads
}

// StartThread posts a review of one comment as the person.
func (s *Server) StartThread(number int, path string, line int, body string) testforge.Thread {
	s.t.Helper()
	comment := fields{"path": path, "line": line, "side": "RIGHT", "body": body}
	s.act(http.MethodPost, fmt.Sprintf("/pulls/%d/reviews", number), fields{"event": "COMMENT", "comments": []fields{comment}})
	threads := s.Threads(number)
	return threads[len(threads)-1]
}

// Reply adds to a thread as the person.
func (s *Server) Reply(number int, thread testforge.Thread, body string) {
	s.t.Helper()
	s.act(http.MethodPost, fmt.Sprintf("/pulls/%d/comments/%d/replies", number, thread.Comments[0].ID), fields{"body": body})
}

// SetResolved resolves a thread as the person, or opens it again.
func (s *Server) SetResolved(number int, thread testforge.Thread, resolved bool) {
	s.t.Helper()
	s.inspect(number, func(*item) { s.findThread(thread.ID).resolved = resolved })
}
