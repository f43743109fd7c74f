package forge

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/airlock/airlock/internal/cli/runner"
)

// The clock here is synctest's, so no wait takes any time.
func TestOnceWaitsForAWriteThatMayStillLand(t *testing.T) {
	const never = time.Hour
	for name, test := range map[string]struct {
		status     int
		cause      error
		landsAfter time.Duration
		writes     int
		within     time.Duration
	}{
		"504, and lands 3 s later":      {status: 504, landsAfter: 3 * time.Second, writes: 1, within: 7 * time.Second},
		"502, and lands at the last":    {status: 502, landsAfter: settleTime, writes: 1, within: settleTime},
		"no reply, and lands 3 s later": {cause: io.ErrUnexpectedEOF, landsAfter: 3 * time.Second, writes: 1, within: 7 * time.Second},
		"504, and has landed":           {status: 504, writes: 1, within: time.Second},
		"504, and never lands":          {status: 504, landsAfter: never, writes: 2, within: settleTime},
		"500, from the forge itself":    {status: 500, landsAfter: never, writes: 2, within: time.Second},
		"503, which turns it away":      {status: 503, landsAfter: never, writes: 2, within: time.Second},
		"no connection":                 {cause: &net.OpError{Op: "dial", Err: errors.New("refused")}, landsAfter: never, writes: 2, within: time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c, err := New(runner.Env{ServerURL: "http://127.0.0.1:1", APIURL: "http://127.0.0.1:1", Repository: "o/r"}, func(string) {})
				if err != nil {
					t.Fatal(err)
				}
				start, writes := time.Now(), 0
				c.network = roundTripFunc(func(*http.Request) (*http.Response, error) {
					reply := httptest.NewRecorder()
					if writes++; writes == 1 && test.cause != nil {
						return nil, test.cause
					} else if writes == 1 {
						reply.WriteHeader(test.status)
					}
					return reply.Result(), nil
				})
				err = c.Once(t.Context(),
					func() error { return c.create(t.Context(), "anything", nil, nil) },
					func() (bool, error) { return time.Since(start) >= test.landsAfter, nil })
				if took := time.Since(start); err != nil || writes != test.writes || took > test.within {
					t.Errorf("%d writes in %s, %v; want %d within %s", writes, took, err, test.writes, test.within)
				}
			})
		})
	}
}
