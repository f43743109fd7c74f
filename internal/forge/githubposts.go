package forge

import (
	"context"
	"net/url"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/google/go-github/v62/github"

	"github.com/airlock/airlock/internal/forge/marker"
)

func issueOf(issue *github.Issue) *Issue {
	if issue == nil {
		return nil
	}
	return &Issue{
		Post: Post{
			ID: issue.GetID(), Author: accountOf(issue.GetUser()), Body: issue.GetBody(), URL: issue.GetHTMLURL(),
			Created: issue.GetCreatedAt().Time, Updated: issue.GetUpdatedAt().Time, Association: issue.GetAuthorAssociation(),
		},
		Number: issue.GetNumber(), State: issue.GetState(), Title: issue.GetTitle(), Comments: issue.GetComments(),
		Labels: mapped(issue.Labels, labelOf), Assignees: mapped(issue.Assignees, accountOf),
	}
}

func (g gitHub) issue(ctx context.Context, number int) (*Issue, error) {
	issue, err := checked(g.github.Issues.Get(ctx, g.owner, g.name, number))
	return issueOf(issue), err
}

func (g gitHub) issuesBy(ctx context.Context, author Account) ([]*Issue, error) {
	inState := func(state string) pageReader[*Issue] {
		return func(page github.ListOptions) ([]*Issue, *github.Response, error) {
			options := github.IssueListByRepoOptions{State: state, Creator: author.Login, Sort: "created", Direction: "desc", ListOptions: page}
			issues, response, err := g.github.Issues.ListByRepo(ctx, g.owner, g.name, &options)
			return mapped(issues, issueOf), response, err
		}
	}
	return openAndNewest(inState, (*Issue).IsOpen, fullPage)
}

func (g gitHub) createIssue(ctx context.Context, n NewIssue) (*Issue, error) {
	request := github.IssueRequest{Title: &n.Title, Body: &n.Body}
	if len(n.Labels) > 0 {
		request.Labels = &n.Labels
	}
	if len(n.Assignees) > 0 {
		request.Assignees = &n.Assignees
	}
	issue, err := checked(g.github.Issues.Create(ctx, g.owner, g.name, &request))
	return issueOf(issue), err
}

func (g gitHub) closeIssue(ctx context.Context, number int, body string) error {
	_, err := checked(g.github.Issues.Edit(repeatable(ctx), g.owner, g.name, number, &github.IssueRequest{State: new("closed"), Body: &body}))
	return err
}

func (gitHub) missingItem(_ context.Context, _ int, err error) error { return err }

func (g gitHub) assign(ctx context.Context, issue *Issue, logins []string) ([]Account, error) {
	assigned, err := checked(g.github.Issues.AddAssignees(ctx, g.owner, g.name, issue.Number, logins))
	if err != nil {
		return nil, err
	}
	return mapped(assigned.Assignees, accountOf), nil
}

func (g gitHub) removeLabel(ctx context.Context, number int, label Label) error {
	// go-github puts the name into the path as it is, where two dots would lead upwards.
	name := strings.ReplaceAll(url.PathEscape(label.Name), ".", "%2E")
	return failure(g.github.Issues.RemoveLabelForIssue(ctx, g.owner, g.name, number, name))
}

func (g gitHub) labelChanges(ctx context.Context, number int) (changes []LabelChange, err error) {
	events, err := allPages(func(page github.ListOptions) ([]*github.IssueEvent, *github.Response, error) {
		return g.github.Issues.ListIssueEvents(ctx, g.owner, g.name, number, &page)
	})
	for _, e := range events {
		if e.Label != nil {
			changes = append(changes, LabelChange{Name: e.Label.GetName(), Added: e.GetEvent() == "labeled", By: accountOf(e.Actor), When: e.GetCreatedAt().Time})
		}
	}
	return changes, err
}

func reviewOf(review *github.PullRequestReview) *Review {
	return &Review{
		Post: Post{
			ID: review.GetID(), Author: accountOf(review.GetUser()), Body: review.GetBody(), URL: review.GetHTMLURL(),
			Created: review.GetSubmittedAt().Time, Association: review.GetAuthorAssociation(),
		},
		Commit: plumbing.NewHash(review.GetCommitID()), Marker: marker.Read(review.GetBody()),
		Pending: review.GetState() == "PENDING", RequestsChanges: review.GetState() == "CHANGES_REQUESTED",
	}
}

func (g gitHub) reviewsAndThreads(ctx context.Context, number int) (reviews []*Review, threads []*Thread, err error) {
	readReviews := func() error {
		listed, err := allPages(func(page github.ListOptions) ([]*github.PullRequestReview, *github.Response, error) {
			return g.github.PullRequests.ListReviews(ctx, g.owner, g.name, number, &page)
		})
		reviews = mapped(listed, reviewOf)
		return err
	}
	readThreads := func() (err error) {
		threads, err = g.threads(ctx, number)
		return err
	}
	err = together(readReviews, readThreads)
	return reviews, threads, err
}

func (g gitHub) createReview(ctx context.Context, number int, n NewReview) (Post, error) {
	request := github.PullRequestReviewRequest{CommitID: new(n.Commit.String()), Body: &n.Body, Event: new(n.event())}
	for _, comment := range n.Inline {
		side := "RIGHT"
		if comment.Left {
			side = "LEFT"
		}
		draft := &github.DraftReviewComment{Path: &comment.Path, Body: &comment.Body, Line: &comment.Line, Side: &side}
		if comment.StartLine != 0 && comment.StartLine != comment.Line {
			draft.StartLine, draft.StartSide = &comment.StartLine, &side
		}
		request.Comments = append(request.Comments, draft)
	}
	review, err := checked(g.github.PullRequests.CreateReview(ctx, g.owner, g.name, number, &request))
	return reviewOf(review).Post, err
}

func (g gitHub) dismissReview(ctx context.Context, number int, id int64, message string) error {
	request := github.PullRequestReviewDismissalRequest{Message: &message}
	_, err := checked(g.github.PullRequests.DismissReview(ctx, g.owner, g.name, number, id, &request))
	return err
}
