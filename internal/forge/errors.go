package forge

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"
)

// Error is a request that failed. Its text never holds the token.
type Error struct {
	Request   string // method and path
	Status    int    // 0 without a reply, and for a push that git declined
	Message   string // the forge's own words, or why there are none
	Advice    string // for a known refusal, the cause and the setting to change
	Uncertain bool   // the forge broke down, fell silent or was busy with a like write, so look before trying again

	wait    time.Duration // that the forge asked for
	pending bool          // no answer came from the forge itself, which may still be at work
	cause   error         // of a request without a reply
}

func (e *Error) Unwrap() error { return e.cause }

func (e *Error) Error() string {
	detail := e.Request + ": " + e.Message
	if e.Status != 0 {
		detail = fmt.Sprintf("%s: %d %s", e.Request, e.Status, e.Message)
	}
	if e.Advice == "" {
		return detail
	}
	return e.Advice + " (" + detail + ")"
}

// Status returns the HTTP status behind an error, or 0.
func Status(err error) int {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Status
	}
	return 0
}

// IsRefusal reports whether the forge understood a request and said no, so that trying again is no use.
func IsRefusal(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Status >= http.StatusBadRequest && !failure.Uncertain
}

func says(err error, fragment string) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.says(fragment)
}

func (e *Error) says(fragment string) bool {
	return strings.Contains(strings.ToLower(e.Message), strings.ToLower(fragment))
}

// failure turns the error of a go-github call into this package's.
func failure(response *github.Response, err error) error {
	if failed, ok := errors.AsType[*Error](err); ok {
		return failed // without the URL that net/http puts before it
	}
	if err == nil || response == nil {
		return err
	}
	return &Error{
		Request: response.Request.Method + " " + response.Request.URL.Path, Status: response.StatusCode,
		Message: "but the reply is not the API's; check GITHUB_API_URL", Uncertain: true,
	}
}

func (c *Client) requestName(r *http.Request) string {
	if c.isGit(r) {
		return pushRequest
	}
	return r.Method + " /" + strings.TrimPrefix(strings.TrimPrefix(r.URL.Path, c.api.Path), "/")
}

// unanswered describes a request that got no reply.
func (c *Client) unanswered(r *http.Request, cause error) *Error {
	e := &Error{Request: c.requestName(r), Message: c.quote(cause.Error()), Uncertain: isTransient(cause), cause: cause}
	network, ok := errors.AsType[*net.OpError](cause)
	e.pending = !ok || network.Op != "dial"
	return e
}

// refused describes a request whose reply is not a success.
func (c *Client) refused(r *http.Request, response *http.Response) *Error {
	body, _ := io.ReadAll(response.Body) // already in memory
	said := string(body)
	if !c.isGit(r) {
		said = apiMessage(body)
	}
	e := &Error{Request: c.requestName(r), Status: response.StatusCode, wait: askedWait(response.Header, 0)}
	e.Message = c.quote(cmp.Or(said, http.StatusText(e.Status)))
	e.Uncertain = e.Status >= http.StatusInternalServerError || e.says(pendingReview)
	// From 502 on it is a gateway that gave up waiting, but 503 turns a request away.
	e.pending = e.Status >= http.StatusBadGateway && e.Status != http.StatusServiceUnavailable
	e.Advice = c.advise(e)
	return e
}

// apiMessage is what an API's refusal says, or "" for a page of another kind.
func apiMessage(body []byte) string {
	var refusal github.ErrorResponse
	if json.Unmarshal(body, &refusal) != nil {
		return ""
	}
	said := []string{refusal.Message}
	for _, detail := range refusal.Errors {
		said = append(said, cmp.Or(detail.Message, detail.Field+" is "+detail.Code))
	}
	return strings.Join(said, ": ")
}

// quote makes the forge's words fit for a log: one short line without the token.
func (c *Client) quote(text string) string {
	if c.token != "" {
		basic := base64.StdEncoding.EncodeToString([]byte(gitUser + ":" + c.token))
		text = strings.NewReplacer(c.token, "***", basic, "***").Replace(text)
	}
	return fmt.Sprintf("%.1000s", strings.Join(strings.Fields(text), " "))
}
