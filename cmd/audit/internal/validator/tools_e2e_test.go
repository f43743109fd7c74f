//go:build e2e && unix

package validator

import (
	"archive/zip"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
)

// toolJob has a real HOME that is empty, as on a fresh runner.
func toolJob(t *testing.T, files gitrepo.Files) Job {
	job := newJob(t)
	job.Environ = append(job.Environ, "HOME="+t.TempDir())
	job.open(t, gitrepo.New(t, job.Dir, files))
	return job
}

func mustSetUp(t *testing.T, job Job, commands ...policy.Command) {
	t.Helper()
	if err := Setup(t.Context(), commands, job); err != nil {
		t.Fatal(err)
	}
}

func TestNodeAndPnpm(t *testing.T) {
	job := toolJob(t, gitrepo.Files{
		"package.json":     `{"name": "a", "scripts": {"check": "node check.js"}, "dependencies": {"lib": "file:lib"}}`,
		".npmrc":           "offline=true\nupdate-notifier=false\nregistry=http://127.0.0.1:9/\n",
		"lib/package.json": `{"name": "lib", "version": "1.0.0"}`,
		"lib/index.js":     "exports.price = 7",
		"check.js":         "process.exit(require(process.argv[2]).price === require('lib').price ? 0 : 1)",
	})
	job.Result = []byte(`{"price": 7}`)
	mustSetUp(t, job, command("pnpm", "install", "--offline"))
	mustPass(t, job, command("node", "check.js", "{result}"), command("pnpm", "run", "check", "{result}"), command("pnpm", "exec", "node", "check.js", "{result}"))
}

func TestVersionManagersShim(t *testing.T) {
	node, err := exec.LookPath("node")
	if err != nil {
		t.Fatal(err)
	}
	job, home := newJob(t), t.TempDir()
	writeFile(t, home+"/.asdf/shims/node", "#!/bin/sh\nexec \"$HOME/.asdf/installs/node\" \"$@\"\n", 0o755)
	writeFile(t, home+"/.asdf/installs/node", "#!/bin/sh\nexec '"+node+"' \"$@\"\n", 0o755)
	job.Environ = []string{"HOME=" + home, "PATH=" + home + "/.asdf/shims"}
	mustPass(t, job, command("node", "-e", "1"))
}

func TestGoUsesWhatSetupDownloaded(t *testing.T) {
	const module, manifest = "example.test/lib", "module example.test/lib\n"
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for name, content := range map[string]string{"go.mod": manifest, "lib.go": "package lib\n\nconst Price = 7\n"} {
		file, err := writer.Create(module + "@v1.0.0/" + name)
		check(err)
		_, err = file.Write([]byte(content))
		check(err)
	}
	check(writer.Close())

	job := toolJob(t, gitrepo.Files{
		"go.mod":                              "module check\n\ngo 1.21\n\nrequire " + module + " v1.0.0\n",
		"main.go":                             "package main\n\nimport \"" + module + "\"\n\nfunc main() { println(lib.Price) }\n",
		"proxy/" + module + "/@v/v1.0.0.mod":  manifest,
		"proxy/" + module + "/@v/v1.0.0.info": `{"Version": "v1.0.0"}`,
		"proxy/" + module + "/@v/v1.0.0.zip":  archive.String(),
	})
	proxy := filepath.Join(job.Dir, "proxy")
	job.Environ = append(job.Environ, "GOPROXY=file://"+proxy, "GOSUMDB=off")
	download, run := command("go", "mod", "download", module), command("go", "run", ".")
	download.Env = []policy.EnvName{"GOPROXY", "GOSUMDB"}
	run.Env = download.Env

	mustSetUp(t, job, download)
	check(os.RemoveAll(proxy))
	mustPass(t, job, run)
	if got := heard(t, job, command("sh", "-c", "go env GOTELEMETRY; exit 1")); got != "off" {
		t.Errorf("Go's telemetry is %q", got)
	}
}
