package workflow

import (
	"slices"
	"strings"
)

// Members of an event that hold a number, a hash, a time or one of the forge's own words.
var harmlessMembers = []string{
	"number", "id", "node_id", "sha", "head_sha", "merge_commit_sha", "commit_id", "before", "after", "action", "schedule",
	"state", "conclusion", "status", "event", "draft", "merged", "fork", "private", "author_association", "login", "type",
	"html_url", "url", "created_at", "updated_at", "run_number", "run_attempt", "additions", "deletions", "changed_files", "commits_count",
	"workflow_id", "check_suite_id",
}

// Members that are harmless in one holder alone: a repository's name is a plain word, and a label's is free text.
var harmlessEndings = []string{
	".repository.name", ".repository.full_name", ".repository.default_branch", ".repo.name", ".repo.full_name",
	".head_repository.name", ".head_repository.full_name", ".pull_request.base.ref", ".pull_request.commits",
}

// checkInjection finds text that someone else chose in a script or in an agent's arguments.
func (w *workflow) checkInjection(f *findings) {
	t := taints{workflow: w, known: map[*node]bool{}, agentJobs: map[string]bool{}}
	for _, j := range w.jobs {
		t.agentJobs[strings.ToLower(j.key)] = j.hostsAgent()
	}
	for _, j := range w.jobs {
		t.agentSteps = map[string]bool{}
		for _, s := range j.steps {
			t.step = s
			scripts := []*node{s.get("run")}
			if s.action.repository() == "github-script" {
				scripts = append(scripts, s.input("script"))
			}
			t.check(f, scripts, "a script, where it can run as code", "pass it through env, and read the variable in quotes")
			if len(s.agents) > 0 {
				t.check(f, s.get("with").all(), "the agent's arguments, where it counts as your own word",
					"give an input the type number, boolean or choice; write other text to a file through env, and name the file in the prompt")
				t.agentSteps[strings.ToLower(s.get("id").text())] = true
			}
		}
	}
}

// taints decides which references may hold text that the workflow's author did not write.
type taints struct {
	workflow   *workflow
	step       *step
	known      map[*node]bool
	agentJobs  map[string]bool
	agentSteps map[string]bool // so far in this job, by id
}

func (t taints) check(f *findings, nodes []*node, place, hint string) {
	for _, n := range nodes {
		for _, r := range n.references() {
			if t.tainted(r) {
				f.refuse(Injection, r.line, brief(r.String())+" is unchecked text, and is pasted into "+place, hint)
			}
		}
	}
}

func (t taints) tainted(r reference) bool {
	if r.tested {
		return false
	}
	switch name := r.part(1); r.path[0] {
	case "inputs":
		return !t.isChecked(name)
	case "github":
		return name == "*" || name == "head_ref" || name == "event" && t.eventTainted(r)
	case "env":
		if name == "*" {
			return slices.ContainsFunc([]*node{t.step.get("env"), t.step.job.get("env"), t.workflow.get("env")}, t.holdsTaint)
		}
		return t.holdsTaint(t.step.get("env", name)) || t.holdsTaint(t.step.job.get("env", name)) || t.holdsTaint(t.workflow.get("env", name))
	case "matrix":
		return t.holdsTaint(t.step.job.get("strategy", "matrix"))
	case "steps":
		return (t.agentSteps[name] || name == "*" && len(t.agentSteps) > 0) && r.part(2) != "outcome" && r.part(2) != "conclusion"
	case "needs": // an agent can forge every output of its job
		return r.part(2) != "result" && (name == "*" || t.agentJobs[name] || t.holdsTaint(t.workflow.get("jobs", name, "outputs", r.part(3))))
	}
	return false
}

func (t taints) eventTainted(r reference) bool {
	switch r.part(2) {
	case "inputs":
		return !t.isChecked(r.part(3))
	case "client_payload", "*":
		return true
	}
	whole := r.String()
	return !slices.Contains(harmlessMembers, r.path[len(r.path)-1]) &&
		!slices.ContainsFunc(harmlessEndings, func(ending string) bool { return strings.HasSuffix(whole, ending) })
}

// isChecked reports whether the forge holds an input to a type under every trigger that has it.
func (t taints) isChecked(input string) bool {
	checked := false
	for _, event := range []string{"workflow_dispatch", "workflow_call"} {
		if declared := t.workflow.get("on", event, "inputs", input); declared != nil {
			if checked = slices.ContainsFunc([]string{"boolean", "number", "choice", "environment"}, declared.get("type").is); !checked {
				break
			}
		}
	}
	return checked
}

func (t taints) holdsTaint(n *node) bool {
	if _, seen := t.known[n]; !seen && n != nil {
		t.known[n] = false // a variable may name itself
		t.known[n] = slices.ContainsFunc(n.references(), t.tainted)
	}
	return t.known[n]
}
