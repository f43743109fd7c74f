package publishing

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/testforge"
)

// agentRun is one run of the workflow, whose handoff may be published any number of times.
type agentRun struct {
	id      int
	deed    string
	pull    int    // that --pull names, or 0
	change  string // the name of the one file that it adds, or ""
	text    string // the word in its title and description
	saysSo  bool   // that it found nothing
	handoff handoff
	read    view // what the agent could see

	proposals []object
	postWords []string // one for each post
	label     *labelOn
	resolves  string

	env      []string
	requests chan request
	running  bool
	hasRun   bool
}

// subject is the number of what the run posts on.
func (r *agentRun) subject() int { return max(r.pull, featurePull) }

func (m *model) takeAgents(s step) bool {
	if s.deed == reruns {
		idle := slices.DeleteFunc(slices.Clone(m.runs), func(r *agentRun) bool { return r.running })
		r, found := picked(idle[max(0, len(idle)-4):], s.pick)
		if found {
			m.attempt(r, s.incidents)
		}
		return found
	}
	r := m.newRun(s)
	if r == nil {
		return false
	}
	m.note("Run %d sets out to %s: change %q, text %q, --pull %d, on %.7s, with %v.", r.id, r.deed, r.change, r.text, r.pull, r.handoff.base, r.proposals)
	if !s.delayed {
		m.attempt(r, s.incidents)
	}
	return !s.delayed
}

func (m *model) newRun(s step) *agentRun {
	r := &agentRun{id: 100 + len(m.runs), deed: s.deed, read: m.now, handoff: handoff{base: m.now.branches["main"]}}
	switch s.deed {
	case proposes: // few changes, so that runs often agree; after a merge they are new ones
		r.change = fmt.Sprintf("Change%dx%d", m.merges, s.pick%3)
		r.text = fmt.Sprintf("%sw%d", r.change, s.wording)
	case findsNothing:
		r.saysSo = s.pick%3 != 0
	case followsUp:
		pull, found := m.pickPull(s.pick)
		if !found {
			return nil
		}
		r.pull, r.handoff.base, r.change, r.text = pull.Number, pull.HeadSHA, fmt.Sprint("More", r.id), "More"
	case onlyPosts:
		r.pull, r.handoff.base = featurePull, m.now.item(featurePull).HeadSHA
	}
	for _, kind := range s.posts {
		r.addPost(kind, s)
	}
	if r.saysSo {
		r.proposals = append(r.proposals, noop)
	}
	m.auditRun(r)
	m.connect(r)
	m.runs = append(m.runs, r)
	return r
}

// addPost draws on few words, so that runs often repeat each other.
func (r *agentRun) addPost(kind string, s step) {
	word := func(format string, args ...any) string {
		r.postWords = append(r.postWords, fmt.Sprintf(format, args...))
		return r.postWords[len(r.postWords)-1]
	}
	add := func(proposals ...object) { r.proposals = append(r.proposals, proposals...) }
	thread, hasThread := picked(r.read.threads, s.pick)
	switch {
	case kind == "comment":
		add(comment(word("Note%d", s.pick%3)))
	case kind == "issue":
		add(object{"type": "create_issue", "title": fmt.Sprint("Finding ", s.pick%2), "body": word("Issue%dw%d", s.pick%2, s.pick/2%3)})
	case r.subject() != featurePull:
	case kind == "label" && s.wording == 0:
		r.label = &labelOn{featurePull, "bug", true}
		add(addLabels("bug"))
	case kind == "label":
		r.label = &labelOn{featurePull, "bug", false}
		add(removeLabels("bug"))
	case kind == "review":
		event, _ := picked([]string{"REQUEST_CHANGES", "COMMENT"}, s.wording)
		add(verdict(event, word("Verdict%dw%d", s.pick/4%2, s.wording)), remark(reviewedFile, 1+s.pick%4, word("Remark%d", s.pick%4)))
	case kind == "reply" && hasThread:
		add(reply(thread.Comments[0].ID, word("Answer%dw%d", thread.Comments[0].ID, s.wording)))
	case kind == "resolve" && hasThread:
		r.resolves = thread.ID
		add(resolve(thread.ID))
	}
}

func (m *model) auditRun(r *agentRun) {
	checkout := gitrepo.At(m.t, m.t.TempDir())
	m.github.Bare.Git("worktree", "add", "-q", "--detach", checkout.Dir, r.handoff.base)
	r.handoff.dir = filepath.Join(m.t.TempDir(), "handoff")
	args := append(m.say(r.proposals...), "--out", r.handoff.dir)
	if r.change != "" {
		checkout.Write(files{"docs/" + r.change: "New.\n"})
		args = append(args, "--title", "Title "+r.text, "--body-file", m.file("This is "+r.text+", in full.\n\nIt has two paragraphs.\n"))
	}
	binaries.Audit(m.t, checkout.Dir, nil, args...).Want(0)
}

// connect gives a run its event, and a proxy of its own that tells its requests from those of other runs.
func (m *model) connect(r *agentRun) {
	r.requests = make(chan request)
	proxy := testforge.NewProxy(m.Env(), r.handOver)
	m.t.Cleanup(proxy.Close)
	// The forge's clock has whole seconds, and all that follows must come after the event.
	issue := object{"number": r.subject(), "updated_at": time.Now().Add(-time.Second).Format(time.RFC3339)}
	event := object{"action": "labeled", "issue": issue, "sender": object{"login": testforge.Person}}
	r.env = append(proxy.Env(), fmt.Sprint("GITHUB_RUN_ID=", r.id), "GITHUB_EVENT_NAME=issues", "GITHUB_EVENT_PATH="+m.file(m.json(event)))
}
