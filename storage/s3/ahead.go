package s3

import (
	"context"
	"io"
	"sync"
	"time"

	"example.com/tuskless/internal/store/readhint"
)

const (
	// lookBehind is for a reader that checks whether a record ends just before its split.
	lookBehind = 1 << 10
	// mostEarly bounds the connections that wait for a reader.
	mostEarly = 32
	// earlyPatience is how long one waits. Beside a slower split, a round trip is nothing.
	earlyPatience = 10 * time.Second
)

// A lookahead asks for an object's next splits while the present ones are read,
// so that none begins with a round trip. Their bytes wait in the connections.
type lookahead struct {
	mu      sync.Mutex
	reading map[place]bool
	early   map[place]*earlyRequest
}

// A place is the start of a split, in one version of an object.
type place struct {
	path, id string
	start    int64
}

func placeOf(r readhint.Range) place { return place{r.File.Path, r.File.ID, r.Start} }

type earlyRequest struct {
	file   *file // to be used once done is closed
	done   chan struct{}
	cancel func()
}

// expect gives f the answer for a split: an early one if there is one.
func (f *file) expect(split readhint.Range) error {
	ahead := &f.store.ahead
	if split.Later {
		ahead.foresee(f, split)
		return nil
	}
	early := ahead.begin(f, split)
	f.onClose = func() { ahead.end(split) }
	if early != nil {
		detach := context.AfterFunc(f.ctx, early.cancel)
		f.onClose = func() { ahead.end(split); detach(); early.cancel() }
		if <-early.done; early.file.expected.body != nil {
			f.pinned, f.expected = early.file.pinned, early.file.expected
			return nil
		}
	}
	return f.requestSplit(split)
}

func (f *file) requestSplit(split readhint.Range) error {
	start := max(0, split.Start-lookBehind)
	f.expected = cursor{start: start, offset: start}
	if err := f.request(&f.expected, split.Start+split.Length+split.Overrun-start); err != io.EOF {
		return err
	}
	return nil // the object has shrunk, as its reader will find
}

// begin takes the early request for split, if any, and makes those for the next
// splits: at least one, and as many as the object has readers.
func (l *lookahead) begin(f *file, split readhint.Range) *earlyRequest {
	l.mu.Lock()
	defer l.mu.Unlock()
	here := placeOf(split)
	own := l.early[here]
	delete(l.early, here)
	l.reading[here] = true
	wanted := max(1, countIn(l.reading, here.path)-countIn(l.early, here.path))
	if split.Start%split.Length != 0 { // the pieces are unequal, so the next cannot be foreseen
		return own
	}
	for next := split; wanted > 0 && len(l.early) < mostEarly; {
		if next.Start += next.Length; next.Start >= next.File.Size {
			break
		}
		if left := next.File.Size - next.Start; left <= next.Length+next.Length/10 { // the last may be a tenth longer
			next.Length = left
		}
		if l.requestEarly(f, next) {
			wanted--
		}
	}
	return own
}

func (l *lookahead) foresee(f *file, split readhint.Range) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.early) < mostEarly {
		l.requestEarly(f, split)
	}
}

func countIn[T any](places map[place]T, path string) (n int) {
	for at := range places {
		if at.path == path {
			n++
		}
	}
	return n
}

// requestEarly reports false for a split that has been asked for already.
func (l *lookahead) requestEarly(beside *file, split readhint.Range) bool {
	at := placeOf(split)
	if l.reading[at] || l.early[at] != nil {
		return false
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(beside.ctx))
	early := &earlyRequest{&file{ctx: ctx, store: beside.store, key: beside.key}, make(chan struct{}), cancel}
	go func() {
		defer close(early.done)
		_ = early.file.requestSplit(split) // the split's reader asks again, and reports the error
	}()
	time.AfterFunc(earlyPatience, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.early[at] == early {
			delete(l.early, at)
			cancel()
		}
	})
	l.early[at] = early
	return true
}

func (l *lookahead) end(split readhint.Range) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.reading, placeOf(split))
}

// Close hangs up the requests that no reader has taken.
func (s *store) Close() error {
	s.ahead.mu.Lock()
	defer s.ahead.mu.Unlock()
	for _, early := range s.ahead.early {
		early.cancel()
	}
	clear(s.ahead.early)
	return nil
}
