package workflow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/policy"
)

// An agent is one run of a model with tools: an action, or a command in a script.
type agent struct {
	*vendor
	step     *step
	call     call // empty for an action
	line     int
	settings []setting
}

// findAgents gives each step the agents that it runs.
func (w *workflow) findAgents(policyOf func(*job) *policy.Policy) *flaw {
	for _, j := range w.jobs {
		j.policy = policyOf(j)
		known := vendors()
		if j.policy != nil && len(j.policy.Agents) > 0 {
			known = append(known, namedVendor(j.policy.Agents))
		}
		for _, s := range j.steps {
			s.findAgents(known)
			if w.left < 0 {
				return tooLarge(s.line)
			}
		}
	}
	return nil
}

func (s *step) findAgents(known []*vendor) {
	if at := slices.IndexFunc(known, func(v *vendor) bool { return v.makes(s.action) }); at >= 0 {
		a := &agent{vendor: known[at], step: s, line: s.get("uses").line}
		a.readInputs()
		s.agents = append(s.agents, a)
	}
	for _, whole := range s.calls {
		for _, v := range known {
			c, ok := whole.from(func(program string) bool { return slices.Contains(v.programs, program) })
			if !ok || !v.startsModel(c.words) {
				continue
			}
			a := &agent{vendor: v, step: s, call: c, line: s.get("run").lineAt(c.words[0].offset)}
			a.readArguments(c.words[1:], s.get("run"))
			s.agents = append(s.agents, a)
			break
		}
	}
}

func (v *vendor) makes(a action) bool {
	return a.name != "" && slices.ContainsFunc(v.actions, func(name string) bool {
		return !a.local && a.repository() == name || a.name == name || strings.HasPrefix(a.name, name+"/")
	})
}

// startsModel tells a run of the model from the program's other uses, such as claude --version.
func (v *vendor) startsModel(words []word) bool {
	has := func(texts ...string) bool {
		return slices.ContainsFunc(words[1:], func(w word) bool { return slices.Contains(texts, w.text) })
	}
	switch program := programName(words[0].text); {
	case len(words) == 2 && has("--version", "-v", "-V", "--help", "-h"), len(words) > 1 && slices.Contains(v.chores, words[1].text):
		return false
	case program == "agent": // Cursor's, or anyone's
		return has("-p", "--print")
	case program == "copilot": // GitHub's, or AWS's, which always has a subcommand
		return len(words) == 1 || strings.ContainsAny(words[1].raw[:1], `-$"`)
	}
	return true
}

func (a *agent) isAction() bool { return len(a.call.words) == 0 }

// offset returns where the agent's command starts in its step's script, and 0 for an action.
func (a *agent) offset() int {
	if a.isAction() {
		return 0
	}
	return a.call.words[0].offset
}

// with returns the agent's settings of one role.
func (a *agent) with(r role) []setting {
	var found []setting
	for _, s := range a.settings {
		if s.role == r {
			found = append(found, s)
		}
	}
	return found
}

// modelKeys returns the inputs and variables through which the job's agents get their model's key.
func (j *job) modelKeys() []*node {
	var keys []*node
	collect := func(vendors map[*vendor]bool, holders ...*node) {
		for _, holder := range holders {
			for _, n := range holder.all() {
				for v := range vendors {
					if v.takesKey(n.key) {
						keys = append(keys, n)
					}
				}
			}
		}
	}
	inJob := map[*vendor]bool{}
	for _, s := range j.steps {
		inStep := map[*vendor]bool{}
		for _, a := range s.agents {
			inStep[a.vendor], inJob[a.vendor] = true, true
		}
		collect(inStep, s.get("with"), s.get("env"), s.get("secrets"))
	}
	collect(inJob, j.get("env"))
	return keys
}

func (v *vendor) takesKey(name string) bool {
	name = plainName(name)
	return slices.Contains(v.keys, name) || v.named && (strings.HasSuffix(name, "api_key") || strings.HasSuffix(name, "apikey"))
}

// plainName spells an input or variable one way, since actions have had both api-key and api_key.
func plainName(name string) string { return strings.ReplaceAll(strings.ToLower(name), "-", "_") }

// variableIn returns the variable that a text is, as in $NAME or ${{ env.NAME }}, or "".
func variableIn(text string) string {
	if name, ok := strings.CutPrefix(soleReference(text), "env."); ok {
		return name
	}
	name, ok := strings.CutPrefix(text, "$")
	if strings.HasPrefix(name, "{") && strings.HasSuffix(name, "}") {
		name = name[1 : len(name)-1]
	}
	if !ok || strings.ContainsFunc(name, func(c rune) bool { return c == '-' || !isNameChar(c) }) {
		return ""
	}
	return name
}

// resolve returns the value of a text that is one variable, and any other text as it is.
func (s *step) resolve(text string) string {
	value := s.variable(variableIn(text)).text()
	if !s.job.workflow.left.spend(len(value)) {
		return text
	}
	return cmp.Or(value, text)
}
