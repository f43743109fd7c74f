package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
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

// What reads hostile content gets bytes and returns findings. It can reach no file and no network.
func TestTheReadersOfHostileContentArePure(t *testing.T) {
	t.Parallel()
	args := []string{"list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`}
	for _, name := range []string{"judge", "policy", "proposal", "diffguard", "change", "bundle", "content", "report", "handoff/ledger", "forge/marker"} {
		args = append(args, "./internal/"+name+"/...")
	}
	list := exec.Command("go", args...)
	list.Dir = testrig.Root()
	out, err := list.Output()
	must(t, err)
	wantIn(t, string(out), "/airlock/internal/content/markdown ")
	for line := range strings.Lines(string(out)) {
		name, imports, _ := strings.Cut(line, " ")
		for imported := range strings.FieldsSeq(imports) {
			root, _, _ := strings.Cut(imported, "/")
			reachesOut := slices.Contains([]string{"os", "syscall"}, root) || imported == "net" || imported == "net/http"
			if reachesOut && strings.Contains(name, "/airlock/") {
				t.Errorf("%s imports %s", name, imported)
			}
		}
	}
}

func TestTheCoreThatTheManualListsExistsAndStaysSmall(t *testing.T) {
	t.Parallel()
	lines := 0
	manual := read(t, filepath.Join(testrig.Root(), "docs", "security.md"))
	for _, item := range regexp.MustCompile("(?m)^\\d+\\. \\[`(.*?)`\\].*?: (.*)").FindAllStringSubmatch(manual, -1) {
		for file := range strings.SplitSeq(strings.ReplaceAll(item[2], "`", ""), ", ") {
			lines += strings.Count(read(t, filepath.Join(testrig.Root(), item[1], file)), "\n")
		}
	}
	if lines < 1000 || lines > 4800 {
		t.Errorf("the core has %d lines", lines)
	}
}
