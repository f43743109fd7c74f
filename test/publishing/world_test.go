// Package publishing tests all that publish writes, through the real binaries.
// A test that any forge can show runs on the GitHub stand-in and, in the
// end-to-end tier, on real Gitea too.
package publishing

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/airlock/airlock/internal/report"
	"github.com/airlock/airlock/internal/testrig"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/standin"
	"github.com/airlock/airlock/internal/testrig/testforge"
)

var binaries testrig.Binaries

func TestMain(m *testing.M) {
	status := testrig.Main(m, &binaries)
	stopForges()
	os.Exit(status)
}

const (
	policyPath = ".github/airlock.yml"
	branch     = "airlock/airlock"
	allowDocs  = "allow: [docs/**]\n"
)

type files = gitrepo.Files

// world is a repository on a forge, and a person's clone of it.
type world struct {
	testforge.Forge
	t      *testing.T
	github *standin.Server // nil on Gitea
	person *gitrepo.Repo
	base   string   // the commit that the next agent starts from
	env    []string // for publish, after the forge's own

	auditEnv []string
}

// onEveryForge runs a test on each forge of this tier.
func onEveryForge(t *testing.T, policy string, test func(*testing.T, *world)) {
	t.Parallel()
	for name, start := range forges {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newWorld(t, start(t), policy))
		})
	}
}

// onGitHub is for what only the stand-in can show.
func onGitHub(t *testing.T, policy string) *world {
	t.Parallel()
	return newWorld(t, startStandin(t), policy)
}

func startStandin(t *testing.T) testforge.Forge { return standin.Start(t, t.TempDir()) }

func newWorld(t *testing.T, forge testforge.Forge, policy string) *world {
	person := gitrepo.New(t, t.TempDir(), files{policyPath: policy, "docs/a.md": "one\n", "docs/b.md": "two\n", "README.md": "Widgets\n"})
	return (&world{person: person, base: person.Head()}).movedTo(t, forge)
}

// movedTo pushes main to another, empty forge, on which this world's handoffs are good too.
func (w *world) movedTo(t *testing.T, forge testforge.Forge) *world {
	moved := &world{Forge: forge, t: t, person: gitrepo.At(t, w.person.Dir), base: w.base}
	moved.github, _ = forge.(*standin.Server)
	moved.push("refs/heads/main")
	return moved
}

func (w *world) push(refspecs ...string) {
	w.t.Helper()
	w.person.Git(append([]string{"push", "-q", w.CloneURL()}, refspecs...)...)
}

// fetch brings a branch's tip into the person's clone, and returns its ID.
func (w *world) fetch(name string) string {
	w.t.Helper()
	tip := w.Branches()[name]
	w.person.Git("fetch", "-q", "--no-tags", "--no-write-fetch-head", w.CloneURL(), "refs/heads/"+name)
	return tip
}

// work has the person start from one branch's tip, do something, and force the result onto another.
func (w *world) work(from, to string, do func(*gitrepo.Repo)) string {
	w.t.Helper()
	w.person.Git("checkout", "-q", "--detach", w.fetch(from))
	do(w.person)
	w.push("+HEAD:refs/heads/" + to)
	return w.person.Head()
}

func commit(edits files) func(*gitrepo.Repo) {
	return func(r *gitrepo.Repo) {
		r.Write(edits)
		r.Commit("Edit by hand")
	}
}

// advance moves main on, and has the next agent start from there.
func (w *world) advance(edits files) { w.base = w.work("main", "main", commit(edits)) }

// handoff is what an audit left for publish.
type handoff struct{ dir, base, tree, digest string }

// audit runs an agent that writes files, and then audit.
func (w *world) audit(edits files, args ...string) handoff {
	w.t.Helper()
	return w.auditWork(func(r *gitrepo.Repo) { r.Write(edits) }, args...)
}

// auditOn is audit for a commit on a pull request, whose earlier work it reads.
func (w *world) auditOn(number int, edits files) handoff {
	w.t.Helper()
	reading := *w
	reading.auditEnv = append(w.Env(), "GITHUB_TOKEN="+w.ReadOnlyToken())
	return reading.audit(edits, "--pull", fmt.Sprint(number))
}

func (w *world) auditWork(agent func(*gitrepo.Repo), args ...string) handoff {
	w.t.Helper()
	checkout := gitrepo.At(w.t, w.t.TempDir())
	w.person.Git("worktree", "add", "-q", "--detach", checkout.Dir, w.base)
	agent(checkout)
	h := handoff{dir: filepath.Join(w.t.TempDir(), "handoff"), base: w.base}
	args = append([]string{"--out", h.dir, "--format", "json"}, args...)
	h.digest = binaries.Audit(w.t, checkout.Dir, w.auditEnv, args...).Want(0).Report().Digest
	h.tree = checkout.WriteTree()
	return h
}

// publish runs on a copy of the handoff, as a job does on its own download.
func (w *world) publish(h handoff, args ...string) testrig.Result {
	w.t.Helper()
	download := w.t.TempDir()
	if err := os.CopyFS(download, os.DirFS(h.dir)); err != nil {
		w.t.Fatal(err)
	}
	if h.base != "" && !slices.Contains(args, "--pull") {
		args = append([]string{"--base", h.base}, args...)
	}
	return binaries.Publish(w.t, append(w.Env(), w.env...), append([]string{"--handoff", download, "--format", "json"}, args...)...)
}

