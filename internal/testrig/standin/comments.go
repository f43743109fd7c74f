package standin

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/airlock/airlock/internal/testrig/testforge"
)

type comment struct {
	testforge.Comment
	on               *item
	created, updated time.Time
}

func onComment(handle func(*Server, *call, *comment) reply) handler {
	return func(s *Server, c *call) reply {
		for _, it := range s.items {
			for _, note := range it.comments {
				if note.ID == c.number("comment_id") {
					return handle(s, c, note)
				}
			}
		}
		return notFound()
	}
}

func (s *Server) comment(note *comment) fields {
	page := fmt.Sprintf("%s#issuecomment-%d", s.itemPage(note.on), note.ID)
	return identity(note.ID, s.repoURL("/issues/comments/%d", note.ID), page).with(fields{
		"body": note.Body, "user": s.user(note.Author), "issue_url": s.repoURL("/issues/%d", note.on.Number),
		"created_at": stamp(note.created), "updated_at": stamp(note.updated), "author_association": s.association(note.Author),
	})
}

// setBody takes the text from a request, or returns the refusal.
func (note *comment) setBody(c *call) (refusal reply, refused bool) {
	var in struct{ Body string }
	switch {
	case !c.decode(&in):
		return badJSON(), true
	case strings.TrimSpace(in.Body) == "":
		return invalid("IssueComment", "Body cannot be blank"), true
	case checkText("", in.Body) != "":
		return invalid("IssueComment", checkText("", in.Body)), true
	}
	note.Body, note.updated, note.on.updated = in.Body, time.Now(), time.Now()
	return reply{}, false
}

func (s *Server) listComments(c *call, it *item) reply {
	since := c.since()
	return paged(s, c, slices.DeleteFunc(slices.Clone(it.comments), func(note *comment) bool { return note.updated.Before(since) }), s.comment)
}

func (s *Server) createComment(c *call, it *item) reply {
	note := &comment{Comment: testforge.Comment{ID: s.nextID(), Author: c.role.Login()}, on: it, created: time.Now()}
	if refusal, refused := note.setBody(c); refused {
		return refusal
	}
	it.comments = append(it.comments, note)
	return created(s.comment(note))
}

func (s *Server) getComment(_ *call, note *comment) reply { return ok(s.comment(note)) }

// editComment lets any writer change anyone's comment, as GitHub does.
func (s *Server) editComment(c *call, note *comment) reply {
	if refusal, refused := note.setBody(c); refused {
		return refusal
	}
	return ok(s.comment(note))
}

func (s *Server) deleteComment(_ *call, note *comment) reply {
	note.on.comments = slices.DeleteFunc(note.on.comments, func(other *comment) bool { return other == note })
	return noContent()
}

// EditComment replaces a comment's text as the person.
func (s *Server) EditComment(id int64, body string) {
	s.t.Helper()
	s.act(http.MethodPatch, fmt.Sprintf("/issues/comments/%d", id), fields{"body": body})
}
