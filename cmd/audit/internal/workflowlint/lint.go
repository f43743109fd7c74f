// Package workflowlint is audit workflow: it says whether a workflow keeps its
// agent inside the boundary. rules.go names the rules.
package workflowlint

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/content/actions"
	"github.com/airlock/airlock/internal/diffguard/workflow"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

// File is a workflow to judge.
type File struct {
	Name string // in findings
	Path string // in the repository, as an exception gives it
	Data []byte
	// FindPolicy returns the policy at a path that the workflow names, or nil if there is none.
	FindPolicy func(path string) (*policy.Policy, error)
}

// Result is what [Lint] found in one file.
type Result struct {
	Findings []report.Finding
	Agents   int // the agent steps that were judged
}

type linter struct {
	workflow.Findings
	workflow *actions.Workflow
	policies map[*actions.Job]*policy.Policy // nil where none is known
	// agentJobs has, by lower-case name, the jobs that run an agent. One that is
	// not seen, as in a script file, is known by the audit of its work.
	agentJobs map[string]bool
	anyPushes bool // some job's token can
}

func (l *linter) refuse(rule report.Rule, line int, hint, format string, args ...any) {
	l.Add(rule, report.Error, line, hint, format, args...)
}

// Lint judges a workflow that runs an agent or handles its work. Other
// workflows have no findings. An error comes only from FindPolicy.
func Lint(file File) (Result, error) {
	l := &linter{Findings: workflow.Findings{File: file.Name}, policies: map[*actions.Job]*policy.Policy{}, agentJobs: map[string]bool{}}
	var policies []*policy.Policy
	var failure *actions.Error
	l.workflow, failure = actions.Parse(file.Data, nil)
	if failure == nil {
		var err error
		if policies, err = l.findPolicies(file); err != nil {
			return Result{}, err
		}
		failure = l.workflow.FindAgents(l.namedAgents)
	}
	if failure != nil {
		l.refuse(invalidWorkflow, failure.Line, failure.Hint, "%s", failure.Message)
		return Result{Findings: l.Sorted()}, nil
	}
	var result Result
	for _, j := range l.workflow.Jobs {
		result.Agents += len(j.Agents)
		l.agentJobs[strings.ToLower(j.Key)] = len(j.Agents) > 0 || has(j, actions.Audit)
		l.anyPushes = l.anyPushes || actions.AccessIn(j.Permissions(), "contents") == actions.WriteAccess
	}
	if l.workflow.ServesAgent() {
		l.checkWorkflow()
	}
	result.Findings = applyExceptions(l.Sorted(), file.Path, policies)
	return result, nil
}

// findPolicies gives each job the policy that it names, or else the workflow's first.
func (l *linter) findPolicies(file File) ([]*policy.Policy, error) {
	var all []*policy.Policy
	byPath := map[string]*policy.Policy{}
	fallback := cmp.Or(policyNamedIn(l.workflow.Steps), policy.DefaultPath)
	for _, j := range l.workflow.Jobs {
		name := cmp.Or(policyNamedIn(j.Steps), fallback)
		p, known := byPath[name]
		if !known {
			var err error
			if p, err = file.FindPolicy(name); err != nil {
				return nil, err
			}
		}
		byPath[name], l.policies[j] = p, p
		if p != nil && !slices.Contains(all, p) {
			all = append(all, p)
		}
	}
	return all, nil
}

// policyNamedIn returns the path of the policy of the first phase among the steps, or "".
func policyNamedIn(steps []*actions.Step) string {
	for _, s := range steps {
		if len(s.Phases) > 0 {
			return path.Clean(cmp.Or(s.Phases[0].Policy, policy.DefaultPath))
		}
	}
	return ""
}

func (l *linter) namedAgents(j *actions.Job) []string {
	if p := l.policies[j]; p != nil {
		return p.Agents
	}
	return nil
}

func has(j *actions.Job, kind actions.PhaseKind) bool {
	return slices.ContainsFunc(j.Steps, func(s *actions.Step) bool { return s.Has(kind) })
}

func (l *linter) checkWorkflow() {
	l.checkSecretSharing()
	l.checkTriggers()
	l.checkPins()
	l.checkInjection()
	l.checkSteering()
	for _, j := range l.workflow.Jobs {
		l.checkCleanRunner(j)
		if l.agentJobs[strings.ToLower(j.Key)] {
			l.checkAgentJob(j)
		}
	}
}

func (l *linter) checkAgentJob(j *actions.Job) {
	l.checkPermissions(j)
	l.checkSecrets(j)
	l.checkCheckouts(j)
	l.checkSavedCaches(j)
	l.checkUploads(j)
	l.checkAudited(j)
	l.checkServer(j)
	allowed := allowedIn(j, l.policies[j])
	for _, a := range j.Agents {
		l.checkTools(a, allowed)
		l.checkRisks(a)
		l.checkClaudeAction(a)
		l.checkCaps(a)
	}
}
