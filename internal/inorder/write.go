package inorder

import (
	"cmp"
	"context"
	"io"
)

// Write is [Each] for pieces that make output, which reaches w in their order. It
// ends with what the first piece to fail had made.
//
// The piece whose turn it is writes as it goes, and a later one waits once it holds
// ahead bytes. As many pieces again as there are threads may have ended and be waiting.
func Write(ctx context.Context, w io.Writer, n, threads, ahead int, do func(ctx context.Context, i int, out *Buffer) error) error {
	buffers := make([]*Buffer, min(n, 2*threads))
	for i := range buffers {
		buffers[i] = NewBuffer(w, ahead)
		defer buffers[i].Release()
	}
	idle := make(chan struct{}, threads)
	for range threads {
		idle <- struct{}{}
	}
	// Pieces also start in order, lest later ones hold all threads while they wait.
	starts, turns := newRelay(n), newRelay(n)
	return Each(ctx, n, len(buffers), func(ctx context.Context, i int) error {
		if err := cmp.Or(await(ctx, starts[i]), await(ctx, idle)); err != nil {
			return err
		}
		close(starts[i+1])
		out := buffers[i%len(buffers)]
		out.ctx, out.turn = ctx, turns[i]
		err := do(ctx, i, out)
		idle <- struct{}{}
		if err = cmp.Or(out.write(), err); err == nil {
			close(turns[i+1])
		}
		return err
	})
}

// newRelay returns a channel for each of n runners, which the one before closes.
func newRelay(n int) []chan struct{} {
	relay := make([]chan struct{}, n+1)
	for i := range relay {
		relay[i] = make(chan struct{})
	}
	close(relay[0])
	return relay
}

func await(ctx context.Context, signal <-chan struct{}) error {
	select {
	case <-signal:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
