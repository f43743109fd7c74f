package actions

import (
	"iter"
	"slices"
	"strings"
)

const expressionOpen, expressionClose = "${{", "}}"

// HasExpression reports whether a text holds a ${{.
func HasExpression(text string) bool { return strings.Contains(text, expressionOpen) }

// Expressions yields each ${{ }} of a text, with its offset. One that is never
// closed runs to the end.
func Expressions(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for end := 0; ; {
			skipped := strings.Index(text[end:], expressionOpen)
			if skipped < 0 {
				return
			}
			start, quoted := end+skipped, false
			for end = start; end < len(text) && (quoted || !strings.HasPrefix(text[end:], expressionClose)); end++ {
				quoted = quoted != (text[end] == '\'')
			}
			end = min(end+len(expressionClose), len(text))
			if !yield(start, text[start:end]) {
				return
			}
		}
	}
}

// Mask overwrites each expression with digits, which both a shell and JSON read
// as one plain value. Offsets stay as they were.
func Mask(text string) string {
	if !HasExpression(text) {
		return text
	}
	masked := []byte(text)
	for at, expression := range Expressions(text) {
		copy(masked[at:], strings.Repeat("1", len(expression)))
	}
	return string(masked)
}

// soleExpression returns the tokens of a text that is one expression and nothing else.
func soleExpression(text string) []string {
	for _, expression := range Expressions(text) {
		if expression == text {
			return tokens(expression)
		}
	}
	return nil
}

// foldLiteral reads ${{ 'text' }} as text, as the runner does before it looks at a key or value.
func foldLiteral(text string) string {
	if found := soleExpression(text); len(found) == 1 && isString(found[0]) && !HasExpression(found[0]) {
		return strings.ReplaceAll(found[0][1:len(found[0])-1], "''", "'")
	}
	return text
}

func isString(token string) bool {
	return len(token) > 1 && token[0] == '\'' && token[len(token)-1] == '\''
}

// IsNameChar reports whether a character can be in the name of a context or its member.
func IsNameChar[C byte | rune](c C) bool {
	return c == '_' || c == '-' || c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}

// tokens splits an expression into names, strings and operators.
func tokens(expression string) []string {
	var found []string
	rest := strings.TrimSuffix(strings.TrimPrefix(expression, expressionOpen), expressionClose)
	for rest = strings.TrimSpace(rest); rest != ""; {
		size := 1
		switch {
		case rest[0] == '\'':
			for quoted := true; size < len(rest) && (quoted || rest[size] == '\''); size++ {
				quoted = quoted != (rest[size] == '\'')
			}
		case IsNameChar(rest[0]):
			for size < len(rest) && IsNameChar(rest[size]) {
				size++
			}
		case len(rest) > 1 && slices.Contains([]string{"==", "!=", "<=", ">=", "&&", "||"}, rest[:2]):
			size = 2
		}
		found = append(found, rest[:size])
		rest = strings.TrimSpace(rest[size:])
	}
	return found
}

// A Reference is a use of a context, such as github.event.issue.title.
type Reference struct {
	Path   []string // in lower case; "*" stands for a filter or a computed index
	Line   int
	Tested bool // only compared or searched, so its text is not in the result
}

func (r Reference) String() string { return strings.Join(r.Path, ".") }

// Part returns one name of the path. Past its end everything is meant, so that is "*".
func (r Reference) Part(i int) string {
	if i < len(r.Path) {
		return r.Path[i]
	}
	return "*"
}

// References returns those in the node and below it.
func (n *Node) References() []Reference {
	var found []Reference
	for _, each := range n.tree() {
		found = append(found, each.OwnReferences()...)
	}
	return found
}

// OwnReferences returns those in the node's key and value.
func (n *Node) OwnReferences() []Reference {
	var found []Reference
	for _, text := range []string{n.Key, n.Value} {
		for at, expression := range Expressions(text) {
			found = append(found, referencesIn(tokens(expression), n.LineAt(at))...)
		}
	}
	return found
}

var (
	contexts    = []string{"github", "gitea", "forge", "forgejo", "secrets", "inputs", "env", "vars", "steps", "needs", "matrix", "runner"}
	comparisons = []string{"==", "!=", "<", ">", "<=", ">="}
	searches    = []string{"contains", "startswith", "endswith", "hashfiles"}
)

func referencesIn(tokens []string, line int) []Reference {
	token := func(i int) string {
		if i < 0 || i >= len(tokens) {
			return ""
		}
		return strings.ToLower(tokens[i])
	}
	var found []Reference
	searching := []bool{false} // for each open bracket, whether it is within a search
	for i := range tokens {
		switch name, before := token(i), token(i-1); {
		case name == "(":
			searching = append(searching, searching[len(searching)-1] || slices.Contains(searches, before))
		case name == ")" && len(searching) > 1:
			searching = searching[:len(searching)-1]
		case before != "." && slices.Contains(contexts, name):
			path, end := readPath(token, i)
			after := token(end)
			tested := searching[len(searching)-1] || before == "!" || after == "&&" ||
				slices.Contains(comparisons, before) || slices.Contains(comparisons, after)
			found = append(found, Reference{path, line, tested})
		}
	}
	return found
}

// readPath reads a.b and a['b'] alike, and returns the index of the token after them.
func readPath(token func(int) string, i int) (path []string, end int) {
	path = []string{token(i)}
	if slices.Contains([]string{"gitea", "forge", "forgejo"}, path[0]) {
		path[0] = "github"
	}
	for end = i + 1; ; {
		switch index := token(end + 1); {
		case token(end) == ".":
			path, end = append(path, index), end+2
		case token(end) != "[":
			return path, end
		case token(end+2) == "]" && isString(index):
			path, end = append(path, index[1:len(index)-1]), end+3
		case token(end+2) == "]":
			path, end = append(path, "*"), end+3
		default:
			return append(path, "*"), end
		}
	}
}

// SoleReference returns the path of a text that is one reference and nothing else.
func SoleReference(text string) string {
	found := soleExpression(text)
	if all := referencesIn(found, 0); len(all) == 1 && !slices.ContainsFunc(found, isOperator) {
		return all[0].String()
	}
	return ""
}

func isOperator(token string) bool { return strings.ContainsAny(token[:1], "(!=<>&|") }

// What [Reference.Secret] gives for the job's own token, and for secrets as a whole.
const (
	RunToken    = "GITHUB_TOKEN"
	EverySecret = "*"
)

// Secret returns the name of the secret that is referred to, or "".
func (r Reference) Secret() string {
	switch {
	case r.Path[0] == "secrets" && r.Part(1) != "gitea_token":
		return strings.ToUpper(r.Part(1))
	case r.Path[0] == "secrets", r.String() == "github.token":
		return RunToken
	}
	return ""
}

// VariableIn returns the variable that a text is, as in $NAME or ${{ env.NAME }}, or "".
func VariableIn(text string) string {
	if name, ok := strings.CutPrefix(SoleReference(text), "env."); ok {
		return name
	}
	name, ok := strings.CutPrefix(text, "$")
	if strings.HasPrefix(name, "{") && strings.HasSuffix(name, "}") {
		name = name[1 : len(name)-1]
	}
	if !ok || strings.ContainsFunc(name, func(c rune) bool { return c == '-' || !IsNameChar(c) }) {
		return ""
	}
	return name
}
