package deliver

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/marker"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

func (d *delivery) hasExtras() bool {
	s := d.Policy.PullRequest
	return len(d.Plan.Labels)+len(s.Assignees)+len(s.Reviewers)+len(s.TeamReviewers) > 0 || s.Milestone != 0
}

// decorate adds labels, assignees, reviewers and the milestone. None is fatal.
// It reports whether all are settled, or whether a rerun should try again.
func (p *proposer) decorate(ctx context.Context, pull *forge.Pull, mark marker.Marker) (settled bool) {
	labelled := p.addLabels(ctx, pull)
	if mark.State == marker.Unlabelled {
		return labelled
	}

	s := p.Policy.PullRequest
	assign := func(logins []string) ([]string, error) {
		err := p.forge.Assign(ctx, &pull.Issue, logins)
		return pull.LacksAssignees(logins), err
	}
	requestUsers := func(logins []string) ([]string, error) { return nil, p.forge.RequestUsers(ctx, pull.Number, logins) }
	requestTeams := func(teams []string) ([]string, error) { return nil, p.forge.RequestTeams(ctx, pull.Number, teams) }
	setMilestone := func([]string) ([]string, error) { return nil, p.forge.SetMilestone(ctx, pull.Number, int(s.Milestone)) }
	var milestone []string
	if s.Milestone != 0 {
		milestone = []string{strconv.Itoa(int(s.Milestone))}
	}

	results := []bool{
		labelled,
		p.add(pull, "assignees", pull.LacksAssignees(logins(s.Assignees)), assign),
		p.add(pull, "reviewers", logins(s.Reviewers), requestUsers),
		p.add(pull, "team-reviewers", logins(s.TeamReviewers), requestTeams),
		p.add(pull, "milestone", milestone, setMilestone),
	}
	return !slices.Contains(results, false)
}

// addLabels leaves out those that the pull request has had before, since someone took them off.
func (p *proposer) addLabels(ctx context.Context, pull *forge.Pull) (settled bool) {
	labels := pull.LacksLabels(p.Plan.Labels)
	if len(labels) > 0 && p.Operation != created {
		changes, err := p.forge.LabelChanges(ctx, pull.Number)
		if err != nil {
			p.warn("rerun the job to add them", "#%d did not get the labels %s: %v", pull.Number, strings.Join(labels, ", "), err)
			return false
		}
		labels = slices.DeleteFunc(labels, func(label string) bool {
			return slices.ContainsFunc(changes, func(c forge.LabelChange) bool { return strings.EqualFold(c.Name, label) })
		})
	}
	return p.add(pull, "labels", labels, func(names []string) ([]string, error) {
		err := p.forge.AddLabels(ctx, &pull.Issue, names)
		return pull.LacksLabels(names), err
	})
}

// add asks for all names at once. One bad name fails the batch, so after a
// refusal it asks for each alone. Request returns the names that the forge silently dropped.
func (d *delivery) add(pull *forge.Pull, setting string, names []string, request func([]string) (dropped []string, err error)) (settled bool) {
	if len(names) == 0 {
		return true
	}
	dropped, err := request(names)
	if wouldWrite(err) {
		dropped, err = nil, nil
	}
	switch {
	case forge.IsRefusal(err) && len(names) > 1:
		settled = true
		for _, name := range names {
			settled = d.add(pull, setting, []string{name}, request) && settled
		}
		return settled
	case forge.IsRefusal(err):
		d.warn("correct pull-request."+setting+" in the policy", "#%d did not get the %s %s: %v", pull.Number, setting, names[0], err)
	case err != nil:
		d.warn("rerun the job to add them", "#%d did not get the %s %s: %v", pull.Number, setting, strings.Join(names, ", "), err)
		return false
	default:
		d.warnDropped(pull.Number, setting, dropped)
		if len(dropped) < len(names) {
			d.record(report.Write{Kind: setting, Action: updated, Number: pull.Number, URL: pull.URL})
		}
	}
	return true
}

func (d *delivery) warnDropped(number int, setting string, names []string) {
	if len(names) > 0 {
		d.warn("check that each label exists, and that each assignee has access to the repository",
			"#%d did not get the %s %s", number, setting, strings.Join(names, ", "))
	}
}

func logins(accounts []policy.Account) []string {
	names := make([]string, len(accounts))
	for i, account := range accounts {
		names[i] = string(account)
	}
	return names
}
