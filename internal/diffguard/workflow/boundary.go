package workflow

import (
	"path"
	"slices"
	"strings"
)

func (w *workflow) checkTriggers(f *findings) {
	for _, event := range w.triggers() {
		if strings.EqualFold(event.key, "pull_request_target") {
			f.refuse(PullRequestTarget, event.line, "pull_request_target lets anyone's pull request start a run that has secrets", "use pull_request")
		}
	}
}

func (w *workflow) checkPins(f *findings) {
	for _, s := range w.steps() {
		switch uses := s.get("uses"); {
		case !s.action.pinned():
			f.refuse(Unpinned, uses.line, brief(uses.text())+" is not pinned, so its owner can change what runs", "name a full commit SHA after the @, or an image's sha256 digest")
		case s.action.ref != "" && strings.Trim(s.action.ref, "0") == "":
			f.note(Unpinned, uses.line, brief(s.action.name)+" is pinned to a placeholder, so the workflow cannot run yet", "replace the zeros with a commit SHA")
		}
	}
}

// checkCleanRunner holds the jobs that publish or verify to having nothing of an agent's on the machine.
func (j *job) checkCleanRunner(f *findings) {
	var verb string
	switch {
	case j.has(publishing):
		verb = "publishes"
	case j.has(verifying):
		verb = "verifies"
	default:
		return
	}
	for _, s := range j.steps {
		for _, a := range s.agents {
			f.refuse(AgentPublishes, a.line, a.name+" runs in job "+brief(j.key)+", which "+verb, "run the agent and audit in a read-only job of their own")
		}
		if fix := s.cacheFix(); fix != "" {
			f.refuse(PublishCache, s.get("uses").line, brief(s.action.name)+" restores a cache, which an agent's job can write, in job "+brief(j.key)+", which "+verb, fix)
		}
	}
}

// steeringInputs say what publish and verify trust, and where publish writes.
var steeringInputs = []string{
	"policy", "base", "target", "branch-suffix", "pull", "issue", "verify", "verified", "environment", "airlock-repository", "airlock-ref",
}

// checkSteering keeps those from the outputs of a job that ran an agent or its code, which can forge them all.
func (w *workflow) checkSteering(f *findings) {
	forgeable, verifies := map[string]bool{}, map[string]bool{}
	for _, j := range w.jobs {
		name := strings.ToLower(j.key)
		forgeable[name], verifies[name] = j.hostsAgent() || j.has(verifying), j.has(verifying)
	}
	for _, s := range w.steps() {
		if !slices.ContainsFunc(s.phases, func(p phase) bool { return p.kind != auditing }) {
			continue
		}
		for _, name := range steeringInputs {
			for _, r := range s.input(name).references() {
				// The digest that verify was given does come from the agent's job.
				isDigest := name == "verified" && !r.tested && !verifies[r.part(1)]
				if r.part(0) == "needs" && forgeable[r.part(1)] && r.part(2) != "result" && !isDigest {
					f.refuse(SteeredPublish, r.line, "the input "+name+" comes from "+brief(r.String())+", which the agent can forge",
						"take it from the event, or from a job in which neither an agent nor its code runs")
				}
			}
		}
	}
}

// cachesByDefault lists actions with the input that stops them.
var cachesByDefault = []struct{ repository, input, off string }{
	{"setup-go", "cache", "false"},
	{"setup-node", "package-manager-cache", "false"},
	{"setup-uv", "enable-cache", "false"},
	{"setup-bun", "no-cache", "true"},
	{"mise-action", "cache", "false"},
	{"setup-rust-toolchain", "cache", "false"},
	{"setup-gradle", "cache-disabled", "true"},
}

// cacheFix says how to stop a step from restoring a cache, or is "" if it restores none.
func (s *step) cacheFix() string {
	repository, last := s.action.repository(), path.Base(s.action.name)
	if strings.Contains(repository, "cache") && last != "save" && !s.input("lookup-only").is("true") {
		return "remove the step"
	}
	for _, name := range []string{"cache", "bundler-cache", "enable-cache"} {
		if n := s.input(name); n.text() != "" && !n.is("false") {
			return "turn its " + name + " input off"
		}
	}
	for _, known := range cachesByDefault {
		if last == known.repository && !s.input(known.input).is(known.off) {
			return "add with: {" + known.input + ": " + known.off + "}"
		}
	}
	return ""
}

func (j *job) checkAudited(f *findings) {
	for _, s := range slices.Backward(j.steps) {
		auditAt := s.lastAudit()
		for _, a := range s.agents {
			// A called workflow may hold its own audit.
			if !s.callsWorkflow() && auditAt < a.offset() {
				f.refuse(MissingAudit, a.line, "no audit follows "+a.name+" in job "+brief(j.key), "add Airlock's audit step after the agent, and publish from another job")
			}
		}
		if auditAt >= 0 {
			return // it follows every earlier step
		}
	}
}

// lastAudit returns the offset of the step's last audit, or -1 if it runs none.
func (s *step) lastAudit() int {
	offset := -1
	for _, p := range s.phases {
		if p.kind == auditing && !s.get("if").is("false") {
			offset = max(offset, p.offset)
		}
	}
	return offset
}

func (a *agent) checkCaps(f *findings) {
	s := a.step
	if !s.callsWorkflow() && s.get("timeout-minutes").text() == "" && s.job.get("timeout-minutes").text() == "" {
		f.refuse(NoTimeout, a.line, a.name+" has no timeout, so it can run for six hours", "add timeout-minutes to the step or the job")
	}
	fix := a.commandCap
	if a.isAction() {
		fix = a.actionCap
	}
	if fix == "" || len(a.with(unreadable)) > 0 {
		return
	}
	capped := slices.ContainsFunc(a.with(budget), func(s setting) bool {
		return s.name != "timeout_minutes" && len(s.values) == 1 && (number(s.values[0].text) > 0 || strings.Contains(s.values[0].text, "$"))
	})
	if !capped {
		f.refuse(NoBudget, a.line, a.name+" has no cap on its turns or its spending", fix)
	}
}