// deliver publishes, and wants success with this operation.
func (w *world) deliver(h handoff, operation string, args ...string) report.Report {
	w.t.Helper()
	result := w.publish(h, args...).Want(0)
	if got := result.Report().Operation; got != operation {
		w.t.Fatalf("the operation is %q, want %q\n%s", got, operation, result.Output())
	}
	return result.Report()
}

// propose opens the pull request that most tests start from.
func (w *world) propose() handoff {
	w.t.Helper()
	h := w.audit(files{"docs/a.md": "first\n"}, "--title", "First")
	w.deliver(h, "created")
	return h
}

func (w *world) secondChange() handoff {
	w.t.Helper()
	return w.audit(files{"docs/a.md": "second\n"}, "--title", "Second")
}

func (w *world) file(content string) string {
	w.t.Helper()
	name := filepath.Join(w.t.TempDir(), "file")
	if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
		w.t.Fatal(err)
	}
	return name
}

type object = map[string]any

func (w *world) json(value any) string {
	w.t.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		w.t.Fatal(err)
	}
	return string(data)
}

// say returns audit's flags for an agent's proposals.
func (w *world) say(proposals ...object) []string {
	var lines strings.Builder
	for _, proposal := range proposals {
		lines.WriteString(w.json(proposal) + "\n")
	}
	return []string{"--proposals", w.file(lines.String())}
}

// trigger makes publish see an event.
func (w *world) trigger(name string, payload object) {
	w.env = append(w.env, "GITHUB_EVENT_NAME="+name, "GITHUB_EVENT_PATH="+w.file(w.json(payload)))
}

func (w *world) commitURL(id string) string {
	return w.variable("GITHUB_SERVER_URL") + "/" + w.variable("GITHUB_REPOSITORY") + "/commit/" + id
}

// openAsAirlock opens a pull request with publish's token.
func (w *world) openAsAirlock(pull object) {
	w.t.Helper()
	address := w.variable("GITHUB_API_URL") + "/repos/" + w.variable("GITHUB_REPOSITORY") + "/pulls"
	request, err := http.NewRequestWithContext(w.t.Context(), http.MethodPost, address, strings.NewReader(w.json(pull)))
	if err != nil {
		w.t.Fatal(err)
	}
	request.Header = http.Header{"Authorization": {"Bearer " + w.variable("GITHUB_TOKEN")}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		w.t.Fatal(err)
	}
	defer response.Body.Close()
	equal(w.t, "the status", response.StatusCode, http.StatusCreated)
}

// beforePush acts once, on any forge, between publish's look and its push.
func (w *world) beforePush(act func()) {
	var once sync.Once
	proxy := testforge.NewProxy(w.Env(), func(out http.ResponseWriter, r *http.Request, forge http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/git-receive-pack") {
			once.Do(act)
		}
		forge.ServeHTTP(out, r)
	})
	w.t.Cleanup(proxy.Close)
	w.env = append(w.env, proxy.Env()...)
}

// inRun makes publish a job of the run with this ID.
func (w *world) inRun(id int) *world {
	other := *w
	other.env = append(slices.Clone(w.env), fmt.Sprint("GITHUB_RUN_ID=", id))
	return &other
}

func (w *world) openPulls() []testforge.Pull {
	return slices.DeleteFunc(w.Pulls(), func(p testforge.Pull) bool { return p.State != "open" })
}

func (w *world) openPull() testforge.Pull {
	w.t.Helper()
	return only(w.t, "open pull requests", w.openPulls())
}

// wantBranch has git confirm that a branch is one commit of the audited tree on the audited base.
func (w *world) wantBranch(name string, h handoff) {
	w.t.Helper()
	repository, tip := w.person, "refs/heads/"+name
	if w.github != nil {
		repository = w.github.Bare
	} else {
		tip = w.fetch(name)
	}
	equal(w.t, "the tree and parent of "+name, repository.Git("log", "-1", "--format=%T %P", tip), h.tree+" "+h.base)
}

// untouched fails if the forge changes during do, or if the stand-in is so much as asked to.
func (w *world) untouched(do func()) {
	w.t.Helper()
	state := func() string { return fmt.Sprintf("%+v\n%+v\n%+v", w.Branches(), w.Pulls(), w.Issues()) }
	before := state()
	if w.github != nil {
		w.github.ClearRequests()
	}
	do()
	equal(w.t, "the forge", state(), before)
	if w.github != nil && len(w.github.Writes()) > 0 {
		w.t.Fatalf("publish wrote: %v", w.github.Writes())
	}
}

func only[T any](t *testing.T, what string, all []T) T {
	t.Helper()
	if len(all) != 1 {
		t.Fatalf("there are %d %s, want one: %+v", len(all), what, all)
	}
	return all[0]
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func contains(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Fatalf("%q is missing from:\n%s", phrase, text)
		}
	}
}

// said joins a report's findings.
func said(r report.Report) string { return fmt.Sprintf("%+v", r.Findings) }
