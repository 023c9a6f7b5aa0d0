package web

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/tuskless/input"
)

var text = func() (all string) {
	for i := range 2000 {
		all += fmt.Sprintln("line", i)
	}
	return all
}()

func serve(w http.ResponseWriter, r *http.Request, tag, content string) {
	w.Header().Set("ETag", `"`+tag+`"`)
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
}

// start returns a store whose server tells handle each request's number, from 1.
func start(t *testing.T, handle func(w http.ResponseWriter, r *http.Request, number int64)) *store {
	t.Helper()
	var requests atomic.Int64
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, requests.Add(1)) }))
	t.Cleanup(server.Close)
	s := newStore(server.URL)
	s.client.Transport, s.firstPause = server.Client().Transport, 0
	return s
}

func readLines(t *testing.T, s *store, path string) (string, error) {
	t.Helper()
	env := input.Env{Storage: s, Settings: input.Settings{MaxSplit: 5000}}
	splits, err := input.Text{}.Splits(t.Context(), env, []string{s.root + path})
	var all strings.Builder
	for i := 0; i < len(splits) && err == nil; i++ {
		var lines input.Reader[int64, []byte]
		if lines, err = (input.Text{}).Open(t.Context(), env, splits[i]); err != nil {
			break
		}
		var line []byte
		for _, line, err = lines.Next(); err == nil; _, line, err = lines.Next() {
			all.WriteString(string(line) + "\n")
		}
		if closing := lines.Close(); err == io.EOF {
			err = closing
		}
	}
	return all.String(), err
}

// A breaking writer drops the connection after a few bytes.
type breaking struct{ http.ResponseWriter }

func (b breaking) Write(p []byte) (int, error) {
	_, _ = b.ResponseWriter.Write(p[:len(p)/2])
	b.ResponseWriter.(http.Flusher).Flush()
	panic(http.ErrAbortHandler)
}

func TestEveryLineArrivesFromAnUnreliableServer(t *testing.T) {
	s := start(t, func(w http.ResponseWriter, r *http.Request, number int64) {
		switch {
		case r.URL.Path == "/moved":
			http.Redirect(w, r, "/a?sig=x", http.StatusFound)
		case r.URL.Path == "/empty":
			serve(w, r, "e", "")
		case number%5 == 0:
			w.WriteHeader(http.StatusServiceUnavailable)
		case number%3 == 0:
			serve(breaking{w}, r, "a:1", text)
		default:
			serve(w, r, "a:1", text)
		}
	})
	for path, want := range map[string]string{"/a": text, "/a?v=1,2": text, "/moved": text, "/empty": ""} {
		if got, err := readLines(t, s, path); got != want || err != nil {
			t.Errorf("%s gave %d bytes of %d: %v", path, len(got), len(want), err)
		}
	}
}

func TestAFileThatChangesFails(t *testing.T) {
	for last := int64(1); last < 10; last++ {
		s := start(t, func(w http.ResponseWriter, r *http.Request, number int64) {
			if number <= last {
				serve(w, r, "old", text)
			} else {
				serve(w, r, "new", text[:1000]+strings.ToUpper(text[1000:]))
			}
		})
		if _, err := readLines(t, s, "/a"); !errors.Is(err, input.ErrChanged) {
			t.Errorf("after %d requests: %v", last, err)
		}
	}
}

func TestFailuresNameTheURLAndTheCause(t *testing.T) {
	s := start(t, func(w http.ResponseWriter, r *http.Request, _ int64) {
		switch r.URL.Path {
		case "/whole":
			_, _ = io.WriteString(w, text)
		case "/private":
			w.WriteHeader(http.StatusForbidden)
		case "/down":
			w.WriteHeader(http.StatusBadGateway)
		case "/plain":
			http.Redirect(w, r, "http://"+r.Host+"/?sig=hush", http.StatusFound)
		default:
			http.NotFound(w, r)
		}
	})
	for path, want := range map[string]string{
		"/whole": "does not send ranges", "/private": "403", "/down": "8 requests", "/plain": "not https",
		"/none": "does not exist", "/*.csv": "no listing", "/a?X-Amz-Signature=hush": "signature may not", "/a?token=hush": "signature may not",
		"/private?v=1": "403",
	} {
		_, err := readLines(t, s, path)
		if said := fmt.Sprint(err); !strings.Contains(said, want) || !strings.Contains(said, s.root) || strings.Contains(said, "hush") {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
	if _, err := s.Stat(t.Context(), s.root+"/none"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
