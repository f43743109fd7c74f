package publishing

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
)

const stepsInAHistory = 25

// history is plain data. A step that finds nothing to act on does nothing, so any step can be dropped.
type history struct {
	options
	steps []step
}

// options are the parts of the policy that differ between histories.
type options struct{ sticky, status, signed bool }

func (o options) policy() string {
	policy := allowDocs + threadsPolicy + fmt.Sprintf(`pull-request: {close-when-empty: true, labels: [agent], max-open: 5, signed: %t}
follow-up: {pulls: any, max: 20}
comment: {sticky: %t}
issue: {}
labels: {allowed: [bug], removable: [bug]}
`, o.signed, o.sticky)
	if o.status {
		policy += "status:\n"
	}
	return policy
}

// step is one thing that the agent or a person does.
type step struct {
	deed      string
	pick      int // chooses among the things that the deed could apply to
	wording   int
	posts     []string
	delayed   bool // the run is audited now, and published only by a later rerun
	incidents []incident
}

// incident is what befalls one request of publish.
type incident struct {
	atWrite bool // nth counts only writes
	nth     int
	fault   string
	// Someone else takes a step, just before the forge gets the request or just after.
	meanwhile *step
	after     bool
}

// The agent's deeds. Those of people are the keys of [peoplesDeeds].
const (
	proposes     = "propose"
	findsNothing = "find nothing"
	followsUp    = "follow up"
	onlyPosts    = "post"
	reruns       = "rerun"
)

// The faults.
const (
	isRefused     = "is refused"
	isUnavailable = "finds the forge unavailable"
	losesReply    = "loses its reply"
	landsLate     = "times out and lands late"
	diesBefore    = "is never sent, as the run dies"
	diesAfter     = "is the last, as the run dies"
)

// leaning keeps a history to a few deeds, so that its steps meet. One that is named twice is twice as likely.
type leaning struct{ agent, people, posts []string }

var leanings = []leaning{
	{
		agent:  []string{proposes, proposes, proposes, proposes, findsNothing, followsUp, onlyPosts, reruns, reruns, reruns},
		people: slices.Sorted(maps.Keys(peoplesDeeds)),
		posts:  []string{"comment", "issue", "label", "review", "reply", "resolve"},
	},
	{
		agent:  []string{proposes, proposes, proposes, proposes, findsNothing, reruns, reruns},
		people: []string{"edit description", "edit description", "edit title", "flip label"},
	},
	{
		agent:  []string{proposes, proposes, proposes, findsNothing, reruns, reruns},
		people: []string{"schedule merge", "schedule merge", "merge", "close", "close", "reopen", "reopen", "delete branch", "advance main"},
	},
	{
		agent:  []string{proposes, proposes, proposes, followsUp, followsUp, reruns, reruns},
		people: []string{"commit", "commit", "amend", "close", "close", "reopen", "schedule merge", "merge"},
	},
	{
		agent:  []string{onlyPosts, onlyPosts, reruns},
		people: []string{"edit comment", "edit comment", "edit comment", "close issue", "reopen"},
		posts:  []string{"comment", "issue"},
	},
	{
		agent:  []string{onlyPosts, onlyPosts, reruns},
		people: []string{"reply", "reply", "reply", "start thread", "flip label"},
		posts:  []string{"review", "reply", "resolve", "label"},
	},
}

type generator struct {
	*rand.Rand
	leaning
}

func randomHistory(seed uint64) history {
	g := generator{rand.New(rand.NewPCG(seed, 0)), leanings[seed%uint64(len(leanings))]}
	h := history{options: options{sticky: g.chance(70), status: g.chance(40), signed: g.chance(10)}}
	for range stepsInAHistory {
		if g.chance(25) {
			h.steps = append(h.steps, g.personsStep())
			continue
		}
		s := g.agentsStep()
		s.delayed = g.chance(15)
		for len(s.incidents) < 3 && g.chance(65) {
			s.incidents = append(s.incidents, g.incident())
		}
		h.steps = append(h.steps, s)
	}
	return h
}

func (g generator) chance(percent int) bool        { return g.IntN(100) < percent }
func (g generator) oneOf(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) personsStep() step {
	return step{deed: g.oneOf(g.people...), pick: g.IntN(60), wording: g.IntN(60)}
}

func (g generator) agentsStep() step {
	s := step{deed: g.oneOf(g.agent...), pick: g.IntN(60), wording: g.IntN(2)}
	for _, kind := range g.posts {
		if g.chance(60) {
			s.posts = append(s.posts, kind)
		}
	}
	return s
}

func (g generator) incident() incident {
	i := incident{atWrite: true, nth: 1 + g.IntN(1+g.IntN(3+len(g.posts)/2)), after: g.chance(50)}
	if g.chance(15) {
		i.atWrite, i.nth = false, 1+g.IntN(20)
	}
	if g.chance(50) {
		i.fault = g.oneOf(isRefused, isUnavailable, losesReply, losesReply, landsLate, diesBefore, diesAfter)
	}
	switch {
	case i.fault != "" && g.chance(40):
	case g.chance(25):
		i.meanwhile = new(g.agentsStep())
	default:
		i.meanwhile = new(g.personsStep())
	}
	return i
}

// picked returns one of the choices, or false if there are none.
func picked[T any](choices []T, pick int) (choice T, found bool) {
	if len(choices) == 0 {
		return choice, false
	}
	return choices[pick%len(choices)], true
}

// take reports whether the step found something to act on.
func (m *model) take(s step) bool {
	deed, isPersons := peoplesDeeds[s.deed]
	if !isPersons {
		return m.takeAgents(s)
	}
	done := deed(m, s)
	if done != "" {
		m.note("A person %s.", done)
		m.now = m.look()
	}
	return done != ""
}
