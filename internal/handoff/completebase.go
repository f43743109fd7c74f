package handoff

import (
	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/diffguard"
	"github.com/airlock/airlock/internal/policy"
)

// CompleteBase fetches the base's folders and links on the way to a policy's
// scripts. A bundle lacks them if it was made under another policy, or in format 1.
// Nothing else is fetched, so a bundle that lacks anything else is still refused.
func (h *Handoff) CompleteBase(p *policy.Policy, fetch change.Fetcher) error {
	if h.Change == nil {
		return nil
	}
	return h.Change.Base.Borrow(fetch, func() error {
		_, err := diffguard.FindScripts(p, h.Change.Base)
		return err
	})
}
