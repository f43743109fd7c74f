package proposal

import (
	"cmp"
	"math"
	"strings"

	"github.com/airlock/airlock/internal/policy"
)

// verb is a type of proposal, under one policy.
type verb struct {
	name    string
	section string // the policy's section for it, if it needs one
	max     int    // 0 without that section
	plan    func(request, *Plan)
}

// vocabulary is all that an agent can ask for. Nothing in it merges, approves, deletes or closes.
func vocabulary(p *policy.Policy) []verb {
	var comments, issues, reviews, pushes int
	if p.Comment != nil {
		comments = int(p.Comment.Max)
	}
	if p.Issue != nil {
		issues = int(p.Issue.Max)
	}
	if p.Review != nil {
		reviews = int(p.Review.Max)
	}
	if p.FollowUp != nil {
		pushes = 1
	}
	return []verb{
		{createPullRequest, "", 1, request.pullRequest},
		{pushToBranch, "follow-up", pushes, request.push},
		{addComment, "comment", comments, request.comment},
		{createIssue, "issue", issues, request.issue},
		{reviewComment, "review", reviews, request.review},
		{noop, "", math.MaxInt, request.note},
		{missingTool, "", math.MaxInt, request.note},
		{missingData, "", math.MaxInt, request.note},
		{reportIncomplete, "", math.MaxInt, request.note},
	}
}

func (h *checker) planRequests(plan *Plan, requests []request, hasChange bool) {
	verbs := map[string]verb{}
	var permitted []string
	for _, v := range vocabulary(h.policy) {
		verbs[v.name] = v
		if v.max > 0 {
			permitted = append(permitted, v.name)
		}
	}
	counts := map[string]int{}
	for _, r := range requests {
		counts[r.kind]++
		needsChange := r.kind == createPullRequest || r.kind == pushToBranch
		switch v, known := verbs[r.kind]; {
		case !known:
			r.fail("this policy allows "+strings.Join(permitted, ", "), "%s is not a type of proposal", h.quoted(r.kind))
		case v.max == 0:
			r.fail("add `"+v.section+": {max: 1}` to the policy, or tell the agent not to", "the policy does not allow %s", r.kind)
		case counts[r.kind] > v.max && needsChange:
			r.fail("have the agent describe all its changes in one", "a run makes one commit, so it takes one %s", r.kind)
		case counts[r.kind] > v.max:
			r.fail("raise "+v.section+".max, or tell the agent the limit", "this is %s number %d, and the policy allows %d", r.kind, counts[r.kind], v.max)
		default:
			v.plan(r, plan)
			r.ignoreRest()
			if needsChange && !hasChange {
				h.notice(h.proposalsSource(), r.line, "if the agent meant to edit files, see its log", "%s has no effect, since no file changed", r.kind)
			}
		}
	}
}

// pullRequest takes only the labels: [Gather] has weighed the title and the body against the flags.
func (r request) pullRequest(plan *Plan) {
	r.text("title")
	r.text("body")
	settings := r.policy.PullRequest
	plan.Labels = r.labels("pull-request", settings.Labels, settings.AllowedLabels)
}

func (r request) push(plan *Plan) {
	r.require("message")
	message := strings.ReplaceAll(strings.TrimSpace(r.text("message")), "\r\n", "\n")
	plan.CommitMessage, _, _ = strings.Cut(message, "\n\n")
}

func (r request) comment(plan *Plan) {
	r.require("body")
	plan.Comments = append(plan.Comments, r.body())
}

func (r request) body() string { return clean(r.text("body"), r.options(maxPost)) }

func (r request) issue(plan *Plan) {
	r.require("title", "body")
	settings := r.policy.Issue
	title := strings.TrimPrefix(strings.TrimSpace(r.text("title")), settings.TitlePrefix)
	plan.Issues = append(plan.Issues, Issue{
		Title:  r.cleanLine(settings.TitlePrefix + title),
		Body:   r.body(),
		Labels: r.labels("issue", settings.Labels, settings.AllowedLabels),
	})
}

func (r request) review(plan *Plan) {
	const longestPath = 4096
	r.require("path", "line", "body")
	c := ReviewComment{
		Path:      strings.TrimPrefix(r.text("path"), "./"),
		Line:      r.lineNumber("line"),
		StartLine: r.lineNumber("start_line"),
		Side:      cmp.Or(strings.ToUpper(strings.TrimSpace(r.text("side"))), "RIGHT"),
		Body:      r.body(),
	}
	if len(c.Path) > longestPath {
		r.fail("give the file's path from the repository's root", "the path is longer than %d bytes", longestPath)
	}
	if c.Side != "LEFT" && c.Side != "RIGHT" {
		r.fail("write RIGHT for a line of the new file, LEFT for one of the old", "%s is not a side", r.quoted(c.Side))
	}
	if c.StartLine > c.Line && c.Line > 0 {
		r.fail("a range starts at start_line and ends at line", "start_line %d is after line %d", c.StartLine, c.Line)
	}
	if c.StartLine == c.Line {
		c.StartLine = 0
	}
	plan.Review = append(plan.Review, c)
}

// note takes whatever it is given: an agent's account of why it stopped must not fail on its form.
func (r request) note(plan *Plan) {
	plan.Finished = plan.Finished || r.kind == noop
	plan.Incomplete = plan.Incomplete || r.kind == reportIncomplete
	var parts []string
	for _, field := range []struct{ name, label string }{
		{"message", ""}, {"reason", ""}, {"tool", "Tool: "}, {"data_type", "Data: "},
		{"context", "Context: "}, {"details", "Details: "}, {"alternatives", "Alternatives: "},
	} {
		if text := strings.TrimSpace(show(r.take(field.name))); text != "" {
			parts = append(parts, field.label+text)
		}
	}
	if len(plan.Notes) < maxNotes {
		plan.Notes = append(plan.Notes, Note{r.kind, clean(strings.Join(parts, "\n\n"), r.options(maxNote))})
	} else {
		r.notice(r.proposalsSource(), r.line, "have the agent report less", "only the first %d notes are shown", maxNotes)
	}
}
