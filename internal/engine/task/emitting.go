package task

import "errors"

var errConcurrentEmit = Permanent(errors.New(
	"two goroutines called Emit at once: use tuskless.Concurrently, or hold a lock around Emit"))

// Emitting catches goroutines that emit at once. It is unsynchronized, as the check of Go's maps is.
type Emitting struct {
	Attempt *Attempt
	busy    bool
}

// Enter reports whether to go on. If not, the attempt has failed.
func (e *Emitting) Enter() bool {
	if e.busy {
		e.refuse()
		return false
	}
	e.busy = true
	return true
}

// Leave follows an Enter that returned true.
func (e *Emitting) Leave() { e.busy = false }

//go:noinline
func (e *Emitting) refuse() { e.Attempt.Fail(errConcurrentEmit) }
