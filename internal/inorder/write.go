package inorder

import (
	"cmp"
	"context"
	"io"
	"sync"
)

// Write is [Each] for pieces that make output, which reaches w in their order. It
// ends with what the first piece to fail had made. Each call of do gets a number below
// threads that no other call has at the time.
//
// The piece whose turn it is writes as it goes, and a later one waits once it holds
// ahead bytes. Up to one finished piece per thread may also wait for its turn.
func Write(ctx context.Context, w io.Writer, n, threads, ahead int, do func(ctx context.Context, i, thread int, out *Buffer) error) error {
	var spare bufferStack
	defer spare.release()
	idle := make(chan int, threads)
	for thread := range threads {
		idle <- thread
	}
	// Pieces also start in order, or later ones could hold all threads while they wait.
	starts, turns := newRelay(n), newRelay(n)
	return Each(ctx, n, 2*threads, func(ctx context.Context, i int) error {
		_, err := await(ctx, starts[i])
		thread, idleErr := await(ctx, idle)
		if err = cmp.Or(err, idleErr); err != nil {
			return err
		}
		close(starts[i+1])
		out := spare.take(w, ahead)
		defer spare.put(out)
		out.Follow(ctx, turns[i])
		err = do(ctx, i, thread, out)
		idle <- thread
		return cmp.Or(out.Finish(func() {
			if err == nil {
				close(turns[i+1])
			}
		}), err)
	})
}

// A bufferStack lends the buffer that was used last, so that as few as possible are ever touched.
type bufferStack struct {
	mu      sync.Mutex
	buffers []*Buffer
}

func (s *bufferStack) take(w io.Writer, most int) (b *Buffer) {
	s.mu.Lock()
	if last := len(s.buffers) - 1; last >= 0 {
		b, s.buffers = s.buffers[last], s.buffers[:last]
	}
	if s.mu.Unlock(); b == nil {
		b = NewBuffer(w, most)
	}
	return b
}

func (s *bufferStack) put(b *Buffer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.buffers = append(s.buffers, b)
}

func (s *bufferStack) release() {
	for _, b := range s.buffers {
		b.Release()
	}
}

// newRelay returns a channel for each of n pieces, which the piece before it closes.
func newRelay(n int) []chan struct{} {
	relay := make([]chan struct{}, n+1)
	for i := range relay {
		relay[i] = make(chan struct{})
	}
	close(relay[0])
	return relay
}

func await[T any](ctx context.Context, signal <-chan T) (value T, err error) {
	select {
	case value = <-signal:
		return value, nil
	case <-ctx.Done():
		return value, context.Cause(ctx)
	}
}
