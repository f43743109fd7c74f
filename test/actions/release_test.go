//go:build e2e

package actions

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/testrig"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
)

// install runs install.sh from an unrelated folder, and returns where the program should be.
func install(t testing.TB, project *gitrepo.Repo, program string, env ...string) (outcome, string) {
	t.Helper()
	dir := t.TempDir()
	return execute(t, dir, env, project.Path("scripts/install.sh"), program, dir), filepath.Join(dir, program)
}

// steering is what a user's job might have set for its own Go code.
func steering(t *testing.T) []string {
	workspace := gitrepo.At(t, t.TempDir())
	workspace.Write(gitrepo.Files{"go.work": "not a workspace", "env": "GOFLAGS=-toolexec=false\nGOAMD64=v3\n"})
	return []string{
		"GOFLAGS=-mod=vendor -tags=other", "GOWORK=" + workspace.Path("go.work"), "GOENV=" + workspace.Path("env"),
		"GOOS=plan9", "GOARCH=386", "GOROOT=" + workspace.Dir, "GOTOOLCHAIN=go1.21.0", "GOEXPERIMENT=other", "CGO_ENABLED=1",
	}
}

const maxDownload = 8_000_000

func unpack(t *testing.T, file string) []byte {
	reader, err := gzip.NewReader(strings.NewReader(readFile(t, file)))
	check(t, err)
	data, err := io.ReadAll(reader)
	check(t, err)
	return data
}

func TestReleaseIsReproducible(t *testing.T) {
	t.Parallel()
	r := newRelease(t)
	var want []string
	for _, program := range []string{"audit", "publish"} {
		for _, platform := range []string{"darwin-amd64", "darwin-arm64", "linux-amd64", "linux-arm64", "windows-amd64.exe", "windows-arm64.exe"} {
			asset := program + "-" + platform
			if size := len(readFile(t, r.Dir, "dist", asset+".xz")); size >= maxDownload {
				t.Errorf("%s is a download of %d bytes", asset, size)
			}
			binary := unpack(t, r.Path("dist/"+asset+".gz"))
			want = append(want, fmt.Sprintf("%x  %s\n", sha256.Sum256(binary), asset))

			info, err := buildinfo.Read(bytes.NewReader(binary))
			check(t, err)
			system, arch, _ := strings.Cut(strings.TrimSuffix(platform, ".exe"), "-")
			for _, setting := range []string{"GOOS=" + system, "GOARCH=" + arch, "CGO_ENABLED=0", "-trimpath=true"} {
				if !strings.Contains(info.String(), "\t"+setting+"\n") {
					t.Errorf("%s was not built with %s", asset, setting)
				}
			}
		}
	}
	if got := readFile(t, r.Dir, "release/checksums.txt"); got != strings.Join(want, "") {
		t.Errorf("the checksums are\n%s\nwant\n%s", got, strings.Join(want, ""))
	}

	// Another folder, empty caches and other settings: nothing is shared but the sources.
	again := gitrepo.At(t, t.TempDir())
	check(t, os.CopyFS(again.Dir, os.DirFS(r.Dir)))
	again.Remove("dist", "release/manifest", "release/checksums.txt")
	execute(t, t.TempDir(), append(coldCaches(t), steering(t)...), again.Path("scripts/release.sh"), testVersion, r.server.URL, hostPlatform).succeeds()
	for _, file := range []string{"dist/audit" + hostSuffix + ".gz", "dist/publish" + hostSuffix + ".gz", "release/manifest"} {
		if readFile(t, r.Dir, file) != readFile(t, again.Dir, file) {
			t.Errorf("two builds of %s differ", file)
		}
	}
}

// pathOf is a PATH with only these programs.
func pathOf(t *testing.T, programs ...string) string {
	dir := t.TempDir()
	for _, name := range programs {
		target, err := exec.LookPath(name)
		check(t, err)
		check(t, os.Symlink(target, filepath.Join(dir, name)))
	}
	return "PATH=" + dir
}

