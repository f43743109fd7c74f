package workflow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/content/actions"
	"github.com/airlock/airlock/internal/content/document"
	"github.com/airlock/airlock/internal/policy"
)

// A comparison holds a self-improvement to the kinds of edit that are allowed.
// It first checks the values that may change, and then requires all the rest to be the same.
type comparison struct {
	refusals
	policy     *policy.Policy
	validators map[string]bool        // their commands
	checked    map[*actions.Node]bool // in either version
}

func (r refusals) checkImprovement(old, changed *actions.Workflow, p *policy.Policy) {
	c := comparison{r, p, ValidatorCommands(p), map[*actions.Node]bool{}}
	for _, event := range actions.InputEvents {
		for _, input := range old.Get("on", event, "inputs").Children() {
			c.inputDefault(input, changed.Get("on", event, "inputs", input.Key))
		}
	}
	jobs := map[string]*actions.Job{}
	for _, j := range changed.Jobs {
		jobs[j.Key] = j
	}
	for _, was := range old.Jobs {
		if now := jobs[was.Key]; now != nil && len(now.Steps) == len(was.Steps) {
			c.timeout(was.Node, now.Node)
			for i, s := range was.Steps {
				c.timeout(s.Node, now.Steps[i].Node)
				c.agents(s, now.Steps[i])
			}
		}
	}
	c.requireSame(old.Node, changed.Node, "")
}

// markChecked makes requireSame pass over values that a check of their own covers.
func (c comparison) markChecked(nodes ...*actions.Node) {
	for _, n := range nodes {
		c.checked[n] = true
	}
}

// forbidEdit refuses an edit that is of no allowed kind.
func (c comparison) forbidEdit(line int, what, happened string) {
	c.forbid(line, "%s %s, which is not a self-improvement", what, happened)
}

// sameValue compares two nodes but not their children.
func sameValue(was, now *actions.Node) bool {
	return was.Kind == now.Kind && (was.Value == now.Value || was.Kind == document.Null)
}

func (c comparison) inputDefault(wasInput, nowInput *actions.Node) {
	was, now := wasInput.Get("default"), nowInput.Get("default")
	if was == nil || !now.IsScalar() || sameValue(was, now) {
		return
	}
	what := "the default of input " + actions.Short(wasInput.Key)
	switch {
	case was.Is("false"): // a switch that is off, which may be the one for debug output
	case wasInput.Get("type").Is("choice"):
		c.markChecked(was, now)
		if !slices.ContainsFunc(wasInput.Get("options").Children(), func(option *actions.Node) bool { return option.Value == now.Value }) {
			c.forbid(now.Line, "%s is not one of its choices", what)
		}
	case actions.Number(was.Value) >= 0:
		c.markChecked(was, now)
		c.number(what, was.Value, now.Value, now.Line)
	}
}

// longestJob is the forge's own timeout, in minutes, where a workflow sets none.
const longestJob = 360

func (c comparison) timeout(wasHolder, nowHolder *actions.Node) {
	switch was, now := wasHolder.Get("timeout-minutes"), nowHolder.Get("timeout-minutes"); {
	case now == nil:
	case was == nil && actions.Number(now.Value) >= 1 && actions.Number(now.Value) <= longestJob:
		c.markChecked(now)
	case was != nil && !sameValue(was, now):
		c.markChecked(was, now)
		c.number("timeout-minutes", was.Value, now.Value, now.Line)
	}
}

// number lets a number at most double. Zero is out, since to many programs it
// means no limit, and so is a fraction of a whole number, which they round to zero.
func (c comparison) number(what, was, now string, line int) {
	isWhole := !strings.Contains(what, "usd") && !strings.Contains(was, ".")
	switch from, to := actions.Number(was), actions.Number(now); {
	case from < 0, to <= 0, to < 1 && isWhole:
		c.forbid(line, "%s may only change from one plain number to another above zero", what)
	case to > 2*from:
		c.forbid(line, "%s goes from %s to %s, and may at most double", what, actions.Short(was), actions.Short(now))
	}
}

// requireSame refuses every difference that has not been checked. Place is a path like jobs.build.steps[2].
func (c comparison) requireSame(was, now *actions.Node, place string) {
	before, after := was.Children(), now.Children()
	switch {
	case !sameValue(was, now):
		c.forbidEdit(now.Line, place, "is changed")
	case was.IsMapping():
		c.requireSameKeys(was, now, place)
	case len(before) != len(after):
		c.forbidEdit(now.Line, place, fmt.Sprintf("goes from %d to %d entries", len(before), len(after)))
	default:
		for i, item := range before {
			c.requireSame(item, after[i], fmt.Sprintf("%s[%d]", place, i))
		}
	}
}

func (c comparison) requireSameKeys(was, now *actions.Node, place string) {
	below := func(n *actions.Node) string { return strings.TrimPrefix(place+"."+actions.Short(n.Key), ".") }
	for _, child := range was.Children() {
		switch kept := now.Get(child.Key); {
		case kept != nil && kept.Key != child.Key:
			c.forbidEdit(kept.Line, below(child), "is respelled")
		case c.checked[child]:
		case kept == nil:
			c.forbidEdit(now.Line, below(child), "is removed")
		default:
			c.requireSame(child, kept, below(child))
		}
	}
	for _, child := range now.Children() {
		if was.Get(child.Key) == nil && !c.checked[child] {
			c.forbidEdit(child.Line, below(child), "is added")
		}
	}
}
