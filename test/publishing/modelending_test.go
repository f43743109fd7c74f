package publishing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/testrig"
)

// ending is how a run of publish that did not die has ended.
type ending struct {
	*attempt
	report report.Report
}

func (a *attempt) checkEnding(result testrig.Result) {
	e := ending{a, result.Report()}
	a.note("  Run %d exits %d: %s %v %s %s", a.run.id, result.Status, e.report.Operation, did(e.report), said(e.report), e.report.Error)
	switch {
	case result.Status == 3 && (a.faults[isRefused] || e.wasCutOff()):
		return
	case result.Status == 1 && a.run.deed == followsUp && (a.isDisturbed() || !e.takesFollowUp()):
	case result.Status != 0:
		a.fail(workArrives, "run %d exits %d", a.run.id, result.Status)
	}
	for _, d := range a.debts {
		if !d.isPaid() && d.since == a.disturbedAt && !a.faults[landsLate] { // or it may have been too late
			a.fail(d.promise, "%s", d.detail)
		}
	}
	if result.Status != 0 {
		return
	}
	e.checkWrites()
	e.checkDescription()
	if !a.isDisturbed() && !a.faults[isRefused] {
		e.checkPull()
		e.checkPosts()
	}
}

// mayHaveMissedItsWrite is true where a write had no reply, and the run's look for it found someone else's.
func (a *attempt) mayHaveMissedItsWrite() bool {
	return a.wasOvertaken && a.faults[losesReply] || a.isDisturbed() && a.faults[landsLate]
}

// wasCutOff is true where a person deleted the branch under the run, or built on a commit that it had to take back.
func (e ending) wasCutOff() bool {
	lostBranch := e.changed["branch"] && e.now.branches[branch] == ""
	return e.isDisturbed() && (lostBranch || e.says("take the commit off the branch by hand"))
}

func (e ending) takesFollowUp() bool {
	pull := e.start.item(e.run.pull)
	return pull.isOpen() && pull.HeadSHA == e.run.handoff.base && !e.scheduled[pull.Number]
}

func (e ending) says(phrase string) bool { return strings.Contains(said(e.report), phrase) }

// checkWrites wants every visible change in the report, and nothing else.
func (e ending) checkWrites() {
	reported := map[string]bool{}
	for _, w := range e.report.Writes {
		var key string
		switch w.Kind {
		case "branch":
			key = "branch"
		case "label", "labels":
			key = cmp.Or(w.Name, "agent")
		case "pull-request", "issue":
			key = fmt.Sprint(w.Number)
		default:
			key = fmt.Sprint(w.ID)
		}
		if w.Action == "exists" || w.Action == "superseded" {
			continue
		}
		reported[key] = true
		if _, changed := e.changed[key]; !changed && !e.isDisturbed() {
			e.fail(reportIsTrue, "the report has %+v, which did not happen", w)
		}
	}
	for key, isVisible := range e.changed {
		if isVisible && !reported[key] && !e.mayHaveMissedItsWrite() {
			e.fail(reportIsTrue, "the run changed %s, and its report does not say so", key)
		}
	}
}

// checkDescription holds a run to the description of its own change. It has no words for that of another.
func (e ending) checkDescription() {
	pull, isOpen := e.now.agentsPull()
	commits := e.chainAt(pull.HeadSHA)
	_, edited := e.changed[fmt.Sprint(pull.Number)]
	switch {
	case !isOpen || e.run.deed != proposes || commits.change() == "" || commits.change() == pull.describedChange():
	case e.disturbedAt > e.looks.readAt[inDescription] || e.scheduled[pull.Number]:
	case e.says("rerun the run") && strings.Contains(pull.Body, "Rerun the run"):
	case e.changed["branch"] && commits.countFrom(e.run) > 0, edited && pull.describedChange() == e.run.change,
		commits.change() == e.run.change && !commits.hasPersons() && (commits.countFrom(e.run) > 0 || !e.hasLaterRun()):
		e.fail(textMatches, "#%d has %s, and describes %q", pull.Number, commits.change(), pull.describedChange())
	}
}

