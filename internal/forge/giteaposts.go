package forge

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/forge/marker"
)

// Gitea's issues and reviews do not decode into go-github's types, so this file reads them itself.

func (g gitea) issue(ctx context.Context, number int) (*Issue, error) {
	var issue Issue
	return &issue, g.get(ctx, g.path("/issues/%d", number), &issue)
}

func (g gitea) issuesBy(ctx context.Context, author Account) ([]*Issue, error) {
	inState := func(state string) pageReader[*Issue] {
		query := url.Values{"type": {"issues"}, "state": {state}}
		if author.ID > 0 { // the account of Gitea Actions is virtual, and cannot be named
			query.Set("created_by", author.Login)
		}
		return pagesOf[*Issue](ctx, g.Client, g.path("/issues"), query)
	}
	return openAndNewest(inState, (*Issue).IsOpen, fullPage)
}

// createIssue names labels by their IDs.
func (g gitea) createIssue(ctx context.Context, n NewIssue) (*Issue, error) {
	var ids []int64
	if len(n.Labels) > 0 {
		labels, err := g.Labels(ctx)
		if err != nil {
			return nil, err
		}
		for _, name := range n.Labels {
			if label, found := FindLabel(labels, name); found {
				ids = append(ids, label.ID)
			}
		}
	}
	var issue Issue
	return &issue, g.create(ctx, g.path("/issues"), object{"title": n.Title, "body": n.Body, "labels": ids, "assignees": n.Assignees}, &issue)
}

func (g gitea) closeIssue(ctx context.Context, number int, body string) error {
	return g.close(repeatable(ctx), g.path("/issues/%d", number), body)
}

// missingItem looks behind a breakdown, which is Gitea's answer for a number that is not in use.
func (g gitea) missingItem(ctx context.Context, number int, err error) error {
	if Status(err) != http.StatusInternalServerError {
		return err
	}
	_, missing := g.issue(ctx, number)
	return cmp.Or(missing, err)
}

// assign works around Gitea, which can only replace all assignees, and breaks down on a name that it does not know.
func (g gitea) assign(ctx context.Context, issue *Issue, logins []string) ([]Account, error) {
	var eligible []Account
	if err := g.get(ctx, g.path("/assignees"), &eligible); err != nil {
		return nil, err
	}
	logins = slices.DeleteFunc(slices.Clone(logins), func(login string) bool { return !hasLogin(eligible, login) })
	for _, assignee := range issue.Assignees {
		logins = append(logins, assignee.Login)
	}
	var reply Issue
	err := g.set(ctx, http.MethodPatch, g.path("/issues/%d", issue.Number), object{"assignees": logins}, &reply)
	return reply.Assignees, err
}

func (g gitea) removeLabel(ctx context.Context, number int, label Label) error {
	return failure(g.github.Issues.RemoveLabelForIssue(ctx, g.owner, g.name, number, strconv.FormatInt(label.ID, 10)))
}

// labelChanges asks for no page, and so gets the whole timeline.
func (g gitea) labelChanges(ctx context.Context, number int) (changes []LabelChange, err error) {
	var events []struct {
		Post
		Label *Label `json:"label"`
	}
	err = g.get(ctx, g.path("/issues/%d/timeline", number), &events)
	for _, e := range events {
		if e.Label != nil {
			changes = append(changes, LabelChange{Name: e.Label.Name, Added: e.Body == "1", By: e.Author, When: e.Created})
		}
	}
	return changes, err
}

type giteaReview struct {
	Post
	State     string    `json:"state"`
	Commit    string    `json:"commit_id"`
	Dismissed bool      `json:"dismissed"`
	Submitted time.Time `json:"submitted_at"`
	Comments  int       `json:"comments_count"`
}

func (r giteaReview) review(comments []giteaComment) *Review {
	review := &Review{
		Post: r.Post, Commit: plumbing.NewHash(r.Commit), Marker: marker.Read(r.Body),
		Pending: r.State == "PENDING", RequestsChanges: r.State == "REQUEST_CHANGES" && !r.Dismissed,
	}
	review.Created = r.Submitted
	isUnmarked := func(c giteaComment) bool { return !marker.In(c.Body) }
	if review.Pending && len(comments) > 0 && !slices.ContainsFunc(comments, isUnmarked) {
		review.Marker = marker.Read(comments[0].Body)
	}
	return review
}

