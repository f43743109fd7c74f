// Package request reads what an event asks of a run: who asked, and where the
// work goes. Every phase takes both from the event and the forge, never from the agent.
package request

import (
	"context"
	"fmt"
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
	hasWriteAccess func() (bool, error)
}

// NewRequester starts to ask the forge about an event's sender, so that the
// answer arrives with the policy that says whether it matters.
func NewRequester(ctx context.Context, c *forge.Client, asked runner.Request) Requester {
	r := Requester{asked, sync.OnceValues(func() (bool, error) { return c.HasWriteAccess(ctx, asked.Sender) })}
	if asked.Public && asked.Sender != "" {
		go r.hasWriteAccess() //nolint:errcheck // Check gets the same answer
	}
	return r
}

// Check refuses a requester who may not ask. Such a run gets no write at all.
func (r Requester) Check(p *policy.Policy) ([]report.Finding, error) {
	refuse := func(hint, format string, args ...any) ([]report.Finding, error) {
		return []report.Finding{report.Errorf(report.Requester, hint, format, args...)}, nil
	}
	switch {
	case marker.In(r.Post.Body) && r.Post.Author == r.Sender:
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
