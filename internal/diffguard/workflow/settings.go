package workflow

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A role is what a setting means to the rules.
type role int

const (
	other      role = iota // unknown, so it takes every value up to the next flag
	toggle                 // a flag with no value
	single                 // a flag with one value
	prompt                 // wording for the model
	allowed                // tools that it may use
	denied                 // tools that it may not use
	offered                // tools that it is shown, which grants none
	fetchable              // addresses that it may fetch
	budget                 // a cap on turns, money or time
	schema                 // the shape of its result
	arguments              // an input that holds flags
	document               // an input or flag that holds JSON settings
	unreadable             // something that may be any of these
)

// A setting is one input of an action, flag of a command, or member of its JSON
// settings. They are named like prompt, --max-turns and /tools/core.
type setting struct {
	name   string
	flag   string // as written, if it is one
	role   role
	values []word
	quoted bool  // a shell or an argument parser reads the values
	from   *node // the value that holds it
	offset int
}

func (s setting) line() int { return s.from.lineAt(s.offset) }

func (a *agent) readInputs() {
	inputs := slices.Clone(a.step.get("with").all())
	slices.SortFunc(inputs, func(x, y *node) int { return cmp.Compare(plainName(x.key), plainName(y.key)) })
	for _, n := range inputs {
		name := plainName(n.key)
		switch r := a.roles[name]; {
		case r == arguments && strings.HasPrefix(n.text(), "["):
			a.readArgumentList(n)
		case r == arguments:
			a.readArguments(splitWords(n.value), n)
		default:
			a.add(setting{name: name, role: r, values: []word{{raw: n.value, text: n.text()}}, from: n})
		}
	}
}

func (a *agent) readArgumentList(n *node) {
	var texts []string
	if err := json.Unmarshal([]byte(n.value), &texts); err != nil {
		a.add(setting{name: n.key, role: unreadable, values: []word{{raw: n.value, text: n.text()}}, from: n})
		return
	}
	words := make([]word, len(texts))
	for i, text := range texts {
		words[i] = word{raw: `"` + text + `"`, text: text}
	}
	a.readArguments(words, n)
}

func (a *agent) readArguments(words []word, from *node) {
	for len(words) > 0 {
		first := words[0]
		s := setting{name: first.text, quoted: true, from: from, offset: first.offset}
		words = words[1:]
		if isFlag(first) {
			name, value, joined := strings.Cut(first.text, "=")
			s.name, s.role = name, a.roles[name]
			s.flag, _, _ = strings.Cut(first.raw, "=")
			if joined {
				s.values = []word{{strings.TrimPrefix(first.raw, name+"="), value, first.offset}}
			}
			for ; !joined && len(words) > 0 && (s.takes(words[0]) || words[0].isComment()); words = words[1:] {
				if words[0].isComment() {
					a.add(setting{values: words[:1:1], quoted: true, from: from, offset: words[0].offset})
				} else {
					s.values = append(s.values, words[0])
				}
			}
		} else {
			s.name, s.role, s.values = "", a.roleOfOperand(first), []word{first}
		}
		a.add(s)
	}
}

func isFlag(w word) bool { return len(w.text) > 1 && w.text[0] == '-' }

// spreads reports whether a word may turn into any number of arguments.
func spreads(w word) bool {
	return strings.HasPrefix(w.raw, "$") && !strings.HasPrefix(w.raw, "$'") || strings.HasSuffix(w.raw, `[@]}"`) || w.raw == `"$@"`
}

func (s setting) takes(next word) bool {
	switch {
	case isFlag(next), s.role == toggle, len(s.values) > 0 && spreads(next):
		return false
	case s.role == other, s.role == allowed, s.role == denied, s.role == offered, s.role == fetchable:
		return true
	}
	return len(s.values) == 0
}

// roleOfOperand takes a command's sentence or quoted variable for its prompt. A lone word may be a subcommand.
func (a *agent) roleOfOperand(w word) role {
	switch {
	case spreads(w):
		return unreadable
	case !a.isAction() && !a.named && (strings.ContainsAny(w.text, " \n") || variableIn(w.text) != ""):
		return prompt
	}
	return other
}

func (a *agent) add(s setting) {
	if s.role != prompt {
		for i, value := range s.values {
			s.values[i].text = a.step.resolve(value.text)
		}
	}
	if s.role != document || len(s.values) != 1 || s.values[0].text == "" {
		a.settings = append(a.settings, s)
		return
	}
	source := s.values[0]
	members, err := a.readDocument(source.text, s)
	if err != nil {
		s.role = unreadable
	}
	// Only a document that is written in place, as an input, can be compared member by member.
	if err != nil || s.quoted || source.text != strings.TrimSpace(source.raw) {
		a.settings = append(a.settings, s)
	}
	a.settings = append(a.settings, members...)
}

// readDocument flattens JSON: a list of tools is one setting, and so is every other value.
func (a *agent) readDocument(text string, holder setting) ([]setting, error) {
	var members []setting
	masked := mask(text)
	decoder := jsontext.NewDecoder(strings.NewReader(masked))
	for inList := false; ; {
		token, err := decoder.ReadToken()
		kind := token.Kind()
		switch {
		case errors.Is(err, io.EOF):
			slices.SortStableFunc(members, func(x, y setting) int { return cmp.Compare(x.name, y.name) })
			return members, nil
		case err != nil || decoder.StackDepth() == 0 && kind != '}' || inList && kind != '"' && kind != ']':
			return nil, errors.New("not a JSON object with lists of tools")
		}
		container, length := decoder.StackIndex(decoder.StackDepth())
		isKey := kind == '"' && container == '{' && length%2 == 1
		if isKey || kind == '}' || kind == ']' {
			inList = false
			continue
		}
		value := valueOf(token, text[:decoder.InputOffset()], masked)
		value.offset += holder.offset
		if inList {
			members[len(members)-1].values = append(members[len(members)-1].values, value)
			continue
		}
		name := string(decoder.StackPointer())
		if !a.step.job.workflow.left.spend(len(name)) {
			return nil, errors.New("too large")
		}
		member := setting{name: name, role: a.roles[name], from: holder.from, offset: value.offset}
		isList := member.role == allowed || member.role == denied
		inList = isList && kind == '['
		if !inList {
			member.values = []word{value}
		}
		mayHoldSettings := kind == '0' && hasExpression(value.raw) && a.hasRoleBelow(name) // masked, an expression is a number
		if isList && !inList || mayHoldSettings {
			member.role = unreadable
		}
		members = append(members, member)
	}
}

// valueOf takes a token from the text that ends with it, in which expressions are not masked.
func valueOf(token jsontext.Token, text, masked string) word {
	value := word{raw: token.String(), text: token.String(), offset: len(text) - 1}
	switch token.Kind() {
	case '0':
		value.raw = text[len(text)-len(value.raw):]
	case '"':
		start := len(text) - 2
		for start > 0 && (masked[start] != '"' || masked[start-1] == '\\') {
			start--
		}
		value.raw = text[start:]
	}
	if hasExpression(value.raw) {
		value.text = strings.Trim(value.raw, `"`)
	}
	return value
}

func (v *vendor) hasRoleBelow(pointer string) bool {
	for name := range v.roles {
		if strings.HasPrefix(name, pointer+"/") {
			return true
		}
	}
	return false
}
