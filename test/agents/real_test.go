//go:build e2e

package agents

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v4"
	"mvdan.cc/sh/v3/shell"

	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/testforge"
)

const madeUpKey = "made-up-key"

// step is a step of the workflow that audit init wrote.
type step struct {
	ID        string
	With, Env map[string]string
}

// setup is a repository on Gitea with what audit init writes for one job and one agent.
type setup struct {
	*world
	steps map[string]step
}

func initialise(t *testing.T, job, agent string, paths ...string) setup {
	t.Parallel()
	dir := gitrepo.New(t, t.TempDir(), gitrepo.Files{"README.md": "Hello\n"})
	binaries.Audit(t, dir.Dir, nil, append([]string{"init", "--job", job, "--agent", agent}, paths...)...).Want(0)
	files, s := gitrepo.Files{}, setup{steps: map[string]step{}}
	for name := range strings.FieldsSeq(dir.Git("ls-files", "--others")) {
		files[name] = read(t, dir.Path(name))
		var workflow struct {
			Jobs struct{ Agent struct{ Steps []step } }
		}
		must(t, yaml.Unmarshal([]byte(files[name]), &workflow))
		for _, each := range workflow.Jobs.Agent.Steps {
			s.steps[each.ID] = each
		}
	}
	s.world = newWorld(t, server.NewRepo(t), "", files)
	return s
}

// begin runs prepare and the checkout.
func (s setup) begin() {
	with := s.steps["prepare"].With
	s.world.begin("--agent", with["agent"], "--policy", with["policy"])
}

// input is an input of the agent's step, with prepare's outputs put in as the runner would.
func (s setup) input(name string) string {
	var pairs []string
	for output, value := range s.outputs {
		pairs = append(pairs, "${{ steps.prepare.outputs."+output+" }}", value)
	}
	text := strings.NewReplacer(pairs...).Replace(s.steps["agent"].With[name])
	wantNotIn(s.t, text, "${{")
	return text
}

// finish runs the agent with a script, and then audit and publish. It returns the last request to the model.
func (s setup) finish(script ...turn) string {
	t := s.t
	requireLoopbackOnly(t)
	scripted, home := &model{script: script}, t.TempDir()
	agent := s.steps["prepare"].With["agent"]
	args, env := map[string]func(model, home string) (args, env []string){"claude": s.claude, "codex": s.codex, "gemini": s.gemini}[agent](scripted.start(t), home)
	for name, value := range s.steps["agent"].Env {
		env = append(env, name+"="+value)
	}

	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, installed(t, agent), args...)
	command.Dir, command.WaitDelay = s.checkout.Dir, time.Second
	command.Env = slices.Concat(env, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")})
	if agent != "gemini" {
		command.Stdin = strings.NewReader(s.input("prompt"))
	}
	if out, err := command.CombinedOutput(); err != nil || len(scripted.requests) == 0 {
		t.Fatalf("%s: %v\n%s", agent, err, out)
	}
	scripted.check(t)
	wantIn(t, scripted.requests[0], "Your contract", "Your task:", "missing_tool")

	policy := s.steps["audit"].With["policy"]
	s.audit("--policy", policy).Want(0)
	s.publish("--policy", policy).Want(0)
	return scripted.requests[len(script)]
}

func installed(t *testing.T, agent string) string {
	program := filepath.Join(os.Getenv("AIRLOCK_AGENTS"), agent)
	if _, err := os.Stat(program); err != nil {
		t.Fatalf("set AIRLOCK_AGENTS to the folder with the agents' programs, as .ci/run does: %v", err)
	}
	return program
}

// requireLoopbackOnly keeps the programs from reporting to their makers.
func requireLoopbackOnly(t *testing.T) {
	addresses, err := net.InterfaceAddrs()
	must(t, err)
	if slices.ContainsFunc(addresses, func(a net.Addr) bool { return !a.(*net.IPNet).IP.IsLoopback() }) {
		t.Fatal("the real agents run only in a network namespace with nothing but loopback, as .ci/run makes one")
	}
}

