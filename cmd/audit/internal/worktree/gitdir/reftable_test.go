//go:build e2e

package gitdir

import "testing"

// Reftables need git 2.45 or later.
func TestRefsInReftables(t *testing.T) {
	testRefStorage(t, withRefs(t, "--ref-format=reftable"))

	small := withRefs(t, "--ref-format=reftable")
	small.Git("config", "reftable.blockSize", "256")
	testRefStorage(t, small)
}
