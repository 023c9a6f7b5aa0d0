package s3

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"sync/atomic"
	"testing"
	"time"
)

// proxy returns the URL of a way to the server on which handle sees each request first.
func proxy(t *testing.T, handle func(w http.ResponseWriter, r *http.Request, server http.Handler)) string {
	t.Helper()
	target, err := url.Parse(os.Getenv("AWS_ENDPOINT_URL"))
	must(t, err)
	transport := &http.Transport{MaxIdleConnsPerHost: 64, DisableCompression: true}
	server := httputil.NewSingleHostReverseProxy(target)
	server.Transport, server.ErrorLog = transport, log.New(io.Discard, "", 0)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, server) }))
	t.Cleanup(transport.CloseIdleConnections)
	t.Cleanup(front.Close)
	return front.URL
}

const latency = 30 * time.Millisecond

// roughProxy is late, answers some requests with 503, half of them after the
// server has obeyed, and cuts long bodies.
func roughProxy(t *testing.T) string {
	t.Helper()
	var requests, cuts, lost atomic.Int64
	t.Cleanup(func() {
		if cuts.Load() == 0 || lost.Load() == 0 {
			t.Errorf("the proxy cut %d bodies and lost %d answers", cuts.Load(), lost.Load())
		}
	})
	return proxy(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		time.Sleep(latency)
		switch n := requests.Add(1); {
		case n%7 != 0:
			server.ServeHTTP(&cutter{w, 50_000, &cuts}, r)
			return
		case n%2 == 0 && !r.URL.Query().Has("uploads"): // nobody would learn that upload's ID
			server.ServeHTTP(httptest.NewRecorder(), r)
			lost.Add(1)
		}
		w.WriteHeader(http.StatusServiceUnavailable)
	})
}

type cutter struct {
	http.ResponseWriter
	left int
	cuts *atomic.Int64
}

func (c *cutter) Write(p []byte) (int, error) {
	if c.left -= len(p); c.left < 0 {
		c.cuts.Add(1)
		panic(http.ErrAbortHandler)
	}
	return c.ResponseWriter.Write(p)
}
