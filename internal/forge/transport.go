package forge

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
)

const (
	maxReplyBytes = 96 << 20 // the largest file, in base64
	maxRedirects  = 5

	// One attempt gets requestTimeout, and a second more for each slowestUpload bytes that it sends.
	requestTimeout = time.Minute
	slowestUpload  = 128 << 10
)

// barred is a request or reply that this package will not handle, however often it is tried.
type barred string

func (b barred) Error() string { return string(b) }

// ErrReadOnly is the answer of a [Client.ReadOnly] to a write.
const ErrReadOnly = barred("this run may only read, so the write was not sent")

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func newNetwork() http.RoundTripper {
	network := http.DefaultTransport.(*http.Transport).Clone()
	network.MaxIdleConnsPerHost = 16
	return network
}

// effect is what a request does to the forge. A context can mark it for the requests made under it.
type effect int

type effectKey struct{}

const (
	writesOnce effect = iota
	writesRepeatably
	onlyReads
)

// repeatable marks writes that have the same effect however often they arrive, and so may be sent again.
func repeatable(ctx context.Context) context.Context {
	return context.WithValue(ctx, effectKey{}, writesRepeatably)
}

// querying marks a POST that only reads.
func querying(ctx context.Context) context.Context {
	return context.WithValue(ctx, effectKey{}, onlyReads)
}

func effectOf(r *http.Request) effect {
	if r.Method == http.MethodGet {
		return onlyReads
	}
	marked, _ := r.Context().Value(effectKey{}).(effect)
	return marked
}

// roundTrip is the only path to the network. Every request, and every hop of a
// redirect, passes its checks before it is given the token. Each failure is an [Error].
func (c *Client) roundTrip(r *http.Request) (*http.Response, error) {
	if c.readOnly && effectOf(r) != onlyReads {
		return nil, c.unanswered(r, ErrReadOnly)
	}
	if !sameOrigin(r.URL, c.api) && !sameOrigin(r.URL, c.server) {
		return nil, c.unanswered(r, barred(fmt.Sprintf("the request leads to %s://%s, which is not the forge, so it was not sent; "+
			"check GITHUB_SERVER_URL and GITHUB_API_URL", r.URL.Scheme, r.URL.Host)))
	}
	if effectOf(r) != onlyReads {
		c.known.writes.Add(1)
	}
	r = r.Clone(r.Context())
	if name, size := c.Features().pageSize, r.URL.Query().Get("per_page"); name != "" && size != "" {
		r.URL.RawQuery += "&" + name + "=" + size
	}
	response, err := c.authorized(r)
	if err != nil {
		return nil, c.unanswered(r, err)
	}
	if response.StatusCode >= http.StatusBadRequest {
		return nil, c.refused(r, response)
	}
	return response, nil
}

// WritesSent counts the writes so far, whatever came of them. A read from before the last is no longer fresh.
func (c *Client) WritesSent() int64 { return c.known.writes.Load() }

func (c *Client) authorized(r *http.Request) (*http.Response, error) {
	retrying := &retrier{next: c.network, timeout: requestTimeout, log: c.log}
	switch {
	case c.token == "":
		return retrying.RoundTrip(r)
	case c.isGit(r):
		r.SetBasicAuth(gitUser, c.token)
		return retrying.RoundTrip(r)
	}
	bearer := oauth2.Transport{Base: retrying, Source: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: c.token})}
	return bearer.RoundTrip(r)
}

// gitURL is the address at which git reaches the repository.
func (c *Client) gitURL() string { return c.server.String() + c.repository + ".git" }

func (c *Client) isGit(r *http.Request) bool {
	return strings.HasPrefix(r.URL.Path, c.server.Path+c.repository+".git/")
}

// gitUser is the user name that goes with a token in git's basic authentication.
const gitUser = "x-access-token"

func sameOrigin(a, b *url.URL) bool {
	host := func(u *url.URL) string {
		if u.Scheme == "https" {
			return strings.TrimSuffix(u.Host, ":443")
		}
		return strings.TrimSuffix(u.Host, ":80")
	}
	return a.Scheme == b.Scheme && strings.EqualFold(host(a), host(b))
}

func (c *Client) checkRedirect(next *http.Request, via []*http.Request) error {
	switch {
	case len(via) > maxRedirects:
		return c.unanswered(via[0], barred("the forge redirects in a circle; check GITHUB_API_URL"))
	case next.Method != via[0].Method:
		// net/http would turn the write into a read, whose reply would pass for success.
		return c.unanswered(via[0], barred("the forge redirected a write; if the repository was renamed, correct GITHUB_REPOSITORY"))
	}
	return nil
}

// attempt sends a request once and reads the whole reply, so that a reply that
// stalls or breaks off fails here, where it can be retried.
func (t *retrier) attempt(request *http.Request) (response *http.Response, body []byte, err error) {
	timeout := t.timeout + time.Duration(request.ContentLength/slowestUpload)*time.Second
	ctx, cancel := context.WithTimeout(request.Context(), timeout)
	defer cancel()
	defer func() {
		if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) && request.Context().Err() == nil {
			err = fmt.Errorf("no reply within %s", timeout)
		}
	}()

	fresh := request.Clone(ctx)
	if request.GetBody != nil {
		if fresh.Body, err = request.GetBody(); err != nil {
			return nil, nil, err
		}
	}
	if response, err = t.next.RoundTrip(fresh); err != nil {
		return nil, nil, err
	}
	defer func(stream io.Closer) { _ = stream.Close() }(response.Body)
	if response.ContentLength <= maxReplyBytes {
		if body, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1)); err != nil {
			return nil, nil, err
		}
	}
	if max(response.ContentLength, int64(len(body))) > maxReplyBytes {
		return nil, nil, barred(fmt.Sprintf("the reply is larger than %d MiB", maxReplyBytes>>20))
	}
	if strings.Contains(response.Header.Get("Content-Type"), "json") {
		body = withoutCustomProperties(body)
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, body, nil
}

// withoutCustomProperties renames a key that go-github v62 cannot decode when a property has
// several values, which would fail every reply that holds a repository. No text can match, as JSON escapes its quotes.
func withoutCustomProperties(reply []byte) []byte {
	return bytes.ReplaceAll(reply, []byte(`"custom_properties":`), []byte(`"unread_properties":`))
}
