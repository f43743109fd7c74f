package deliver

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/proposal"
	"github.com/airlock/airlock/internal/report"
)

// What happens to a label, beside exists and none.
const (
	added    = "added"
	removed  = "removed"
	unknown  = "unknown"  // only a pattern allows it, and the repository has no such label
	reversed = "reversed" // Airlock has made this change, and someone has undone it
)

// labelState is what the forge shows of the subject's labels.
type labelState struct {
	self    forge.Account
	subject *forge.Issue
	known   []forge.Label // the repository's
	changes []forge.LabelChange
}

func (d *delivery) prepareLabels(ctx context.Context) (step, error) {
	var s labelState
	readSubject := func() (err error) {
		s.subject, err = d.forge.Issue(ctx, d.Subject)
		return err
	}
	readKnown := func() (err error) {
		s.known, err = d.forge.Labels(ctx)
		return err
	}
	readChanges := func() (err error) {
		s.changes, err = d.forge.LabelChanges(ctx, d.Subject)
		return err
	}
	self, err := d.observe(ctx, readSubject, readKnown, readChanges)
	s.self = self
	return func(ctx context.Context) error { return d.putLabels(ctx, s) }, d.missingSubject(err)
}

// decide says what to do about a label, and how the forge spells it.
func (s labelState) decide(wanted proposal.Label, since time.Time) (action string, label forge.Label) {
	label, isOn := forge.FindLabel(s.subject.Labels, wanted.Name)
	switch {
	case isOn && !wanted.Remove:
		return exists, label
	case !isOn && wanted.Remove:
		return none, label
	case s.wasReversed(wanted, since):
		return reversed, label
	case wanted.Remove:
		return removed, label
	}
	if label, found := forge.FindLabel(s.known, wanted.Name); found {
		return added, label
	}
	if wanted.MustExist {
		return unknown, label
	}
	return added, forge.Label{Name: wanted.Name}
}

// wasReversed reports whether Airlock has made a change that no longer holds, since the run's event.
// Without that time, a reversal counts only if another account made it.
func (s labelState) wasReversed(wanted proposal.Label, since time.Time) bool {
	var made, byAnother bool
	for _, change := range s.changes {
		if strings.EqualFold(change.Name, wanted.Name) && !change.When.Before(since) {
			byAnother = !change.By.Is(s.self)
			made = made || !byAnother && change.Added != wanted.Remove
		}
	}
	return made && (byAnother || !since.IsZero())
}

func (d *delivery) putLabels(ctx context.Context, s labelState) error {
	var add []string
	var removals []looseWrite
	for _, wanted := range proposal.Of[proposal.Label](d.Plan) {
		switch action, label := s.decide(wanted, d.EventTime); action {
		case exists:
			d.record(labelWrite(s.subject, exists, label.Name))
		case added:
			add = append(add, label.Name)
		case removed:
			remove := func() error { return d.forge.RemoveLabel(ctx, d.Subject, label) }
			removals = append(removals, looseWrite{labelWrite(s.subject, removed, label.Name), remove})
		case unknown:
			d.warn("create it, or name it in full under labels.allowed", "the label %q is left out, as the repository has none of that name", wanted.Name)
		case reversed:
			d.warn("", "the label %q stays as it is, because someone has undone Airlock's earlier change to it", wanted.Name)
		}
	}
	// The old labels go only once the new ones are on, so that no failure leaves the subject with neither.
	if err := d.labelSubject(ctx, s.subject, add); err != nil {
		return err
	}
	return cmp.Or(d.writeAtOnce(removals)...)
}

func (d *delivery) labelSubject(ctx context.Context, subject *forge.Issue, names []string) error {
	if len(names) == 0 {
		return nil
	}
	var dropped []string
	switch err := d.forge.AddLabels(ctx, subject, names); {
	case err == nil:
		dropped = subject.LacksLabels(names)
	case !wouldWrite(err):
		return err
	}
	d.warnDropped(subject.Number, "labels", dropped)
	for _, name := range names {
		if !slices.Contains(dropped, name) {
			d.record(labelWrite(subject, added, name))
		}
	}
	return nil
}

func labelWrite(subject *forge.Issue, action, name string) report.Write {
	return report.Write{Kind: "label", Action: action, Number: subject.Number, Name: name, URL: subject.URL}
}
