package deliver

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/forge/marker"
)

// goal is what a run wants of the agent's branch and its pull request.
type goal struct {
	mark     marker.Marker // its Change is "" if the agent found nothing to change
	subject  string        // of the commit
	mayClose bool

	branch, target, defaultBranch string
	signed                        bool
	maxOpen                       int
}

// progress is what a run has done so far.
type progress struct {
	last       action        // of push and describe, the one done last; opening counts as describing
	commit     plumbing.Hash // that it pushed
	pushedOver plumbing.Hash // the tip before that
	wasClosed  int           // the branch's latest pull request, if none was open at the push
	replaced   marker.Marker // that stood before it described
	title      string        // that it wrote, where another run's can cross it, until it has written it twice
	waits      int           // since it last wrote
	decorated  bool
}

// action is one step towards a goal.
type action string

const (
	nothing   action = ""
	wait      action = "wait"     // for another run, or for the forge
	refuse    action = "refuse"   // the whole run
	hold      action = "hold"     // leave the branch to people, and tell them
	open      action = "open"     // a pull request for the branch as it is
	pushOpen  action = "pushOpen" // the commit, and then a pull request for it
	push      action = "push"     // the commit
	describe  action = "describe" // replace Airlock's part of the title and the description
	retitle   action = "retitle"  // write the title again
	decorate  action = "decorate" // add labels, reviewers and the like
	confirm   action = "confirm"  // note in the marker that this run found all in order
	restore   action = "restore"  // take back the push
	retract   action = "retract"  // take back the description
	closePull action = "close"
)

// decision is an action, with what to tell the user about it.
type decision struct {
	action        action
	cause, remedy string
}

func because(a action, remedy, format string, args ...any) decision {
	return decision{action: a, cause: fmt.Sprintf(format, args...), remedy: remedy}
}

const (
	ownBranch   = "set pull-request.branch to a branch for this agent alone"
	startAfresh = "merge or close the pull request, and the next run starts afresh"
	serialise   = "give the workflow a concurrency group"
	// patience is how often a run waits for the forge, or for a later run to write its description.
	patience = 6
)

// decide returns the next step. It is the table in docs/publishing.md.
func decide(g goal, s *branchState, done progress) decision {
	if !g.hasChange() {
		return decideWithoutChange(g, s)
	}
	if d, raced := decideRace(g, s, done); raced {
		return d
	}
	settled, isSettled := g.settled(s)
	obstacle, isBlocked := g.obstacle(s)
	needsPush := g.needsPush(s, done)

	switch {
	case isSettled:
		return settled
	case s.pull == nil && s.foreignPull != nil && s.foreignPull.Base.Ref == g.target && s.change == g.mark.Change:
		return decision{} // someone else opened it for this very change
	case g.isCurrent(s):
		return g.finish(s, done)
	case g.isOutranked(s, needsPush):
		return outranked(s)
	case g.branch == g.defaultBranch:
		return because(refuse, ownBranch, "%s is the default branch, which Airlock never writes", g.branch)
	case g.branch == g.target:
		return because(refuse, ownBranch, "%s is the target branch, which Airlock never writes", g.branch)
	case s.isProtected():
		return because(refuse, ownBranch, "%s is a protected branch, which Airlock never writes", g.branch)
	case done.last == push && s.pull != nil && !s.foreignCommit.IsZero() && !s.scheduled:
		return decision{action: describe} // a person has already built on the push
	case isBlocked:
		return obstacle
	case s.pull == nil && s.othersOpen >= g.maxOpen:
		return because(refuse, "merge or close one of them, or raise pull-request.max-open",
			"the agent's open pull requests number %d, and the policy allows %d", s.othersOpen, g.maxOpen)
	case s.pull == nil && needsPush:
		return decision{action: pushOpen}
	case s.pull == nil:
		return decision{action: open}
	case needsPush:
		return decision{action: push}
	}
	return decision{action: describe}
}

