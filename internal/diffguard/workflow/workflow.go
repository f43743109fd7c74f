package workflow

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/airlock/airlock/internal/policy"
)

// IsWorkflow reports whether GitHub, Gitea or Forgejo would run a path as a workflow.
func IsWorkflow(file string) bool {
	file = strings.ToLower(file)
	forge, rest, _ := strings.Cut(file, "/")
	return slices.Contains([]string{".github", ".gitea", ".forgejo"}, forge) &&
		strings.HasPrefix(rest, "workflows/") && (path.Ext(file) == ".yml" || path.Ext(file) == ".yaml")
}

// maxScopes caps the entries of permissions.
const maxScopes = 64

type workflow struct {
	*node
	jobs []*job
	left allowance
}

type job struct {
	*node
	workflow *workflow
	steps    []*step        // a job that calls a reusable workflow is its own one step
	policy   *policy.Policy // nil when none is known
}

type step struct {
	*node
	job    *job
	action action // the zero value for a script
	calls  []call
	phases []phase
	agents []*agent
}

// parse reads a workflow as far as it can without a policy: all but its agents.
func parse(data []byte) (*workflow, *flaw) {
	w := &workflow{left: maxExpanded}
	var problem *flaw
	if w.node, problem = parseYAML(data, &w.left); problem != nil {
		return nil, problem
	}
	if jobs := w.get("jobs"); len(jobs.all()) == 0 || jobs.kind != yaml.MappingNode {
		return nil, &flaw{cmp.Or(jobs, w.node).line, "the file has no jobs, so it is not a workflow", "give a file with on and jobs"}
	}
	for _, n := range w.get("jobs").children {
		j := &job{node: n, workflow: w}
		steps := n.get("steps")
		if n.kind != yaml.MappingNode || steps != nil && steps.kind != yaml.SequenceNode {
			return nil, &flaw{n.line, "job " + n.key + " is not a mapping with a list of steps", "write the job out"}
		}
		nodes := steps.all()
		if n.get("uses") != nil {
			nodes = append([]*node{n}, nodes...)
		}
		for _, each := range nodes {
			if problem := j.addStep(each); problem != nil {
				return nil, problem
			}
		}
		if granted := j.permissions(); len(granted.all()) > maxScopes {
			return nil, &flaw{granted.line, "permissions lists more scopes than any forge has", "list only those that the job needs"}
		}
		w.jobs = append(w.jobs, j)
	}
	return w, nil
}

func (j *job) addStep(n *node) *flaw {
	// Steps can run in a parallel group.
	for _, member := range n.get("parallel").all() {
		if problem := j.addStep(member); problem != nil {
			return problem
		}
	}
	uses, run, with := n.get("uses"), n.get("run"), n.get("with")
	if n.kind != yaml.MappingNode || len(uses.all())+len(run.all()) > 0 || with.text() != "" {
		return &flaw{n.line, "the step is not a mapping of uses, with or run", "write the step out"}
	}
	s := &step{node: n, job: j, action: parseAction(uses.text())}
	switch shell := s.shell(); {
	case run == nil:
	case slices.Contains([]string{"pwsh", "powershell", "cmd"}, shell):
		s.calls = callsByLine(run.value)
	default:
		var err error
		s.calls, err = callsIn(run.value, &j.workflow.left, 0)
		if j.workflow.left < 0 {
			return tooLarge(run.line)
		}
		if err != nil {
			return &flaw{run.line, err.Error(), "move it to a file, or flatten it"}
		}
	}
	s.phases = s.findPhases()
	j.steps = append(j.steps, s)
	return nil
}

func (j *job) runsAgent() bool {
	return slices.ContainsFunc(j.steps, func(s *step) bool { return len(s.agents) > 0 })
}

func (w *workflow) steps() []*step {
	var steps []*step
	for _, j := range w.jobs {
		steps = append(steps, j.steps...)
	}
	return steps
}

// triggers returns each event with its filters, however on is written.
func (w *workflow) triggers() []*node {
	on := w.get("on")
	if on == nil || on.kind == yaml.MappingNode {
		return on.all()
	}
	events := &node{byKey: map[string]*node{}}
	for n := range on.tree() {
		if n.text() != "" && events.get(n.text()) == nil {
			events.add(&node{key: n.text(), line: n.line})
		}
	}
	return events.children
}

// permissions returns those of the job's token, or nil where the repository's default applies.
func (j *job) permissions() *node {
	for _, n := range []*node{j.get("permissions"), j.workflow.get("permissions")} {
		if n != nil {
			return explicit(n)
		}
	}
	return nil
}

// explicit returns nil for a permissions key that is absent or has no value.
func explicit(permissions *node) *node {
	if permissions == nil || permissions.kind != yaml.MappingNode && permissions.text() == "" {
		return nil
	}
	return permissions
}

// callsWorkflow reports whether the step stands for a job that calls a reusable workflow.
func (s *step) callsWorkflow() bool { return s.node == s.job.node }

func (s *step) input(name string) *node { return s.get("with", name) }

// variable returns the value that the workflow gives an environment variable in this step.
func (s *step) variable(name string) *node {
	return cmp.Or(s.get("env", name), s.job.get("env", name), s.job.workflow.get("env", name))
}

// shell returns the program that reads the step's script, or "" if that depends on the runner.
func (s *step) shell() string {
	named := cmp.Or(s.get("shell"), s.job.get("defaults", "run", "shell"), s.job.workflow.get("defaults", "run", "shell")).text()
	switch runner := strings.ToLower(brief(s.job.get("runs-on").text())); {
	case named != "":
		program, _, _ := strings.Cut(brief(named), " ")
		return programName(program)
	case strings.HasPrefix(runner, "windows"):
		return "pwsh"
	case strings.HasPrefix(runner, "ubuntu"), strings.HasPrefix(runner, "macos"):
		return "bash"
	}
	return ""
}