// claude does what claude-code-action does with its inputs.
func (s setup) claude(model, _ string) (args, env []string) {
	args, err := shell.Fields(strings.ReplaceAll(s.input("claude_args"), "\n", " "), func(string) string { return "" })
	must(s.t, err)
	return append(args, "-p"), []string{"ANTHROPIC_BASE_URL=" + model, "ANTHROPIC_API_KEY=" + madeUpKey, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"}
}

// codex does what codex-action does, which puts its proxy around the configuration that it finds.
func (s setup) codex(model, _ string) (args, env []string) {
	s.wantVersion("codex", s.input("codex-version"))
	config := filepath.Join(s.input("codex-home"), "config.toml")
	const around = "model_provider = 'proxy'\n\n%s\n\n[model_providers.proxy]\nname = 'Proxy'\nbase_url = '%s/v1'\nwire_api = 'responses'\n"
	must(s.t, os.WriteFile(config, fmt.Appendf(nil, around, read(s.t, config), model), 0o600))
	return []string{"exec", "--skip-git-repo-check", "--cd", s.checkout.Dir, "--sandbox", s.input("sandbox")}, []string{"CODEX_HOME=" + filepath.Dir(config)}
}

// gemini does what run-gemini-cli does. A named model spares the script the choosing of one,
// and with an address of its own Gemini must be told that the key is an ordinary one.
func (s setup) gemini(model, home string) (args, env []string) {
	s.wantVersion("gemini", s.input("gemini_cli_version"))
	s.checkout.Write(gitrepo.Files{".gemini/settings.json": s.input("settings"), "gemini-artifacts/stdout.log": "{}\n"})
	gitrepo.At(s.t, home).Write(gitrepo.Files{
		".gemini/settings.json": `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false}}`,
	})
	return []string{"--yolo", "--prompt", s.input("prompt"), "--output-format", "json"},
		[]string{"GOOGLE_GEMINI_BASE_URL=" + model, "GEMINI_API_KEY=" + madeUpKey, "GEMINI_MODEL=gemini-2.5-pro"}
}

func (s setup) wantVersion(agent, version string) {
	program, err := filepath.EvalSymlinks(installed(s.t, agent))
	must(s.t, err)
	wantIn(s.t, read(s.t, filepath.Join(filepath.Dir(program), "..", "package.json")), `"version": "`+version+`"`)
}

func call(tool string, arguments object, want ...string) turn {
	return turn{tool: tool, arguments: arguments, want: want}
}

func ownCall(tool string, arguments object, want ...string) turn {
	return turn{tool: tool, isOwn: true, arguments: arguments, want: want}
}

func TestClaudeMendsAFindingAndAddsACommit(t *testing.T) {
	s := initialise(t, "mention", "claude", "docs/")
	s.branch("topic", gitrepo.Files{"src/new.c": "int new;\n"})
	pull := s.OpenPull("topic", "main", "Topic")
	s.ask(testforge.Writer, pull, "@claude document\u200b it <!-- HIDDEN --> with "+credential)
	s.begin()
	page := s.checkout.Path("docs/new.md")
	last := s.finish(
		call("get_task", nil, "@claude document it  with [redacted]"),
		ownCall("Grep", object{"pattern": "int n[e]w", "output_mode": "content"}, "int new;"),
		ownCall("Write", object{"file_path": s.checkout.Path("src/new.c"), "content": "not allowed\n"}),
		ownCall("Write", object{"file_path": page, "content": "New.\n<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n"}),
		call("check", nil, "error[conflict-marker] docs/new.md"),
		ownCall("Write", object{"file_path": page, "content": "New.\n"}),
		call("check", nil, "accepted: 1 file"),
		call("add_comment", object{"body": " "}, "has no body"),
		call("add_comment", object{"body": "It is documented."}, "Recorded"),
		call("push_to_pull_request_branch", object{"message": "Document new"}, "Recorded"),
	)
	wantNotIn(t, last, "HIDDEN", credential)
	published := s.checkOut(gitrepo.At(t, t.TempDir()), s.Branches()["topic"])
	wantEqual(t, "the commit", published.Git("log", "--format=%s")+": "+read(t, published.Path("docs/new.md")), "Document new: New.\n")
	wantIn(t, fmt.Sprint(s.Comments(pull)), "It is documented.")
}

func TestCodexMovesACommentOntoTheDiff(t *testing.T) {
	s := initialise(t, "review", "codex")
	head := s.branch("topic", gitrepo.Files{"src/main.c": strings.Replace(numbered(40), "line 10\n", "ten\n", 1)})
	pull := s.OpenPull("topic", "main", "Spell a number")
	s.on("pull_request", object{"action": "opened", "pull_request": object{
		"number": pull, "head": object{"sha": head, "repo": object{"full_name": s.repository()}},
	}})
	s.begin()
	const inline = "create_pull_request_review_comment"
	wantIn(t, s.input("prompt"), "`mcp__airlock__get_task`")
	s.finish(
		call("get_task", nil, "Title: Spell a number"),
		call("get_diff", nil, "10 +ten"),
		call(inline, object{"path": "src/main.c", "line": 30, "body": "Why a word?"}, "would do are 7 to 13"),
		call(inline, object{"path": "src/main.c", "line": 10, "body": "Why a word?"}, "Recorded"),
		call("submit_pull_request_review", object{"body": "One question."}, "Recorded"),
	)
	review := s.Reviews(pull)[0]
	wantIn(t, review.Body+review.Comments[0].Body, "One question.", "Why a word?")
	wantEqual(t, "line", review.Comments[0].Line, 10)
}

func TestGeminiChoosesAnotherLabel(t *testing.T) {
	s := initialise(t, "triage", "gemini")
	s.CreateLabels("bug")
	issue := s.OpenIssue("Crash", "It crashes at once.")
	s.on("issues", object{"action": "opened", "sender": object{"login": testforge.Outsider}, "issue": object{"number": issue}})
	s.begin()
	last := s.finish(
		call("get_task", nil, "It crashes at once."),
		call("add_labels", object{"labels": []string{"urgent"}}, "choose from labels.allowed"),
		call("add_labels", object{"labels": []string{"bug"}}, "Recorded"),
		call("add_comment", object{"body": "Which version?"}, "Recorded"),
	)
	wantNotIn(t, last, `"name":"run_shell_command"`, `"name":"write_file"`)
	wantEqual(t, "labels", fmt.Sprint(s.Labels(issue)), "[bug]")
	wantIn(t, s.Comments(issue)[0].Body, "Which version?")
}

func TestGeminiOpensAPullRequest(t *testing.T) {
	s := initialise(t, "change", "gemini", "docs/")
	s.begin()
	s.finish(
		ownCall("write_file", object{"file_path": s.checkout.Path("docs/new.md"), "content": "New.\n"}),
		call("create_pull_request", object{"title": "Add a page", "body": "It was missing."}, "Recorded"),
		call("check", nil, "accepted: 1 file"),
	)
	wantEqual(t, "title", s.Pulls()[0].Title, "Add a page")
}