func decideWithoutChange(g goal, s *branchState) decision {
	isOwn := s.pull != nil && (s.mark.Kind != "" || s.change != "")
	withoutOthers := *s
	withoutOthers.foreignPull = nil // closing touches no branch, so it cannot harm another pull request
	obstacle, isBlocked := g.obstacle(&withoutOthers)

	switch {
	case !isOwn:
		return decision{}
	case g.mayClose && g.isOlderThan(s.latestRun()):
		return outranked(s)
	case g.mayClose && isBlocked:
		return obstacle
	case g.mayClose && s.mark.State != marker.Empty: // which on an open one means that a person reopened it
		return decision{action: closePull}
	case s.mark.Kind != "" && s.mark.Run < g.mark.Run:
		return decision{action: confirm}
	}
	return decision{}
}

// decideRace is for a run that has written, and finds that someone else has too.
// The last run to push writes the text, and the last to write the text sees to
// it that the branch agrees.
func decideRace(g goal, s *branchState, done progress) (d decision, raced bool) {
	pushed, described := done.last == push, done.last == describe && s.pull != nil
	pull := cmp.Or(s.pull, s.foreignPull)
	mayRestore := pushed && pull != nil && s.tip.ID == done.commit && !done.pushedOver.IsZero()
	otherChange := s.change != "" && s.change != g.mark.Change
	otherText := !g.hasText(s)

	switch {
	case pushed && s.tip.ID == done.pushedOver && s.tip.ID != done.commit && done.waits < patience:
		return decision{action: wait}, true // the forge lags, or another run has pushed its commit again
	case mayRestore && s.scheduled:
		return because(restore, "", "the merge of #%d was scheduled during the push, so the push was taken back", s.pull.Number), true
	case mayRestore && pull.Number <= done.wasClosed:
		return because(restore, "", "#%d was reopened during the push, so the push was taken back", pull.Number), true
	case mayRestore && g.isOlderThan(s.mark.Run) && s.mark.Change != g.mark.Change:
		return because(restore, "", "a later run confirmed #%d during the push, so the push was taken back", s.pull.Number), true
	case described && otherText && s.mark == done.replaced:
		return decision{}, true // the list lags
	case pushed && otherChange && !g.isNewerThan(s.run), described && otherText && !g.isNewerThan(s.mark.Run):
		return because(nothing, serialise, "a run at the same time replaced this run's change or text on %s", g.branch), true
	case described && !otherText && otherChange && (done.waits == 0 || done.waits < patience && g.isOlderThan(s.run)):
		return decision{action: wait}, true
	case described && !otherText && otherChange && g.isOlderThan(s.run):
		return because(retract, fmt.Sprintf("rerun the run %d, and %s", s.run, serialise),
			"a later run replaced this run's change, and its description is missing from #%d", s.pull.Number), true
	}
	return decision{}, false
}

func (g goal) hasChange() bool { return g.mark.Change != "" }

// A run outside Actions has no ID, and is neither older nor newer than any other.
func (g goal) isOlderThan(run int64) bool { return g.mark.Run != 0 && g.mark.Run < run }
func (g goal) isNewerThan(run int64) bool { return run != 0 && run < g.mark.Run }

func (g goal) hasText(s *branchState) bool {
	return s.pull != nil && s.mark.Change == g.mark.Change && s.mark.Text == g.mark.Text
}

// hasCommits reports whether the branch holds this change, on whatever base. Follow-ups are worth more than a signature.
func (g goal) hasCommits(s *branchState) bool {
	return s.change == g.mark.Change && (s.tip.Verified || !g.signed || s.followUps > 0)
}

// isCurrent reports whether the pull request has this change and this text. A person may have taken it from there.
func (g goal) isCurrent(s *branchState) bool {
	return g.hasText(s) && (g.hasCommits(s) || !s.foreignCommit.IsZero())
}

// needsPush is also true where only the commit's subject or base is out of date, unless follow-ups would go with it.
func (g goal) needsPush(s *branchState, done progress) bool {
	switch {
	case !g.hasCommits(s):
		return true
	case s.followUps > 0:
		return s.pull == nil
	}
	isSame := s.subject == g.subject && s.tip.Parents[0].String() == g.mark.Base
	return !isSame && done.last == nothing
}

