package deliver

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/proposal"
	"github.com/airlock/airlock/internal/report"
)

const kindReply = "reply"

func (r *reviewer) putReplies(ctx context.Context) error {
	for _, reply := range distinct(proposal.Of[proposal.Reply](r.Plan)) {
		if err := r.putReply(ctx, reply); err != nil {
			return err
		}
	}
	return nil
}

// findComment returns the first comment of the pull request's threads that fits, and its thread, or nil.
func (r *reviewer) findComment(fits func(forge.ThreadComment) bool) (forge.Post, *forge.Thread) {
	for _, thread := range r.threads {
		if at := slices.IndexFunc(thread.Comments, fits); at >= 0 {
			return thread.Comments[at].Post, thread
		}
	}
	return forge.Post{}, nil
}

func (r *reviewer) putReply(ctx context.Context, reply proposal.Reply) error {
	m := r.mark(kindReply, reply.Body)
	m.Key = strconv.FormatInt(reply.CommentID, 10)
	isThisReply := func(c forge.ThreadComment) bool {
		return c.Marker.Kind == m.Kind && c.Marker.Key == m.Key && c.Marker.Text == m.Text && r.wrote(r.self, c.Post, c.Marker)
	}
	post, thread := r.findComment(isThisReply)
	if thread != nil {
		r.recordPost(kindReply, exists, r.Subject, post)
		return nil
	}
	_, thread = r.findComment(func(c forge.ThreadComment) bool { return c.ID == reply.CommentID })
	if thread == nil {
		r.warn("give the agent the IDs of this pull request's review comments, as audit prepare does",
			"the reply to comment %d is left out, as no review thread of #%d has that comment", reply.CommentID, r.Subject)
		return nil
	}
	write := func() (err error) {
		if err := r.discardUnfinished(ctx); err != nil {
			return err
		}
		post, err = r.forge.Reply(ctx, r.Subject, thread, m.Under(reply.Body, r.byline()))
		return err
	}
	landed := func() (bool, error) {
		err := r.look(ctx)
		var found *forge.Thread
		post, found = r.findComment(isThisReply)
		return found != nil, err
	}
	if err := unlessDry(r.forge.Once(ctx, write, landed)); err != nil {
		return err
	}
	r.recordPost(kindReply, created, r.Subject, post)
	return nil
}

// resolvable returns the open threads that the agent asks to resolve, and may.
func (r *reviewer) resolvable() (open []*forge.Thread) {
	for _, wanted := range distinct(proposal.Of[proposal.Resolve](r.Plan)) {
		at := slices.IndexFunc(r.threads, func(t *forge.Thread) bool { return t.ID == wanted.ThreadID })
		if at < 0 {
			r.warn("give the agent the IDs of this pull request's threads, as audit prepare does",
				"the thread %.100q was not resolved, as #%d has none with that ID", wanted.ThreadID, r.Subject)
			continue
		}
		switch thread := r.threads[at]; {
		case !thread.BegunUnder(r.Policy.Path) || !thread.Comments[0].Author.Is(r.self):
			r.warn("have the agent reply there instead", "the thread %s was not resolved, as Airlock did not begin it under this policy", thread.ID)
		case thread.Resolved:
			r.recordResolution(exists, thread)
		case !r.forge.CanResolve():
			r.warn("resolve it by hand", "the thread %s was not resolved, as this forge's API cannot do that", thread.ID)
		default:
			open = append(open, thread)
		}
	}
	return open
}

func (r *reviewer) resolveThreads(ctx context.Context) error {
	open := r.resolvable()
	failures := writeAtOnce(open, func(thread *forge.Thread) error { return r.forge.Resolve(ctx, thread) })
	for i, thread := range open {
		if failures[i] == nil {
			r.recordResolution(created, thread)
		}
	}
	return cmp.Or(failures...)
}

func (r *reviewer) recordResolution(action string, thread *forge.Thread) {
	first := thread.Comments[0]
	r.record(report.Write{Kind: "resolution", Action: action, Number: r.Subject, ID: first.ID, Name: thread.ID, URL: first.URL})
}
