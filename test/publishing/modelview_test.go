package publishing

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/testrig/testforge"
)

var (
	personsWords = regexp.MustCompile(`Person\d+`)
	agentsWords  = regexp.MustCompile(`(Change\d+x\dw|Note|Issue|Verdict|Remark|Answer)\d\w*`)
	hiddenLine   = regexp.MustCompile(`<!--.*-->`)
	linkToRun    = regexp.MustCompile(`/runs/\d+`)
)

// view is the forge at one moment.
type view struct {
	branches map[string]string
	items    []itemView // by number, from 1
	reviews  []testforge.Review
	threads  []testforge.Thread
}

// itemView is an issue or a pull request.
type itemView struct {
	testforge.Pull
	comments []testforge.Comment
}

func (i itemView) isPull() bool { return i.Head != "" }
func (i itemView) isOpen() bool { return i.State == "open" }

func (m *model) look() view {
	v := view{branches: map[string]string{}, reviews: m.Reviews(featurePull), threads: m.Threads(featurePull)}
	for _, name := range []string{"main", "feature", branch} {
		v.branches[name] = m.tip(name)
	}
	all := m.Pulls()
	for _, issue := range m.Issues() {
		all = append(all, testforge.Pull{Issue: issue})
	}
	v.items = make([]itemView, len(all))
	for _, item := range all {
		item.Labels = slices.Clone(item.Labels)
		v.items[item.Number-1] = itemView{item, m.Comments(item.Number)}
	}
	return v
}

// tip reads the ref's file, as a process for each would be most of the test's time.
func (m *model) tip(name string) string {
	id, _ := os.ReadFile(m.github.Bare.Path("refs/heads/" + name)) // no branch is ""
	return strings.TrimSpace(string(id))
}

func (v view) item(number int) itemView {
	if number > len(v.items) {
		return itemView{}
	}
	return v.items[number-1]
}

func (v view) where(keep func(itemView) bool) []itemView {
	return slices.DeleteFunc(slices.Clone(v.items), func(item itemView) bool { return !keep(item) })
}

func (v view) agentsPull() (itemView, bool) {
	return picked(v.where(func(item itemView) bool { return item.Head == branch && item.isOpen() }), 0)
}

type textKind string

const (
	inDescription textKind = "description"
	inIssue       textKind = "issue"
	inComment     textKind = "comment"
	inReview      textKind = "review"
	inThread      textKind = "comment in a thread"
)

// place is where a text stands, by the number of an issue or a pull request, or the ID of a post.
type place struct {
	kind textKind
	id   int64
}

// text is all that stands in one place.
type text struct {
	on          int
	title, body string
	state       string
	isAirlocks  bool
	isFirst     bool // of a thread, and so part of a review
}

func (t text) visible() string {
	return t.title + "\n" + strings.Join(strings.Fields(hiddenLine.ReplaceAllString(t.body, "")), " ")
}

// current is the agent's word in a text. Versions that a person edited stand above it.
func (t text) current() string {
	all := agentsWords.FindAllString(t.body, -1)
	if len(all) == 0 {
		return ""
	}
	return all[len(all)-1]
}

func (i itemView) text() text {
	return text{on: i.Number, title: i.Title, body: i.Body, state: i.State, isAirlocks: i.Author != testforge.Person}
}

func (i itemView) place() place {
	if i.isPull() {
		return place{inDescription, int64(i.Number)}
	}
	return place{inIssue, int64(i.Number)}
}

// describedChange is the change that a pull request's description is about.
func (i itemView) describedChange() string {
	change, _, _ := strings.Cut(i.text().current(), "w")
	return change
}

