//go:build e2e

package actions

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/airlock/airlock/internal/testrig"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
)

const (
	testVersion  = "v9.8.7"
	hostPlatform = runtime.GOOS + "/" + runtime.GOARCH
	hostSuffix   = "-" + runtime.GOOS + "-" + runtime.GOARCH
)

// outcome is how a program ended.
type outcome struct {
	t      testing.TB
	output string
	failed bool
}

// execute runs a program with env on top of offline. A missing program fails the test.
func execute(t testing.TB, dir string, env []string, argv ...string) outcome {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = dir, append(offline(t), env...)
	out, err := cmd.CombinedOutput()
	if err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return outcome{t, string(out), err != nil}
}

// offline is an environment in which Go has this machine's caches and no network.
func offline(t testing.TB) []string {
	return append(gitrepo.Env(), "HOME="+t.TempDir(), "GOPROXY=off", "GOTOOLCHAIN=local", "GOTELEMETRY=off",
		"GOCACHE="+goEnv(t, "GOCACHE"), "GOMODCACHE="+goEnv(t, "GOMODCACHE"), "AIRLOCK_REUSE_GO_CACHE=true")
}

func goEnv(t testing.TB, name string) string {
	value, err := exec.Command("go", "env", name).Output()
	check(t, err)
	return strings.TrimSpace(string(value))
}

// coldCaches makes the scripts build as they do by default, with this machine's modules for a proxy.
func coldCaches(t testing.TB) []string {
	return []string{"AIRLOCK_REUSE_GO_CACHE=", "GOPROXY=file://" + filepath.Join(goEnv(t, "GOMODCACHE"), "cache", "download")}
}

func (o outcome) succeeds(phrases ...string) outcome { o.t.Helper(); return o.want(false, phrases) }
func (o outcome) fails(phrases ...string) outcome    { o.t.Helper(); return o.want(true, phrases) }

func (o outcome) want(failed bool, phrases []string) outcome {
	o.t.Helper()
	if o.failed != failed {
		o.t.Fatalf("failed is %t, want %t\n%s", o.failed, failed, o.output)
	}
	for _, phrase := range phrases {
		if !strings.Contains(o.output, phrase) {
			o.t.Fatalf("the output lacks %q\n%s", phrase, o.output)
		}
	}
	return o
}

func (o outcome) without(phrases ...string) {
	o.t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(o.output, phrase) {
			o.t.Fatalf("the output has %q\n%s", phrase, o.output)
		}
	}
}

// copyProject copies what a user gets of the project, as it is before any
// release, and set to build with this machine's Go.
func copyProject(t testing.TB) *gitrepo.Repo { return copyProjectTo(t, t.TempDir()) }

func copyProjectTo(t testing.TB, parent string) *gitrepo.Repo {
	project := gitrepo.At(t, filepath.Join(parent, "air lock"))
	for _, dir := range []string{".github", "cmd", "internal", "publish", "scripts"} {
		check(t, os.CopyFS(project.Path(dir), os.DirFS(filepath.Join(testrig.Root(), dir))))
	}
	// No build reads the tests, and act copies the project for each step that uses it.
	execute(t, project.Dir, nil, "find", "cmd", "internal", "(", "-name", "*_test.go", "-o", "-name", "testdata", "-o", "-name", "testrig", ")",
		"-prune", "-exec", "rm", "-r", "{}", "+").succeeds()
	files := gitrepo.Files{"release/manifest": "", "release/checksums.txt": ""}
	for _, name := range []string{".dockerignore", "Dockerfile", "LICENSE", "action.yml", "go.mod", "go.sum"} {
		files[name] = readFile(t, testrig.Root(), name)
	}
	project.Write(files)
	execute(t, project.Dir, nil, "go", "mod", "edit", "-toolchain="+goEnv(t, "GOVERSION")).succeeds()
	return project
}

// release is a copy of the project that pins a release, and the server that has it.
type release struct {
	*gitrepo.Repo
	server    *httptest.Server
	downloads atomic.Int32
}

func newRelease(t testing.TB, platforms ...string) *release {
	r := releaseIn(t, t.TempDir(), platforms...)
	t.Cleanup(r.server.Close)
	return r
}

// releaseIn serves dist as the release of the server's root, and of the repository own/airlock on it.
func releaseIn(t testing.TB, dir string, platforms ...string) *release {
	r := &release{Repo: copyProjectTo(t, dir)}
	assets := http.NewServeMux()
	serve := func(w http.ResponseWriter, request *http.Request) {
		http.ServeFile(w, request, filepath.Join(dir, "air lock", "dist", request.PathValue("asset")))
	}
	assets.HandleFunc("/releases/download/"+testVersion+"/{asset}", serve)
	assets.HandleFunc("/own/airlock/releases/download/"+testVersion+"/{asset}", serve)
	assets.HandleFunc("/private/airlock/", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "Sign in.") })
	r.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.downloads.Add(1)
		assets.ServeHTTP(w, request)
	}))
	execute(t, r.Dir, nil, append([]string{"scripts/release.sh", testVersion, r.server.URL}, platforms...)...).succeeds()
	return r
}

// sharedRelease is built once, for all the tests that run workflows. None of them may change it.
type sharedRelease struct {
	once           sync.Once
	dir            string
	server         *httptest.Server
	airlock, audit string
}

var shared sharedRelease

// get builds the release if need be. Its airlock is a committed copy of the project that downloads its binaries.
func (s *sharedRelease) get(t *testing.T) *sharedRelease {
	s.once.Do(func() {
		var err error
		s.dir, err = os.MkdirTemp("", "airlock-release-") //nolint:usetesting // it outlives the test that made it
		check(t, err)
		r := releaseIn(t, s.dir, hostPlatform)
		s.server = r.server
		airlock := gitrepo.At(t, filepath.Join(s.dir, "the action"))
		check(t, os.CopyFS(airlock.Dir, os.DirFS(r.Dir)))
		airlock.Remove("dist")
		s.airlock = gitrepo.New(t, airlock.Dir, nil).Dir
		execute(t, s.dir, nil, r.Path("scripts/install.sh"), "audit", "bin").succeeds("Downloaded")
		s.audit = filepath.Join(s.dir, "bin", "audit")
	})
	if s.audit == "" {
		t.Fatal("the release could not be built")
	}
	return s
}

func (s *sharedRelease) remove() {
	if s.server != nil {
		s.server.Close()
	}
	os.RemoveAll(s.dir)
}
