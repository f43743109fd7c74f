package publishing

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"

	"github.com/airlock/airlock/internal/testrig"
	"github.com/airlock/airlock/internal/testrig/standin"
)

// request is one of publish's, held until the model answers it.
type request struct {
	standin.Request
	body   []byte
	send   func() *httptest.ResponseRecorder
	answer chan *httptest.ResponseRecorder
}

// handOver passes a request to the test's goroutine, so that one thing happens at a time.
func (r *agentRun) handOver(out http.ResponseWriter, in *http.Request, forge http.Handler) {
	body, err := io.ReadAll(in.Body)
	if err != nil {
		return
	}
	held := request{body: body, answer: make(chan *httptest.ResponseRecorder, 1)}
	held.Request = standin.Request{Method: in.Method, Path: in.URL.Path, Mutation: bytes.Contains(body, []byte(`"query":"mutation`))}
	detached := in.Clone(context.Background())
	detached.Body = io.NopCloser(bytes.NewReader(body))
	held.send = func() *httptest.ResponseRecorder {
		answer := httptest.NewRecorder()
		forge.ServeHTTP(answer, detached)
		return answer
	}
	select {
	case r.requests <- held:
		answer := <-held.answer
		maps.Copy(out.Header(), answer.Header())
		out.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(out) // publish may have gone
	case <-in.Context().Done():
	}
}

// readsThatShow matches the reads from which publish can learn of each kind of text.
var readsThatShow = map[textKind]*regexp.Regexp{
	inDescription: regexp.MustCompile(`/pulls(/\d+)? `),
	inIssue:       regexp.MustCompile(`/issues `),
	inComment:     regexp.MustCompile(`/issues/\d+/comments `),
	inReview:      regexp.MustCompile(`/reviews `),
	inThread:      regexp.MustCompile(`/graphql .*reviewThreads`),
}

// sideBySide matches the writes that are sent together, with no look between them.
var sideBySide = regexp.MustCompile(`/(graphql|dismissals)$`)

// attempt is one run of publish. Its clock counts its requests, and others' steps between them.
type attempt struct {
	*model
	run       *agentRun
	incidents []incident
	start     view

	clock, requestCount, writeCount int
	looks                           looks
	disturbedAt                     int  // when someone else last took a step
	wasOvertaken                    bool // and one such step was another run
	faults                          map[string]bool
	late                            func() // lands a write that has timed out

	pushedOver string          // the tip that its last push replaced
	changed    map[string]bool // what its writes changed, and whether readers can see that
	debts      []debt
}

// looks is what a run knows when it sends a write.
type looks struct {
	readAt  map[textKind]int
	wroteAt int
}

func (a *attempt) isDead() bool      { return a.faults[diesBefore] || a.faults[diesAfter] }
func (a *attempt) isDisturbed() bool { return a.disturbedAt > 0 }

func (m *model) attempt(r *agentRun, incidents []incident) {
	a := &attempt{
		model: m, run: r, incidents: incidents, start: m.now,
		looks: looks{readAt: map[textKind]int{}}, faults: map[string]bool{}, changed: map[string]bool{},
	}
	m.attempts++
	m.note("Run %d publishes.", r.id)
	var args []string
	if r.pull != 0 {
		args = []string{"--pull", fmt.Sprint(r.pull)}
	}
	var result testrig.Result
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		result = m.with(r.env...).publish(r.handoff, args...)
	}()
	for r.running, r.hasRun = true, true; r.running; {
		select {
		case next := <-r.requests:
			next.answer <- a.serve(next)
		case <-ended:
			r.running = false
		}
	}
	a.landLate()
	if !a.isDead() && m.broken == nil {
		a.checkEnding(result)
	}
}

func (a *attempt) serve(r request) *httptest.ResponseRecorder {
	// To the forge, a run whose every request is turned away is a dead one.
	if a.isDead() || a.broken != nil {
		return failure(http.StatusUnauthorized)
	}
	due := a.incidentAt(r)
	if due.meanwhile != nil && !due.after {
		a.allow(*due.meanwhile)
	}
	if due.fault != "" {
		a.faults[due.fault] = true
		a.note("  Run %d: %s %s %s.", a.run.id, r.Method, r.Path, due.fault)
	}
	earlier := a.late
	answer := a.forward(r, due.fault)
	if earlier != nil {
		a.landLate()
	}
	if due.meanwhile != nil && due.after {
		a.allow(*due.meanwhile)
	}
	return answer
}

func (a *attempt) incidentAt(r request) incident {
	a.requestCount++
	if isWrite(r) {
		a.writeCount++
	}
	for _, i := range a.incidents {
		if i.atWrite && isWrite(r) && i.nth == a.writeCount || !i.atWrite && i.nth == a.requestCount {
			return i
		}
	}
	return incident{}
}

// isWrite leaves out the objects of a signed commit, which nobody sees until the push.
func isWrite(r request) bool { return r.IsWrite() && !strings.Contains(r.Path, "/git/") }

func (a *attempt) allow(other step) {
	if a.take(other) {
		a.clock++
		a.disturbedAt = a.clock
		a.wasOvertaken = a.wasOvertaken || peoplesDeeds[other.deed] == nil
	}
}

func (a *attempt) forward(r request, fault string) *httptest.ResponseRecorder {
	a.clock++
	known := looks{maps.Clone(a.looks.readAt), a.looks.wroteAt}
	if isWrite(r) && !sideBySide.MatchString(r.Path) {
		a.looks.wroteAt = a.clock
	}
	switch {
	case fault == isRefused:
		return failure(http.StatusForbidden)
	case fault == diesBefore:
		return failure(http.StatusUnauthorized)
	case fault == isUnavailable, fault != "" && !isWrite(r):
		return failure(http.StatusServiceUnavailable)
	case fault == landsLate:
		a.landLate()
		a.late = func() { a.land(r, known) }
		return failure(http.StatusGatewayTimeout)
	case fault == losesReply:
		a.land(r, known)
		return failure(http.StatusBadGateway)
	case isWrite(r):
		return a.land(r, known)
	}
	for kind, pattern := range readsThatShow {
		if pattern.MatchString(r.Path + " " + string(r.body)) {
			a.looks.readAt[kind] = a.clock
		}
	}
	return r.send()
}

func (a *attempt) landLate() {
	if land := a.late; land != nil {
		a.late = nil
		land()
	}
}

// land lets a write take effect, and checks what it did.
func (a *attempt) land(r request, known looks) *httptest.ResponseRecorder {
	before := a.now
	answer := r.send()
	a.now = a.look()
	a.writes++
	a.note("  Run %d: %s %s: %d", a.run.id, r.Method, r.Path, answer.Code)
	write{attempt: a, known: known, before: before, after: a.now}.check()
	return answer
}

func failure(status int) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	refuseWith(answer, status, "A fault of the forge.")
	return answer
}
