package deliver

import (
	"strings"
	"testing"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/marker"
)

var (
	baseID, tipID, oldTipID = plumbing.Hash{1}, plumbing.Hash{2}, plumbing.Hash{3}
	bot                     = forge.Account{Login: "bot"}
)

// situation is the arguments of decide. Each row's edits start from run 1000, with a change, on an empty forge.
type situation struct {
	goal
	branchState
	progress
}

type edit func(*situation)

func pullBy(author forge.Account, target string) *forge.Pull {
	pull := &forge.Pull{}
	pull.Number, pull.Title, pull.Author, pull.Base.Ref = 1, "Title", author, target
	return pull
}

// ownBranchWith is a branch with one sealed commit.
func ownBranchWith(change string, run int64) edit {
	return func(s *situation) {
		s.branchState.branch = &forge.Branch{Tip: tipID}
		s.history = history{tip: forge.Commit{ID: tipID, Parents: []plumbing.Hash{baseID}}, change: change, subject: "Title", run: run}
	}
}

func ownPullWith(change, text string, run int64) edit {
	return func(s *situation) {
		s.pull = pullBy(bot, "main")
		s.branchState.mark = marker.Marker{Kind: marker.Pull, Change: change, Text: text, Run: run}
	}
}

func published(change, text string, run int64) edit {
	return func(s *situation) {
		ownBranchWith(change, run)(s)
		ownPullWith(change, text, run)(s)
	}
}

func finished(mark marker.Marker, merged bool) edit {
	return func(s *situation) {
		pull := closedPull{Pull: pullBy(bot, "main"), isOwn: true, mark: mark, head: tipID}
		pull.mark.Kind = marker.Pull
		if merged {
			pull.MergedAt = &time.Time{}
		}
		s.closed = append(s.closed, pull)
	}
}

func foreignPullBy(author forge.Account, target string) edit {
	return func(s *situation) { s.foreignPull = pullBy(author, target) }
}

func inState(state string) edit { return func(s *situation) { s.branchState.mark.State = state } }

func protectedBy(rulesOnly bool) edit {
	return func(s *situation) { s.branchState.branch.Protected, s.branchState.branch.RulesOnly = true, rulesOnly }
}

func personsCommit(s *situation) {
	ownBranchWith("", 0)(s)
	s.foreignCommit = tipID
}

func followedUp(s *situation) { s.followUps = 1 }
func scheduled(s *situation)  { s.scheduled = true }
func retitled(s *situation)   { s.subject = "Other" }
func noChange(s *situation)   { s.goal.mark.Change = "" }
func closing(s *situation)    { s.goal.mark.Change, s.mayClose = "", true }
func withoutID(s *situation)  { s.goal.mark.Run = 0 }
func havingPushed(s *situation) {
	s.progress = progress{last: push, commit: tipID, pushedOver: oldTipID}
}
func havingWritten(s *situation) { s.progress = progress{last: describe, title: "Title"} }
func waited(times int) edit      { return func(s *situation) { s.waits = times } }

