package forge

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"

	"github.com/airlock/airlock/internal/cli/runner"
)

const testToken = "not-a-real-token"

// serve returns a client for a forge that answers with a handler, and the count of its requests.
func serve(t *testing.T, handle http.HandlerFunc) (*Client, *atomic.Int32) {
	t.Helper()
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		handle(w, r)
	}))
	t.Cleanup(server.Close)
	c, err := New(runner.Env{ServerURL: server.URL, APIURL: server.URL, Repository: "o/r", Token: testToken}, func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	return c, &requests
}

func wantError(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), testToken) {
		t.Fatalf("the error is %v; want one with %q and without the token", err, phrase)
	}
}

func TestBadConfiguration(t *testing.T) {
	for want, env := range map[string]runner.Env{
		`"o/.."`:             {Repository: "o/.."},
		`"o/r/x"`:            {Repository: "o/r/x"},
		"GITHUB_TOKEN holds": {Repository: "o/r", Token: testToken + "\nx"},
	} {
		_, err := New(env, nil)
		wantError(t, err, want)
	}
}

func TestNoRequestFollowsARedirectElsewhere(t *testing.T) {
	elsewhere, reached := serve(t, func(http.ResponseWriter, *http.Request) {})
	c, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, elsewhere.server.JoinPath(r.URL.Path).String(), http.StatusTemporaryRedirect)
	})
	_, err := c.DefaultBranch(t.Context())
	wantError(t, err, "which is not the forge")
	_, _, err = c.github.Users.Get(t.Context(), "")
	wantError(t, err, "which is not the forge")
	wantError(t, c.Push(t.Context(), "b", plumbing.ZeroHash, plumbing.Hash{1}, nil), "has moved")
	if reached.Load() != 0 {
		t.Fatal("the other server was reached")
	}
}

func TestOriginIncludesTheScheme(t *testing.T) {
	secure, _ := url.Parse("https://git.example")
	for other, want := range map[string]bool{
		"https://GIT.example:443/x": true, "http://git.example": false, "http://git.example:443": false, "https://git.example:8443": false, "https://a.git.example": false,
	} {
		if u, _ := url.Parse(other); sameOrigin(secure, u) != want {
			t.Errorf("sameOrigin with %s is %t", other, !want)
		}
	}
}

func TestRenamedRepository(t *testing.T) {
	c, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/repos/") {
			http.Redirect(w, r, "/repositories/1", http.StatusMovedPermanently)
		} else if r.Header.Get("Authorization") == "Bearer "+testToken {
			fmt.Fprint(w, `{"default_branch": "trunk"}`)
		}
	})
	if name, err := c.DefaultBranch(t.Context()); name != "trunk" {
		t.Fatalf("DefaultBranch = %q, %v", name, err)
	}
	_, err := c.CreateComment(t.Context(), 1, "text")
	wantError(t, err, "redirected a write")
}

func TestRetriesAreBoundedAndSpareWrites(t *testing.T) {
	c, requests := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "0")
		http.Error(w, `{"message": "down, `+testToken+`"}`, http.StatusBadGateway)
	})
	_, err := c.DefaultBranch(t.Context())
	wantError(t, err, "502 down, ***")
	reads := requests.Swap(0)
	_, err = c.CreateComment(t.Context(), 1, "text")
	wantError(t, err, "502")
	if writes := requests.Load(); reads != maxAttempts || writes != 1 {
		t.Fatalf("%d tries of a read and %d of a write", reads, writes)
	}
}

func TestLastRequestOfTheHourDoesNotBlockTheNext(t *testing.T) {
	c, requests := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Ratelimit-Remaining", "0")
		w.Header().Set("X-Ratelimit-Reset", fmt.Sprint(time.Now().Add(time.Minute).Unix()))
		fmt.Fprint(w, "[]")
	})
	for range 2 {
		if _, err := c.Comments(t.Context(), 1); err != nil {
			t.Fatalf("after %d requests: %v", requests.Load(), err)
		}
	}
}

func TestAskedWait(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	reset := fmt.Sprint(now.Unix() + 40)
	for want, header := range map[time.Duration]http.Header{
		7 * time.Second:  {"Retry-After": {"7"}, "X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {reset}},
		20 * time.Second: {"Retry-After": {now.Add(20 * time.Second).Format(http.TimeFormat)}},
		40 * time.Second: {"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {reset}},
		time.Minute:      {"Retry-After": {"-1"}, "X-Ratelimit-Remaining": {"9"}, "X-Ratelimit-Reset": {reset}},
	} {
		header.Set("Date", now.Format(http.TimeFormat))
		if got := askedWait(header, time.Minute); got != want {
			t.Errorf("askedWait(%v) = %s, want %s", header, got, want)
		}
	}
}

func TestStalledReplyTimesOut(t *testing.T) {
	c, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "{")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	request := httptest.NewRequest(http.MethodGet, c.api.String(), nil)
	_, _, err := (&retrier{next: http.DefaultTransport, timeout: 20 * time.Millisecond}).attempt(request) //nolint:bodyclose // it fails
	wantError(t, err, "no reply within")
}

func TestCancelEndsAWait(t *testing.T) {
	c, _ := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTooManyRequests) })
	ctx, cancel := context.WithCancel(t.Context())
	c.log = func(string) { cancel() }
	request := httptest.NewRequestWithContext(ctx, http.MethodGet, c.api.String(), nil)
	_, err := c.roundTrip(request) //nolint:bodyclose // it fails
	wantError(t, err, "canceled")
}

