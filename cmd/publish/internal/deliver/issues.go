package deliver

import (
	"context"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/proposal"
)

func (d *delivery) prepareIssues(ctx context.Context) (step, error) {
	if err := d.forge.RequireIssues(ctx); err != nil {
		return nil, err
	}
	var posts []post
	for _, issue := range distinct(proposal.Of[proposal.Issue](d.Plan), issueDigest) {
		posts = append(posts, d.newIssue(issue))
	}
	return d.prepare(ctx, d.issueList(), posts...)
}

func issueDigest(issue proposal.Issue) string { return digest(issue.Title, issue.Body) }

func (d *delivery) newIssue(issue proposal.Issue) post {
	m := marker{kind: kindIssue, policy: d.Policy.Path, text: issueDigest(issue)}
	return post{mark: m, title: issue.Title, create: func(ctx context.Context) (*forge.Issue, error) {
		assignees := logins(d.Policy.Issue.Assignees)
		filed, err := d.forge.CreateIssue(ctx, forge.NewIssue{Title: issue.Title, Body: m.under(issue.Body, d.byline()), Labels: issue.Labels, Assignees: assignees})
		if err == nil {
			d.warnDropped(filed.Number, "labels", filed.LacksLabels(issue.Labels))
			d.warnDropped(filed.Number, "assignees", filed.LacksAssignees(assignees))
		}
		return filed, err
	}}
}

func (d *delivery) issueList() postList {
	b := postList{kind: kindIssue}
	b.list = func(ctx context.Context) ([]*forge.Issue, error) {
		self, err := d.forge.Self(ctx)
		if err != nil {
			return nil, err
		}
		return d.forge.IssuesBy(ctx, self)
	}
	b.withdraw = func(ctx context.Context, issue *forge.Issue) error {
		if !issue.IsOpen() {
			return nil
		}
		return d.write(b.write(issue, closed), func() error { return d.forge.CloseIssue(ctx, issue.Number) })
	}
	return b
}