func TestDecide(t *testing.T) {
	const this, other = "this", "other"
	current, earlier := published(this, this, 1000), published(other, other, 900)
	person := forge.Account{Login: "person"}

	for _, row := range []struct {
		name  string
		edits []edit
		want  action
		says  string
	}{
		{"no branch", nil, pushOpen, ""},
		{"its branch with this commit", []edit{ownBranchWith(this, 1000)}, open, ""},
		{"its branch with another commit", []edit{ownBranchWith(other, 900)}, pushOpen, ""},
		{"the same change and text", []edit{current}, nothing, ""},
		{"the same, from an earlier run", []edit{published(this, this, 900)}, confirm, ""},
		{"the same, from a later run", []edit{published(this, this, 1100)}, nothing, ""},
		{"the same, and a person's commit", []edit{current, personsCommit}, nothing, ""},
		{"the same, and a scheduled merge", []edit{current, scheduled}, nothing, ""},
		{"the same, without its labels", []edit{current, inState(marker.Pending)}, decorate, ""},
		{"the same, just labelled", []edit{current, inState(marker.Unlabelled), func(s *situation) { s.decorated = true }}, confirm, ""},
		{"the same, reopened", []edit{current, inState(marker.Empty)}, confirm, ""},
		{"the same, but unsigned", []edit{current, func(s *situation) { s.signed = true }}, push, ""},
		{"another text", []edit{published(this, other, 900)}, describe, ""},
		{"another commit message", []edit{published(this, other, 900), retitled}, push, ""},
		{"another commit message, and follow-ups", []edit{published(this, other, 900), retitled, followedUp}, describe, ""},
		{"another change", []edit{earlier}, push, ""},
		{"another change, and follow-ups", []edit{earlier, followedUp}, push, ""},
		{"this text over a dead run's push", []edit{current, ownBranchWith(other, 900)}, push, ""},

		{"a later run's change", []edit{published(other, other, 1100)}, nothing, "later run 1100"},
		{"a later run's text", []edit{published(this, other, 1100)}, nothing, "later run 1100"},
		{"a later run's push", []edit{earlier, ownBranchWith(other, 1100)}, nothing, "later run 1100"},
		{"a later run's merged change", []edit{finished(marker.Marker{Change: other, Run: 1100}, true)}, nothing, "later run 1100"},
		{"its own push under a later run's marker", []edit{ownBranchWith(this, 1000), ownPullWith(other, other, 1100)}, describe, ""},
		{"any run's change, outside Actions", []edit{published(other, other, 1100), withoutID}, push, ""},

		{"a scheduled merge", []edit{earlier, scheduled}, hold, "is scheduled"},
		{"a person's commit", []edit{earlier, personsCommit}, hold, "not one that Airlock wrote"},
		{"a branch that was never its own", []edit{personsCommit}, hold, "not one that Airlock wrote"},
		{"another account's pull request", []edit{ownBranchWith(other, 900), foreignPullBy(person, "main")}, hold, "another account"},
		{"another account's, with this change", []edit{ownBranchWith(this, 900), foreignPullBy(person, "main")}, nothing, ""},
		{"a pull request to another target", []edit{ownBranchWith(this, 900), foreignPullBy(bot, "release")}, hold, "another target"},
		{"a finished pull request's branch", []edit{personsCommit, finished(marker.Marker{Change: other}, false)}, pushOpen, ""},
		{"this change, closed", []edit{finished(marker.Marker{Change: this}, false)}, nothing, "closed unmerged"},
		{"this change, closed by Airlock", []edit{finished(marker.Marker{Change: this, State: marker.Empty}, false)}, pushOpen, ""},
		{"this change, merged", []edit{finished(marker.Marker{Change: this, Base: baseID.String()}, true)}, nothing, "already merged"},
		{"this change, merged and reverted", []edit{finished(marker.Marker{Change: this, Base: "older"}, true)}, pushOpen, ""},

		{"the default branch", []edit{func(s *situation) { s.defaultBranch = "agent" }}, refuse, "default branch"},
		{"the target branch", []edit{func(s *situation) { s.target = "agent" }}, refuse, "target branch"},
		{"a protected branch", []edit{earlier, protectedBy(false)}, refuse, "protected branch"},
		{"a ruleset on its branch", []edit{earlier, protectedBy(true)}, push, ""},
		{"a ruleset on another's branch", []edit{personsCommit, protectedBy(true)}, refuse, "protected branch"},
		{"max-open", []edit{func(s *situation) { s.othersOpen = 3 }}, refuse, "allows 3"},

		{"no change and no pull request", []edit{closing}, nothing, ""},
		{"no change", []edit{earlier, noChange}, confirm, ""},
		{"no change, again", []edit{current, noChange}, nothing, ""},
		{"closing", []edit{earlier, closing}, closePull, ""},
		{"closing a later run's", []edit{published(other, other, 1100), closing}, nothing, "later run 1100"},
		{"closing a person's commit", []edit{earlier, personsCommit, closing}, hold, "not one that Airlock wrote"},
		{"closing a scheduled merge", []edit{earlier, scheduled, closing}, hold, "is scheduled"},
		{"closing what a person reopened", []edit{current, inState(marker.Empty), closing}, nothing, ""},

		{"after its push", []edit{earlier, ownBranchWith(this, 1000), havingPushed}, describe, ""},
		{"its push does not show yet", []edit{earlier, havingPushed, func(s *situation) { s.tip.ID = oldTipID }}, wait, ""},
		{"its push was undone", []edit{published(other, other, 1000), havingPushed, waited(patience), func(s *situation) { s.tip.ID = oldTipID }}, nothing, "at the same time"},
		{"merged during its push", []edit{ownBranchWith(this, 1000), finished(marker.Marker{Change: other}, true), havingPushed}, open, ""},
		{"scheduled during its push", []edit{earlier, ownBranchWith(this, 1000), scheduled, havingPushed}, restore, "scheduled"},
		{"confirmed during its push", []edit{ownBranchWith(this, 1000), ownPullWith(other, other, 1100), havingPushed}, restore, "later run"},
		{"pushed over", []edit{published(other, other, 1000), havingPushed}, nothing, "at the same time"},
		{"its text does not show yet", []edit{earlier, havingWritten, func(s *situation) { s.replaced = s.branchState.mark }}, nothing, ""},
		{"its text replaced", []edit{published(other, other, 1000), havingWritten}, nothing, "at the same time"},
		{"its text replaced by an earlier run", []edit{earlier, ownBranchWith(this, 1000), havingWritten}, describe, ""},
		{"its title crossed", []edit{current, havingWritten, func(s *situation) { s.pull.Title = "Other" }}, retitle, ""},
		{"its text over another's push", []edit{current, ownBranchWith(other, 1000), havingWritten}, wait, ""},
		{"the same, after a wait", []edit{current, ownBranchWith(other, 1000), havingWritten, waited(1)}, push, ""},
		{"its text over a later push", []edit{current, ownBranchWith(other, 1100), havingWritten, waited(1)}, wait, ""},
		{"the same, out of patience", []edit{current, ownBranchWith(other, 1100), havingWritten, waited(patience)}, retract, "missing"},
	} {
		t.Run(row.name, func(t *testing.T) {
			s := situation{goal: goal{
				mark:    marker.Marker{Kind: marker.Pull, Change: this, Base: baseID.String(), Text: this, Run: 1000},
				subject: "Title", branch: "agent", target: "main", defaultBranch: "main", maxOpen: 3,
			}}
			s.self = bot
			for _, edit := range row.edits {
				edit(&s)
			}
			got := decide(s.goal, &s.branchState, s.progress)
			if got.action != row.want || !strings.Contains(got.cause, row.says) || (got.cause == "") != (row.says == "") {
				t.Errorf("got %+v, want %q and %q", got, row.want, row.says)
			}
		})
	}
}
