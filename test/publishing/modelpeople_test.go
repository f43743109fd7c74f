package publishing

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/testrig/standin"
	"github.com/airlock/airlock/internal/testrig/testforge"
)

// featurePull is the number of the pull request that a person opens before a history begins.
const featurePull = 1

// peoplesDeeds return what was done, or "" if there was nothing to do it to.
var peoplesDeeds = map[string]func(*model, step) string{
	"advance main":     func(m *model, _ step) string { return m.commitOn("main", m.now.branches["main"], "By hand") },
	"commit":           onOpenPull((*model).commitByHand),
	"amend":            onOpenPull((*model).amend),
	"edit title":       onOpenPull((*model).editTitle),
	"edit description": onOpenPull((*model).editDescription),
	"flip label":       onOpenPull((*model).flipLabel),
	"schedule merge":   onOpenPull((*model).flipSchedule),
	"merge":            onOpenPull((*model).mergePull),
	"close":            onOpenPull((*model).closeByHand),
	"comment":          onOpenPull((*model).commentByHand),
	"close issue":      (*model).closeIssue,
	"reopen":           (*model).reopen,
	"delete branch":    (*model).deleteBranch,
	"edit comment":     (*model).editComment,
	"start thread":     (*model).startThread,
	"reply":            (*model).replyByHand,
}

func (m *model) begin() {
	m.commitOn("feature", m.base, "A feature")
	m.OpenPull("feature", "main", "A feature")
	m.CreateLabels("agent", "bug")
	m.now = m.look()
}

// onOpenPull mostly takes the agent's pull request, if it has one.
func onOpenPull(deed func(*model, itemView, step) string) func(*model, step) string {
	return func(m *model, s step) string {
		if pull, found := m.pickPull(s.pick); found {
			return deed(m, pull, s)
		}
		return ""
	}
}

func (m *model) pickPull(pick int) (itemView, bool) {
	if own, found := m.now.agentsPull(); found && pick%5 != 0 {
		return own, true
	}
	persons := m.now.item(featurePull)
	return persons, persons.isOpen()
}

// word returns one that nobody has written before.
func (m *model) word() string {
	m.wordsWritten++
	return fmt.Sprint("Person", m.wordsWritten)
}

// commitOn forces a branch to a new commit, which adds a file of the person's own.
func (m *model) commitOn(name, parent, message string) string {
	content := numbered("a", nil)
	path := "docs/" + m.word()
	m.github.Bare.Pipe(fmt.Sprintf("commit refs/heads/%s\ncommitter A <a@example.invalid> 0 +0000\ndata %d\n%s\nfrom %s\nM 644 inline %s\ndata %d\n%s\n",
		name, len(message), message, parent, path, len(content), content), "fast-import", "--quiet", "--force")
	if name != "main" {
		m.commits[m.tip(name)] = knownCommit{parent: parent}
	}
	return fmt.Sprintf("commits %.7s on %s", m.tip(name), name)
}

func (m *model) commitByHand(pull itemView, _ step) string {
	return m.commitOn(pull.Head, pull.HeadSHA, "By hand")
}

// amend keeps the message of Airlock's commit, with its trailers.
func (m *model) amend(pull itemView, _ step) string {
	if m.commits[pull.HeadSHA].run == nil {
		return ""
	}
	message := m.github.Bare.Git("log", "-1", "--format=%B", pull.HeadSHA)
	return "amends, and so " + m.commitOn(pull.Head, m.commits[pull.HeadSHA].parent, message)
}

func (m *model) editTitle(pull itemView, s step) string {
	word := m.word()
	title, _ := picked([]string{word + ": " + pull.Title, pull.Title + " (" + word + ")", word}, s.wording)
	m.EditPull(pull.Number, title, pull.Body)
	return fmt.Sprintf("gives #%d the title %q", pull.Number, title)
}

func (m *model) editDescription(pull itemView, s step) string {
	body, how := m.edited(place{inDescription, int64(pull.Number)}, pull.Body, s.wording)
	m.EditPull(pull.Number, pull.Title, body)
	return fmt.Sprintf("writes %s the description of #%d", how, pull.Number)
}

