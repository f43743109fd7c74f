//go:build e2e

package actions

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/testrig/gitrepo"
)

// newBuildah returns a way to run buildah with no registry, daemon or network.
func newBuildah(t *testing.T) func(args ...string) outcome {
	program, err := exec.LookPath("buildah")
	check(t, err)
	prefix := filepath.Dir(filepath.Dir(program))
	home := gitrepo.At(t, t.TempDir())
	home.Write(gitrepo.Files{
		"containers.conf": "[containers]\ndefault_ulimits = ['nofile=4096:4096', 'nproc=1024:1024']\n" +
			"[engine]\nhelper_binaries_dir = ['" + prefix + "/bin', '" + prefix + "/lib/podman', '" + prefix + "/libexec/podman']\n",
		"policy.json": `{"default": [{"type": "insecureAcceptAnything"}]}`,
	})
	env := []string{"BUILDAH_ISOLATION=chroot", "CONTAINERS_CONF=" + home.Path("containers.conf")}
	return func(args ...string) outcome {
		t.Helper()
		if slices.Contains([]string{"build", "from", "commit"}, args[0]) {
			args = slices.Insert(args, 1, "--signature-policy", home.Path("policy.json"))
		}
		global := []string{"buildah", "--storage-driver=vfs", "--root", home.Path("root"), "--runroot", home.Path("run")}
		return execute(t, "", env, append(global, args...)...)
	}
}

func TestImage(t *testing.T) {
	t.Parallel()
	buildah := newBuildah(t)

	// The builder is a skeleton, on which this machine's Go and shell are mounted.
	const roots = "/etc/ssl/certs/ca-certificates.crt"
	skeleton := gitrepo.At(t, t.TempDir())
	skeleton.Write(gitrepo.Files{
		"root" + roots:   readFile(t, roots),
		"root/tmp/.keep": "",
		"Dockerfile":     "FROM scratch\nCOPY root /\nENV PATH=/go/bin:/usr/bin GOCACHE=/cache GOMODCACHE=/modules GOPROXY=off\n",
	})
	for _, link := range []string{"bin", "lib", "lib64"} {
		check(t, os.Symlink("usr/"+link, skeleton.Path("root/"+link)))
	}
	buildah("build", "--pull=never", "-t", "localhost/builder", skeleton.Dir).succeeds()
	buildah("build", "--pull=never", "-t", "localhost/airlock", "--build-arg", "BUILDER=localhost/builder", "--build-arg", "VERSION="+testVersion,
		"-v", "/usr:/usr:ro", "-v", goEnv(t, "GOROOT")+":/go:ro", "-v", goEnv(t, "GOMODCACHE")+":/modules:ro", "-v", goEnv(t, "GOCACHE")+":/cache",
		copyProject(t).Dir).succeeds()

	buildah("from", "--pull=never", "--name", "airlock", "localhost/airlock").succeeds()
	root := strings.TrimSpace(buildah("mount", "airlock").succeeds().output)
	files := strings.Fields(execute(t, root, nil, "find", ".", "!", "-type", "d").succeeds().output)
	slices.Sort(files)
	if want := []string{"." + roots, "./usr/local/bin/audit", "./usr/local/bin/publish", "./usr/share/doc/airlock/LICENSE"}; !slices.Equal(files, want) {
		t.Errorf("the image holds %v, want %v", files, want)
	}
	buildah("run", "airlock", "--", "publish", "--version").succeeds("airlock publish " + testVersion)

	repo := gitrepo.New(t, t.TempDir(), gitrepo.Files{".github/airlock.yml": "allow: [docs/*.md]\n"})
	out := t.TempDir()
	check(t, os.Chmod(repo.Dir, 0o755))
	check(t, os.Chmod(out, 0o777))
	audit := []string{"run", "-v", repo.Dir + ":/repository:ro", "-v", out + ":/handoff", "airlock", "--", "audit", "--out", "/handoff"}
	repo.Write(gitrepo.Files{"docs/new.md": "New.\n"})
	buildah(audit...).succeeds("docs/new.md")
	repo.Git("bundle", "verify", filepath.Join(out, "change.bundle"))
	execute(t, out, nil, "stat", "--format=owner %u:%g", "handoff.json").succeeds("owner 65532:65532")

	repo.Write(gitrepo.Files{"main.go": "package main\n"})
	buildah(audit...).fails("not-allowed")
}
