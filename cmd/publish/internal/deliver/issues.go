package deliver

import (
	"context"
	"slices"
	"strconv"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/marker"
	"github.com/airlock/airlock/internal/proposal"
)

// kindRewording is a comment on an open issue, with the agent's latest text for that title.
const kindRewording = "rewording"

// issueList is Airlock's issues under this policy, beside those that the agent wants.
type issueList struct {
	*delivery
	wanted []proposal.Issue
	own    []*forge.Issue // oldest first
}

func (d *delivery) prepareIssues(ctx context.Context) (step, error) {
	list := &issueList{delivery: d}
	for _, issue := range proposal.Of[proposal.Issue](d.Plan) {
		if !list.wants(issueText(issue)) {
			list.wanted = append(list.wanted, issue)
		}
	}
	if err := d.forge.RequireIssues(ctx); err != nil {
		return nil, err
	}
	return list.put, list.look(ctx)
}

func issueText(issue proposal.Issue) string { return marker.Digest(issue.Title, issue.Body) }

func (l *issueList) wants(text string) bool {
	return slices.ContainsFunc(l.wanted, func(issue proposal.Issue) bool { return issueText(issue) == text })
}

func (l *issueList) look(ctx context.Context) error {
	self, err := l.forge.Self(ctx)
	if err != nil {
		return err
	}
	all, err := l.forge.IssuesBy(ctx, self)
	l.own = slices.DeleteFunc(all, func(issue *forge.Issue) bool {
		m := marker.Read(issue.Body)
		return m.Kind != marker.Issue || !l.wrote(self, issue.Post, m)
	})
	slices.SortFunc(l.own, func(a, b *forge.Issue) int { return a.Number - b.Number })
	return err
}

// copiesOf returns the issues that were filed with this title and text.
func (l *issueList) copiesOf(issue proposal.Issue) []*forge.Issue {
	text := issueText(issue)
	return slices.DeleteFunc(slices.Clone(l.own), func(old *forge.Issue) bool { return marker.Read(old.Body).Text != text })
}

// rewordedBy returns the open issue that has this one's title and the text of none
// of the run's issues, or nil. An agent seldom words a finding the same way twice.
func (l *issueList) rewordedBy(issue proposal.Issue) *forge.Issue {
	for _, old := range l.own {
		if old.IsOpen() && old.Title == issue.Title && !l.wants(marker.Read(old.Body).Text) {
			return old
		}
	}
	return nil
}

func (l *issueList) put(ctx context.Context) error {
	filed := map[int]bool{}
	rewordings := map[int]int{} // by the issue's number
	for _, issue := range l.wanted {
		if len(l.copiesOf(issue)) > 0 {
			continue
		}
		if old := l.rewordedBy(issue); old != nil {
			rewordings[old.Number]++
			if err := l.reword(ctx, old, issue, rewordings[old.Number]); err != nil {
				return err
			}
			continue
		}
		number, err := l.file(ctx, issue)
		if err != nil {
			return err
		}
		filed[number] = true
	}
	// No forge stops racing runs from filing the same, so look again.
	if len(filed) > 0 {
		if err := l.look(ctx); err != nil {
			return err
		}
	}
	for _, issue := range l.wanted {
		if err := l.settle(ctx, l.copiesOf(issue), filed); err != nil {
			return err
		}
	}
	return nil
}

// reword keeps the agent's new text in a comment on the open issue, which the next rewording replaces.
func (l *issueList) reword(ctx context.Context, old *forge.Issue, issue proposal.Issue, nth int) error {
	l.warn("close it to have the new text filed, or have the agent give each issue a title of its own",
		"the open issue #%d has the same title, so the agent's new text is a comment on it", old.Number)
	l.record(postWrite(marker.Issue, exists, old.Number, old.Post))
	const preface = "*The agent has reported this again, in these words.*"
	latest := comment{mark: l.mark(kindRewording, issue.Body), parts: []string{preface, issue.Body, l.byline()}, inPlace: true}
	latest.mark.Key = strconv.Itoa(nth)
	return l.conversation(old.Number, kindRewording).lookAndPut(ctx, latest)
}

func (l *issueList) file(ctx context.Context, issue proposal.Issue) (number int, err error) {
	n := forge.NewIssue{
		Title: issue.Title, Body: l.mark(marker.Issue, issue.Title, issue.Body).Under(issue.Body, l.byline()),
		Labels: issue.Labels, Assignees: logins(l.Policy.Issue.Assignees),
	}
	create := func() (*forge.Issue, error) { return l.forge.CreateIssue(ctx, n) }
	filed, err := once(ctx, l.delivery, create, l.look, func() []*forge.Issue { return l.copiesOf(issue) })
	switch {
	case err != nil:
		return 0, err
	case filed == nil: // in a dry run
		filed = &forge.Issue{}
	default:
		l.warnDropped(filed.Number, "labels", filed.LacksLabels(n.Labels))
		l.warnDropped(filed.Number, "assignees", filed.LacksAssignees(n.Assignees))
	}
	l.recordPost(marker.Issue, created, filed.Number, filed.Post)
	return filed.Number, nil
}

// settle keeps the oldest copy of an issue, and closes those others that nobody has touched.
func (l *issueList) settle(ctx context.Context, copies []*forge.Issue, filed map[int]bool) error {
	if len(copies) == 0 {
		return nil
	}
	kept := copies[0]
	if !filed[kept.Number] {
		l.recordPost(marker.Issue, exists, kept.Number, kept.Post)
	}
	for _, duplicate := range copies[1:] {
		switch m := marker.Read(duplicate.Body); {
		case !duplicate.IsOpen():
		case !kept.IsOpen(), m.State == marker.Duplicate: // a person closed the other, or reopened this one
		case duplicate.Comments > 0 || duplicate.Title != kept.Title || !isUntouched(duplicate.Body):
			l.warn("close one of them by hand", "#%d is a duplicate of #%d, but stays open because someone may have added to it", duplicate.Number, kept.Number)
		default:
			m.State = marker.Duplicate
			if err := unlessDry(l.forge.CloseIssue(ctx, duplicate.Number, m.Restamp(duplicate.Body))); err != nil {
				return err
			}
			l.withdrawn(marker.Issue, closed, duplicate.Number, duplicate.Post)
		}
	}
	return nil
}
