package runner

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/report"
)

func TestEitherURLFollowsFromTheOther(t *testing.T) {
	for _, c := range []struct{ server, api, want string }{
		{"", "", "https://github.com/ https://api.github.com/"},
		{"https://GitHub.com/", "", "https://github.com/ https://api.github.com/"},
		{"https://acme.ghe.com", "", "https://acme.ghe.com/ https://api.acme.ghe.com/"},
		{"https://git.example", "", "https://git.example/ https://git.example/api/v3/"},
		{"", "https://api.acme.ghe.com", "https://acme.ghe.com/ https://api.acme.ghe.com/"},
		{"", "https://git.example/api/v3/", "https://git.example/ https://git.example/api/v3/"},
		{"", "http://git.example:3000/gitea/api/v1", "http://git.example:3000/gitea/ http://git.example:3000/gitea/api/v1/"},
	} {
		server, api, err := locate(c.server, c.api)
		if got := fmt.Sprint(server, " ", api); err != nil || got != c.want {
			t.Errorf("locate(%q, %q) = %s, %v; want %s", c.server, c.api, got, err, c.want)
		}
	}
}

func read(variables map[string]string) (Env, error) {
	return Read(func(name string) string { return variables[name] })
}

func TestBadURLsAreNamedButNotQuoted(t *testing.T) {
	for want, variables := range map[string]map[string]string{
		"GITHUB_SERVER_URL is not a plain": {"GITHUB_SERVER_URL": "git.example"},
		"GITHUB_API_URL is not a plain":    {"GITHUB_API_URL": "https://user:private@git.example"},
		"set both":                         {"GITHUB_API_URL": "http://127.0.0.1:1"},
	} {
		if _, err := read(variables); !errors.Is(err, report.ErrUsage) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "private") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEvents(t *testing.T) {
	const repo = `"repository": {"full_name": "o/r"}`
	for payload, want := range map[string]Event{
		`{"repository": {"default_branch": "trunk"}, "pull_request": null}`: {DefaultBranch: "trunk"},
		`{"issue": {"number": 4}}`:                     {Subject: 4},
		`{"issue": {"number": 4, "pull_request": {}}}`: {IsPull: true, Subject: 4},

		`{` + repo + `, "pull_request": {"number": 5, "head": {"sha": "abc", "repo": {"full_name": "o/r"}}}}`:    {IsPull: true, Subject: 5, Head: "abc"},
		`{` + repo + `, "pull_request": {"number": 5, "head": {"sha": "abc", "repo": {"full_name": "fork/r"}}}}`: {IsPull: true, Subject: 5, Head: "abc", FromFork: true},

		`{"workflow_run": {"head_sha": "abc", "pull_requests": [{"number": 6}]}}`:                {IsPull: true, Subject: 6, Head: "abc"},
		`{"workflow_run": {"head_sha": "abc", "pull_requests": [{"number": 6}, {"number": 7}]}}`: {},
		`{"workflow_run": {"head_sha": "abc", "event": "pull_request"}}`:                         {Head: "abc"},
		`{"workflow_run": {"head_sha": "abc", "event": "issue_comment"}}`:                        {},

		`{"repository": {"id": 1}, "workflow_run": {"pull_requests": [{"number": 6, "base": {"repo": {"id": 2}}}]}}`:                                             {},
		`{"repository": {"id": 1}, "workflow_run": {"pull_requests": [{"number": 6, "base": {"repo": {"id": 2}}}, {"number": 7, "base": {"repo": {"id": 1}}}]}}`: {IsPull: true, Subject: 7},
	} {
		file := filepath.Join(t.TempDir(), "event.json")
		if err := os.WriteFile(file, []byte(payload), 0o644); err != nil {
			t.Fatal(err)
		}
		env, err := read(map[string]string{"GITHUB_EVENT_PATH": file})
		env.Event.Run = Run{}
		if err != nil || env.Event != want {
			t.Errorf("%s: got %+v, %v", payload, env.Event, err)
		}
	}
}
