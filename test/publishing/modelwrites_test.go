package publishing

import (
	"fmt"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/testrig/testforge"
)

// write is one request of publish that has taken effect.
type write struct {
	*attempt
	known         looks
	before, after view
}

// debt is harm that a run could not foresee, but can see afterwards, and must undo before it ends.
type debt struct {
	breach
	isPaid func() bool
	since  int // the disturbance that caused it
}

// missed reports whether someone else has acted since the run last read this kind of text.
func (w write) missed(kind textKind) bool { return w.disturbedAt > w.known.readAt[kind] }

// couldNotKnow is the one window that no forge lets a client close: someone acted
// after the run's last read, and this is the first write since that read.
func (w write) couldNotKnow(kind textKind) bool {
	return w.missed(kind) && w.known.readAt[kind] > w.known.wroteAt
}

// forbid breaks a promise, unless the run could not know.
func (w write) forbid(kind textKind, promise, format string, args ...any) {
	if !w.couldNotKnow(kind) {
		w.fail(promise, format, args...)
	}
}

// owe breaks a promise, unless the run could not see the harm coming and undoes it.
func (w write) owe(kind textKind, isPaid func() bool, promise, format string, args ...any) {
	if !w.missed(kind) {
		w.fail(promise, format, args...)
	}
	w.debts = append(w.debts, debt{breach{promise, fmt.Sprintf(format, args...) + ", and that was not undone"}, isPaid, w.disturbedAt})
}

func (w write) check() {
	for name, tip := range w.after.branches {
		if old := w.before.branches[name]; tip != old {
			w.checkPush(name, old, tip)
		}
	}
	before, after := w.before.texts(), w.after.texts()
	for at, old := range before {
		if after[at] != old {
			w.checkEdit(at, old, after[at])
		}
	}
	for at, t := range after {
		if _, existed := before[at]; !existed {
			w.checkPost(at, t)
		}
	}
	for _, item := range w.before.items {
		w.checkLabels(item, w.after.item(item.Number))
	}
}

func (w write) checkPush(name, old, tip string) {
	r := w.run
	w.changed["branch"] = true
	if tip == w.pushedOver {
		return // it takes its push back
	}
	w.pushedOver = old
	wantBranch := branch
	if r.pull != 0 {
		wantBranch = w.before.item(r.pull).Head
	}
	shown := strings.Fields(w.github.Bare.Git("log", "-1", "--format=%P", "--name-only", tip))
	if name != wantBranch || !slices.Equal(shown, []string{r.handoff.base, "docs/" + r.change}) {
		w.fail(reportIsTrue, "%s got a commit whose parent and files are %v, which is not what was audited", name, shown)
	}
	w.commits[tip] = knownCommit{parent: r.handoff.base, run: r}

	was, is := w.chainAt(old), w.chainAt(tip)
	isTakenBack := func() bool { return w.now.branches[name] != tip }
	isOffered := func() bool {
		return len(w.now.where(func(i itemView) bool { return i.isOpen() && i.HeadSHA == tip })) > 0
	}
	for _, commit := range was {
		switch {
		case is.has(commit.id) || w.keeps(w.after, commit.id):
		case commit.run == nil:
			w.owe(inDescription, func() bool { return w.keeps(w.now, commit.id) }, nothingLost, "the push dropped a person's commit %.7s", commit.id)
		case commit.run.deed == followsUp && was.change() == r.change:
			w.owe(inDescription, isTakenBack, nothingLost, "the same change again dropped the follow-up %.7s", commit.id)
		}
	}
	if is.countFrom(r) > 1 {
		w.fail(nothingTwice, "%s has the run's commit twice", name)
	}
	if latest := w.latestOnBranch(w.before); r.pull == 0 && latest > r.id && was.change() != r.change {
		w.owe(inDescription, func() bool { return !isOffered() }, newerStays, "run %d pushed after run %d had published", r.id, latest)
	}
	for _, pull := range w.before.where(func(i itemView) bool { return i.Head == name }) {
		switch {
		case pull.isOpen() && w.scheduled[pull.Number]:
			w.owe(inDescription, isTakenBack, actedOnStays, "#%d got a commit though its merge is scheduled", pull.Number)
		case !pull.isOpen() && pull.Number == r.pull:
			w.owe(inDescription, isTakenBack, actedOnStays, "the branch of the closed #%d got a follow-up", pull.Number)
		}
	}
}

func (w write) noteChange(at place, isVisible bool) {
	key := fmt.Sprint(at.id)
	w.changed[key] = w.changed[key] || isVisible
}

