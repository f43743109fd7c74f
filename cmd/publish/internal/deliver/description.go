package deliver

import (
	"cmp"
	"context"
	"fmt"
	"unicode/utf8"

	"github.com/airlock/airlock/internal/content/markdown"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/marker"
	"github.com/airlock/airlock/internal/report"
)

func pullWrite(pull *forge.Pull, action string) report.Write {
	return report.Write{Kind: marker.Pull, Action: action, Number: pull.Number, URL: pull.URL}
}

func (p *proposer) open(ctx context.Context, head forge.Commit) error {
	mark := p.goal.mark.Titled(p.Plan.Title)
	if p.hasExtras() {
		mark.State = marker.Pending
	}
	asDraft := p.Policy.PullRequest.Draft
	pull, err := p.forge.CreatePull(ctx, forge.NewPull{
		Branch: p.goal.branch, Target: p.Target, Title: p.Plan.Title, Body: mark.Under(p.Plan.Body, p.evidence), Draft: asDraft,
	})
	switch {
	case wouldWrite(err):
		pull = &forge.Pull{}
		p.Pull = &report.PullRequest{Branch: p.goal.branch}
	case err != nil:
		return err
	default:
		p.show(pull, head)
		if asDraft && !pull.Draft {
			p.warn("remove pull-request.draft from the policy", "this repository has no draft pull requests, so #%d is an ordinary one", pull.Number)
		}
	}
	p.Operation, p.opened = created, pull
	p.progress = progress{last: describe}
	p.record(pullWrite(pull, created))
	return nil
}

// describe replaces what Airlock wrote in the title and the description, and nothing else.
func (p *proposer) describe(ctx context.Context, s *branchState) error {
	body := p.upgraded(s.pull)
	old := marker.Read(body)
	mark := p.goal.mark
	switch {
	case old.State == marker.Pending:
		mark.State = marker.Pending
	case len(s.pull.LacksLabels(p.Plan.Labels)) > 0:
		mark.State = marker.Unlabelled
	}

	title, isOwn := p.newTitle(s, old, p.Plan.Title)
	if isOwn {
		mark = mark.Titled(p.Plan.Title)
	} else {
		mark, title = mark.TitledAs(old), ""
		p.warn("", "#%d keeps the title that a person gave it, and not the agent's %q", s.pull.Number, p.Plan.Title)
	}

	if err := p.edit(ctx, s.pull, title, mark.Replace(body, p.fitted(body)...)); err != nil {
		return err
	}
	p.progress = progress{last: describe, replaced: s.mark}
	if !p.forge.Features().WholeEdits {
		p.progress.title = title
	}
	p.markUpdated()
	return nil
}

// upgraded returns a description whose marker says which lines are Airlock's, as the oldest markers do not.
func (p *proposer) upgraded(pull *forge.Pull) string {
	var labels []string
	for _, label := range pull.Labels {
		labels = append(labels, label.Name)
	}
	return marker.UpgradePull(pull.Body, pull.Title, p.first.subject, p.Policy.PullRequest.Labels, p.Plan.Labels, labels)
}

// newTitle reports false for a title that a person rewrote.
func (p *proposer) newTitle(s *branchState, old marker.Marker, title string) (string, bool) {
	if whole, isOwn := old.Retitle(s.pull.Title, title); isOwn {
		return whole, true
	}
	// On Gitea another run's title can land without the marker that vouches for it.
	changedMeanwhile := p.first.pull == nil || p.first.pull.Title != s.pull.Title
	mayBeCrossed := p.raced && changedMeanwhile && !p.forge.Features().WholeEdits
	return title, s.pull.Title == p.first.subject || mayBeCrossed
}

// fitted returns the parts of the description, cut to the room that people's text leaves.
func (p *proposer) fitted(old string) []string {
	room := marker.Room(old) - utf8.RuneCountInString(p.evidence)
	if utf8.RuneCountInString(p.Plan.Body) <= room {
		return []string{p.Plan.Body, p.evidence}
	}
	p.warn("shorten the description by hand, and start a new run", "the agent's text was cut to fit beside what people wrote in the description")
	if room <= 0 {
		return nil
	}
	cut, _ := markdown.Clean(p.Plan.Body, markdown.Options{Forge: p.ServerURL, Repository: p.Repository, MaxRunes: room}) // fails only for far longer text
	return []string{cut, p.evidence}
}

// edit leaves the title alone if that is "".
func (p *proposer) edit(ctx context.Context, pull *forge.Pull, title, body string) error {
	return p.write(pullWrite(pull, updated), func() error { return p.forge.EditPull(ctx, pull, title, body) })
}

// confirm changes only the hidden marker, so it is not reported as a write.
func (p *proposer) confirm(ctx context.Context, s *branchState) error {
	mark := s.mark
	mark.Run = max(mark.Run, p.goal.mark.Run)
	if p.goal.hasChange() {
		mark.State = ""
		p.progress = progress{last: describe, replaced: s.mark, decorated: p.progress.decorated}
	}
	return unlessDry(p.forge.EditPull(ctx, s.pull, "", mark.Restamp(s.pull.Body)))
}

// retract takes this run's text off a pull request that has a later run's change.
func (p *proposer) retract(ctx context.Context, s *branchState) error {
	mark := s.mark
	mark.Change, mark.Text, mark.Run = s.change, "", s.run
	title, isOwn := mark.Retitle(s.pull.Title, s.subject)
	if isOwn {
		mark = mark.Titled(s.subject)
	}
	note := fmt.Sprintf("Two runs wrote at once, and the description of this change is missing. Rerun the run %d to restore it.", s.run)
	return p.edit(ctx, s.pull, title, mark.Replace(s.pull.Body, note))
}

// withdrawDuplicates closes what racing runs opened after the lowest number.
func (p *proposer) withdrawDuplicates(ctx context.Context, s *branchState) error {
	for _, pull := range s.duplicates {
		why := fmt.Sprintf("Airlock closed this pull request as a duplicate of #%d.", s.pull.Number)
		if err := p.close(ctx, pull, marker.Duplicate, why); err != nil {
			return err
		}
	}
	return nil
}

// close notes in the marker that this was no person's rejection.
func (p *proposer) close(ctx context.Context, pull *forge.Pull, state, why string) error {
	mark := cmp.Or(marker.Read(pull.Body), marker.Marker{Kind: marker.Pull, Policy: p.Policy.Path})
	mark.State = state
	if state == marker.Empty {
		mark.Run = max(mark.Run, p.goal.mark.Run)
	} else {
		mark.Run = 0 // a duplicate outranks nothing
	}
	return p.write(pullWrite(pull, closed), func() error { return p.forge.ClosePull(ctx, pull, mark.Annotate(pull.Body, why)) })
}
