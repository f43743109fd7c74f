package standin

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

const maxLabelRunes = 50

// labelEvent is a label put on an item, or taken off.
type labelEvent struct {
	id                 int64
	name, event, actor string
	when               time.Time
}

// setLabels gives an item just these labels, in the repository's spelling. One that does not exist is created.
func (s *Server) setLabels(it *item, names []string, by Role) {
	s.labels = union(s.labels, names)
	var spelt []string
	for _, name := range union(nil, names) {
		spelt = append(spelt, s.labels[slices.IndexFunc(s.labels, func(known string) bool { return strings.EqualFold(known, name) })])
	}
	note := func(event string, these, without []string) {
		for _, name := range these {
			if !slices.Contains(without, name) {
				it.labelEvents = append(it.labelEvents, labelEvent{s.nextID(), name, event, by.Login(), time.Now()})
			}
		}
	}
	note("labeled", spelt, it.Labels)
	note("unlabeled", it.Labels, spelt)
	it.Labels, it.updated = spelt, time.Now()
}

func (s *Server) listLabels(c *call) reply { return paged(s, c, s.labels, s.label) }

func (s *Server) listItemLabels(c *call, it *item) reply { return paged(s, c, it.Labels, s.label) }

func (s *Server) addLabels(c *call, it *item) reply {
	var in struct{ Labels []string }
	if c.decode(&in.Labels) {
		// The API's description allows a bare list in words, but not in its schema.
		c.body = fmt.Appendf(nil, `{"labels":%s}`, c.body)
	}
	switch {
	case !c.decode(&in):
		return badJSON()
	case it.lags():
		return unresolvedNode(it)
	case len(in.Labels) == 0:
		return invalidField("Label", "labels", "missing_field")
	case slices.ContainsFunc(in.Labels, func(name string) bool { return utf8.RuneCountInString(name) > maxLabelRunes }):
		return invalidField("Label", "name", "invalid")
	}
	s.setLabels(it, slices.Concat(it.Labels, in.Labels), c.role)
	return ok(each(it.Labels, s.label))
}

func (s *Server) removeLabel(c *call, it *item) reply {
	name := c.params["name"]
	if !containsFold(it.Labels, name) {
		return refuse(http.StatusNotFound, "Label does not exist")
	}
	s.setLabels(it, withoutFold(it.Labels, name), c.role)
	return ok(each(it.Labels, s.label))
}

// listEvents shows only what happened to labels.
func (s *Server) listEvents(c *call, it *item) reply {
	return paged(s, c, it.labelEvents, func(e labelEvent) fields {
		return fields{
			"id": e.id, "node_id": fmt.Sprint("node_", e.id), "url": s.repoURL("/issues/events/%d", e.id), "event": e.event,
			"actor": s.user(e.actor), "created_at": stamp(e.when), "label": fields{"name": e.name, "color": "ededed"},
		}.fill(nil, "commit_id commit_url performed_via_github_app")
	})
}

// CreateLabels adds to the repository's labels.
func (s *Server) CreateLabels(names ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.labels = union(s.labels, names)
}

// Labels lists the labels on an issue or a pull request, sorted.
func (s *Server) Labels(number int) (names []string) {
	s.t.Helper()
	s.inspect(number, func(it *item) { names = slices.Sorted(slices.Values(it.Labels)) })
	return names
}

// Label adds labels as the person.
func (s *Server) Label(number int, names ...string) {
	s.t.Helper()
	s.inspect(number, func(it *item) { s.setLabels(it, slices.Concat(it.Labels, names), Person) })
}

// Unlabel removes a label as the person.
func (s *Server) Unlabel(number int, name string) {
	s.t.Helper()
	s.inspect(number, func(it *item) { s.setLabels(it, withoutFold(it.Labels, name), Person) })
}

func (s *Server) createLabel(c *call) reply {
	var in struct{ Name string }
	switch {
	case !c.decode(&in):
		return badJSON()
	case in.Name == "" || utf8.RuneCountInString(in.Name) > maxLabelRunes:
		return invalidField("Label", "name", "invalid")
	case containsFold(s.labels, in.Name):
		return invalidField("Label", "name", "already_exists")
	}
	s.labels = append(s.labels, in.Name)
	return created(s.label(in.Name))
}

func (s *Server) deleteLabel(c *call) reply {
	name := c.params["name"]
	if !containsFold(s.labels, name) {
		return notFound()
	}
	s.labels = withoutFold(s.labels, name)
	for _, it := range s.items {
		it.Labels = withoutFold(it.Labels, name)
	}
	return noContent()
}

func withoutFold(names []string, name string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(known string) bool { return strings.EqualFold(known, name) })
}
