//go:build e2e

package actions

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"go.yaml.in/yaml/v4"

	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/testforge"
)

const (
	airlockPin = "airlock/airlock@0000000000000000000000000000000000000000"
	modelKey   = "the key to the model"
)

// standIns maps each action that the workflows use to a folder in testdata.
var standIns = map[string]string{
	"actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1":                "checkout",
	"actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a":         "upload-artifact",
	"actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c":       "download-artifact",
	"actions/create-github-app-token@1b10c78c7865c340bc4f6099eb2f838309f1e8c3": "create-github-app-token",
	"anthropics/claude-code-action@24dcd50c0568f0fc9e9211213a4fd2d9eb15c4e0":   "claude-code-action",
	"actions/attest-build-provenance@a2bbfa25375fe432b6a289bc6b6cd05ecd0c4c32": "attest-build-provenance",
	"actions/upload-artifact@ff15f0306b3f739f7b6fd43fb5d26cd321bd4de5":         "upload-artifact",
	"actions/download-artifact@9bc31d5ccc31df68ecc42ccf4149144866c47d8a":       "download-artifact",
	"user/composite@v1": "composite",
}

// user is a repository on a forge, whose workflows act runs.
type user struct {
	*gitrepo.Repo
	t       *testing.T
	forge   testforge.Forge
	airlock string            // the folder that airlockPin stands for
	runner  *gitrepo.Repo     // the run's files and artifacts
	env     map[string]string // the forge's GITHUB_ variables, and any more for the run
	secrets map[string]string
	event   map[string]any
}

func newUser(t *testing.T, forge testforge.Forge, files gitrepo.Files) *user {
	u := &user{
		Repo: gitrepo.New(t, t.TempDir(), files), t: t, forge: forge, airlock: shared.get(t).airlock,
		runner: gitrepo.At(t, t.TempDir()), env: map[string]string{},
	}
	for _, entry := range forge.Env() {
		name, value, _ := strings.Cut(entry, "=")
		u.env[name] = value
	}
	u.secrets = map[string]string{"GITHUB_TOKEN": forge.ReadOnlyToken(), "WRITE_TOKEN": u.env["GITHUB_TOKEN"], "ANTHROPIC_API_KEY": modelKey}
	u.env["TEST_WRITE_TOKEN"] = u.env["GITHUB_TOKEN"]
	delete(u.env, "GITHUB_TOKEN")
	u.event = map[string]any{"repository": map[string]any{"default_branch": "main", "full_name": u.env["GITHUB_REPOSITORY"]}}
	u.Git("push", "-q", forge.CloneURL(), "main")
	check(t, os.Mkdir(u.runner.Path("artifacts"), 0o755))
	return u
}

// jobTokens stands in for permissions, which act ignores. The run's token only reads,
// and each bash of a job that asks to write swaps it for one that writes.
func (u *user) jobTokens(workflow string) string {
	var d struct{ Jobs map[string]job }
	check(u.t, yaml.Unmarshal([]byte(workflow), &d))
	var script strings.Builder
	for name, j := range d.Jobs {
		if slices.Contains(slices.Collect(maps.Values(j.Permissions)), "write") {
			if j.Uses != "" {
				name = "publish" // the reusable workflow's only job with its caller's permissions
			}
			fmt.Fprintf(&script, `if [[ $GITHUB_JOB == %s && ${GITHUB_TOKEN:-} == %s ]]; then GITHUB_TOKEN=$TEST_WRITE_TOKEN; fi`+"\n", name, u.secrets["GITHUB_TOKEN"])
		}
	}
	return script.String()
}

// bookkeeping is what act says of every step, even of one that it skips.
var bookkeeping = regexp.MustCompile(`(?m)^.*(LocalRepositoryCache|(Run|Success -) (Pre|Post) ).*\n`)

// lingerOnFailure keeps a failed step alive for a moment. Act stops reading its output as soon as it exits.
const lingerOnFailure = "trap '[[ $? == 0 ]] || sleep 1' EXIT\n"

