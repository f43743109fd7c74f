package evidence

import (
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/report"
)

// Ending is how a run ended, beyond what publish's report holds.
type Ending struct {
	AgentJob string        // its result, if that is not success
	Refused  []report.Rule // by audit, on the word of the agent's job
	GaveUp   bool          // the agent reported that it did not finish
	Failed   bool          // publish could not finish
	RunURL   string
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
	if e.RunURL != "" {
		p.block("%s has the details.", link("The run", e.RunURL))
	}
	return strings.TrimSpace(p.String())
}

func statusHeadline(r report.Report, e Ending) string {
	const nothing = ", so nothing was published."
	switch {
	case len(e.Refused) > 0:
		return "the agent's work was refused by " + rules(e.Refused) + nothing
	case e.AgentJob == "cancelled":
		return "the agent's job was cancelled or ran out of time" + nothing
	case e.AgentJob != "":
		return "the agent's job failed" + nothing
	case e.Failed:
		return "publishing failed before it was complete. Rerunning the job is safe, and finishes it."
	case e.GaveUp:
		return "the agent gave up before it finished."
	case r.Refused():
		return "the agent's work was refused by " + rules(r.RefusingRules()) + nothing
	case r.Operation == "held":
		return "the change was held back, so as not to overwrite or alter someone's work."
	case len(r.Writes) == 0 && len(r.Files) > 0:
		return "the agent's change was not published again."
	case len(r.Writes) == 0:
		return "the agent finished, with nothing to publish."
	}
	return "done."
}

func rules(names []report.Rule) string {
	if len(names) == 1 {
		return "the rule " + codes(names)
	}
	return "the rules " + codes(names)
}
