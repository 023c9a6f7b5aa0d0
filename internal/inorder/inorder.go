// Package inorder does numbered pieces of work side by side, with the result of
// doing them one after the other.
package inorder

import (
	"context"
	"runtime/trace"
	"sync"
)

// Regions in an execution trace, from which bench/critical tells what more cores would do.
const (
	// An ItemRegion is work that any goroutine of a pool could have taken.
	ItemRegion = "item"
	// A TurnRegion is the part of an item that must follow that of the item before.
	TurnRegion = "turn"
)

// Each calls do for 0 to n-1, on that many threads. It returns the error of the
// first piece that fails: the earlier ones run to their end, and the later ones
// are cancelled with it as the cause.
func Each(ctx context.Context, n, threads int, do func(ctx context.Context, i int) error) error {
	var (
		mu      sync.Mutex
		next    int
		running = map[int]context.CancelCauseFunc{}
		first   error
	)
	var group sync.WaitGroup
	for range min(n, threads) {
		group.Go(func() {
			mu.Lock()
			for next < n {
				i := next
				piece, cancel := context.WithCancelCause(ctx)
				next, running[i] = next+1, cancel
				mu.Unlock()
				err := context.Cause(ctx)
				if err == nil {
					trace.WithRegion(ctx, ItemRegion, func() { err = do(piece, i) })
				}
				mu.Lock()
				cancel(nil)
				if delete(running, i); err != nil && i < n {
					n, first = i, err
					for later, cancel := range running {
						if later > i {
							cancel(err)
						}
					}
				}
			}
			mu.Unlock()
		})
	}
	group.Wait()
	return first
}
