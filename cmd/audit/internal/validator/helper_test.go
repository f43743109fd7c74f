package validator

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/airlock/airlock/cmd/audit/internal/worktree"
	"github.com/airlock/airlock/internal/change"
	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
)

// The test binary is also the program that the tests run as a validator.
func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "act" {
		act(os.Args[2], os.Args[3:])
		return
	}
	m.Run()
}

// act does as it is told. To be heard, it fails after printing.
func act(verb string, args []string) {
	switch verb {
	case "pass":
		return
	case "args":
		fmt.Print(strings.Join(args, "\n"))
	case "env":
		fmt.Print(strings.Join(os.Environ(), "\n"))
	case "cat":
		for _, arg := range args {
			data, err := os.ReadFile(os.ExpandEnv(strings.TrimPrefix(arg, "--file=")))
			if err != nil {
				data = []byte("absent")
			}
			fmt.Printf("<%s>", data)
		}
	case "write":
		for _, arg := range args {
			file := os.ExpandEnv(arg)
			check(os.MkdirAll(filepath.Dir(file), 0o755))
			check(os.WriteFile(file, []byte("written"), 0o644))
		}
		return
	case "lock": // as Go leaves its modules
		act("write", []string{"$HOME/mod/a/go.mod"})
		check(os.Chmod(os.ExpandEnv("$HOME/mod/a"), 0o555))
		check(os.Chmod(os.ExpandEnv("$HOME/mod"), 0))
		return
	case "sleep":
		fmt.Print(strings.Join(args, " "))
		time.Sleep(time.Minute)
	case "spawn": // a child that holds the output open, and then another verb
		child := exec.Command(os.Args[0], "act", "sleep")
		child.Stdout = os.Stdout
		check(child.Start())
		check(os.WriteFile("child.pid", []byte(strconv.Itoa(child.Process.Pid)), 0o644))
		act(args[0], args[1:])
		return
	}
	syscall.Exit(3) // under -cover, os.Exit would add a warning to the output
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func command(argv ...string) policy.Command {
	return policy.Command{Name: "check", Run: argv, Timeout: policy.Duration(3 * time.Minute)}
}

func acting(args ...string) policy.Command {
	self, err := os.Executable()
	check(err)
	return command(append([]string{self, "act"}, args...)...)
}

func validators(commands ...policy.Command) (all []policy.Validator) {
	for _, c := range commands {
		all = append(all, policy.Validator{Command: c})
	}
	return all
}

// newJob has no checkout. When the test ends, its commands must have left no temporary file.
func newJob(t *testing.T) Job {
	job, tmp := Job{Dir: t.TempDir(), Home: new(Home), Environ: []string{"PATH=" + os.Getenv("PATH")}}, t.TempDir()
	t.Setenv("TMPDIR", tmp)
	t.Cleanup(func() {
		job.Home.Remove()
		if left, err := os.ReadDir(tmp); len(left) > 0 || err != nil {
			t.Errorf("left behind: %v, %v", left, err)
		}
	})
	return job
}

// changeJob has what git makes of edit, on a base of files.
func changeJob(t *testing.T, files gitrepo.Files, edit func(*gitrepo.Repo)) (Job, *gitrepo.Repo) {
	job := newJob(t)
	repo := gitrepo.New(t, job.Dir, files)
	edit(repo)
	tree := repo.WriteTree()
	job.open(t, repo)
	var err error
	if job.Change, err = change.Load(job.Checkout, job.Base.Commit, plumbing.NewHash(tree)); err != nil {
		t.Fatal(err)
	}
	return job, repo
}

// open makes a repository's HEAD the job's base.
func (job *Job) open(t *testing.T, repo *gitrepo.Repo) {
	var err error
	job.Checkout, err = worktree.Open(repo.Dir)
	check(err)
	t.Cleanup(func() { check(job.Checkout.Close()) })
	job.Base, err = change.NewSnapshot(job.Checkout, plumbing.NewHash(repo.Head()))
	check(err)
}

// heard runs validators, and returns the output of the last, which must fail.
func heard(t *testing.T, job Job, commands ...policy.Command) string {
	t.Helper()
	all := validators(commands...)
	all[len(all)-1].Name = "last"
	findings, err := Run(t.Context(), all, job)
	if err != nil || len(findings) == 0 || !strings.Contains(findings[len(findings)-1].Message, `"last"`) {
		t.Fatalf("got %+v, %v", findings, err)
	}
	return findings[len(findings)-1].Excerpt
}

func mustPass(t *testing.T, job Job, commands ...policy.Command) {
	t.Helper()
	if findings, err := Run(t.Context(), validators(commands...), job); err != nil || len(findings) > 0 {
		t.Fatalf("got %+v, %v", findings, err)
	}
}

func writeFile(t *testing.T, file, content string, mode os.FileMode) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(content), mode); err != nil {
		t.Fatal(err)
	}
}
