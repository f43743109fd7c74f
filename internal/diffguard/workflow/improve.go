package workflow

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

// A comparison holds a self-improvement to the kinds of edit that are allowed.
// It first judges the values that may change, and then requires all the rest to be the same.
type comparison struct {
	*findings
	judged     map[*node]bool  // in either version
	validators map[string]bool // their commands
}

func compare(f *findings, old, changed *workflow, p *policy.Policy) {
	c := comparison{findings: f, judged: map[*node]bool{}, validators: validatorCommands(p)}
	for _, event := range []string{"workflow_dispatch", "workflow_call"} {
		for _, input := range old.get("on", event, "inputs").all() {
			c.inputDefault(input, changed.get("on", event, "inputs", input.key))
		}
	}
	jobs := map[string]*job{}
	for _, j := range changed.jobs {
		jobs[j.key] = j
	}
	for _, was := range old.jobs {
		if now := jobs[was.key]; now != nil && len(now.steps) == len(was.steps) {
			c.timeout(was.node, now.node)
			for i, s := range was.steps {
				c.timeout(s.node, now.steps[i].node)
				c.agents(s, now.steps[i])
			}
		}
	}
	c.same(old.node, changed.node, "")
	if len(f.list) == 0 {
		c.noNewFindings(old, changed)
	}
}

// noNewFindings catches an edit of an allowed kind that still breaks a lint rule.
func (c comparison) noNewFindings(old, changed *workflow) {
	had := map[string]bool{}
	for _, finding := range old.lint(c.file) {
		had[finding.Message] = true
	}
	for _, finding := range changed.lint(c.file) {
		if finding.Severity == report.Error && !had[finding.Message] {
			c.forbid(finding.Line, finding.Message)
		}
	}
}

// judge marks values that a rule of their own covers, so that same passes over them.
func (c comparison) judge(nodes ...*node) {
	for _, n := range nodes {
		c.judged[n] = true
	}
}

func sameScalar(was, now *node) bool {
	return was.kind == now.kind && was.tag == now.tag && (was.value == now.value || was.tag == "!!null")
}

func (c comparison) inputDefault(wasInput, nowInput *node) {
	was, now := wasInput.get("default"), nowInput.get("default")
	if was == nil || now == nil || now.kind != yaml.ScalarNode || sameScalar(was, now) {
		return
	}
	what := "the default of input " + brief(wasInput.key)
	switch {
	case wasInput.get("type").is("choice"):
		c.judge(was, now)
		if !slices.ContainsFunc(wasInput.get("options").all(), func(option *node) bool { return option.value == now.value }) {
			c.forbid(now.line, what+" is not one of its choices")
		}
	case number(was.value) >= 0:
		c.judge(was, now)
		c.number(what, was.value, now.value, now.line)
	}
}

// longestJob is the forge's own timeout, in minutes, where a workflow sets none.
const longestJob = 360

func (c comparison) timeout(wasHolder, nowHolder *node) {
	switch was, now := wasHolder.get("timeout-minutes"), nowHolder.get("timeout-minutes"); {
	case now == nil:
	case was == nil && number(now.value) >= 1 && number(now.value) <= longestJob:
		c.judge(now)
	case was != nil && !sameScalar(was, now):
		c.judge(was, now)
		c.number("timeout-minutes", was.value, now.value, now.line)
	}
}

// number lets a number at most double. Zero is out, since to many programs it
// means no limit, and so is a fraction of a whole number, which they round to zero.
func (c comparison) number(what, was, now string, line int) {
	isWhole := !strings.Contains(what, "usd") && !strings.Contains(was, ".")
	switch from, to := number(was), number(now); {
	case from < 0, to <= 0, to < 1 && isWhole:
		c.forbid(line, what+" may only change from one plain number to another above zero")
	case to > 2*from:
		c.forbid(line, fmt.Sprintf("%s goes from %s to %s, and may at most double", what, brief(was), brief(now)))
	}
}

// same refuses every difference that has not been judged. Place is a path like jobs.build.steps[2].
func (c comparison) same(was, now *node, place string) {
	switch {
	case !sameScalar(was, now):
		c.forbid(now.line, place+" is changed, which is not a self-improvement")
	case was.kind == yaml.SequenceNode && len(was.children) != len(now.children):
		c.forbid(now.line, fmt.Sprintf("%s goes from %d to %d entries, which is not a self-improvement", place, len(was.children), len(now.children)))
	case was.kind == yaml.SequenceNode:
		for i, item := range was.children {
			c.same(item, now.children[i], fmt.Sprintf("%s[%d]", place, i))
		}
	default:
		c.sameKeys(was, now, place)
	}
}

func (c comparison) sameKeys(was, now *node, place string) {
	below := func(n *node) string { return strings.TrimPrefix(place+"."+brief(n.key), ".") }
	for _, child := range was.children {
		switch kept := now.get(child.key); {
		case kept != nil && kept.key != child.key:
			c.forbid(kept.line, below(child)+" is respelled, which is not a self-improvement")
		case c.judged[child]:
		case kept == nil:
			c.forbid(now.line, below(child)+" is removed, which is not a self-improvement")
		default:
			c.same(child, kept, below(child))
		}
	}
	for _, child := range now.children {
		if was.get(child.key) == nil && !c.judged[child] {
			c.forbid(child.line, below(child)+" is added, which is not a self-improvement")
		}
	}
}