// isOutranked reports whether a later run has had its say. An earlier one may
// still describe its own change, where that is on the branch without a description.
func (g goal) isOutranked(s *branchState, needsPush bool) bool {
	switch {
	case needsPush || s.pull == nil:
		return g.isOlderThan(s.latestRun())
	case s.mark.Change == g.mark.Change:
		return g.isOlderThan(s.mark.Run)
	}
	return false
}

func outranked(s *branchState) decision {
	return because(nothing, "start a new run if its result is still wanted",
		"the later run %d has already published, so this run's result was left out", s.latestRun())
}

func (s *branchState) latestRun() int64 {
	latest := max(s.run, s.mark.Run)
	for _, pull := range s.closed {
		latest = max(latest, pull.mark.Run)
	}
	return latest
}

// finish is what may be left to do on a pull request that is current.
func (g goal) finish(s *branchState, done progress) decision {
	lacksExtras := s.mark.State == marker.Pending || s.mark.State == marker.Unlabelled
	switch {
	case done.last == describe && !strings.Contains(s.pull.Title, done.title):
		return decision{action: retitle} // Gitea writes a title and a body one after the other, so two runs can cross
	case lacksExtras && !done.decorated:
		return decision{action: decorate}
	case s.mark.State != "", s.mark.Run < g.mark.Run:
		return decision{action: confirm}
	}
	return decision{}
}

// settled reports whether people have had their say on this change: by closing it, or by merging it from the same base.
func (g goal) settled(s *branchState) (decision, bool) {
	if s.pull != nil || s.foreignPull != nil {
		return decision{}, false
	}
	for _, pull := range s.closed {
		closedByAirlock := pull.mark.State == marker.Empty || pull.mark.State == marker.Duplicate
		switch {
		case closedByAirlock && pull.MergedAt == nil, pull.mark.Change != g.mark.Change:
		case pull.MergedAt == nil:
			return because(nothing, "reopen it to take the change after all", "this change was closed unmerged in #%d, so it is not proposed again", pull.Number), true
		case pull.mark.Base == g.mark.Base: // on a later base, it was reverted and is news again
			return because(nothing, "start a new run on the current commit", "this change was already merged in #%d", pull.Number), true
		}
	}
	return decision{}, false
}

// isProtected looks past rulesets on a branch that Airlock has used, since they often cover every branch.
func (s *branchState) isProtected() bool {
	if s.branch == nil || !s.branch.Protected {
		return false
	}
	hadPull := slices.ContainsFunc(s.closed, func(pull closedPull) bool { return pull.mark.Kind != "" })
	isUsed := s.pull != nil || hadPull || s.foreignCommit != s.tip.ID
	return !s.branch.RulesOnly || !isUsed
}

// obstacle reports whether a write could lose someone's work, or change what they have acted on.
func (g goal) obstacle(s *branchState) (decision, bool) {
	const foreignCommit = "its commit %.12s is not one that Airlock wrote"
	// The forge keeps a closed pull request's commits, so they cannot be lost.
	isKept := slices.ContainsFunc(s.closed, func(pull closedPull) bool { return pull.head == s.tip.ID })

	switch other := s.foreignPull; {
	case other != nil && other.Author.Is(s.self) && other.Base.Ref != g.target:
		return because(hold, startAfresh+"; for several targets, give each a branch suffix", "its pull request #%d has another target than this run", other.Number), true
	case other != nil:
		return because(hold, startAfresh, "its pull request #%d was opened by another account or under another policy", other.Number), true
	case !s.foreignCommit.IsZero() && s.pull != nil:
		return because(hold, startAfresh, foreignCommit, s.foreignCommit), true
	case !s.foreignCommit.IsZero() && !isKept:
		return because(hold, "delete or rename the branch, or set pull-request.branch to another name", foreignCommit, s.foreignCommit), true
	case s.scheduled:
		return because(hold, "let it merge, or cancel the scheduled merge and rerun the job", "the merge of #%d is scheduled", s.pull.Number), true
	}
	return decision{}, false
}
