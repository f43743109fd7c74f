package workflowlint

import (
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/content/actions"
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
func (l *linter) checkInjection() {
	t := taints{linter: l, known: map[*actions.Node]bool{}}
	for _, j := range l.workflow.Jobs {
		t.agentSteps = map[string]bool{}
		for _, s := range j.Steps {
			t.step = s
			const inScript, scriptHint = "a script, where it can run as code", "pass it through env, and read the variable in quotes"
			t.check(s.Get("run"), inScript, scriptHint)
			if s.Action.Repository() == "github-script" {
				t.check(s.Input("script"), inScript, scriptHint)
			}
			if len(s.Agents) > 0 {
				t.check(s.Get("with"), "the agent's arguments, where it counts as your own word",
					"give an input the type number, boolean or choice; let prepare hand an issue or comment to the agent as data")
				t.agentSteps[strings.ToLower(s.Get("id").Text())] = true
			}
		}
	}
}

// taints decides which references may hold text that the workflow's author did not write.
type taints struct {
	*linter
	step       *actions.Step
	known      map[*actions.Node]bool
	agentSteps map[string]bool // so far in this job, by id
}

func (t taints) check(n *actions.Node, place, hint string) {
	for _, r := range n.References() {
		if t.tainted(r) {
			t.refuse(injection, r.Line, hint, "%s is unchecked text, and is pasted into %s", actions.Short(r.String()), place)
		}
	}
}

func (t taints) tainted(r actions.Reference) bool {
	if r.Tested {
		return false
	}
	switch name := r.Part(1); r.Part(0) {
	case "inputs":
		return !t.everyInput(name, hasCheckedType)
	case "github":
		return name == "*" || name == "head_ref" || name == "event" && t.eventTainted(r)
	case "env":
		return slices.ContainsFunc([]*actions.Node{t.step.Get("env"), t.step.Job.Get("env"), t.workflow.Get("env")}, func(env *actions.Node) bool {
			return t.holdsTaint(env.Get(name)) || name == "*" && t.holdsTaint(env)
		})
	case "matrix":
		return t.holdsTaint(t.step.Job.Get("strategy", "matrix"))
	case "steps":
		isAgent := t.agentSteps[name] || name == "*" && len(t.agentSteps) > 0
		return isAgent && r.Part(2) != "outcome" && r.Part(2) != "conclusion"
	case "needs": // an agent can forge every output of its job
		return r.Part(2) != "result" && (name == "*" || t.agentJobs[name] || t.holdsTaint(t.workflow.Get("jobs", name, "outputs", r.Part(3))))
	}
	return false
}

func (t taints) eventTainted(r actions.Reference) bool {
	switch r.Part(2) {
	case "inputs":
		return !t.everyInput(r.Part(3), hasCheckedType)
	case "client_payload", "*":
		return true
	}
	whole := r.String()
	return !slices.Contains(harmlessMembers, r.Path[len(r.Path)-1]) &&
		!slices.ContainsFunc(harmlessEndings, func(ending string) bool { return strings.HasSuffix(whole, ending) })
}

// hasCheckedType reports whether the forge holds an input's value to its type.
func hasCheckedType(input *actions.Node) bool {
	return slices.ContainsFunc([]string{"boolean", "number", "choice", "environment"}, input.Get("type").Is)
}

func (t taints) holdsTaint(n *actions.Node) bool {
	if _, seen := t.known[n]; !seen && n != nil {
		t.known[n] = false // a variable may name itself
		t.known[n] = slices.ContainsFunc(n.References(), t.tainted)
	}
	return t.known[n]
}