// edited adds a word to a text, whose line ends become a browser's.
func (m *model) edited(at place, text string, pick int) (result, how string) {
	word := m.word()
	switch agents := agentsWords.FindAllStringIndex(text, -1); {
	case pick%3 == 0 && len(agents) > 0:
		m.editedInside[at]++
		end := agents[len(agents)-1][1]
		text, how = text[:end]+" "+word+text[end:], " inside"
	case pick%3 == 1:
		text, how = word+"\n\n"+text, " above"
	default:
		text, how = text+"\n\n"+word, " below"
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n"), word + how
}

func (m *model) editComment(s step) string {
	var comments []testforge.Comment
	for _, item := range m.now.items {
		comments = append(comments, item.comments...)
	}
	// Most often it is one with the agent's words.
	agents := slices.DeleteFunc(slices.Clone(comments), func(c testforge.Comment) bool { return !agentsWords.MatchString(c.Body) })
	c, found := picked(slices.Concat(agents, agents, comments), s.pick)
	if !found {
		return ""
	}
	body, how := m.edited(place{inComment, c.ID}, c.Body, s.wording)
	m.EditComment(c.ID, body)
	return fmt.Sprintf("writes %s the comment %d", how, c.ID)
}

func (m *model) commentByHand(pull itemView, _ step) string {
	m.Comment(pull.Number, m.word())
	return fmt.Sprintf("comments on #%d", pull.Number)
}

func (m *model) flipLabel(pull itemView, _ step) string {
	name := "agent"
	if pull.Number == featurePull {
		name = "bug"
	}
	was := labelOn{pull.Number, name, slices.Contains(pull.Labels, name)}
	m.undone[was] = m.labelledBy[was]
	if was.isOn {
		m.Unlabel(pull.Number, name)
		return fmt.Sprintf("takes %s off #%d", name, pull.Number)
	}
	m.Label(pull.Number, name)
	return fmt.Sprintf("puts %s on #%d", name, pull.Number)
}

func (m *model) flipSchedule(pull itemView, _ step) string {
	if m.scheduled[pull.Number] {
		m.unschedule(pull.Number)
		return fmt.Sprintf("cancels the merge of #%d", pull.Number)
	}
	m.scheduled[pull.Number] = true
	m.ScheduleMerge(pull.Number)
	return fmt.Sprintf("schedules the merge of #%d", pull.Number)
}

func (m *model) unschedule(number int) {
	delete(m.scheduled, number)
	m.CancelMerge(number)
}

func (m *model) mergePull(pull itemView, s step) string {
	if pull.Number == featurePull {
		return "" // or the rest of the history would have no threads to play with
	}
	m.merges++
	m.closedBy[pull.Number] = byPerson
	m.unschedule(pull.Number)
	if s.wording%2 == 0 {
		m.github.Squash(pull.Number)
		return fmt.Sprintf("squashes #%d", pull.Number)
	}
	m.Merge(pull.Number)
	return fmt.Sprintf("merges #%d", pull.Number)
}

func (m *model) closeByHand(item itemView, _ step) string {
	m.closedBy[item.Number] = byPerson
	m.unschedule(item.Number)
	m.CloseItem(item.Number)
	return fmt.Sprintf("closes #%d", item.Number)
}

func (m *model) closeIssue(s step) string {
	issue, found := picked(m.now.where(func(item itemView) bool { return !item.isPull() && item.isOpen() }), s.pick)
	if !found {
		return ""
	}
	return m.closeByHand(issue, s)
}

// reopen tries the latest first. The forge refuses a pull request whose branch has moved on.
func (m *model) reopen(step) string {
	for _, item := range slices.Backward(m.now.where(func(item itemView) bool { return !item.isOpen() && !item.Merged })) {
		status, _ := m.github.Call(standin.Person, http.MethodPatch, fmt.Sprint("/issues/", item.Number), object{"state": "open"})
		if status == http.StatusOK {
			m.reopened[item.Number] = m.closedBy[item.Number] == byAirlock
			delete(m.closedBy, item.Number)
			return fmt.Sprintf("reopens #%d", item.Number)
		}
	}
	return ""
}

func (m *model) deleteBranch(step) string {
	if _, inUse := m.now.agentsPull(); inUse || m.now.branches[branch] == "" {
		return ""
	}
	m.github.Bare.Git("update-ref", "-d", "refs/heads/"+branch)
	return "deletes the agent's branch"
}

// reviewedFile is the one that the person's pull request adds first.
const reviewedFile = "docs/Person1"

func (m *model) startThread(s step) string {
	return "starts the thread " + m.StartThread(featurePull, reviewedFile, 1+s.pick%5, m.word()).ID
}

func (m *model) replyByHand(s step) string {
	thread, found := picked(m.now.threads, s.pick)
	if !found {
		return ""
	}
	m.Reply(featurePull, thread, m.word())
	return "replies in the thread " + thread.ID
}