func (v view) texts() map[place]text {
	texts := map[place]text{}
	for _, item := range v.items {
		texts[item.place()] = item.text()
		for _, c := range item.comments {
			texts[place{inComment, c.ID}] = text{on: item.Number, body: c.Body, isAirlocks: c.Author != testforge.Person}
		}
	}
	for _, r := range v.reviews {
		if r.Body != "" { // or it only wraps a reply
			texts[place{inReview, r.ID}] = text{on: featurePull, body: r.Body, state: r.State, isAirlocks: r.Author != testforge.Person}
		}
	}
	for _, thread := range v.threads {
		for i, c := range thread.Comments {
			t := text{on: featurePull, body: c.Body, isAirlocks: c.Author != testforge.Person, isFirst: i == 0}
			if t.isFirst && thread.Resolved {
				t.state = "resolved"
			}
			texts[place{inThread, c.ID}] = t
		}
	}
	return texts
}

// role is what a text of Airlock's is there for. No two may have the same.
func (m *model) role(at place, t text) string {
	word := t.current()
	switch {
	case !t.isAirlocks:
		return ""
	case at.kind == inDescription && t.state == "open":
		return "the open pull request"
	case at.kind == inDescription, at.kind == inIssue && m.closedBy[t.on] == byAirlock:
		return ""
	case at.kind == inIssue:
		return "the issue " + word
	case at.kind == inReview:
		return "the review " + word + " of " + linkToRun.FindString(t.body)
	case strings.HasPrefix(word, "Issue"):
		return fmt.Sprintf("the rewording on #%d", t.on)
	case strings.HasPrefix(word, "Note") && m.sticky:
		return fmt.Sprintf("the sticky comment on #%d", t.on)
	case word != "":
		return fmt.Sprintf("%s on #%d", word, t.on)
	case strings.Contains(t.body, "has stopped updating"):
		return fmt.Sprintf("the notice on #%d, of a scheduled merge: %t", t.on, strings.Contains(t.body, "scheduled"))
	}
	return "the status of " + linkToRun.FindString(t.body)
}

// knownCommit is a commit, and the run that pushed it. A person's has none.
type knownCommit struct {
	id, parent string
	run        *agentRun
}

// chain is the commits of a branch that main did not have when it began, newest first.
type chain []knownCommit

func (m *model) chainAt(tip string) (c chain) {
	for {
		commit, known := m.commits[tip]
		if !known {
			return c
		}
		commit.id = tip
		c, tip = append(c, commit), commit.parent
	}
}

func (c chain) hasPersons() bool {
	return slices.ContainsFunc(c, func(commit knownCommit) bool { return commit.run == nil })
}

func (c chain) has(id string) bool {
	return slices.ContainsFunc(c, func(commit knownCommit) bool { return commit.id == id })
}

func (c chain) countFrom(r *agentRun) (count int) {
	for _, commit := range c {
		if commit.run == r {
			count++
		}
	}
	return count
}

// change is that of the first commit, or "" if that is a person's.
func (c chain) change() string {
	if len(c) == 0 || c[len(c)-1].run == nil {
		return ""
	}
	return c[len(c)-1].run.change
}

// keeps reports whether a branch or a pull request still leads to a commit.
func (m *model) keeps(v view, id string) bool {
	tips := []string{v.branches[branch], v.branches["feature"]}
	for _, item := range v.items {
		tips = append(tips, item.HeadSHA)
	}
	return slices.ContainsFunc(tips, func(tip string) bool { return m.chainAt(tip).has(id) })
}

// latestOnBranch is the latest run that has had its say on the agent's branch.
func (m *model) latestOnBranch(v view) (latest int) {
	for _, item := range v.where(itemView.isPull) {
		latest = max(latest, m.latest[item.place()])
	}
	if c := m.chainAt(v.branches[branch]); !c.hasPersons() {
		for _, commit := range c {
			latest = max(latest, commit.run.id)
		}
	}
	return latest
}

// decidedOn returns the pull requests that people have merged or closed, with a change by commits or by description.
func (m *model) decidedOn(v view, change string) (surely, perhaps bool) {
	for _, pull := range v.where(func(item itemView) bool {
		return item.Head == branch && m.closedBy[item.Number] == byPerson && !item.isOpen()
	}) {
		holds, describes := m.chainAt(pull.HeadSHA).change() == change, pull.describedChange() == change
		surely, perhaps = surely || holds && describes, perhaps || holds || describes
	}
	return surely, perhaps
}
