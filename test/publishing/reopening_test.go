package publishing

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/airlock/airlock/internal/testrig/testforge"
)

func TestNoDialectSendsACloseAgainOverAReopening(t *testing.T) {
	onEveryForge(t, closingPolicy, func(t *testing.T, w *world) {
		w.propose()
		var lost atomic.Bool
		proxy := testforge.NewProxy(w.Env(), func(out http.ResponseWriter, r *http.Request, forge http.Handler) {
			if r.Method != http.MethodPatch || lost.Swap(true) {
				forge.ServeHTTP(out, r)
				return
			}
			forge.ServeHTTP(httptest.NewRecorder(), r)
			w.Reopen(1)
			out.WriteHeader(http.StatusBadGateway)
		})
		t.Cleanup(proxy.Close)
		w.env = append(w.env, proxy.Env()...)
		w.deliver(w.audit(nil, w.say(noop)...), "closed")
		w.openPull()
	})
}
