// Package request reads what an event asks of a run: who asked, and where the
// work goes. Every phase takes both from the event and the forge, never from the agent.
package request

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/airlock/airlock/internal/cli/runner"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/marker"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/report"
)

// Requester is whoever set the run off.
type Requester struct {
	runner.Request
	hasWriteAccess, isOwnPost func() (bool, error)
}

// RequesterOf starts to ask the forge about an event's sender, so that the
// answer arrives with the policy that says whether it matters.
func RequesterOf(ctx context.Context, c *forge.Client, event runner.Event) Requester {
	r := Requester{
		Request:        event.Request,
		hasWriteAccess: sync.OnceValues(func() (bool, error) { return c.HasWriteAccess(ctx, event.Request.Sender) }),
		isOwnPost:      func() (bool, error) { return isOwnPost(ctx, c, event) },
	}
	if r.Public && r.Sender != "" {
		go r.hasWriteAccess() //nolint:errcheck // Check gets the same answer
	}
	return r
}

// isOwnPost reports whether the event is about a post of Airlock's. GitHub wraps
// a reply in a review without a body, which only its comments give away.
func isOwnPost(ctx context.Context, c *forge.Client, event runner.Event) (bool, error) {
	post := event.Request.Post
	if post.Author != event.Request.Sender {
		return false, nil
	}
	if event.Name != "pull_request_review" || post.Body != "" || post.ID == 0 || event.Subject == 0 {
		return marker.In(post.Body), nil
	}
	comments, err := c.ReviewComments(ctx, event.Subject, post.ID)
	isUnmarked := func(comment forge.Post) bool { return !marker.In(comment.Body) }
	return len(comments) > 0 && !slices.ContainsFunc(comments, isUnmarked), err
}

// Check refuses a requester who may not ask. Such a run gets no write at all.
func (r Requester) Check(p *policy.Policy) ([]report.Finding, error) {
	refuse := func(hint, format string, args ...any) ([]report.Finding, error) {
		return []report.Finding{report.Errorf(report.Requester, hint, format, args...)}, nil
	}
	switch isOwn, err := r.isOwnPost(); {
	case err != nil:
		return nil, fmt.Errorf("reading the review that set this run off: %w", err)
	case isOwn:
		return refuse("ask in a comment of your own", "this run was set off by a post of Airlock's own, which is never a request")
	case !r.Public || p.TakesRequestsFrom(r.Sender):
		return nil, nil
	case r.Sender == "":
		return refuse("run with the event's own file as GITHUB_EVENT_PATH", "the event does not say who asked, and only someone with write access may")
	}
	mayWrite, err := r.hasWriteAccess()
	if err != nil {
		return nil, fmt.Errorf("asking whether %s has write access: %w", r.Sender, err)
	}
	if !mayWrite {
		return refuse("have someone with write access ask, or add the account, or anyone, to requesters in "+p.Path,
			"%s has no write access to the repository, and so may not start this agent", r.Sender)
	}
	return nil, nil
}