func TestRepliesAndListsAreBounded(t *testing.T) {
	c, requests := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/comments") {
			w.Header().Set("Link", `<http://127.0.0.1:1/elsewhere?page=2>; rel="next"`)
			fmt.Fprint(w, "[{}]")
			return
		}
		w.Header().Set("Content-Length", fmt.Sprint(maxReplyBytes+1))
	})
	_, err := c.DefaultBranch(t.Context())
	wantError(t, err, "larger than")
	_, err = c.Comments(t.Context(), 1)
	wantError(t, err, "longer than")
	if requests.Load() != 1+maxPages {
		t.Fatalf("%d requests", requests.Load())
	}
}

func TestReadFile(t *testing.T) {
	c, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		reply, ok := map[string]string{
			"/repos/o/r":                 `{"default_branch": "main"}`,
			"/repos/o/r/contents/a #?%b": `{"type": "file", "size": 5, "encoding": "base64", "content": "aGVs\nbG8=\n"}`,
			"/repos/o/r/contents/empty":  `{"type": "file", "size": 0, "content": ""}`,
			"/repos/o/r/contents/large":  `{"type": "file", "size": 2000000, "encoding": "none", "content": ""}`,
			"/repos/o/r/contents/link":   `{"type": "symlink"}`,
			"/repos/o/r/contents/folder": `[]`,
			"/repos/o/r/contents/page":   `<html>`,
		}[r.URL.Path]
		if !ok {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(w, reply)
	})
	for path, want := range map[string]string{"a #?%b": "hello", "empty": ""} {
		if data, err := c.ReadFile(t.Context(), path); err != nil || string(data) != want {
			t.Errorf("ReadFile(%q) = %q, %v", path, data, err)
		}
	}
	for _, path := range []string{"absent", "link", "folder", "../../r"} {
		if _, err := c.ReadFile(t.Context(), path); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("ReadFile(%q): %v", path, err)
		}
	}
	for path, want := range map[string]string{"large": "under 1 MiB", "page": "check GITHUB_API_URL"} {
		_, err := c.ReadFile(t.Context(), path)
		wantError(t, err, want)
	}
}

func TestHiddenRepositoryIsNotAMissingFile(t *testing.T) {
	c, _ := serve(t, http.NotFound)
	_, err := c.ReadFile(t.Context(), "a")
	wantError(t, err, "shows no repository o/r")
}

func TestBotIsNotTheUserOfTheSameName(t *testing.T) {
	c, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/user" {
			w.WriteHeader(http.StatusForbidden)
		}
		fmt.Fprint(w, `{"data": {"viewer": {"login": "helper"}}}`)
	})
	self, err := c.Self(t.Context())
	if err != nil || !self.Is(Account{Login: "Helper[bot]"}) || self.Is(Account{Login: "helper"}) {
		t.Fatalf("Self = %+v, %v", self, err)
	}
}

func TestPushOutlastsABreakdown(t *testing.T) {
	packet := func(text string) string { return fmt.Sprintf("%04x%s", len(text)+4, text) }
	status := func(line string) string {
		return packet("\x01"+packet("unpack ok\n")+packet(line+"\n")+"0000") + "0000"
	}
	for _, first := range []string{
		packet("\x02fatal error in commit_refs\n") + status("ng refs/heads/b failure"),
		status("ng refs/heads/b Internal Server Error"),
	} {
		var pushes atomic.Int32
		c, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.Method == http.MethodGet:
				fmt.Fprintf(w, `{"name": "b", "commit": {"sha": "%s"}}`, plumbing.Hash{1})
			case pushes.Add(1) == 1:
				fmt.Fprint(w, first)
			default:
				fmt.Fprint(w, status("ok refs/heads/b"))
			}
		})
		if err := c.Push(t.Context(), "b", plumbing.Hash{1}, plumbing.Hash{2}, nil); err != nil || pushes.Load() != 2 {
			t.Errorf("after %q: %d pushes, %v", first, pushes.Load(), err)
		}
	}

	c, _ := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, packet("\x03the pack is too large")) })
	wantError(t, c.receivePack(t.Context(), &packp.Command{Name: "refs/heads/b", New: plumbing.Hash{2}}, &upload{}), "the pack is too large")
}
