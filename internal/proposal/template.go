package proposal

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/airlock/airlock/internal/policy"
)

// A template stops after this much output, which is more than any text may
// keep, or fails after this many steps.
const (
	maxRendered = 1 << 20
	maxSteps    = 1_000_000
)

// templates are the policy's. Each is nil if it gives none.
type templates struct{ title, body, commitMessage, comment *textTemplate }

func parseTemplates(p *policy.Policy) (templates, error) {
	var failures []error
	parse := func(key string, source policy.Template) *textTemplate {
		t, err := parseTemplate(key, source)
		if t != nil && p.Result.Schema != nil {
			err = t.checkFields(p.Result.Schema)
		}
		failures = append(failures, err)
		return t
	}
	parsed := templates{
		title:         parse("pull-request.title", p.PullRequest.Title),
		body:          parse("pull-request.body", p.PullRequest.Body),
		commitMessage: parse("pull-request.commit-message", p.PullRequest.CommitMessage),
	}
	if p.Comment != nil {
		parsed.comment = parse("comment.body", p.Comment.Body)
	}
	if err := errors.Join(failures...); err != nil {
		return templates{}, fmt.Errorf("%w: %s: %w", policy.ErrInvalid, p.Path, err)
	}
	return parsed, nil
}

// textTemplate is a Go template in which a missing value prints nothing.
type textTemplate struct {
	parsed *template.Template
	out    *output // of the rendering under way
}

// page is a rendered template.
type page struct {
	text   string
	ending string // the template's fixed last words, which a cut must spare
	hasGap bool   // it printed a value that was missing or empty
}

func parseTemplate(key string, source policy.Template) (*textTemplate, error) {
	if source == "" {
		return nil, nil
	}
	t := &textTemplate{}
	parsed, err := template.New(key).Funcs(helpers()).Funcs(template.FuncMap{printer: t.print}).Parse(string(source))
	if err != nil {
		return nil, fmt.Errorf("%w; correct the Go template, whose helpers are list, table, link, cell, code, fence, join and default", err)
	}
	for _, definition := range parsed.Templates() {
		instrument(definition.Root)
	}
	t.parsed = parsed
	return t, nil
}

// printer is the function that every printed value passes through.
const printer = "_print"

func (t *textTemplate) print(value any) string {
	text := show(value)
	t.out.hasGap = t.out.hasGap || text == ""
	return text
}

// instrument sends each printed value through the printer, and makes each list
// of nodes write, so that a loop with no output still counts its steps.
func instrument(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		var branch parse.BranchNode
		switch n := node.(type) {
		case *parse.ActionNode:
			if len(n.Pipe.Decl) == 0 {
				n.Pipe.Cmds = append(n.Pipe.Cmds, &parse.CommandNode{NodeType: parse.NodeCommand, Args: []parse.Node{parse.NewIdentifier(printer)}})
			}
		case *parse.IfNode:
			branch = n.BranchNode
		case *parse.RangeNode:
			branch = n.BranchNode
		case *parse.WithNode:
			branch = n.BranchNode
		}
		instrument(branch.List)
		instrument(branch.ElseList)
	}
	list.Nodes = append([]parse.Node{&parse.TextNode{NodeType: parse.NodeText}}, list.Nodes...)
}

// renderOnce renders a template around one field. Where the agent has already
// written what the template puts before or after it, that is not doubled.
func (t *textTemplate) renderOnce(data map[string]any, field string) (page, error) {
	const slot = "\uE000" // a character for private use
	text, _ := data[field].(string)
	data[field] = slot
	frame, _ := t.render(data) // the second rendering reports any error
	if before, after, found := strings.Cut(frame.text, slot); found {
		if len(text) > len(before) && strings.EqualFold(text[:len(before)], before) {
			text = text[len(before):]
		}
		text = cmp.Or(strings.TrimSuffix(text, after), text)
	}
	data[field] = text
	return t.render(data)
}

func (t *textTemplate) render(data map[string]any) (page, error) {
	t.out = &output{}
	if err := t.parsed.Execute(t.out, data); err != nil && !errors.Is(err, errFull) {
		return page{}, fmt.Errorf("does not fit %s: %.300s", t.parsed.Name(), strings.TrimPrefix(err.Error(), "template: "))
	}
	return page{t.out.text.String(), t.ending(), t.out.hasGap}, nil
}

func (t *textTemplate) ending() string {
	nodes := t.parsed.Root.Nodes
	if last, isText := nodes[len(nodes)-1].(*parse.TextNode); isText {
		return string(last.Text)
	}
	return ""
}

var errFull = errors.New("the output is full")

// output is a writer that bounds a template's work.
type output struct {
	text   strings.Builder
	steps  int
	hasGap bool
}

func (o *output) Write(data []byte) (int, error) {
	if o.steps++; o.steps > maxSteps {
		return 0, fmt.Errorf("the template takes more than %d steps", maxSteps)
	}
	n, _ := o.text.Write(data[:min(len(data), maxRendered-o.text.Len())])
	if n < len(data) {
		return n, errFull
	}
	return n, nil
}
