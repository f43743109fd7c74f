package standin

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/testrig/testforge"
)

const (
	maxTitleRunes = 256
	maxBodyRunes  = 65_536
	maxAssignees  = 10
)

// item is an issue or a pull request.
type item struct {
	testforge.Pull
	id                       int64
	created, updated, closed time.Time
	closedBy                 string
	comments                 []*comment
	labelEvents              []labelEvent

	isPull  bool
	owner   string // of the repository that the head branch is in
	baseSHA string
	lag     int // how many more requests do not find it
	reviews []*review
}

func (s *Server) addItem(author, title, body string) *item {
	now := time.Now()
	it := &item{id: s.nextID(), created: now, updated: now}
	it.Issue = testforge.Issue{Number: len(s.items) + 1, Title: title, Body: body, Author: author, State: "open"}
	s.items = append(s.items, it)
	return it
}

func (it *item) setState(state, by string) {
	it.State, it.updated, it.closed, it.closedBy = state, time.Now(), time.Time{}, ""
	if state == "closed" {
		it.closed, it.closedBy = it.updated, by
	}
}

// onItem finds the issue or pull request that a route names.
func onItem(handle func(*Server, *call, *item) reply) handler {
	return func(s *Server, c *call) reply {
		pull := c.number("pull_number")
		number := cmp.Or(pull, c.number("issue_number"))
		if number < 1 || number > int64(len(s.items)) || pull != 0 && !s.items[number-1].isPull {
			return notFound()
		}
		it := s.items[number-1]
		if s.settings.NoIssues && !it.isPull {
			return issuesDisabled()
		}
		return handle(s, c, it)
	}
}

func issuesDisabled() reply { return refuse(http.StatusGone, "Issues are disabled for this repo") }

// checkText returns the complaint about a title or a body that is too long.
func checkText(title, body string) string {
	switch {
	case utf8.RuneCountInString(title) > maxTitleRunes:
		return fmt.Sprintf("title is too long (maximum is %d characters)", maxTitleRunes)
	case utf8.RuneCountInString(body) > maxBodyRunes:
		return fmt.Sprintf("Body is too long (maximum is %d characters)", maxBodyRunes)
	}
	return ""
}

func (s *Server) itemPage(it *item) string {
	if it.isPull {
		return s.htmlURL("/pull/%d", it.Number)
	}
	return s.htmlURL("/issues/%d", it.Number)
}

// itemFields are those that issues and pull requests share.
func (s *Server) itemFields(it *item, address string) fields {
	shown := identity(it.id, address, s.itemPage(it)).with(fields{
		"number": it.Number, "state": it.State, "title": it.Title, "body": nullIfEmpty(it.Body), "user": s.user(it.Author),
		"labels": each(it.Labels, s.label), "assignees": each(it.Assignees, s.user), "locked": false, "author_association": s.association(it.Author),
		"created_at": stamp(it.created), "updated_at": stamp(it.updated), "closed_at": stamp(it.closed),
	}).fill(nil, "assignee milestone")
	if it.Milestone != "" {
		shown["milestone"] = s.milestone(it.Milestone)
	}
	return shown
}

func (s *Server) issue(it *item) fields {
	address := s.repoURL("/issues/%d", it.Number)
	shown := s.itemFields(it, address).links(address, "labels comments events").
		with(fields{"repository_url": s.repoURL(""), "comments": len(it.comments), "closed_by": nil})
	if it.closedBy != "" {
		shown["closed_by"] = s.user(it.closedBy)
	}
	if it.isPull {
		shown["pull_request"] = fields{"url": s.repoURL("/pulls/%d", it.Number), "merged_at": it.mergedAt()}.
			fill(s.itemPage(it), "html_url diff_url patch_url")
	}
	return shown
}

// selectItems filters by state as well, and sorts as the request asks: newest first by default.
func (s *Server) selectItems(c *call, keep func(*item) bool) []*item {
	state := cmp.Or(c.query("state"), "open")
	items := slices.DeleteFunc(slices.Clone(s.items), func(it *item) bool { return state != "all" && it.State != state || !keep(it) })
	if c.query("sort") == "updated" {
		slices.SortStableFunc(items, func(a, b *item) int { return a.updated.Compare(b.updated) })
	}
	if c.query("direction") != "asc" {
		slices.Reverse(items)
	}
	return items
}

func (c *call) since() time.Time {
	since, _ := time.Parse(time.RFC3339, c.query("since")) // the zero time admits all
	return since
}

