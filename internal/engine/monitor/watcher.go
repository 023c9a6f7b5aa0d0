package monitor

import (
	"sync"

	"example.com/tuskless/progress"
)

// maxWaiting is how many lines may wait for a slow watcher before the tasks do.
const maxWaiting = 1024

// A watcher passes events to the user's function, in order and one at a time. Tasks
// that log much leave their lines while another is being served, and go on.
type watcher struct {
	serving sync.Mutex
	watch   func(progress.Event) // nil once the watcher is to hear no more

	mu      sync.Mutex
	waiting []progress.Event
}

// tell returns once the watcher has had the event, and all before it.
func (w *watcher) tell(event progress.Event) {
	w.add(event)
	w.flush()
}

// leave may return at once. The event then goes with the next one, or the next flush.
func (w *watcher) leave(event progress.Event) {
	if w.add(event) >= maxWaiting {
		w.flush()
	} else if w.serving.TryLock() {
		w.serve()
	}
}

func (w *watcher) add(event progress.Event) (waiting int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.waiting = append(w.waiting, event)
	return len(w.waiting)
}

func (w *watcher) flush() {
	w.serving.Lock()
	w.serve()
}

// serve passes on what is waiting, and unlocks serving.
func (w *watcher) serve() {
	defer w.serving.Unlock()
	w.mu.Lock()
	events := w.waiting
	w.waiting = nil
	w.mu.Unlock()
	for i := 0; i < len(events) && w.watch != nil; i++ {
		w.watch(events[i])
	}
}

func (w *watcher) stop() {
	w.flush()
	w.serving.Lock()
	defer w.serving.Unlock()
	w.watch = nil
}
