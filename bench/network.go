//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/standin"
	"github.com/airlock/airlock/internal/testrig/testforge"
)

// latency is what a request to a real forge is taken to cost.
const latency = 150 * time.Millisecond

const postingPolicy = openPolicy + `follow-up: {pulls: any}
comment: {max: 10}
issue: {max: 10}
labels: {allowed: ['area/*'], max: 20}
review: {max: 100, replies: 20, resolve: true}
`

type object = map[string]any

// request is a person's pull request, #1, on which a writer has asked for something.
type request struct {
	*bench
	testforge.Forge
	checkout *gitrepo.Repo // at the pull request's head
	base     string
	files    []string // that the pull request adds
	event    []string
	status   int // with which the command must exit
	random   *rand.Rand
}

// newRequest takes a scale of 1 or 10. The pull request has five files for each.
func (b *bench) newRequest(policy string, scale int) *request {
	r := &request{bench: b, Forge: b.newForge(), random: rand.New(rand.NewPCG(5, uint64(scale)))}
	r.checkout = gitrepo.New(b, b.TempDir(), gitrepo.Files{".github/airlock.yml": policy})
	r.base = r.checkout.Head()
	for i := range 5 * scale {
		r.files = append(r.files, fmt.Sprintf("src/d%d/f%d.md", i/5, i))
		r.checkout.Write(gitrepo.Files{r.files[i]: prose(r.random, 4000)})
	}
	r.checkout.Commit("A person's work")
	r.checkout.Git("push", "-q", r.CloneURL(), r.base+":refs/heads/main", "HEAD:refs/heads/topic")
	r.OpenPull("topic", "main", "A topic")
	r.CommentAs(testforge.Writer, 1, "Please have a look.")
	r.askOn(object{"number": 1, "pull_request": object{}})
	return r
}

func (b *bench) newForge() testforge.Forge {
	if b.gitea != nil {
		return b.gitea.NewRepo(b)
	}
	return standin.Start(b, b.TempDir())
}

func (r *request) askOn(issue object) {
	writer := object{"login": testforge.Writer}
	event := object{"sender": writer, "issue": issue, "comment": object{"id": r.Comments(1)[0].ID, "user": writer, "body": "Please have a look."}}
	r.event = []string{"GITHUB_EVENT_NAME=issue_comment", "GITHUB_EVENT_PATH=" + r.jsonLines(event), "GITHUB_SHA=" + r.base, "GITHUB_RUN_ID=1"}
}

func (r *request) close() {
	if server, ok := r.Forge.(*standin.Server); ok {
		r.discard(server)
	}
	r.Check(os.RemoveAll(r.checkout.Dir))
}

// jsonLines writes a file, and returns its name.
func (b *bench) jsonLines(values ...object) string {
	var lines []byte
	for _, value := range values {
		line, err := json.Marshal(value)
		b.Check(err)
		lines = append(append(lines, line...), '\n')
	}
	name := filepath.Join(b.TempDir(), "values.json")
	b.Check(os.WriteFile(name, lines, 0o600))
	return name
}

// publishing audits the checkout, and returns the command that publishes it.
func (r *request) publishing(proposals []object) []string {
	handoff := r.TempDir()
	r.Binaries.Audit(r, r.checkout.Dir, nil, "--out", handoff, "--proposals", r.jsonLines(proposals...)).Want(0)
	return []string{r.binary("publish"), "--handoff", handoff}
}

func (r *request) preparing() []string {
	r.event = append(r.event, "GITHUB_TOKEN="+r.ReadOnlyToken())
	return []string{r.binary("audit"), "prepare", "--out", r.TempDir()}
}

func (r *request) editFiles(count int) {
	for i := range count {
		r.checkout.Write(gitrepo.Files{fmt.Sprintf("src/new/%d.md", i): prose(r.random, 4000)})
	}
}

func repeated(count int, proposal func(i int) object) (all []object) {
	for i := range count {
		all = append(all, proposal(i))
	}
	return all
}

func (r *request) remarks(count int) []object {
	return repeated(count, func(i int) object {
		return object{"type": "create_pull_request_review_comment", "path": r.files[i%len(r.files)], "line": 1 + i/len(r.files), "body": prose(r.random, 200)}
	})
}

// exchange is one command that talks to the forge. Its setUp returns the command.
type exchange struct {
	name, morePolicy string
	setUp            func(r *request, scale int) []string
}