// listIssues lists pull requests too, as GitHub does.
func (s *Server) listIssues(c *call) reply {
	creator, since := c.query("creator"), c.since()
	labels := strings.FieldsFunc(c.query("labels"), func(r rune) bool { return r == ',' })
	return paged(s, c, s.selectItems(c, func(it *item) bool {
		return (it.isPull || !s.settings.NoIssues) && (creator == "" || strings.EqualFold(creator, it.Author)) && !it.updated.Before(since) &&
			!slices.ContainsFunc(labels, func(label string) bool { return !containsFold(it.Labels, label) })
	}), s.issue)
}

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(known string) bool { return strings.EqualFold(known, name) })
}

func union(names, more []string) []string {
	for _, name := range more {
		if !containsFold(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// itemEdit is a request to create or change an item. Nil leaves a field as it is.
type itemEdit struct {
	Title, Body, State *string
	Labels, Assignees  *[]string
	Milestone          *int
}

func valueOr[T any](value *T, otherwise T) T {
	if value == nil {
		return otherwise
	}
	return *value
}

// edit applies all of a request, or none of it and returns the refusal.
func (s *Server) edit(it *item, in itemEdit, by Role) (refusal reply, refused bool) {
	title, body, state := valueOr(in.Title, it.Title), valueOr(in.Body, it.Body), valueOr(in.State, it.State)
	switch {
	case strings.TrimSpace(title) == "":
		return invalidField("Issue", "title", "missing_field"), true
	case checkText(title, body) != "":
		return invalid("Issue", checkText(title, body)), true
	case state != "open" && state != "closed":
		return invalidField("Issue", "state", "invalid"), true
	case in.Milestone != nil && (*in.Milestone < 1 || *in.Milestone > len(s.settings.Milestones)):
		return invalidField("Issue", "milestone", "invalid"), true
	case slices.ContainsFunc(valueOr(in.Assignees, nil), s.isOutsider):
		return invalidField("Issue", "assignees", "invalid"), true
	case it.isPull && state == "open" && it.State == "closed" && s.whyNotReopen(it) != "":
		return invalid("PullRequest", "state cannot be changed. "+s.whyNotReopen(it)), true
	}
	it.Title, it.Body, it.updated = title, body, time.Now()
	it.Assignees = union(nil, valueOr(in.Assignees, it.Assignees))
	s.setLabels(it, valueOr(in.Labels, it.Labels), by)
	if in.Milestone != nil {
		it.Milestone = s.settings.Milestones[*in.Milestone-1]
	}
	if state != it.State {
		it.setState(state, by.Login())
	}
	return reply{}, false
}

func (s *Server) isOutsider(login string) bool {
	return !containsFold(s.settings.Collaborators, login) && !containsFold([]string{PAT.Login(), Person.Login()}, login)
}

func (s *Server) createIssue(c *call) reply {
	var in itemEdit
	switch {
	case s.settings.NoIssues:
		return issuesDisabled()
	case !c.decode(&in):
		return badJSON()
	}
	it := s.addItem(c.role.Login(), "", "")
	if refusal, refused := s.edit(it, in, c.role); refused {
		s.items = s.items[:len(s.items)-1]
		return refusal
	}
	return created(s.issue(it))
}

func (s *Server) getIssue(_ *call, it *item) reply { return ok(s.issue(it)) }

func (s *Server) editIssue(c *call, it *item) reply {
	var in itemEdit
	if !c.decode(&in) {
		return badJSON()
	}
	if refusal, refused := s.edit(it, in, c.role); refused {
		return refusal
	}
	return ok(s.issue(it))
}

func (it *item) lags() bool {
	it.lag--
	return it.lag >= 0
}

func unresolvedNode(it *item) reply {
	return invalid("PullRequest", fmt.Sprintf("Could not resolve to a node with the global id of 'node_%d'.", it.id))
}

// addAssignees drops outsiders, and all past the tenth, without a word.
func (s *Server) addAssignees(c *call, it *item) reply {
	var in struct{ Assignees []string }
	if !c.decode(&in) {
		return badJSON()
	}
	all := union(it.Assignees, slices.DeleteFunc(in.Assignees, s.isOutsider))
	it.Assignees, it.updated = all[:min(len(all), maxAssignees)], time.Now()
	return created(s.issue(it))
}

func (s *Server) listMilestones(c *call) reply {
	return paged(s, c, s.settings.Milestones, s.milestone)
}
