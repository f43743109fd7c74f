package workflow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

// FindPolicy returns the policy for a path that a workflow names, or nil if there is none.
type FindPolicy func(path string) (*policy.Policy, error)

// Result is what [Lint] found in one file.
type Result struct {
	Findings []report.Finding // by line
	Agents   int              // the agent steps that were judged
}

// Lint judges a workflow that runs an agent or publishes its work. Other
// workflows have no findings. An error comes only from find.
func Lint(file string, data []byte, find FindPolicy) (Result, error) {
	var failure error
	policies := map[string]*policy.Policy{}
	w, problem := parse(data)
	if problem == nil {
		fallback := cmp.Or(policyNamedIn(w.steps()), policy.DefaultPath)
		problem = w.findAgents(func(j *job) *policy.Policy {
			name := cmp.Or(policyNamedIn(j.steps), fallback)
			if _, known := policies[name]; !known && failure == nil {
				policies[name], failure = find(name)
			}
			return policies[name]
		})
	}
	if problem != nil {
		return Result{Findings: []report.Finding{problem.finding(InvalidWorkflow, file)}}, failure
	}
	result := Result{Findings: w.lint(file)}
	for _, s := range w.steps() {
		result.Agents += len(s.agents)
	}
	return result, failure
}

func (f *flaw) finding(rule report.Rule, file string) report.Finding {
	return report.Finding{Rule: rule, Severity: report.Error, Path: file, Line: f.line, Message: f.message, Hint: f.hint}
}

// findings collects what is said about one file.
type findings struct {
	file string
	list []report.Finding
}

func (f *findings) refuse(rule report.Rule, line int, message, hint string) {
	f.list = append(f.list, (&flaw{line, message, hint}).finding(rule, f.file))
}

func (f *findings) note(rule report.Rule, line int, message, hint string) {
	f.refuse(rule, line, message, hint)
	f.list[len(f.list)-1].Severity = report.Notice
}

// sorted also drops repeats, which aliases make.
func (f *findings) sorted() []report.Finding {
	slices.SortFunc(f.list, func(a, b report.Finding) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(f.list)
}

// brief quotes the workflow's own text in a message, on one line and cut short.
func brief(text string) string {
	const most = 100
	short := fmt.Sprintf("%.*s", most, text)
	if len(short) < len(text) {
		short += "…"
	}
	return strings.Join(strings.Fields(short), " ")
}

func (w *workflow) lint(file string) []report.Finding {
	if !w.servesAgent() {
		return nil
	}
	f := &findings{file: file}
	w.checkSecretSharing(f)
	w.checkTriggers(f)
	w.checkPins(f)
	w.checkInjection(f)
	w.checkSteering(f)
	w.checkDebugLogs(f)
	for _, j := range w.jobs {
		j.checkCleanRunner(f)
		if !j.hostsAgent() {
			continue
		}
		j.checkPermissions(f)
		// The key of an agent that is not seen cannot be told from other secrets.
		if j.runsAgent() {
			j.checkSecrets(f)
		}
		j.checkAudited(f)
		j.checkTools(f)
		for _, s := range j.steps {
			s.checkCheckout(f)
			s.checkUpload(f)
			for _, a := range s.agents {
				a.checkToken(f)
				a.checkRisks(f)
				a.checkCaps(f)
			}
		}
	}
	return f.sorted()
}
