package workflow

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/airlock/airlock/internal/content/actions"
	"github.com/airlock/airlock/internal/content/document"
	"github.com/airlock/airlock/internal/content/shell"
)

// wording allows any text that brings in no more values than it did.
func (c comparison) wording(what, was string, now shell.Word, isOperand bool, line int) {
	had := map[string]int{}
	for _, expression := range actions.Expressions(was) {
		had[expression]++
	}
	for _, expression := range actions.Expressions(now.Raw) {
		had[expression]--
		if had[expression] < 0 {
			c.forbid(line, "%s gains the expression %s", what, actions.Short(expression))
		}
	}
	// With no prompt, claude-code-action takes its orders from comments.
	text := strings.TrimSpace(actions.Mask(now.Text))
	likeFlag := strings.HasPrefix(text, "-") && (isOperand || !strings.HasPrefix(text, "- "))
	likeSubcommand := isOperand && !strings.ContainsAny(text, " \n")
	if text == "" || likeFlag || likeSubcommand {
		c.forbid(line, "%s is empty, or could be read as a flag or a subcommand", what)
	}
}

// schema lets the result's shape change, but not away from the policy's copy, which later results would then fail.
func (c comparison) schema(what, text string, line int) {
	now := actions.ReadJSON(text, document.Mapping)
	if now == nil {
		c.forbid(line, "%s is not a JSON object", what)
		return
	}
	own := c.policy.Result.Schema
	if own != nil && !sameJSON(now, actions.ReadJSON(strings.TrimPrefix(string(own.Source), "\ufeff"), document.Mapping)) {
		c.forbid(line, "%s now differs from %s, which the policy holds every result to and only a person can change", what, own.Path)
	}
}

func sameJSON(a, b *document.Node) bool {
	if b == nil {
		return false
	}
	first, failure := a.Value()
	second, _ := b.Value()
	return failure == nil && reflect.DeepEqual(first, second)
}

// lazily compiles a pattern at its first use, since most runs change no workflow.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	quotedText = lazily(`^(?:'(?:[^']*[^'\\])?'|"(?:[^"$\\\x60]|\\["\\$n\x60]|\$\w+|\$\{\w+\})*")$`)
	variables  = lazily(`\\.|\$\w+|\$\{\w+\}`)
)

// isPlainText reports whether every argument parser reads a changed word as one
// piece of text, with no variable that it did not have.
func isPlainText(now, was shell.Word) bool {
	raw := actions.Mask(now.Raw)
	lastLine := raw[strings.LastIndexByte(raw, '\n')+1:]
	switch {
	case !shell.IsBare(raw) && !quotedText().MatchString(raw):
		return false
	case strings.HasPrefix(strings.TrimSpace(lastLine), "#"):
		return false // claude-code-action drops such a line, closing quote and all
	case actions.HasExpression(now.Raw) && (shell.IsBare(raw) || was.Raw == "" || now.Raw[0] != was.Raw[0]):
		return false // an expression's value may be safe only in the quotes that it had
	case raw[0] != '"':
		return true
	}
	had := map[string]bool{}
	if strings.HasPrefix(was.Raw, `"`) {
		for _, name := range variables().FindAllString(actions.Mask(was.Raw), -1) {
			had[name] = true
		}
	}
	return !slices.ContainsFunc(variables().FindAllString(raw, -1), func(name string) bool { return name[0] == '$' && !had[name] })
}