type giteaComment struct {
	Post
	Review   int64    `json:"pull_request_review_id"`
	Path     string   `json:"path"`
	NewLine  int      `json:"position"`
	OldLine  int      `json:"original_position"`
	Hunk     string   `json:"diff_hunk"`
	Resolver *Account `json:"resolver"`
}

func (g gitea) reviewsAndThreads(ctx context.Context, number int) (reviews []*Review, threads []*Thread, err error) {
	listed, err := list[giteaReview](ctx, g.Client, g.path("/pulls/%d/reviews", number), nil)
	if err != nil {
		return nil, nil, err
	}
	listed = slices.DeleteFunc(listed, func(r giteaReview) bool {
		return r.State == "REQUEST_REVIEW" || r.State == "PENDING" && r.Comments == 0
	})
	comments, err := Each(listed, func(r giteaReview) (comments []giteaComment, err error) {
		if r.Comments > 0 {
			err = g.get(ctx, g.path("/pulls/%d/reviews/%d/comments", number, r.ID), &comments)
		}
		return comments, unlessGone(err)
	})
	var submitted []giteaComment
	for i, r := range listed {
		review := r.review(comments[i])
		reviews = append(reviews, review)
		if !review.Pending {
			submitted = append(submitted, comments[i]...)
		}
	}
	return reviews, giteaThreads(submitted), err
}

// giteaThreads gathers the comments on each line, as Gitea's view of the diff does.
func giteaThreads(comments []giteaComment) (threads []*Thread) {
	type place struct {
		path, code       string
		newLine, oldLine int
	}
	byPlace := map[place]*Thread{}
	slices.SortFunc(comments, func(a, b giteaComment) int { return cmp.Compare(a.ID, b.ID) })
	for _, c := range comments {
		at := place{c.Path, lastCode(c.Hunk), c.NewLine, c.OldLine}
		if byPlace[at] == nil {
			byPlace[at] = &Thread{
				ID: strconv.FormatInt(c.ID, 10), Path: c.Path, Line: cmp.Or(c.NewLine, c.OldLine), Left: c.NewLine == 0,
				Code: at.code, Resolved: c.Resolver != nil,
			}
			threads = append(threads, byPlace[at])
		}
		byPlace[at].Comments = append(byPlace[at].Comments, ThreadComment{Post: c.Post, review: c.Review})
	}
	return threads
}

// createReview puts a comment on a range on its last line.
func (g gitea) createReview(ctx context.Context, number int, n NewReview) (Post, error) {
	comments := mapped(n.Inline, func(comment InlineComment) object {
		position := "new_position"
		if comment.Left {
			position = "old_position"
		}
		return object{"path": comment.Path, "body": comment.Body, position: comment.Line}
	})
	request := object{"event": n.event(), "body": n.Body, "comments": comments}
	if !n.Commit.IsZero() {
		request["commit_id"] = n.Commit.String()
	}
	var review Post
	err := g.create(ctx, g.path("/pulls/%d/reviews", number), request, &review)
	return review, err
}

func (g gitea) dismissReview(ctx context.Context, number int, id int64, message string) error {
	err := g.set(ctx, http.MethodPost, g.path("/pulls/%d/reviews/%d/dismissals", number, id), object{"message": message}, nil)
	if failed, ok := errors.AsType[*Error](err); ok && failed.Status == http.StatusForbidden {
		failed.Advice = "on Gitea only an administrator of the repository may dismiss a review"
	}
	return err
}

// reply comments on the thread's line, in a review that says nothing else. The API has no other way.
func (g gitea) reply(ctx context.Context, number int, thread *Thread, body string) (Post, error) {
	comment := InlineComment{Path: thread.Path, Line: thread.Line, Left: thread.Left, Body: body}
	return g.createReview(ctx, number, NewReview{Body: marker.Read(body).Under(), Inline: []InlineComment{comment}})
}
