package validator

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestOwnEnvironmentIsClosedToCommands(t *testing.T) {
	got := heard(t, newJob(t), command("sh", "-c", "wc -c </proc/$PPID/environ; exit 1"))
	if os.Geteuid() != 0 && !strings.Contains(got, "Permission denied") {
		t.Errorf("got %q", got)
	}
	// Root reads it regardless, and can only see that the switch is set.
	if dumpable, err := unix.PrctlRetInt(unix.PR_GET_DUMPABLE, 0, 0, 0, 0); dumpable != 0 || err != nil {
		t.Errorf("got %d, %v", dumpable, err)
	}
}