func TestInstall(t *testing.T) {
	t.Parallel()
	r := newRelease(t, hostPlatform)
	// As on macOS, which has shasum in place of sha256sum.
	noGo := pathOf(t, "awk", "bash", "chmod", "curl", "cut", "dirname", "find", "gzip", "head", "mkdir", "mktemp", "mv", "rm", "sed", "shasum", "sort", "uname")
	const (
		downloaded = "Downloaded publish " + testVersion
		unreleased = "from source: no release has these sources"
	)
	const asset = "dist/publish" + hostSuffix + ".xz"
	movedAway := gitrepo.Files{"release/manifest": strings.Replace(readFile(t, r.Dir, "release/manifest"), "/releases/", "/gone/releases/", 1)}
	from := func(repository string) []string { return []string{repository, "GITHUB_SERVER_URL=" + r.server.URL} }
	appendTo := func(name, text string) gitrepo.Files { return gitrepo.Files{name: readFile(t, r.Dir, name) + text} }

	for _, c := range []struct {
		name      string
		edit      gitrepo.Files
		env       []string
		says      string
		version   string // "" where nothing may be installed
		downloads int32
	}{
		{name: "the released sources, with no Go and no xz", env: []string{noGo}, says: downloaded, version: testVersion, downloads: 1},
		{name: "changed tests and docs", edit: gitrepo.Files{"cmd/publish/new_test.go": "", "internal/cli/testdata/a": "", "README.md": ""},
			says: downloaded, version: testVersion, downloads: 1},
		{name: "a wrong checksum", edit: gitrepo.Files{asset: readFile(t, r.Dir, "dist", "audit"+hostSuffix+".xz")}, says: "does not have the checksum", downloads: 1},
		{name: "a file that is not packed", edit: gitrepo.Files{asset: "x"}, says: "does not have the checksum", downloads: 1},
		{name: "its own repository first", edit: movedAway, env: from("ACTION_REPOSITORY=own/airlock"), says: downloaded, version: testVersion, downloads: 1},
		{name: "the reusable workflow's repository", edit: movedAway, env: from("AIRLOCK_REPOSITORY=own/airlock"), says: downloaded, version: testVersion, downloads: 1},
		{name: "a fork with no release", env: from("ACTION_REPOSITORY=fork/airlock"), says: downloaded, version: testVersion, downloads: 2},
		{name: "a private fork", env: from("ACTION_REPOSITORY=private/airlock"), says: downloaded, version: testVersion, downloads: 2},
		{name: "no release anywhere", edit: movedAway, env: from("ACTION_REPOSITORY=fork/airlock"), says: "could not be downloaded", version: "source-", downloads: 2},
		{name: "a changed source", edit: appendTo("cmd/publish/main.go", "// Changed.\n"), env: steering(t), says: unreleased, version: "source-"},
		{name: "a new file to embed", edit: gitrepo.Files{"internal/cli/it's new.txt": ""}, says: unreleased, version: "source-"},
		{name: "changed dependencies", edit: appendTo("go.mod", "\n"), says: unreleased, version: "source-"},
		{name: "a missing release", env: []string{"AIRLOCK_RELEASE_URL=" + r.server.URL + "/gone"}, says: "could not be downloaded", version: "source-", downloads: 1},
		{name: "downloads turned off", env: append(from("ACTION_REPOSITORY=own/airlock"), "AIRLOCK_RELEASE_URL=off"), says: "is off", version: "source-"},
		{name: "another platform", env: []string{"RUNNER_ARCH=ARM"}, says: "no binary for this platform", version: "source-"},
		{name: "no Go to build with", env: []string{noGo, "AIRLOCK_RELEASE_URL=off"}, says: "needs Go 1.21 or later"},
		{name: "Go in the tool cache", env: []string{noGo, "AIRLOCK_RELEASE_URL=off", toolCache(t)}, says: "from source", version: "source-"},
	} {
		t.Run(c.name, func(t *testing.T) {
			editFor(t, r.Repo, c.edit)
			r.downloads.Store(0)
			result, program := install(t, r.Repo, "publish", c.env...)
			if c.version != "" {
				result.succeeds(c.says)
				execute(t, "", nil, program, "--version").succeeds("airlock publish " + c.version)
			} else {
				result.fails(c.says)
				if _, err := os.Stat(program); err == nil {
					t.Error("the program was installed all the same")
				}
			}
			if got := r.downloads.Load(); got != c.downloads {
				t.Errorf("%d downloads, want %d", got, c.downloads)
			}
		})
	}
}

