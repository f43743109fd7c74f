package forge

import (
	"context"
	"slices"
)

// pushGuards are the rules that keep ordinary pushes off a branch.
var pushGuards = []string{"update", "pull_request", "required_status_checks", "required_deployments", "merge_queue"}

// RulesGuardPushes reports whether a ruleset keeps ordinary pushes off a branch,
// even if this token may bypass it. Only GitHub has rulesets.
func (c *Client) RulesGuardPushes(ctx context.Context, branch string) (bool, error) {
	type rule struct { // go-github fails on the types that it does not know
		Type string `json:"type"`
	}
	rules, err := list[rule](ctx, c, c.path("/rules/branches/%s", branch), nil)
	return slices.ContainsFunc(rules, func(r rule) bool { return slices.Contains(pushGuards, r.Type) }), err
}
