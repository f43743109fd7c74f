package agents

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/airlock/airlock/internal/policy"
	"github.com/airlock/airlock/internal/testrig"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/standin"
	"github.com/airlock/airlock/internal/testrig/testforge"
)

var (
	binaries testrig.Binaries
	// forges make an empty repository each. The e2e tag adds Gitea.
	forges     = map[string]func(*testing.T) testforge.Forge{"github": func(t *testing.T) testforge.Forge { return standin.Start(t, t.TempDir()) }}
	stopForges = func() {}
)

func TestMain(m *testing.M) {
	status := testrig.Main(m, &binaries)
	stopForges()
	os.Exit(status)
}

type object = map[string]any

// credential has the shape of a GitHub token, and is made up.
var credential = "ghp_" + "x7Kq2mVb9TzR4wLp8NcY3dHs6FgJ1aUe5oXi"

// world is a repository on a forge, a person's clone of it, and the agent's job.
type world struct {
	testforge.Forge
	t        *testing.T
	origin   *gitrepo.Repo
	checkout *gitrepo.Repo // empty until the job checks out
	base     string
	brief    string
	handoff  string
	env      []string          // of the run, beside the forge's
	outputs  map[string]string // of prepare
}

func onEachForge(t *testing.T, test func(*testing.T, testforge.Forge)) {
	t.Parallel()
	for name, start := range forges {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, start(t))
		})
	}
}

func onGitHub(t *testing.T, policyText string, more ...gitrepo.Files) (*world, *standin.Server) {
	t.Helper()
	server := standin.Start(t, t.TempDir())
	return newWorld(t, server, policyText, more...), server
}

func newWorld(t *testing.T, forge testforge.Forge, policyText string, more ...gitrepo.Files) *world {
	t.Helper()
	files := gitrepo.Files{policy.DefaultPath: policyText, "docs/a.md": "one\ntwo\n", "src/main.c": numbered(40)}
	for _, extra := range more {
		maps.Copy(files, extra)
	}
	w := &world{
		Forge: forge, t: t, origin: gitrepo.New(t, t.TempDir(), files), checkout: gitrepo.At(t, t.TempDir()),
		brief: filepath.Join(t.TempDir(), "brief"), handoff: filepath.Join(t.TempDir(), "handoff"),
	}
	w.base = w.origin.Head()
	w.origin.Git("push", "-q", forge.CloneURL(), "main")
	return w.on("workflow_dispatch", object{})
}

func numbered(lines int) string {
	var text strings.Builder
	for i := range lines {
		fmt.Fprintf(&text, "line %d\n", i+1)
	}
	return text.String()
}

func (w *world) repository() string {
	at := slices.IndexFunc(w.Env(), func(variable string) bool { return strings.HasPrefix(variable, "GITHUB_REPOSITORY=") })
	return strings.TrimPrefix(w.Env()[at], "GITHUB_REPOSITORY=")
}

// on makes the next steps part of a run in Actions, which an event started on main.
func (w *world) on(event string, payload object) *world {
	payload["repository"] = object{"id": 1, "full_name": w.repository(), "default_branch": "main"}
	if payload["sender"] == nil {
		payload["sender"] = object{"login": testforge.Person}
	}
	data, err := json.Marshal(payload)
	must(w.t, err)
	w.env = []string{
		"GITHUB_ACTIONS=true", "GITHUB_EVENT_NAME=" + event, "GITHUB_EVENT_PATH=" + w.scratch(string(data)),
		"GITHUB_SHA=" + w.base, "GITHUB_REF=refs/heads/main",
	}
	return w
}

// ask comments as someone, and makes that the run's event.
func (w *world) ask(login string, number int, body string) *world {
	w.CommentAs(login, number, body)
	comments := w.Comments(number)
	issue := object{"number": number}
	if slices.ContainsFunc(w.Pulls(), func(p testforge.Pull) bool { return p.Number == number }) {
		issue["pull_request"] = object{}
	}
	user := object{"login": login}
	return w.on("issue_comment", object{"action": "created", "sender": user, "issue": issue, "comment": object{
		"id": comments[len(comments)-1].ID, "user": user, "body": body, "updated_at": time.Now().Format(time.RFC3339),
	}})
}

// branch pushes a person's commit on a new branch off main.
func (w *world) branch(name string, files gitrepo.Files) (head string) {
	w.origin.Git("checkout", "-q", "-b", name, w.base)
	w.origin.Write(files)
	head = w.origin.Commit("A person's work")
	w.origin.Git("push", "-q", w.CloneURL(), name)
	return head
}