var exchanges = []exchange{
	{"`prepare`: 5 files, 10 comments, 2 threads", "", func(r *request, scale int) []string {
		for range 10 * scale {
			r.Comment(1, prose(r.random, 500))
		}
		for _, file := range r.files[:2*scale] {
			r.StartThread(1, file, 1, prose(r.random, 200))
		}
		return r.preparing()
	}},
	{"A first pull request: 3 files", "", func(r *request, scale int) []string {
		r.askOn(object{"number": r.OpenIssue("A wish", "Please.")})
		r.checkout.Git("checkout", "-q", r.base)
		r.editFiles(3 * scale)
		return r.publishing(nil)
	}},
	{"A commit on a person's pull request: 3 files", "", func(r *request, scale int) []string {
		r.editFiles(3 * scale)
		return r.publishing(nil)
	}},
	{"A comment", "", func(r *request, scale int) []string {
		return r.publishing(repeated(scale, func(int) object { return object{"type": "add_comment", "body": prose(r.random, 2000)} }))
	}},
	{"An issue", "", func(r *request, scale int) []string {
		return r.publishing(repeated(scale, func(i int) object {
			return object{"type": "create_issue", "title": fmt.Sprint("Finding ", i), "body": prose(r.random, 2000)}
		}))
	}},
	{"Labels: 2", "", func(r *request, scale int) []string {
		var names []string
		for i := range 2 * scale {
			names = append(names, fmt.Sprint("area/", i))
		}
		r.CreateLabels(names...)
		return r.publishing([]object{{"type": "add_labels", "labels": names}})
	}},
	{"A review: 10 comments", "", func(r *request, scale int) []string {
		return r.publishing(append(r.remarks(10*scale), object{"type": "submit_pull_request_review", "body": prose(r.random, 1000)}))
	}},
	{"Threads: 2 answered and resolved", "", func(r *request, scale int) []string {
		r.measure(&samples{}, 0, r.Dir, append(r.Env(), r.event...), r.publishing(r.remarks(2*scale))...)
		var proposals []object
		for _, thread := range r.Threads(1) {
			proposals = append(proposals,
				object{"type": "reply_to_pull_request_review_comment", "comment_id": thread.Comments[0].ID, "body": prose(r.random, 200)},
				object{"type": "resolve_pull_request_review_thread", "thread_id": thread.ID})
		}
		return r.publishing(proposals)
	}},
	{"A failed run's status, among 10 comments", "status:\n", func(r *request, scale int) []string {
		for range 10*scale - 1 {
			r.Comment(1, prose(r.random, 500))
		}
		r.status = 1
		return []string{r.binary("publish"), "--agent-job", "failure"}
	}},
}

func (b *bench) timeExchanges() {
	rows := slices.DeleteFunc(slices.Clone(exchanges), func(e exchange) bool { return !b.only.MatchString(e.name) })
	if len(rows) == 0 {
		return
	}
	fmt.Println("| With the forge | Size | Time | At 150 ms | Requests | Round trips | Round trips again | MiB |\n|---|--:|--:|--:|--:|--:|--:|--:|")
	for _, e := range rows {
		for _, scale := range []int{1, 10} {
			b.timeExchange(e, scale)
		}
	}
	fmt.Println()
}

// timeExchange gives each run a new forge, but for the one that counts a rerun's round trips.
func (b *bench) timeExchange(e exchange, scale int) {
	onNewForge := func(use func(r *request, run func(into *samples, env []string))) {
		r := b.newRequest(postingPolicy+e.morePolicy, scale)
		defer r.close()
		argv := e.setUp(r, scale)
		use(r, func(into *samples, env []string) {
			b.measure(into, r.status, b.TempDir(), append(env, r.event...), argv...)
		})
	}
	var near, far samples
	for range min(b.turns, slowTurns) {
		onNewForge(func(r *request, run func(*samples, []string)) { run(&near, r.Env()) })
	}
	onNewForge(func(r *request, run func(*samples, []string)) {
		afar(r.Env(), func(env []string) { run(&far, env) })
	})
	var first, again testforge.Trips
	onNewForge(func(r *request, run func(*samples, []string)) {
		untimed := func(env []string) { run(&samples{}, env) }
		first, again = testforge.CountTrips(r.Env(), untimed), testforge.CountTrips(r.Env(), untimed)
	})
	if b.verbose {
		progress("%s%s\nagain:%s", e.name, first, again)
	}
	fmt.Printf("| %s | %d× | %s | %s | %d | %d | %d | %s |\n",
		e.name, scale, &near, &far, len(slices.Concat(first...)), len(first), len(again), near.memory())
}

// afar calls run with an environment in which each request to the forge takes latency longer.
func afar(env []string, run func(env []string)) {
	proxy := testforge.NewProxy(env, testforge.Delay(latency))
	defer proxy.Close()
	run(proxy.Env())
}

// cloneURL is the repository's address with the token, as env names them.
func cloneURL(env []string) string {
	values := map[string]string{}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		values[name] = value
	}
	server := strings.Replace(values["GITHUB_SERVER_URL"], "://", "://x-access-token:"+values["GITHUB_TOKEN"]+"@", 1)
	return server + "/" + values["GITHUB_REPOSITORY"] + ".git"
}
