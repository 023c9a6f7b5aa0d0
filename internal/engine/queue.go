package engine

import (
	"iter"
	"slices"
	"sync"

	"example.com/tuskless/internal/engine/checkpoint"
	"example.com/tuskless/internal/engine/task"
)

// A queue hands a stage's batches to threads. If it is elastic, a thread that
// finds none waiting takes the far half of the longest that is running. So each
// thread works through long runs of neighbours, and all finish together.
type queue struct {
	elastic bool

	mu      sync.Mutex
	waiting []checkpoint.Todo
	running []*claim
}

// A claim is a batch that a thread has taken. Its End may shrink to next.
type claim struct {
	checkpoint.Todo
	next int // the first task that no attempt has begun
}

// take returns nil when there is nothing left to take.
func (q *queue) take() *claim {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.running = slices.DeleteFunc(q.running, func(c *claim) bool { return c.next == c.End })
	var taken checkpoint.Todo
	switch {
	case len(q.waiting) > 0:
		taken, q.waiting = q.waiting[0], q.waiting[1:]
	case q.elastic && len(q.running) > 0:
		longest := slices.MaxFunc(q.running, func(a, b *claim) int { return (a.End - a.next) - (b.End - b.next) })
		taken.Batch = task.Batch{First: (longest.next + longest.End) / 2, End: longest.End}
		longest.End = taken.First
	default:
		return nil
	}
	c := &claim{taken, taken.First + 1}
	q.running = append(q.running, c)
	return c
}

// tasks yields a claim's tasks from its first, for one attempt.
func (q *queue) tasks(c *claim) iter.Seq[int] {
	return func(yield func(int) bool) {
		for number := c.First; q.begin(c, number) && yield(number); number++ {
		}
	}
}

func (q *queue) begin(c *claim, number int) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if number >= c.End {
		return false
	}
	c.next = max(c.next, number+1)
	return true
}
