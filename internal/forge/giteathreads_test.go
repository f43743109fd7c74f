//go:build e2e

package forge_test

import (
	"testing"

	"github.com/airlock/airlock/internal/testrig/gitea"
)

func TestThreadsOnGitea(t *testing.T) {
	var server gitea.Server
	defer server.Stop()
	testThreads(t, server.NewRepo(t))
}