func toolCache(t *testing.T) string {
	dir := t.TempDir()
	check(t, os.MkdirAll(filepath.Join(dir, "go", "1.0.0"), 0o755))
	check(t, os.Symlink(goEnv(t, "GOROOT"), filepath.Join(dir, "go", "1.0.0", "x64")))
	return "RUNNER_TOOL_CACHE=" + dir
}

// editFor writes files until the test ends.
func editFor(t *testing.T, project *gitrepo.Repo, files gitrepo.Files) {
	for name := range files {
		if original, err := os.ReadFile(project.Path(name)); err == nil {
			t.Cleanup(func() { check(t, os.WriteFile(project.Path(name), original, 0o644)) })
		} else {
			t.Cleanup(func() { check(t, os.Remove(project.Path(name))) })
		}
	}
	gitrepo.At(t, project.Dir).Write(files)
}

func TestGoInstallFromAClone(t *testing.T) {
	t.Parallel()
	origin := gitrepo.New(t, copyProject(t).Dir, nil)
	clone, bin := t.TempDir(), t.TempDir()
	origin.Git("clone", "-q", ".", clone)
	execute(t, clone, []string{"GOBIN=" + bin}, "go", "install", "./cmd/...").succeeds()
	for _, program := range []string{"audit", "publish"} {
		execute(t, bin, nil, filepath.Join(bin, program), "--help").succeeds("Usage: "+program, "--policy")
		execute(t, bin, nil, filepath.Join(bin, program), "--version").succeeds("airlock "+program+" v0.0.0-", origin.Head()[:12])
	}
}

func TestLintersAreClean(t *testing.T) {
	t.Parallel()
	glob := func(patterns ...string) (files []string) {
		for _, pattern := range patterns {
			matches, err := filepath.Glob(filepath.Join(testrig.Root(), pattern))
			if len(matches) == 0 {
				t.Fatalf("nothing matches %s: %v", pattern, err)
			}
			for _, file := range matches {
				readFile(t, file) // so that go test's cache sees an edit
			}
			files = append(files, matches...)
		}
		return files
	}
	workflows := glob(".github/workflows/*.yml", "examples/*/.github/workflows/*.yml")
	for _, argv := range [][]string{
		append([]string{"actionlint"}, workflows...),
		append([]string{"zizmor", "--offline", "--strict-collection", "--config", ".github/zizmor.yml"}, append(glob(auditAction, publishAction, ".github/live/agent/action.yml"), workflows...)...),
		append([]string{"shellcheck", "--source-path=SCRIPTDIR"}, glob("scripts/*.sh", ".ci/run", ".github/live/*.sh", ".github/live/agent/*.sh")...),
	} {
		t.Run(argv[0], func(t *testing.T) { execute(t, testrig.Root(), nil, argv...).succeeds() })
	}
}

func BenchmarkStart(b *testing.B) {
	r := newRelease(b, hostPlatform)
	for _, program := range []string{"audit", "publish"} {
		for from, env := range map[string][]string{"release": nil, "source": append(coldCaches(b), "AIRLOCK_RELEASE_URL=off")} {
			b.Run(program+"/"+from, func(b *testing.B) {
				for b.Loop() {
					result, _ := install(b, r.Repo, program, env...)
					result.succeeds()
				}
			})
		}
	}
}
