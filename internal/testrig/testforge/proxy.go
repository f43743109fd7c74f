package testforge

import (
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

// Hook stands before a forge. It may answer a request itself, hold it back, or act before or after it.
type Hook func(w http.ResponseWriter, r *http.Request, forge http.Handler)

// Proxy stands on loopback between the binaries and any forge.
type Proxy struct {
	env     []string
	servers map[string]*httptest.Server // by the host behind each
}

// NewProxy passes each request for the forge that env names through a hook.
func NewProxy(env []string, hook Hook) *Proxy {
	p := &Proxy{servers: map[string]*httptest.Server{}}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		address, err := url.Parse(value)
		if err == nil && (name == "GITHUB_SERVER_URL" || name == "GITHUB_API_URL") {
			entry = name + "=" + p.serve(address.Host, hook) + address.Path
		}
		p.env = append(p.env, entry)
	}
	return p
}

func (p *Proxy) serve(host string, hook Hook) (address string) {
	if p.servers[host] == nil {
		forge := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: host})
		forge.ErrorLog = log.New(io.Discard, "", 0) // a client may leave before its reply
		p.servers[host] = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { hook(w, r, forge) }))
	}
	return p.servers[host].URL
}

// Env is the environment that the proxy was given, with its own addresses.
func (p *Proxy) Env() []string { return slices.Clone(p.env) }

// Close stops the proxy.
func (p *Proxy) Close() {
	for _, server := range p.servers {
		server.Close()
	}
}

// Delay is a hook that makes each request take longer, as a network would.
func Delay(each time.Duration) Hook {
	return func(w http.ResponseWriter, r *http.Request, forge http.Handler) {
		time.Sleep(each)
		forge.ServeHTTP(w, r)
	}
}

// Trips is the requests of a run, in waves. No request of a wave waited for another of that
// wave, so their number is the longest chain of round trips in sequence.
type Trips [][]string

func (t Trips) String() string {
	var lines strings.Builder
	for _, wave := range t {
		lines.WriteString("\n- " + strings.Join(wave, "\n  "))
	}
	return lines.String()
}

// CountTrips calls run with an environment that leads through a proxy, which holds every reply
// back until the client has stopped asking.
func CountTrips(env []string, run func(env []string)) Trips {
	var counter waveCounter
	proxy := NewProxy(env, counter.serve)
	run(proxy.Env())
	proxy.Close()
	return counter.trips
}

// silence is how long a client must ask nothing to count as waiting. It is generous for a busy machine.
const silence = 400 * time.Millisecond

type waveCounter struct {
	mu      sync.Mutex
	trips   Trips
	release chan struct{} // of the present wave; nil between waves
	busy    int           // requests that the forge has yet to answer
}

func (c *waveCounter) serve(w http.ResponseWriter, r *http.Request, forge http.Handler) {
	release := c.arrive(r.Method + " " + r.URL.RequestURI())
	reply := httptest.NewRecorder()
	defer func() { // also when the client has left, and the proxy panics
		c.answered()
		<-release
		maps.Copy(w.Header(), reply.Header())
		w.WriteHeader(reply.Code)
		_, _ = reply.Body.WriteTo(w) // a client that has gone is its own affair
	}()
	forge.ServeHTTP(reply, r)
}

func (c *waveCounter) arrive(request string) <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.release == nil {
		c.release, c.trips = make(chan struct{}), append(c.trips, nil)
	}
	c.busy++
	c.trips[len(c.trips)-1] = append(c.trips[len(c.trips)-1], request)
	return c.release
}

// answered ends the wave if, after a silence, no request has joined it.
func (c *waveCounter) answered() {
	c.mu.Lock()
	c.busy--
	waves, size, idle := len(c.trips), len(c.trips[len(c.trips)-1]), c.busy == 0
	c.mu.Unlock()
	if !idle {
		return
	}
	time.Sleep(silence)
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.trips[waves-1]) == size {
		close(c.release)
		c.release = nil
	}
}
