//go:build e2e

package cli_test

import "testing"

// Reftables need git 2.45 or later. They also hold the log of HEAD, which audit then does not read.
func TestOnlyTheAgentsOwnWorkShipsWithReftables(t *testing.T) {
	t.Parallel()
	start := historyWorld(t, "--ref-format=reftable")
	for script, phrase := range map[string]string{
		"checkout -qb new;" + ownCommit:               "",
		"checkout -q old":                             "HEAD left the base",
		"merge -q origin/ahead":                       "merge or rebase",
		"! merge origin/conflict; edit docs/newer.md": "a merge is under way",
	} {
		t.Run(script, func(t *testing.T) { start.copy(t).wantHistory(script, phrase) })
	}
}
