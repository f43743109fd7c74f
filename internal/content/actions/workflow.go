// Package actions reads a workflow of GitHub, Gitea or Forgejo Actions: its jobs
// and steps, which of them are Airlock's, which run an agent, and with what
// settings. It judges nothing. Start at [Parse].
package actions

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/airlock/airlock/internal/content/document"
	"github.com/airlock/airlock/internal/content/shell"
)

// Workflow is one file. The zero value has no jobs and no triggers.
type Workflow struct {
	*Node
	Jobs  []*Job
	Steps []*Step // of all jobs
	meter *meter
}

// Job is one job of a workflow.
type Job struct {
	*Node
	Workflow *Workflow
	Steps    []*Step // a job that calls a reusable workflow is its own one step
	Agents   []*Agent

	prepares map[string]*Step // by ID, the steps that prepare before any agent runs
}

// Step is one step of a job.
type Step struct {
	*Node
	Job    *Job
	Action Action // the zero value for a script
	Phases []Phase
	Agents []*Agent

	commands []shell.Command
}

// Parse reads all of a workflow but its agents, for which see [Workflow.FindAgents].
func Parse(data []byte, budget *document.Budget) (*Workflow, *Error) {
	m := &meter{Meter: budget.Start()}
	root, failure := readYAML(data, budget, m)
	if failure != nil {
		return nil, failure
	}
	jobs := root.Get("jobs")
	if !jobs.IsMapping() || len(jobs.children) == 0 {
		return nil, &Error{cmp.Or(jobs, root).Line, "the file has no jobs, so it is not a workflow", "give a file with on and jobs"}
	}
	w := &Workflow{Node: root, meter: m}
	for _, n := range jobs.children {
		j := &Job{Node: n, Workflow: w, prepares: map[string]*Step{}}
		if failure := j.read(); failure != nil {
			return nil, failure
		}
		w.Jobs = append(w.Jobs, j)
		w.Steps = append(w.Steps, j.Steps...)
	}
	return w, nil
}

func (j *Job) read() *Error {
	const maxScopes = 64
	steps := j.Get("steps")
	if !j.IsMapping() || steps != nil && steps.Kind != document.List {
		return &Error{j.Line, "job " + Short(j.Key) + " is not a mapping with a list of steps", "write the job out"}
	}
	if granted := j.Permissions(); len(granted.Children()) > maxScopes {
		return &Error{granted.Line, "permissions lists more scopes than any forge has", "list only those that the job needs"}
	}
	if j.Get("uses") != nil {
		return j.addSteps(append([]*Node{j.Node}, steps.Children()...))
	}
	return j.addSteps(steps.Children())
}

func (j *Job) addSteps(nodes []*Node) *Error {
	for _, n := range nodes {
		if failure := j.addSteps(n.Get("parallel").Children()); failure != nil {
			return failure
		}
		if !n.IsMapping() || n.Get("uses").Children() != nil || n.Get("run").Children() != nil || n.Get("with").Text() != "" {
			return &Error{n.Line, "the step is not a mapping of uses, with or run", "write the step out"}
		}
		s := &Step{Node: n, Job: j, Action: parseAction(n.Get("uses").Text())}
		if failure := s.readScript(); failure != nil {
			return failure
		}
		s.findPhases()
		j.Steps = append(j.Steps, s)
	}
	return nil
}

// ShellReader reads scripts that hold expressions, and charges them to the workflow.
func (w *Workflow) ShellReader() shell.Reader { return shell.Reader{Mask: Mask, Spend: w.meter.spend} }

func (s *Step) readScript() *Error {
	run, w := s.Get("run"), s.Job.Workflow
	if run == nil {
		return nil
	}
	if slices.Contains([]string{"pwsh", "powershell", "cmd"}, s.Shell()) {
		s.commands = w.ShellReader().CommandsByLine(run.Value)
		return nil
	}
	commands, err := w.ShellReader().Commands(run.Value)
	switch {
	case w.meter.exhausted:
		return tooLarge(run.Line)
	case err != nil:
		return &Error{run.Line, err.Error(), "move it to a file, or flatten it"}
	}
	s.commands = commands
	return nil
}

// Triggers returns each event with its filters, however on is written.
func (w *Workflow) Triggers() []*Node {
	on := w.Get("on")
	if on.IsMapping() {
		return on.children
	}
	events := &Node{}
	for _, n := range on.tree() {
		if n.Text() != "" && events.Get(n.Text()) == nil {
			events.add(&Node{Key: n.Text(), Line: n.Line})
		}
	}
	return events.children
}

// InputEvents are the triggers that declare inputs.
var InputEvents = []string{"workflow_dispatch", "workflow_call"}

// CallsWorkflow reports whether the step stands for a job that calls a reusable workflow.
func (s *Step) CallsWorkflow() bool { return s.Node == s.Job.Node }

// Input returns one of the step's with.
func (s *Step) Input(name string) *Node { return s.Get("with", name) }

// Variable returns the value that the workflow gives an environment variable in this step.
func (s *Step) Variable(name string) *Node {
	return cmp.Or(s.Get("env", name), s.Job.Get("env", name), s.Job.Workflow.Get("env", name))
}

// Resolve returns the value of a text that is one variable, and any other text as it is.
func (s *Step) Resolve(text string) string {
	value := s.Variable(VariableIn(text)).Text()
	if !s.Job.Workflow.meter.spend(len(value)) {
		return text
	}
	return cmp.Or(value, text)
}

// Shell returns the program that reads the step's script, or "" if that depends on the runner.
func (s *Step) Shell() string {
	named := cmp.Or(s.Get("shell"), s.Job.Get("defaults", "run", "shell"), s.Job.Workflow.Get("defaults", "run", "shell")).Text()
	switch runner := strings.ToLower(Short(s.Job.Get("runs-on").Text())); {
	case named != "":
		program, _, _ := strings.Cut(Short(named), " ")
		return shell.ProgramName(program)
	case strings.HasPrefix(runner, "windows"):
		return "pwsh"
	case strings.HasPrefix(runner, "ubuntu"), strings.HasPrefix(runner, "macos"):
		return "bash"
	}
	return ""
}

// Short returns the workflow's own text for a message: on one line, and cut short.
func Short(text string) string {
	const most = 100
	short := fmt.Sprintf("%.*s", most, text)
	if len(short) < len(text) {
		short += "…"
	}
	return strings.Join(strings.Fields(short), " ")
}

// Number reads a plain decimal number, and gives -1 for anything else.
func Number(text string) float64 {
	value, err := strconv.ParseFloat(text, 64)
	mayBeOctal := len(text) > 1 && text[0] == '0' && text[1] != '.' // to YAML and some argument parsers
	if err != nil || mayBeOctal || strings.Trim(text, "0123456789.") != "" {
		return -1
	}
	return value
}