// checkPull is for a run that had the forge to itself.
func (e ending) checkPull() {
	r := e.run
	was, wasOpen := e.start.agentsPull()
	pull, isOpen := e.now.agentsPull()
	isLatest := !e.hasLaterRun()
	isFree := !e.scheduled[was.Number] && !e.chainAt(e.start.branches[branch]).hasPersons()
	_, mayBeDecided := e.decidedOn(e.start, r.change)
	hasArrived := isOpen && pull.text().current() == r.text && (e.chainAt(pull.HeadSHA).change() == r.change || !isFree)

	switch r.deed {
	case proposes:
		if !hasArrived && (isLatest && isFree && !mayBeDecided || len(e.report.Findings) == 0) {
			e.fail(workArrives, "no open pull request has %s", r.text)
		}
		if hasArrived && !strings.HasSuffix(agentsWords.FindString(pull.Title), r.text) && agentsWords.MatchString(pull.Title) {
			e.fail(textMatches, "#%d has %s, and the title %q", pull.Number, r.text, pull.Title)
		}
		if hasArrived && len(e.labelledBy[labelOn{pull.Number, "agent", true}]) == 0 && !slices.Contains(pull.Labels, "agent") && !wasOpen {
			e.fail(workArrives, "#%d never got its label", pull.Number)
		}
	case findsNothing:
		if _, everReopened := e.reopened[was.Number]; r.saysSo && isOpen && isLatest && isFree && !everReopened {
			e.fail(workArrives, "#%d is still open", pull.Number)
		}
	case followsUp:
		pull, isOpen = e.now.item(r.pull), true
		if e.chainAt(pull.HeadSHA).countFrom(r) == 0 && !e.wasAmended(pull) {
			e.fail(workArrives, "#%d lacks the follow-up", r.pull)
		}
	}
	agrees := hasArrived || r.deed == findsNothing && isOpen
	if agrees && e.report.Operation != "held" {
		e.latest[pull.place()] = max(e.latest[pull.place()], r.id)
	}
	e.checkOperation(pull, wasOpen, isOpen, isFree)
}

// checkOperation compares the report with what became of the run's pull request.
func (e ending) checkOperation(pull itemView, wasOpen, isOpen, isFree bool) {
	r, want := e.run, "none"
	switch {
	case !wasOpen && isOpen && r.pull == 0:
		want = "created"
	case wasOpen && !isOpen:
		want = "closed"
	case e.changed["branch"] || e.changed[fmt.Sprint(pull.Number)]:
		want = "updated"
	case e.report.Operation == "held" && !isFree:
		want = "held"
	}
	if e.report.Operation != want {
		e.fail(reportIsTrue, "the operation is %s, and should be %s", e.report.Operation, want)
	}
	if shown := e.report.PullRequest; isOpen && r.change != "" && (shown == nil || shown.Number != pull.Number || shown.HeadSHA != pull.HeadSHA) {
		e.fail(reportIsTrue, "the report names %+v, and the forge has #%d at %s", shown, pull.Number, pull.HeadSHA)
	}
}

// wasAmended reports whether a person's commit has taken the place of the run's follow-up.
func (e ending) wasAmended(pull itemView) bool {
	return slices.ContainsFunc(e.chainAt(pull.HeadSHA), func(c knownCommit) bool { return c.run == nil && c.parent == e.run.handoff.base })
}

// checkPosts wants each post on the forge, or a finding about it.
func (e ending) checkPosts() {
	r, texts := e.run, e.now.texts()
	for _, word := range r.postWords {
		stands := false
		for _, t := range texts {
			stands = stands || t.current() == word && (t.on == r.subject() || strings.HasPrefix(word, "Issue"))
		}
		isOutranked := e.hasLaterRun() && e.says("from a newer run")
		if !stands && !isOutranked {
			e.fail(workArrives, "%s was not posted", word)
		}
	}
	for _, w := range e.report.Writes {
		at := place{inComment, w.ID}
		if t, found := texts[at]; found && w.Action != "superseded" && slices.Contains(r.postWords, t.current()) {
			e.latest[at] = max(e.latest[at], r.id)
		}
	}
	if l := r.label; l != nil && slices.Contains(e.now.item(l.number).Labels, l.name) != l.isOn && !e.says(l.name) {
		e.fail(workArrives, "%+v was not done", *l)
	}
	for _, thread := range e.now.threads {
		if thread.ID == r.resolves && !thread.Resolved && !e.says(thread.ID) {
			e.fail(workArrives, "%s was not resolved", thread.ID)
		}
	}
	hasStatus := false
	for at, t := range texts {
		hasStatus = hasStatus || e.role(at, t) == fmt.Sprint("the status of /runs/", r.id)
	}
	if hasStatus != e.status {
		e.fail(workArrives, "whether the run has a status is %t", hasStatus)
	}
}

func (e ending) hasLaterRun() bool {
	return slices.ContainsFunc(e.runs, func(other *agentRun) bool { return other.hasRun && other.id > e.run.id })
}
