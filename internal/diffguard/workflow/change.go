package workflow

import (
	"strings"

	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

const leaveIt = "undo this edit, and report the change that you wanted as unresolved, for a person to make"

// CheckChange is the workflow rule: it judges an agent's change to a workflow
// file. A nil before or after is an absent file, and text is what the agent
// wrote about its work. A workflow that runs an agent or handles its work may
// only be improved in the narrow ways of compare; any other may not gain power.
func CheckChange(p *policy.Policy, file string, before, after []byte, text string) (refusals []report.Finding, selfImproved bool) {
	old, problem := read(before, p)
	if problem != nil {
		problem = &flaw{0, "the base's version cannot be read, so no change to it can be judged: " + problem.message, leaveIt}
		return []report.Finding{problem.finding(report.Workflow, file)}, false
	}
	changed, problem := read(after, p)
	if problem != nil {
		return []report.Finding{problem.finding(report.Workflow, file)}, false
	}

	f := &findings{file: file}
	listed := p.SelfImprovement.Matches(file)
	switch {
	case !old.servesAgent():
		checkGains(f, old, changed)
	case after == nil:
		f.forbid(0, "a workflow that runs an agent or handles its work may not be deleted")
	case !listed:
		f.forbid(0, "the workflow runs an agent or handles its work, and the policy's self-improvement does not name it")
	default:
		compare(f, old, changed, p)
	}
	if listed && !Names(text, file) {
		f.refuse(report.Workflow, 0, "the agent changed its own workflow, and its text does not name the file", "name "+file+" in the pull request's text, and say what changed and why")
	}
	return f.sorted(), listed && len(f.list) == 0
}

func (f *findings) forbid(line int, message string) {
	f.refuse(report.Workflow, line, message, leaveIt)
}

// read gives an absent file as a workflow that does nothing.
func read(data []byte, p *policy.Policy) (*workflow, *flaw) {
	if data == nil {
		return &workflow{}, nil
	}
	w, problem := parse(data)
	if problem != nil {
		return nil, problem
	}
	return w, w.findAgents(func(*job) *policy.Policy { return p })
}

// Names reports whether a text, plain or Markdown, holds a path as a whole.
func Names(text, file string) bool {
	_, rest, found := strings.Cut(strings.ReplaceAll(text, `\`, ""), file)
	for ; found && file != ""; _, rest, found = strings.Cut(rest, file) {
		// A full stop or Markdown's emphasis may follow it, but not more of a name.
		if next := strings.TrimLeft(rest[:min(len(rest), 3)], "._"); next == "" || !isNameChar(next[0]) {
			return true
		}
	}
	return false
}
