//go:build unix

package validator

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
)

func TestEnvironmentHoldsOnlyWhatIsNamed(t *testing.T) {
	job, c := newJob(t), acting("env")
	job.Environ = []string{"PATH=.:/usr/bin::bin:/bin:", "HOME=/nowhere", "GITHUB_TOKEN=t", "GITHUB_ENV=/e", "NODE_OPTIONS=-r x", "REGION=a=b", "EMPTY="}
	c.Env = []policy.EnvName{"REGION", "EMPTY", "UNSET", "PATH"}
	got := strings.Split(heard(t, job, c), "\n")
	for i, variable := range got {
		got[i], _, _ = strings.Cut(variable, os.TempDir())
	}
	slices.Sort(got)
	if want := []string{"EMPTY=", "HOME=", "LANG=C.UTF-8", "PATH=/usr/bin:/bin", "REGION=a=b", "TMPDIR="}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestToolFoldersAreLinkedAndSettingsAreNot(t *testing.T) {
	job, home, elsewhere := newJob(t), t.TempDir(), t.TempDir()
	files := []string{home + "/.asdf/node", elsewhere + "/module", home + "/.npmrc"}
	for _, file := range files {
		writeFile(t, file, "mine", 0o644)
	}
	job.Environ = append(job.Environ, "HOME="+home, "GOMODCACHE="+elsewhere)
	got := heard(t, job, acting("lock"), acting("cat", "$HOME/.asdf/node", "$HOME/go/pkg/mod/module", "$HOME/.npmrc"))
	if want := "<mine><mine><absent>"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	for _, file := range files {
		if _, err := os.Stat(file); err != nil {
			t.Errorf("cleaning up followed a link: %v", err)
		}
	}
}

func TestProgramsOfTheCheckout(t *testing.T) {
	job := newJob(t)
	t.Chdir(job.Dir)
	job.Environ = []string{"PATH=.::bin"}
	writeFile(t, "check", "#!/bin/sh\n", 0o755)
	writeFile(t, "bin/check", "#!/bin/sh\n", 0o755)
	writeFile(t, "plain", "#!/bin/sh\n", 0o644)
	writeFile(t, "crlf", "#!/bin/sh\r\n", 0o755)
	mustPass(t, job, command("./check"), command("bin/check"))
	for program, want := range map[string]string{"check": "write ./check", "./plain": "not executable", "./crlf": "carriage return", "./bin": "directory"} {
		if _, err := Run(t.Context(), validators(command(program)), job); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", program, err)
		}
	}
}

func TestStagedFilesKeepTheirModeAndAreNeverLinks(t *testing.T) {
	job, _ := changeJob(t, gitrepo.Files{"a.txt": "content"}, func(r *gitrepo.Repo) {
		writeFile(t, r.Path("check.sh"), "#!/bin/sh\ncat \"$1\"; exit 1\n", 0o755)
		r.Commit("Add a script")
		check(os.Symlink(r.Path("a.txt"), r.Path("link")))
	})
	if got, want := heard(t, job, command("{staged:check.sh}", "{staged:link}")), filepath.Join(job.Dir, "a.txt"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Not parallel: root can remove anything, so the whole process gives that up for a while.
func TestReadOnlyFoldersAreRemoved(t *testing.T) {
	const nobody = 65534
	t.Setenv("TMPDIR", "/tmp") // root's own may be closed to others
	if os.Geteuid() == 0 {
		check(syscall.Seteuid(nobody))
		t.Cleanup(func() { check(syscall.Seteuid(0)) })
	}
	mustPass(t, newJob(t), command("/bin/sh", "-pc", `cd "$HOME" && mkdir -p mod/a && : > mod/a/go.mod && chmod 555 mod/a && chmod 0 mod`))
}

func TestDeathBySignalIsAFailure(t *testing.T) {
	findings, err := Run(t.Context(), validators(command("sh", "-c", "kill -KILL $$")), newJob(t))
	if err != nil || len(findings) != 1 || !strings.Contains(findings[0].Message, "signal: killed") {
		t.Errorf("got %+v, %v", findings, err)
	}
}

// eventually gives up well before a sleeping child would end by itself.
func eventually(condition func() bool) bool {
	for range 2000 {
		if condition() {
			return true
		}
		time.Sleep(10 * time.Millisecond)
	}
	return false
}

func childOf(job Job) int {
	data, _ := os.ReadFile(filepath.Join(job.Dir, "child.pid"))
	pid, _ := strconv.Atoi(string(data))
	return pid
}

func requireChildEnded(t *testing.T, job Job) {
	t.Helper()
	pid := childOf(job)
	ended := func() bool {
		status, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat") // in a container nothing may reap it
		return syscall.Kill(pid, 0) != nil || strings.Contains(string(status), ") Z ")
	}
	if pid == 0 || !eventually(ended) {
		t.Errorf("child %d never started, or still runs", pid)
	}
}

func TestTimeoutKillsTheGroup(t *testing.T) {
	job, c := newJob(t), acting("spawn", "sleep", "working on half-a-secr")
	c.Timeout = policy.Duration(2 * time.Second)
	findings, err := Run(t.Context(), validators(c), job)
	if err != nil || len(findings) != 1 {
		t.Fatalf("got %+v, %v", findings, err)
	}
	if f := findings[0]; f.Message != `validator "check" timed out after 2s` || f.Excerpt != "working on" {
		t.Errorf("got %+v", f)
	}
	requireChildEnded(t, job)
}

func TestChildThatHoldsTheOutputIsEnded(t *testing.T) {
	job := newJob(t)
	mustPass(t, job, acting("spawn", "pass"))
	requireChildEnded(t, job)
}

func TestInterruptionIsNoVerdict(t *testing.T) {
	job := newJob(t)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		eventually(func() bool { return childOf(job) != 0 })
		cancel()
	}()
	if findings, err := Run(ctx, validators(acting("spawn", "sleep")), job); len(findings) > 0 || !errors.Is(err, context.Canceled) {
		t.Errorf("got %+v, %v", findings, err)
	}
	requireChildEnded(t, job)
}
