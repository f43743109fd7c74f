package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/airlock/airlock/internal/testrig"
)

func TestPublishLinksNothingThatStartsAProcess(t *testing.T) {
	t.Parallel()
	for _, system := range []string{"linux", "darwin", "windows"} {
		list := exec.Command("go", "list", "-deps", "./cmd/publish")
		list.Dir, list.Env = testrig.Root(), append(os.Environ(), "GOOS="+system)
		out, err := list.Output()
		must(t, err)
		wantIn(t, string(out), "/internal/diffguard\n")
		wantNotIn(t, string(out), "\nos/exec\n", "/internal/validator\n")
	}
}

func TestWhatBothCommandsLinkStaysFewPackages(t *testing.T) {
	t.Parallel()
	entries, err := os.ReadDir(filepath.Join(testrig.Root(), "internal"))
	must(t, err)
	if len(entries) > 13 {
		t.Errorf("internal/ has %d entries; put a package that one command uses below that command", len(entries))
	}
}