func (w *world) scratch(content string) string {
	file := filepath.Join(w.t.TempDir(), "file")
	must(w.t, os.WriteFile(file, []byte(content), 0o644))
	return file
}

// readerEnv is the environment of a job that only reads.
func (w *world) readerEnv() []string {
	return slices.Concat(w.Env(), []string{"GITHUB_TOKEN=" + w.ReadOnlyToken()}, w.env)
}

func (w *world) prepare(args ...string) testrig.Result {
	w.t.Helper()
	file := w.scratch("")
	result := binaries.Audit(w.t, w.checkout.Dir, append(w.readerEnv(), "GITHUB_OUTPUT="+file), append([]string{"prepare", "--out", w.brief}, args...)...)
	w.outputs = readOutputs(read(w.t, file))
	return result
}

// readOutputs reads a step's outputs as the runner does.
func readOutputs(text string) map[string]string {
	outputs := map[string]string{}
	for text != "" {
		first, rest, _ := strings.Cut(text, "\n")
		name, delimiter, _ := strings.Cut(first, "<<")
		outputs[name], text, _ = strings.Cut(rest, "\n"+delimiter+"\n")
	}
	return outputs
}

// begin runs the job's steps up to the agent's.
func (w *world) begin(args ...string) *world {
	w.t.Helper()
	w.checkout = gitrepo.At(w.t, w.t.TempDir())
	w.prepare(args...).Want(0)
	w.checkOut(w.checkout, w.outputs["base"])
	return w
}

func (w *world) checkOut(into *gitrepo.Repo, commit string) *gitrepo.Repo {
	into.Git("init", "-q")
	into.Git("fetch", "-q", "--depth=1", w.CloneURL(), commit)
	into.Git("checkout", "-q", commit)
	return into
}

func (w *world) audit(args ...string) testrig.Result {
	w.t.Helper()
	return binaries.Audit(w.t, w.checkout.Dir, w.readerEnv(), append([]string{"--brief", w.brief, "--out", w.handoff}, args...)...)
}

func (w *world) publish(args ...string) testrig.Result {
	w.t.Helper()
	return binaries.Publish(w.t, append(w.Env(), w.env...), append([]string{"--handoff", w.handoff}, args...)...)
}

// tools is a connection to audit mcp.
type tools struct {
	*sdk.ClientSession
	t *testing.T
}

// serve starts the server with no environment but the PATH for validators.
func (w *world) serve() tools {
	w.t.Helper()
	command := exec.Command(filepath.Join(binaries.Dir, "audit"), "mcp", "--brief", w.brief, "--dir", w.checkout.Dir)
	command.Env = []string{"PATH=" + os.Getenv("PATH")}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(w.t.Context(), &sdk.CommandTransport{Command: command}, nil)
	must(w.t, err)
	w.t.Cleanup(func() { must(w.t, session.Close()) })
	return tools{session, w.t}
}

func (s tools) try(name string, arguments object) (answer string, refused bool) {
	result, err := s.CallTool(s.t.Context(), &sdk.CallToolParams{Name: name, Arguments: arguments})
	if err != nil {
		return err.Error(), true
	}
	return result.Content[0].(*sdk.TextContent).Text, result.IsError
}

func (s tools) call(name string, arguments object, phrases ...string) string {
	s.t.Helper()
	answer, refused := s.try(name, arguments)
	if refused {
		s.t.Fatalf("%s is refused: %s", name, answer)
	}
	wantIn(s.t, answer, phrases...)
	return answer
}

func (s tools) refuses(name string, arguments object, phrases ...string) string {
	s.t.Helper()
	answer, refused := s.try(name, arguments)
	if !refused {
		s.t.Fatalf("%s is not refused: %s", name, answer)
	}
	wantIn(s.t, answer, phrases...)
	return answer
}

// whole reads every page of a tool's answer.
func (s tools) whole(name string) (text string) {
	s.t.Helper()
	for page := 1; ; page++ {
		answer := s.call(name, object{"page": page})
		if text += answer; !strings.HasSuffix(answer, fmt.Sprintf("call again with page %d.]", page+1)) {
			return text
		}
		text += "\n"
	}
}

func read(t *testing.T, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	must(t, err)
	return string(data)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantIn(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Fatalf("%q is not in:\n%.9000s", phrase, text)
		}
	}
}

func wantNotIn(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			t.Fatalf("%q is in:\n%.9000s", phrase, text)
		}
	}
}

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}
