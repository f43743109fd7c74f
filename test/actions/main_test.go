//go:build e2e

package actions

import (
	"testing"

	"github.com/airlock/airlock/internal/testrig/gitea"
)

var server gitea.Server

func TestMain(m *testing.M) {
	defer server.Stop()
	defer shared.remove()
	m.Run()
}
