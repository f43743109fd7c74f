package standin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/airlock/airlock/internal/testrig/testforge"
)

type review struct {
	testforge.Review
	on        *item
	submitted time.Time
	inline    []*inlineComment
}

type inlineComment struct {
	testforge.ReviewComment
	StartSide string

	id       int64
	review   *review
	position int
	hunk     string // the diff from its hunk's header down to its line
	replyTo  *inlineComment
	resolved bool // of the thread that it begins
}

// hiddenFrom reports whether a review is another account's unfinished one.
func (r *review) hiddenFrom(role Role) bool { return r.State == "PENDING" && r.Author != role.Login() }

func (it *item) reviewComments() []*inlineComment {
	var all []*inlineComment
	for _, r := range it.reviews {
		all = append(all, r.inline...)
	}
	return all
}

// createReview fails as a whole for one bad anchor, with errors that are plain strings.
func (s *Server) createReview(c *call, it *item) reply {
	var in struct {
		CommitID, Body, Event string
		Comments              []*inlineComment
	}
	if !c.decode(&in) {
		return badJSON()
	}
	states := map[string]string{"": "PENDING", "COMMENT": "COMMENTED", "APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED"}
	r := &review{on: it, submitted: time.Now(), inline: in.Comments, Review: testforge.Review{
		ID: s.nextID(), Author: c.role.Login(), Body: in.Body, CommitID: cmp.Or(in.CommitID, it.HeadSHA), State: states[in.Event],
	}}
	complaint := s.checkReview(r)
	if complaint == "" {
		files := s.pullFiles(it, r.CommitID)
		for _, inline := range r.inline {
			complaint = cmp.Or(complaint, inline.attach(files))
			inline.id, inline.review = s.nextID(), r
			r.Comments = append(r.Comments, inline.ReviewComment)
		}
	}
	if complaint != "" {
		return unprocessable("Unprocessable Entity", complaint)
	}
	it.reviews = append(it.reviews, r)
	return ok(s.review(r))
}

func (s *Server) checkReview(r *review) (complaint string) {
	switch {
	case r.State == "":
		return "Variable $event of type PullRequestReviewEvent was provided invalid value"
	case s.store.commit(r.CommitID) == nil:
		return "The commitOID is not part of the pull request"
	case slices.ContainsFunc(r.on.reviews, func(old *review) bool { return old.State == "PENDING" && old.Author == r.Author }):
		return "User can only have one pending review per pull request"
	case r.Body == "" && len(r.inline) == 0 && (r.State == "COMMENTED" || r.State == "CHANGES_REQUESTED"):
		return "You need to leave a comment indicating the requested changes."
	case r.Author == r.on.Author && r.State == "APPROVED":
		return "Review Can not approve your own pull request"
	case r.Author == r.on.Author && r.State == "CHANGES_REQUESTED":
		return "Review Can not request changes on your own pull request"
	}
	return checkText("", r.Body)
}

// attach finds the comment's place in a diff, or returns GitHub's complaint.
func (c *inlineComment) attach(files []fileDiff) (complaint string) {
	index := slices.IndexFunc(files, func(file fileDiff) bool { return file.path == c.Path })
	switch {
	case strings.TrimSpace(c.Body) == "":
		return "Body can't be blank"
	case index < 0:
		return "Path could not be resolved"
	}
	c.Side = cmp.Or(c.Side, "RIGHT")
	c.StartSide = cmp.Or(c.StartSide, "RIGHT")
	end, found := files[index].locate(c.Side, c.Line)
	if !found {
		return "Line could not be resolved"
	}
	if c.StartLine != 0 {
		switch start, found := files[index].locate(c.StartSide, c.StartLine); {
		case !found:
			return "Pull request review thread start line must be part of the diff"
		case start.hunk != end.hunk:
			return "Pull request review thread start line must be part of the same hunk as the line."
		case start.position >= end.position:
			return "Pull request review thread start line must precede the end line."
		}
	}
	above := strings.Join(strings.Split(files[index].patch, "\n")[:end.position+1], "\n")
	c.position, c.hunk = end.position, above[strings.LastIndex(above, "\n@@ ")+1:]
	return checkText("", c.Body)
}

// reviewFields are those that a review and its comments share.
func (s *Server) reviewFields(r *review, id int64, kind string) fields {
	pull := s.repoURL("/pulls/%d", r.on.Number)
	return identity(id, pull, fmt.Sprintf("%s#%s%d", s.itemPage(r.on), kind, id)).with(fields{
		"user": s.user(r.Author), "commit_id": r.CommitID, "pull_request_url": pull, "author_association": s.association(r.Author),
		"_links": fields{}.fill(fields{"href": pull}, "self html pull_request"),
	})
}

func (s *Server) review(r *review) fields {
	return s.reviewFields(r, r.ID, "pullrequestreview-").with(fields{"body": r.Body, "state": r.State, "submitted_at": stamp(r.submitted)})
}

func (s *Server) listReviews(c *call, it *item) reply {
	return paged(s, c, slices.DeleteFunc(slices.Clone(it.reviews), func(r *review) bool { return r.hiddenFrom(c.role) }), s.review)
}

func (s *Server) listReviewComments(c *call, it *item) reply {
	only := c.number("review_id")
	return paged(s, c, slices.DeleteFunc(it.reviewComments(), func(inline *inlineComment) bool {
		return only != 0 && inline.review.ID != only || inline.review.hiddenFrom(c.role)
	}), s.reviewComment)
}

func (s *Server) reviewComment(inline *inlineComment) fields {
	r := inline.review
	shown := s.reviewFields(r, inline.id, "discussion_r").with(fields{
		"pull_request_review_id": r.ID, "original_commit_id": r.CommitID, "diff_hunk": inline.hunk,
		"path": inline.Path, "body": inline.Body, "line": inline.Line, "side": inline.Side,
	}).fill(inline.position, "position original_position").fill(stamp(r.submitted), "created_at updated_at")
	if inline.StartLine != 0 {
		shown.with(fields{"start_line": inline.StartLine, "start_side": inline.StartSide})
	}
	if inline.replyTo != nil {
		shown["in_reply_to_id"] = inline.replyTo.id
	}
	return shown
}

func onReview(handle func(*Server, *call, *review) reply) handler {
	return onItem(func(s *Server, c *call, it *item) reply {
		for _, r := range it.reviews {
			if r.ID == c.number("review_id") && !r.hiddenFrom(c.role) {
				return handle(s, c, r)
			}
		}
		return notFound()
	})
}

func (s *Server) deleteReview(_ *call, r *review) reply {
	if r.State != "PENDING" {
		return unprocessable("Unprocessable Entity", "Can not delete a non-pending pull request review")
	}
	r.on.reviews = slices.DeleteFunc(r.on.reviews, func(other *review) bool { return other == r })
	return ok(s.review(r))
}

func (s *Server) dismissReview(c *call, r *review) reply {
	var in struct{ Message string }
	switch {
	case !c.decode(&in):
		return badJSON()
	case strings.TrimSpace(in.Message) == "":
		return unprocessable("Unprocessable Entity", "A message is required to dismiss a pull request review.")
	case r.State != "APPROVED" && r.State != "CHANGES_REQUESTED":
		return unprocessable("Unprocessable Entity", fmt.Sprintf("Can not dismiss a %s pull request review", strings.ToLower(r.State)))
	}
	r.State = "DISMISSED"
	return ok(s.review(r))
}
