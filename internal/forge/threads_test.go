package forge_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/cli/runner"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/marker"
	"github.com/airlock/airlock/internal/testrig/gitrepo"
	"github.com/airlock/airlock/internal/testrig/standin"
	"github.com/airlock/airlock/internal/testrig/testforge"
)

func TestThreadsOnGitHub(t *testing.T) {
	server := standin.Start(t, t.TempDir())
	server.Configure(func(s *standin.Settings) { s.MaxPerPage = 1 })
	testThreads(t, server)
}

// testThreads holds each forge to the same reading of a person's thread and of a bot's.
func testThreads(t *testing.T, host testforge.Forge) {
	work := gitrepo.New(t, t.TempDir(), gitrepo.Files{"a.txt": "one\n"})
	work.Git("push", "-q", host.CloneURL(), "main")
	work.Write(gitrepo.Files{"a.txt": "two\nthree"})
	work.Commit("Change")
	work.Git("push", "-q", host.CloneURL(), "HEAD:refs/heads/topic")
	number := host.OpenPull("topic", "main", "A change")
	begun := host.StartThread(number, "a.txt", 2, "Why?")
	host.Reply(number, begun, "Well?")

	variables := map[string]string{}
	for _, entry := range host.Env() {
		name, value, _ := strings.Cut(entry, "=")
		variables[name] = value
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	env, err := runner.Read(func(name string) string { return variables[name] })
	must(err)
	client, err := forge.New(env, func(string) {})
	must(err)
	pull, err := client.Pull(t.Context(), number)
	must(err)
	body := marker.Marker{Kind: marker.Review, Policy: "p.yml"}.Under("Read.")
	inline := []forge.InlineComment{{Path: "a.txt", Line: 1, Left: true, Body: "Gone?"}}
	_, err = client.CreateReview(t.Context(), number, forge.NewReview{Commit: pull.Head.Commit(), Body: body, Inline: inline})
	must(err)
	self, err := client.Self(t.Context())
	must(err)

	_, threads, err := client.ReadOnly().ReviewsAndThreads(t.Context(), number)
	must(err)
	var got []string
	for _, thread := range threads {
		got = append(got, fmt.Sprintln(thread.Path, thread.Left, thread.Line, thread.Code, thread.BegunUnder("p.yml")))
		for _, c := range thread.Comments {
			got = append(got, fmt.Sprintln(c.Author.Is(self), c.Body, c.Created.IsZero()))
		}
	}
	want := []string{"a.txt false 2 three false\n", "false Why? false\n", "false Well? false\n", "a.txt true 1 one true\n", "true Gone? false\n"}
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got  %q\nwant %q", got, want)
	}
	if threads[0].ID != begun.ID || threads[0].Comments[0].ID != begun.Comments[0].ID {
		t.Errorf("the thread is %+v, want the IDs of %+v", threads[0], begun)
	}
}
