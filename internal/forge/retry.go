package forge

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

const (
	maxAttempts = 4
	maxWait     = 5 * time.Minute // over all attempts of one request
	// settleTime is how long a write may take to land. GitHub ends a request after ten seconds.
	settleTime = 10 * time.Second
)

// retrier tries a request again where that cannot repeat an effect. A general library
// would resend a post whose reply was lost, and miss a rate limit that comes as 403.
type retrier struct {
	next    http.RoundTripper
	timeout time.Duration
	log     func(message string)
}

func (t *retrier) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	harmless := effectOf(request) != writesOnce
	var waited time.Duration
	for attempt := 1; ; attempt++ {
		response, body, err := t.attempt(request)
		wait, why := backoff(attempt), "did not answer"
		switch {
		case err != nil:
			if !harmless || !isTransient(err) || ctx.Err() != nil || attempt == maxAttempts {
				return nil, err
			}
		case isRateLimit(response, body):
			// A request that was turned away had no effect, so even a write may go again.
			wait, why = askedWait(response.Header, time.Minute<<(attempt-1)), "is limiting the rate of requests"
			if attempt == maxAttempts || waited+wait > maxWait {
				return nil, &rateLimitError{wait: wait}
			}
		default:
			wait, why = askedWait(response.Header, wait), fmt.Sprintf("answered %d", response.StatusCode)
			if !harmless || response.StatusCode < http.StatusInternalServerError || attempt == maxAttempts || waited+wait > maxWait {
				// With this header go-github would refuse the next request itself, and not let it wait.
				response.Header.Del("X-Ratelimit-Reset")
				return response, nil
			}
		}
		t.log(fmt.Sprintf("the forge %s; trying again in %s", why, wait.Round(time.Millisecond)))
		if err := sleep(ctx, wait); err != nil {
			return nil, err
		}
		waited += wait
	}
}

func isTransient(err error) bool {
	_, isBarred := errors.AsType[barred](err)
	_, isLimited := errors.AsType[*rateLimitError](err)
	_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return !isBarred && !isLimited && !isUntrusted
}

// isRateLimit knows the primary and the secondary limit, each of which comes as 403 or 429.
func isRateLimit(response *http.Response, body []byte) bool {
	if response.StatusCode != http.StatusForbidden {
		return response.StatusCode == http.StatusTooManyRequests
	}
	return response.Header.Get("Retry-After") != "" || response.Header.Get("X-Ratelimit-Remaining") == "0" ||
		bytes.Contains(body, []byte("rate limit"))
}

// askedWait is how long the forge asks us to stay away. Times are read against
// the forge's own clock, since the runner's may differ.
func askedWait(header http.Header, otherwise time.Duration) time.Duration {
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	if seconds, err := strconv.ParseUint(header.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if until, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(until.Sub(now), 0)
	}
	if reset, err := strconv.ParseUint(header.Get("X-Ratelimit-Reset"), 10, 32); err == nil && header.Get("X-Ratelimit-Remaining") == "0" {
		return max(time.Unix(int64(reset), 0).Sub(now), time.Second)
	}
	return otherwise
}

type rateLimitError struct{ wait time.Duration }

func (e *rateLimitError) Error() string {
	return fmt.Sprintf("the token's rate limit is used up; rerun the job in %s", max(e.wait, time.Minute).Round(time.Second))
}

// backoff is about 0.1, 0.6 and then 3.6 seconds, spread so that racing runs drift apart.
func backoff(attempt int) time.Duration {
	wait := 100 * time.Millisecond
	for range min(attempt, maxAttempts-1) - 1 {
		wait *= 6
	}
	return wait*3/4 + rand.N(wait/2) //nolint:gosec // jitter needs no secrecy
}

// Pause waits before another attempt, for longer as the attempts, counted from 1, add up.
func Pause(ctx context.Context, attempt int) error { return sleep(ctx, backoff(attempt)) }

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
		return nil
	}
}

// Once makes a write that must not happen twice. When its reply is lost, the
// write is sent again only after landed has looked and not found it.
func (c *Client) Once(ctx context.Context, write func() error, landed func() (bool, error)) error {
	for attempt := 1; ; attempt++ {
		err := write()
		failure, ok := errors.AsType[*Error](err)
		if !ok || !failure.Uncertain || failure.wait > maxWait {
			return err
		}
		c.log("the forge did not confirm a write; looking whether it took effect")
		found, lookErr := await(ctx, failure, backoff(attempt), landed)
		if found || lookErr != nil {
			return lookErr
		}
		if attempt == maxAttempts {
			return err
		}
	}
}

// await looks for a write after a wait. If the forge may still be at work on
// it, await goes on looking, ever less often, until settleTime has passed.
func await(ctx context.Context, failure *Error, wait time.Duration, landed func() (bool, error)) (bool, error) {
	wait = max(wait, failure.wait)
	for waited := wait; ; waited += wait {
		if err := sleep(ctx, wait); err != nil {
			return false, err
		}
		found, err := landed()
		if found || err != nil || !failure.pending || waited >= settleTime {
			return found, err
		}
		wait = min(waited, settleTime-waited)
	}
}
