// Package forge is the one door to GitHub and Gitea: their APIs, and the push.
// It hides the differences between the two, and decides nothing about what to write.
package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/google/go-github/v62/github"

	"github.com/airlock/airlock/internal/cli/runner"
	"github.com/airlock/airlock/internal/report"
)

// Client talks to one repository. It is safe for concurrent use.
type Client struct {
	server, api *url.URL
	repository  string
	owner, name string // the repository's two parts
	token       string
	readOnly    bool
	log         func(message string)
	network     http.RoundTripper

	http    *http.Client
	github  *github.Client
	dialect dialect

	known *known
}

var (
	repositoryName = regexp.MustCompile(`^[\w-][\w.-]*/[\w.-]*[\w-][\w.-]*$`)
	headerValue    = regexp.MustCompile(`^[!-~]*$`)
)

// New returns a client for the run's repository. It makes no request. Log is told of each wait.
func New(env runner.Env, log func(message string)) (*Client, error) {
	server, serverErr := url.Parse(env.ServerURL + "/")
	api, apiErr := url.Parse(env.APIURL + "/")
	if err := cmp.Or(serverErr, apiErr); err != nil {
		return nil, err
	}
	if !repositoryName.MatchString(env.Repository) {
		return nil, report.Usagef("GITHUB_REPOSITORY is %.100q; set it to owner/name", env.Repository)
	}
	if !headerValue.MatchString(env.Token) {
		return nil, report.Usagef("GITHUB_TOKEN holds a space, a line break or a character that no token has; set it to the token alone")
	}

	owner, name, _ := strings.Cut(env.Repository, "/")
	client := &Client{
		server: server, api: api, repository: env.Repository, owner: owner, name: name, token: env.Token,
		log: log, network: newNetwork(), known: &known{},
	}
	client.connect()
	return client, nil
}

// ReadOnly returns a client whose transport refuses every write with [ErrReadOnly].
// The two share their connections and what they have read.
func (c *Client) ReadOnly() *Client {
	reader := *c
	reader.readOnly = true
	reader.connect()
	return &reader
}

// Through returns a client that hands each request, once it has passed the checks and has
// the token, to send. That can look at a reply before it is read whole.
func (c *Client) Through(send func(r *http.Request, network http.RoundTripper) (*http.Response, error)) *Client {
	other := *c
	other.network = roundTripFunc(func(r *http.Request) (*http.Response, error) { return send(r, c.network) })
	other.connect()
	return &other
}

// connect builds the parts that point back at the client.
func (c *Client) connect() {
	c.http = &http.Client{Transport: roundTripFunc(c.roundTrip), CheckRedirect: c.checkRedirect}
	c.github = github.NewClient(c.http)
	c.github.BaseURL, c.github.UserAgent = c.api, "airlock"
	c.dialect = dialectOf(c)
}

// checked wraps a call of one of go-github's services, so that its error is an [Error]:
//
//	pull, err := checked(c.github.PullRequests.Get(ctx, c.owner, c.name, number))
func checked[T any](reply T, response *github.Response, err error) (T, error) {
	return reply, failure(response, err)
}

// path is the API path of something in the repository. Each string is escaped, but for its slashes.
func (c *Client) path(format string, args ...any) string {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = strings.ReplaceAll(url.PathEscape(text), "%2F", "/")
		}
	}
	return "repos/" + c.repository + fmt.Sprintf(format, args...)
}

// object is a JSON request body.
type object map[string]any

// call makes a request for which go-github has no method, or no type that fits.
// A reply that is an io.Writer gets the raw bytes.
func (c *Client) call(ctx context.Context, method, path string, body, reply any) (*github.Response, error) {
	request, err := c.github.NewRequest(method, path, body)
	if err != nil {
		return nil, err
	}
	response, err := c.github.Do(ctx, request, reply)
	return response, failure(response, err)
}

// Get reads a path below the repository, for a caller that knows the API itself.
func (c *Client) Get(ctx context.Context, path string, reply any) (*github.Response, error) {
	return c.call(ctx, http.MethodGet, c.path("")+path, nil, reply)
}

func (c *Client) get(ctx context.Context, path string, reply any) error {
	_, err := c.call(ctx, http.MethodGet, path, nil, reply)
	return err
}

// create makes a write that is never sent again blindly. See [Client.Once].
func (c *Client) create(ctx context.Context, path string, body, reply any) error {
	_, err := c.call(ctx, http.MethodPost, path, body, reply)
	return err
}

// set makes a write that has the same effect however often it arrives.
func (c *Client) set(ctx context.Context, method, path string, body, reply any) error {
	_, err := c.call(repeatable(ctx), method, path, body, reply)
	return err
}
