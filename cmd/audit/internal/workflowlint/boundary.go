package workflowlint

import (
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/content/actions"
	"github.com/airlock/airlock/internal/report"
)

func (l *linter) checkTriggers() {
	for _, event := range l.workflow.Triggers() {
		if strings.EqualFold(event.Key, "pull_request_target") {
			l.refuse(pullRequestTarget, event.Line, "use pull_request", "pull_request_target lets anyone's pull request start a run that has secrets")
		}
	}
}

func (l *linter) checkPins() {
	for _, s := range l.workflow.Steps {
		switch uses := s.Get("uses"); {
		case !s.Action.Pinned():
			l.refuse(unpinned, uses.Line, "name a full commit SHA after the @, or an image's sha256 digest",
				"%s is not pinned, so its owner can change what runs", actions.Short(uses.Text()))
		case s.Action.Ref != "" && strings.Trim(s.Action.Ref, "0") == "":
			l.Add(unpinned, report.Notice, uses.Line, "replace the zeros with a commit SHA",
				"%s is pinned to a placeholder, so the workflow cannot run yet", actions.Short(s.Action.Name))
		}
	}
}

// checkCleanRunner holds the jobs that publish or verify to having nothing of an agent's on the machine.
func (l *linter) checkCleanRunner(j *actions.Job) {
	job := "job " + actions.Short(j.Key)
	switch {
	case has(j, actions.Publish):
		job += ", which publishes"
	case has(j, actions.Verify):
		job += ", which verifies"
	default:
		return
	}
	for _, a := range j.Agents {
		l.refuse(agentPublishes, a.Line, "run the agent and audit in a read-only job of their own", "%s runs in %s", a.Name, job)
	}
	for _, s := range j.Steps {
		if use := cacheUseOf(s); use.restores {
			l.refuse(publishCache, s.Get("uses").Line, use.fix, "%s restores a cache, which an agent's job can write, in %s", actions.Short(s.Action.Name), job)
		}
	}
}

// steeringInputs say what publish and verify trust, and where publish writes.
// Not among them are agent-job and refused, which only choose among the fixed texts of a status.
var steeringInputs = []string{
	"policy", "repository", "base", "target", "branch-suffix", "pull", "issue", "verify", "verified", "environment", "airlock-repository", "airlock-ref",
}

// checkSteering keeps those from the outputs of a job that ran an agent or its code, which can forge them all.
func (l *linter) checkSteering() {
	verifies := map[string]bool{}
	for _, j := range l.workflow.Jobs {
		verifies[strings.ToLower(j.Key)] = has(j, actions.Verify)
	}
	for _, s := range l.workflow.Steps {
		if !s.Has(actions.Publish) && !s.Has(actions.Verify) {
			continue
		}
		for _, name := range steeringInputs {
			for _, r := range s.Input(name).References() {
				job := r.Part(1)
				forgeable := r.Part(0) == "needs" && (l.agentJobs[job] || verifies[job]) && r.Part(2) != "result"
				// The digest that verify was given does come from the agent's job.
				isDigest := name == "verified" && !r.Tested && !verifies[job]
				if forgeable && !isDigest {
					l.refuse(steeredPublish, r.Line, "take it from the event, or from a job in which neither an agent nor its code runs",
						"the input %s comes from %s, which the agent can forge", name, actions.Short(r.String()))
				}
			}
		}
	}
}

func (l *linter) checkAudited(j *actions.Job) {
	for _, s := range slices.Backward(j.Steps) {
		auditAt := -1 // the offset of the step's last audit
		for _, p := range s.Phases {
			if p.Kind == actions.Audit && !s.Get("if").Is("false") {
				auditAt = max(auditAt, p.Offset)
			}
		}
		for _, a := range s.Agents {
			followed := auditAt >= 0 && (a.IsAction() || auditAt >= a.Command.Words[0].Offset)
			// A called workflow may hold its own audit.
			if !followed && !s.CallsWorkflow() {
				l.refuse(missingAudit, a.Line, "add Airlock's audit step after the agent, and publish from another job",
					"no audit follows %s in job %s", a.Name, actions.Short(j.Key))
			}
		}
		if auditAt >= 0 {
			return // it follows every earlier step
		}
	}
}
