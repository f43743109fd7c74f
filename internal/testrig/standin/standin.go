// Package standin is a strict stand-in for GitHub on loopback: one repository,
// served by real git http-backend, behind the part of the API that Airlock uses.
// It refuses what GitHub is known to refuse, in GitHub's words.
//
// Built with the e2e tag, it also checks every API request and reply against
// the OpenAPI description that AIRLOCK_OPENAPI names.
package standin

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"

	"github.com/airlock/airlock/internal/testrig/gitrepo"
)

// The repository's name.
const (
	Owner      = "acme"
	Name       = "widgets"
	Repository = Owner + "/" + Name
)

// Server is a running stand-in. It is safe for concurrent use.
type Server struct {
	// Bare is the repository itself. Git commands on it get past every rule.
	Bare *gitrepo.Repo

	t        gitrepo.T
	web, api *httptest.Server
	backend  http.Handler
	tokens   map[Role]string
	conform  conformance
	traffic  traffic
	stop     sync.Once

	mu         sync.Mutex // guards the rest
	store      *store
	settings   Settings
	items      []*item  // issues and pull requests; an item's number is its index plus one
	labels     []string // the repository's
	runs       map[int64]*run
	autoMerges map[int]bool // by the pull request's number
	lastID     int64
	problems   []string // faults of the stand-in, and mismatches with the API's description
}

// Start serves an empty private repository, which it keeps in dir. If t has a
// Cleanup method, Start registers [Server.Close] with it.
func Start(t gitrepo.T, dir string) *Server {
	t.Helper()
	s := &Server{t: t, tokens: newTokens(), settings: defaultSettings(), runs: map[int64]*run{}, conform: newConformance(t)}
	s.autoMerges = map[int]bool{}
	s.store = newStore(t, dir)
	s.Bare = gitrepo.At(t, s.store.git.Dir)
	s.backend = httpBackend(s.Bare)
	s.web = httptest.NewServer(s.traffic.watch(s.roleOf, http.HandlerFunc(s.serveWeb)))
	s.api = httptest.NewServer(s.traffic.watch(s.roleOf, http.HandlerFunc(s.serveAPI)))
	if test, ok := t.(interface{ Cleanup(func()) }); ok {
		test.Cleanup(s.Close)
	}
	return s
}

// Close stops the server, and fails the test if the stand-in broke or the API's
// description was not kept to.
func (s *Server) Close() {
	s.t.Helper()
	s.stop.Do(func() {
		s.web.Close()
		s.api.Close()
		s.store.close()
		if len(s.problems) > 0 {
			s.t.Fatalf("GitHub stand-in:\n%s", strings.Join(s.problems, "\n"))
		}
	})
}

// URL is the value of GITHUB_SERVER_URL.
func (s *Server) URL() string { return s.web.URL }

// APIURL is the value of GITHUB_API_URL: a host of its own as on github.com, or
// a path on the server's when [Settings.Enterprise] is set.
func (s *Server) APIURL() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.apiURL()
}

func (s *Server) apiURL() string {
	if s.settings.Enterprise {
		return s.web.URL + enterpriseAPI
	}
	return s.api.URL
}

// Env names the repository to the binaries, with the [Actions] token.
func (s *Server) Env() []string { return s.EnvAs(Actions) }

// EnvAs is like Env, with another token.
func (s *Server) EnvAs(role Role) []string {
	return []string{
		"GITHUB_SERVER_URL=" + s.URL(), "GITHUB_API_URL=" + s.APIURL(),
		"GITHUB_REPOSITORY=" + Repository, "GITHUB_TOKEN=" + s.Token(role),
	}
}

// CloneURL carries the [Person] token.
func (s *Server) CloneURL() string { return s.CloneURLAs(Person) }

// CloneURLAs is like CloneURL, with another token.
func (s *Server) CloneURLAs(role Role) string {
	address := url.URL{
		Scheme: "http", User: url.UserPassword("x-access-token", s.Token(role)),
		Host: s.web.Listener.Addr().String(), Path: Repository + ".git",
	}
	return address.String()
}

const enterpriseAPI = "/api/v3"

func (s *Server) serveWeb(w http.ResponseWriter, r *http.Request) {
	switch path := r.URL.Path; {
	case s.APIURL() == s.api.URL && strings.HasPrefix(path, "/api/"):
		http.NotFound(w, r)
	case path == "/api/graphql":
		http.StripPrefix("/api", http.HandlerFunc(s.serveAPI)).ServeHTTP(w, r)
	case strings.HasPrefix(path, enterpriseAPI+"/") && path != enterpriseAPI+"/graphql":
		http.StripPrefix(enterpriseAPI, http.HandlerFunc(s.serveAPI)).ServeHTTP(w, r)
	default:
		s.serveGit(w, r)
	}
}

func (s *Server) nextID() int64 {
	s.lastID++
	return 1000 + s.lastID
}
