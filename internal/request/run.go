package request

import (
	"context"

	"github.com/airlock/airlock/internal/cli/runner"
	"github.com/airlock/airlock/internal/forge"
)

// PullOfEvent returns the pull request that an event is about, whatever the policy lets the agent do there, or 0.
func PullOfEvent(ctx context.Context, c *forge.Client, event runner.Event) (int, error) {
	q := Query{Env: runner.Env{Event: event}}
	if !event.IsPull && (event.Run.Head == "" || q.ranOnDefaultBranch()) {
		return 0, nil
	}
	return q.pullNumber(ctx, c)
}