// checkEdit also gets a text that was deleted.
func (w write) checkEdit(at place, old, t text) {
	isVisible := old.visible() != t.visible() || old.state != t.state
	onlyOverwrites := w.couldNotKnow(at.kind) && old.current() == t.current() && old.state == t.state
	w.noteChange(at, isVisible && !onlyOverwrites)
	if !old.isAirlocks {
		w.fail(actedOnStays, "a person's %v was changed", at)
	}
	for _, word := range personsWords.FindAllString(old.visible(), -1) {
		if !slices.Contains(personsWords.FindAllString(t.visible(), -1), word) {
			w.forbid(at.kind, nothingLost, "%s is gone from the %v:\n%s\n%s", word, at, t.title, t.body)
		}
	}
	if count := len(agentsWords.FindAllString(t.body, -1)); count > 1+w.editedInside[at] || len(hiddenLine.FindAllString(t.body, -1)) > 1 {
		w.fail(nothingTwice, "the %v holds more than one version:\n%s", at, t.body)
	}

	switch at.kind {
	case inDescription:
		w.checkDescription(at, old, t, isVisible)
	case inReview:
		if w.latest[at] > w.run.id {
			w.fail(newerStays, "run %d dismissed the review of run %d", w.run.id, w.latest[at])
		}
	case inThread:
		w.checkResolution(at)
	case inComment:
		if t.body != "" && old.current() != t.current() && w.latest[at] > w.run.id {
			w.forbid(at.kind, newerStays, "run %d replaced what run %d put in the %v", w.run.id, w.latest[at], at)
		}
	case inIssue:
		if w.reopened[t.on] {
			w.forbid(at.kind, actedOnStays, "#%d was closed again after a person reopened it", t.on)
		}
	}
	if old.state == "open" && t.state == "closed" {
		w.closedBy[t.on] = byAirlock
		w.unschedule(t.on)
	}
	if w.missed(at.kind) { // it wrote over whatever a later run had noted there
		w.latest[at] = 0
	}
	if old.current() != t.current() || old.state != t.state {
		w.latest[at] = max(w.latest[at], w.run.id)
	}
}

func (w write) checkDescription(at place, old, t text, isVisible bool) {
	pull, closes := w.before.item(t.on), old.state != t.state
	isReworded := old.current() != t.current() && pull.describedChange() == w.run.change
	switch {
	case old.state == "closed":
		w.forbid(at.kind, actedOnStays, "the closed #%d was edited", t.on)
		w.closedBy[t.on] = byPerson // the edit took away any note that Airlock had closed it
	case w.scheduled[t.on] && isVisible:
		w.forbid(at.kind, actedOnStays, "#%d was edited though its merge is scheduled", t.on)
	case closes && w.reopened[t.on]:
		w.forbid(at.kind, actedOnStays, "#%d was closed again after a person reopened it", t.on)
	case closes && w.chainAt(pull.HeadSHA).hasPersons() && !w.isDisturbed():
		w.fail(actedOnStays, "#%d was closed with a person's commit in it", t.on)
	case closes && !w.run.saysSo:
		w.fail(actedOnStays, "#%d was closed, which the agent never asked for", t.on)
	case closes && w.latestOnBranch(w.before) > w.run.id && !w.isDisturbed(), isReworded && w.latest[at] > w.run.id:
		w.forbid(at.kind, newerStays, "run %d edited #%d after a later run", w.run.id, t.on)
	case !agentsWords.MatchString(old.title) && old.title != t.title:
		w.forbid(at.kind, actedOnStays, "the title %q, which a person gave #%d, became %q", old.title, t.on, t.title)
	}
	if old.current() != t.current() { // new work, which no person has reopened
		delete(w.reopened, t.on)
	}
}

func (w write) checkResolution(at place) {
	read := w.run.read.texts()
	for _, thread := range w.before.threads {
		isUnread := func(c testforge.Comment) bool {
			return c.Author == testforge.Person && read[place{inThread, c.ID}].body == ""
		}
		if thread.Comments[0].ID == at.id && slices.ContainsFunc(thread.Comments, isUnread) {
			w.forbid(inThread, actedOnStays, "%s was resolved with a reply that the agent has not read", thread.ID)
		}
	}
}

func (w write) checkPost(at place, t text) {
	if !t.isFirst {
		w.noteChange(at, true)
	}
	role := w.role(at, t)
	copiesIn := func(v view) (copies []text) {
		for at, t := range v.texts() {
			if w.role(at, t) == role {
				copies = append(copies, t)
			}
		}
		return copies
	}
	// A copy that a person has written in or closed stays.
	isTouched := func(t text) bool { return personsWords.MatchString(t.body) || w.closedBy[t.on] == byPerson }
	isPaid := func() bool { return len(copiesIn(w.now)) < 2 || slices.ContainsFunc(copiesIn(w.now), isTouched) }
	switch {
	case len(copiesIn(w.before)) == 0:
	case (at.kind == inReview || at.kind == inThread) && w.missed(at.kind): // no forge can withdraw a review
	default:
		w.owe(at.kind, isPaid, nothingTwice, "%s was posted again", role)
	}

	if at.kind == inDescription && !w.isDisturbed() {
		if decided, _ := w.decidedOn(w.before, w.run.change); decided {
			w.fail(actedOnStays, "#%d proposes a change that a person has merged or closed", t.on)
		}
		if latest := w.latestOnBranch(w.before); latest > w.run.id {
			w.fail(newerStays, "run %d opened #%d after run %d had published", w.run.id, t.on, latest)
		}
	}
	for other := range w.before.texts() {
		isNewer := other.kind == inReview && w.latest[other] > w.run.id
		if t.state == "CHANGES_REQUESTED" && isNewer && !w.missed(inReview) {
			w.fail(newerStays, "run %d requested changes after run %d had reviewed", w.run.id, w.latest[other])
		}
	}
	w.latest[at] = w.run.id
}

// checkLabels allows for any disturbance, as a forge has no way to change a label only if nobody else has.
func (w write) checkLabels(old, item itemView) {
	for _, name := range []string{"agent", "bug"} {
		change := labelOn{item.Number, name, slices.Contains(item.Labels, name)}
		if change.isOn == slices.Contains(old.Labels, name) {
			continue
		}
		w.changed[name] = true
		undone := w.undone[change]
		if !w.isDisturbed() && (slices.Contains(undone, w.run) || name == "agent" && len(undone) > 0) {
			w.fail(actedOnStays, "%+v was done again after a person undid it", change)
		}
		w.labelledBy[change] = append(w.labelledBy[change], w.run)
	}
}
