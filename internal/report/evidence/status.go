package evidence

import (
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/judge"
	"github.com/airlock/airlock/internal/report"
)

// Ending is how a run ended, beyond what publish's report holds.
type Ending struct {
	AgentJob  string         // its result, if it left no handoff
	Refused   []report.Rule  // by audit, on the word of the agent's job
	Delivered *judge.Verdict // nil unless the work was accepted, and its delivery begun
	Failed    bool           // publish could not finish
	RunURL    string
}

// Status tells the requester what was done, or why nothing was. No text of the
// agent's is in it, not even a path: it is posted for runs that were refused.
func Status(r report.Report, e Ending) string {
	var p page
	p.block("**Airlock:** %s", statusHeadline(r, e))
	made := slices.DeleteFunc(slices.Clone(r.Writes), func(w report.Write) bool { return w.Action == "deleted" })
	p.rows(len(made), listBudget, func(i int) string { return "- " + describe(made[i], false) })
	if pull := r.PullRequest; r.Untouched() {
		p.block("The %s was left as it is.", link("pull request", pull.URL))
	}
	if e.Delivered != nil {
		p.caveats(r, e.Delivered)
	}
	if e.RunURL != "" {
		p.block("%s has the details.", link("The run", e.RunURL))
	}
	return strings.TrimSpace(p.String())
}

func statusHeadline(r report.Report, e Ending) string {
	// An earlier attempt of the same request may have published, so this speaks only for the latest.
	const nothing = ", so this attempt published nothing."
	switch v := e.Delivered; {
	case len(e.Refused) > 0:
		return "the agent's work was refused by " + rules(e.Refused) + nothing
	case e.AgentJob == "cancelled":
		return "the agent's job was cancelled or ran out of time" + nothing
	case e.AgentJob != "":
		return "the agent's job failed" + nothing
	case e.Failed:
		return "publishing failed before it was complete. Once the cause is mended, rerunning the job is safe, and finishes it."
	case v == nil && len(r.Writes) > 0:
		return "the agent's work was refused by " + rules(r.RefusingRules()) + ", after these writes:"
	case v == nil:
		return "the agent's work was refused by " + rules(r.RefusingRules()) + nothing
	case v.Plan.Incomplete:
		return "the agent gave up before it finished."
	case v.AgentOutcome == judge.Skipped:
		return "the agent's step was skipped."
	case r.Operation == "held":
		return "the change was held back, so as not to overwrite or alter someone's work."
	case v.HasChange && r.Operation == "none" && !slices.ContainsFunc(r.Writes, isStandingCommit):
		return "this attempt left the branch as it was: the change was proposed before, or a later run's stands."
	case len(r.Writes) == 0:
		return "the agent finished, with nothing to publish."
	}
	return "done."
}

func isStandingCommit(w report.Write) bool { return w.Kind == "branch" && w.Action == "exists" }

// caveats points to what the requester would otherwise miss, by Airlock's own names for it.
func (p *page) caveats(r report.Report, v *judge.Verdict) {
	var kinds []string
	for _, note := range v.Plan.Notes {
		if !slices.Contains(kinds, note.Kind) {
			kinds = append(kinds, note.Kind)
		}
	}
	if len(kinds) > 0 {
		p.block("The agent left %s in the run's summary: %s.", report.Count(len(v.Plan.Notes), "note"), codes(kinds))
	}
	onPosts := []report.Rule{report.Proposal, report.Result, report.Title, report.Delivery}
	notices := slices.DeleteFunc(slices.Clone(r.Findings), func(f report.Finding) bool {
		return f.Severity != report.Notice || !slices.Contains(onPosts, f.Rule)
	})
	if len(notices) > 0 {
		p.block("Not all went as the agent asked: the run's summary has %s on what was left out or changed.", report.Count(len(notices), "notice"))
	}
}

func rules(names []report.Rule) string {
	if len(names) == 1 {
		return "the rule " + codes(names)
	}
	return "the rules " + codes(names)
}
