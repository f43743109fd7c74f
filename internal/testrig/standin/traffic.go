package standin

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Request is one entry in the log of API and git requests.
type Request struct {
	Method, Path, Query string
	Role                Role
	Mutation            bool // of GraphQL
	Status              int  // 0 if the connection was dropped
	BytesIn, BytesOut   int  // of the bodies
}

// IsWrite reports whether the request asks for a change, by the API or a push.
func (r Request) IsWrite() bool {
	return r.Mutation || r.Method != http.MethodGet && r.Method != http.MethodHead &&
		!strings.HasSuffix(r.Path, "/git-upload-pack") && !strings.HasSuffix(r.Path, "/graphql")
}

func (r Request) String() string { return r.Method + " " + r.Path + " " + strconv.Itoa(r.Status) }

// Fault makes some of the coming requests fail.
type Fault struct {
	Match       func(Request) bool // which requests count; nil for all
	Nth         int                // the first of them to fail, counted from 1 (or 0) at the call to Fail
	Count       int                // how many fail from there on; 0 means one
	AfterEffect bool               // the request takes effect, and only its reply is lost
	Status      int                // the reply; 0 drops the connection instead
	Header      http.Header
	Message     string
}

// PrimaryLimit is GitHub's reply, with status 403 or 429, to a token whose
// hourly requests are spent for the next while.
func PrimaryLimit(status int, wait time.Duration) Fault {
	return Fault{Status: status, Message: "API rate limit exceeded for installation ID 1.", Header: http.Header{
		"X-Ratelimit-Limit": {"1000"}, "X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Used": {"1000"},
		"X-Ratelimit-Resource": {"core"}, "X-Ratelimit-Reset": {strconv.FormatInt(time.Now().Add(wait).Unix(), 10)},
	}}
}

// SecondaryLimit is GitHub's reply, with status 403 or 429, to a burst of requests.
func SecondaryLimit(status int, wait time.Duration) Fault {
	return Fault{
		Status: status, Header: http.Header{"Retry-After": {strconv.Itoa(int(wait.Seconds()))}},
		Message: "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.",
	}
}

// Interceptor stands before the server. It may answer a request itself, act on
// the [Server] before or after it, or hold it back.
type Interceptor func(w http.ResponseWriter, r *http.Request, next http.Handler)

type traffic struct {
	mu        sync.Mutex
	log       []*Request
	faults    []*armedFault
	intercept Interceptor
}

type armedFault struct {
	Fault
	seen int
}

// Requests returns the log, in order of arrival.
func (s *Server) Requests() []Request {
	s.traffic.mu.Lock()
	defer s.traffic.mu.Unlock()
	requests := make([]Request, len(s.traffic.log))
	for i, request := range s.traffic.log {
		requests[i] = *request
	}
	return requests
}

// Writes returns the logged requests that asked for a change, granted or not.
func (s *Server) Writes() []Request {
	var writes []Request
	for _, request := range s.Requests() {
		if request.IsWrite() {
			writes = append(writes, request)
		}
	}
	return writes
}

// ClearRequests empties the log.
func (s *Server) ClearRequests() { s.traffic.locked(func() { s.traffic.log = nil }) }

// Fail arms a fault.
func (s *Server) Fail(fault Fault) {
	s.traffic.locked(func() { s.traffic.faults = append(s.traffic.faults, &armedFault{Fault: fault}) })
}

// ClearFaults disarms every fault.
func (s *Server) ClearFaults() { s.traffic.locked(func() { s.traffic.faults = nil }) }

// Intercept sets the interceptor; nil removes it.
func (s *Server) Intercept(hook Interceptor) { s.traffic.locked(func() { s.traffic.intercept = hook }) }

func (t *traffic) locked(do func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	do()
}

// watch logs each request, and puts faults and the interceptor before next.
func (t *traffic) watch(roleOf func(*http.Request) Role, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		setBody(r, body)
		entry := &Request{Method: r.Method, Path: r.URL.Path, Query: r.URL.RawQuery, Role: roleOf(r), BytesIn: len(body)}
		entry.Mutation = strings.HasSuffix(r.URL.Path, "/graphql") && bytes.Contains(body, []byte(`"query":"mutation`))
		fault, intercept := t.admit(entry)
		w = &meter{ResponseWriter: w, traffic: t, entry: entry}
		switch {
		case fault != nil:
			fault.strike(w, r, next)
		case intercept != nil:
			intercept(w, r, next)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// setBody gives a request a body of known length, which CGI insists on.
func setBody(r *http.Request, body []byte) {
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
}

func (t *traffic) admit(entry *Request) (due *Fault, intercept Interceptor) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.log = append(t.log, entry)
	for _, fault := range t.faults {
		if fault.Match != nil && !fault.Match(*entry) {
			continue
		}
		fault.seen++
		if past := fault.seen - max(fault.Nth, 1); due == nil && past >= 0 && past < max(fault.Count, 1) {
			due = &fault.Fault
		}
	}
	return due, t.intercept
}

func (f *Fault) strike(w http.ResponseWriter, r *http.Request, next http.Handler) {
	if f.AfterEffect {
		next.ServeHTTP(httptest.NewRecorder(), r)
	}
	if f.Status == 0 {
		panic(http.ErrAbortHandler)
	}
	answer := refuse(f.Status, cmp.Or(f.Message, http.StatusText(f.Status)))
	if f.Header.Get("Retry-After") != "" {
		// Clients tell a secondary limit by this address.
		answer.body.(fields)["documentation_url"] = documentation + "/overview/rate-limits-for-the-rest-api#about-secondary-rate-limits"
	}
	answer.header = f.Header
	answer.render().send(w)
}

// meter updates a log entry before the client can see what it records.
type meter struct {
	http.ResponseWriter
	traffic *traffic
	entry   *Request
}

func (m *meter) WriteHeader(status int) {
	m.traffic.locked(func() { m.entry.Status = status })
	m.ResponseWriter.WriteHeader(status)
}

func (m *meter) Write(data []byte) (int, error) {
	m.traffic.locked(func() {
		m.entry.Status = cmp.Or(m.entry.Status, http.StatusOK)
		m.entry.BytesOut += len(data)
	})
	return m.ResponseWriter.Write(data)
}

func (m *meter) Unwrap() http.ResponseWriter { return m.ResponseWriter }