// act runs a workflow, with agent as the shell script in the model's place.
func (u *user) act(trigger, workflow, agent string, flags ...string) outcome {
	u.t.Helper()
	event, err := json.Marshal(u.event)
	check(u.t, err)
	u.runner.Write(gitrepo.Files{"workflow.yml": workflow, "agent.sh": agent, "event.json": string(event), "bashrc": lingerOnFailure + u.jobTokens(workflow)})

	argv := []string{
		"act", trigger, "-W", u.runner.Path("workflow.yml"), "-e", u.runner.Path("event.json"),
		"-P", "ubuntu-latest=-self-hosted", "-P", "ubuntu-24.04=-self-hosted",
		"--container-daemon-socket", "-", "--no-cache-server", "--no-skip-checkout", "--action-offline-mode",
		// An action without a stand-in is looked for on a closed loopback port.
		"--github-instance", "127.0.0.1:1", "--local-repository", airlockPin + "=" + u.airlock,
	}
	for pin, dir := range standIns {
		absolute, err := filepath.Abs(filepath.Join("testdata", dir))
		check(u.t, err)
		argv = append(argv, "--local-repository", pin+"="+absolute)
	}
	env := map[string]string{
		"TEST_AGENT": u.runner.Path("agent.sh"), "TEST_ARTIFACTS": u.runner.Path("artifacts"), "TEST_AIRLOCK": u.airlock,
		"BASH_ENV": u.runner.Path("bashrc"),
	}
	maps.Copy(env, u.env)
	for flag, values := range map[string]map[string]string{"--env": env, "--secret": u.secrets} {
		for name, value := range values {
			argv = append(argv, flag, name+"="+value)
		}
	}
	ended := execute(u.t, u.Dir, []string{"ACT_DISABLE_VERSION_CHECK=1"}, append(argv, flags...)...)
	ended.output = bookkeeping.ReplaceAllString(ended.output, "")
	return ended
}

// repinned makes a sample use [airlockPin], whichever commit it names.
func repinned(workflow string) string {
	return regexp.MustCompile(`(`+repository+`[\w./-]*)@\w+`).ReplaceAllString(workflow, "${1}@"+strings.Repeat("0", 40))
}

// fromFork names the revision that act, unlike GitHub, does not tell a reusable workflow.
func fromFork(workflow string) string {
	digest := regexp.MustCompile(`(?m)^      digest: \$\{\{ needs\..*\n`)
	return digest.ReplaceAllString(workflow, "${0}      airlock-repository: fork/airlock\n      airlock-ref: main\n")
}

func (u *user) artifacts(pattern string) []string {
	matches, err := filepath.Glob(u.runner.Path("artifacts/" + pattern))
	check(u.t, err)
	return matches
}

// changed lists the paths in a pull request, which must be one commit on main.
func (u *user) changed(pull testforge.Pull) string {
	u.t.Helper()
	u.Git("fetch", "-q", u.forge.CloneURL(), pull.Head)
	if parent := u.Git("rev-parse", "FETCH_HEAD^"); parent != u.Git("rev-parse", "main") {
		u.t.Errorf("the commit sits on %s, not on main", parent)
	}
	return u.Git("diff", "--name-only", "main", "FETCH_HEAD")
}

func (u *user) wantPull(paths string, phrases ...string) testforge.Pull {
	u.t.Helper()
	pulls := u.forge.Pulls()
	if len(pulls) != 1 {
		u.t.Fatalf("%d pull requests, want one", len(pulls))
	}
	if got := u.changed(pulls[0]); got != paths {
		u.t.Errorf("the pull request changes %q, want %q", got, paths)
	}
	outcome{t: u.t, output: pulls[0].Title + "\n" + pulls[0].Body}.succeeds(phrases...)
	return pulls[0]
}

func (u *user) wantNothingPublished() {
	u.t.Helper()
	if pulls, branches := u.forge.Pulls(), u.forge.Branches(); len(pulls) > 0 || len(branches) != 1 {
		u.t.Errorf("the forge has pull requests %v and branches %v", pulls, branches)
	}
}
