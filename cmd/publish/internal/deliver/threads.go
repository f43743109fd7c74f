package deliver

import (
	"context"
	"slices"
	"strconv"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/marker"
	"github.com/airlock/airlock/internal/proposal"
)

const kindReply = "reply"

// threadOf returns the thread of this pull request that holds a comment, or nil.
func (r *reviewer) threadOf(commentID int64) *forge.Thread {
	for _, thread := range r.threads {
		if slices.ContainsFunc(thread.Comments, func(c forge.ThreadComment) bool { return c.ID == commentID }) {
			return thread
		}
	}
	return nil
}

// repliesMarked returns Airlock's replies with the same words to the same comment.
func (r *reviewer) repliesMarked(m marker.Marker) (replies []forge.Post) {
	for _, thread := range r.threads {
		for _, c := range thread.Comments {
			if c.Marker.Kind == m.Kind && c.Marker.Key == m.Key && c.Marker.Text == m.Text && r.wrote(r.self, c.Post, c.Marker) {
				replies = append(replies, c.Post)
			}
		}
	}
	return replies
}

func (r *reviewer) putReply(ctx context.Context, reply proposal.Reply) error {
	m := r.mark(kindReply, reply.Body)
	m.Key = strconv.FormatInt(reply.CommentID, 10)
	if posted := r.repliesMarked(m); len(posted) > 0 {
		r.recordPost(kindReply, exists, r.Subject, posted[0])
		return nil
	}
	thread := r.threadOf(reply.CommentID)
	if thread == nil {
		r.warn("give the agent the IDs of this pull request's review comments, as audit prepare does",
			"the reply to comment %d is left out, as no review thread of #%d has that comment", reply.CommentID, r.Subject)
		return nil
	}
	create := func() (forge.Post, error) {
		if err := r.discardUnfinished(ctx); err != nil {
			return forge.Post{}, err
		}
		return r.forge.Reply(ctx, r.Subject, thread, m.Under(reply.Body, r.byline()))
	}
	post, err := once(ctx, r.delivery, create, r.look, func() []forge.Post { return r.repliesMarked(m) })
	if err == nil {
		r.recordPost(kindReply, created, r.Subject, post)
	}
	return err
}

// resolutions returns a write for each open thread that the agent asks to resolve, and may.
func (r *reviewer) resolutions(ctx context.Context) (writes []looseWrite) {
	isUnread := func(c forge.ThreadComment) bool {
		return !r.EventTime.IsZero() && c.Created.After(r.EventTime) && !r.wrote(r.self, c.Post, c.Marker)
	}
	for _, wanted := range distinct(proposal.Of[proposal.Resolve](r.Plan)) {
		leave := func(hint, because string) {
			r.warn(hint, "the thread %s was not resolved, as %s", wanted.ThreadID, because)
		}
		at := slices.IndexFunc(r.threads, func(t *forge.Thread) bool { return t.ID == wanted.ThreadID })
		if at < 0 {
			leave("give the agent the IDs of this pull request's threads, as audit prepare does", "the pull request has none with that ID")
			continue
		}
		thread := r.threads[at]
		w := postWrite("resolution", created, r.Subject, thread.Comments[0].Post)
		w.Name = thread.ID
		switch {
		case !thread.BegunUnder(r.Policy.Path) || !thread.Comments[0].Author.Is(r.self):
			leave("have the agent reply there instead", "Airlock did not begin it under this policy")
		case thread.Resolved:
			w.Action = exists
			r.record(w)
		case slices.ContainsFunc(thread.Comments, isUnread):
			leave("", "someone has written there since this run's event")
		case !r.forge.Features().ResolvesThreads:
			leave("resolve it by hand", "this forge's API cannot do that")
		default:
			writes = append(writes, looseWrite{w, func() error { return r.forge.Resolve(ctx, thread) }})
		}
	}
	return writes
}
