package proposal

import (
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/content/markdown"
	"github.com/airlock/airlock/internal/policy"
)

// maxLabelBytes is above what either forge takes.
const maxLabelBytes = 255

// Label is a label to add to the run's issue or pull request, or to remove from it.
type Label struct {
	Name   string
	Remove bool
	// MustExist means that only a pattern allows it, so the agent chose part of its name.
	MustExist bool
}

// Show implements [Post].
func (l Label) Show() (heading, text string) {
	if l.Remove {
		return "Label to remove: " + markdown.Code(l.Name), ""
	}
	return "Label to add: " + markdown.Code(l.Name), ""
}

func grantAddedLabels(p *policy.Policy) Grant {
	if p.Labels == nil || len(p.Labels.Allowed) == 0 {
		return Grant{}
	}
	return grantOf(p.Labels.Output)
}

func grantRemovedLabels(p *policy.Policy) Grant {
	if p.Labels == nil || len(p.Labels.Removable) == 0 {
		return Grant{}
	}
	return grantOf(p.Labels.Output)
}

func readAddedLabels(e Entry) []Post {
	return e.permittedLabels("allowed", e.policy.Labels.Allowed, false)
}

func readRemovedLabels(e Entry) []Post {
	return e.permittedLabels("removable", e.policy.Labels.Removable, true)
}

// permittedLabels returns the entry's labels that the patterns cover, and that are not planned yet.
func (e Entry) permittedLabels(key string, patterns policy.LabelPatterns, remove bool) []Post {
	planned := Of[Label](e.plan)
	var posts []Post
	for _, name := range e.labelNames() {
		spelling, named := patterns.Named(name)
		if !named && (len(name) > maxLabelBytes || !patterns.Match(name)) {
			e.notice(e.place, "choose from labels."+key+": "+strings.Join(patterns, ", "), "the label %s is left out", e.quoted(name))
			continue
		}
		label := Label{Name: firstText(spelling, name), Remove: remove, MustExist: !named}
		switch at := slices.IndexFunc(planned, func(l Label) bool { return strings.EqualFold(l.Name, name) }); {
		case at < 0:
			planned, posts = append(planned, label), append(posts, label)
		case planned[at].Remove != remove:
			e.fail("have the agent do one or the other", "the label %s is both added and removed", e.quoted(name))
		}
	}
	return posts
}

// chosenLabels returns a section's own labels, and those of the agent's that it allows.
func (e Entry) chosenLabels(section string, always, allowed []string) []string {
	labels, known := slices.Clone(always), slices.Concat(always, allowed)
	for _, name := range e.labelNames() {
		switch at := slices.IndexFunc(known, func(label string) bool { return strings.EqualFold(label, name) }); {
		case at < 0:
			e.notice(e.place, "to let the agent choose it, list it under "+section+".allowed-labels", "the label %s is left out", e.quoted(name))
		case !slices.Contains(labels, known[at]):
			labels = append(labels, known[at])
		}
	}
	return labels
}

// labelNames reads a list, or names with commas between them.
func (e Entry) labelNames() []string {
	const longestList = 100 // the most that GitHub puts on one issue
	var names []string
	switch value := e.take("labels").(type) {
	case []any:
		for _, element := range value {
			names = append(names, show(element))
		}
	default:
		names = strings.Split(show(value), ",")
	}
	if len(names) > longestList {
		e.fail("have the agent choose fewer", "%s has more than %d labels", e.kind, longestList)
		return nil
	}
	for i, name := range names {
		names[i] = strings.TrimSpace(name)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}
