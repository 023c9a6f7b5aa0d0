package task

import (
	"cmp"
	"sync"
	"sync/atomic"

	"example.com/tuskless/internal/engine/monitor"
	"example.com/tuskless/progress"
)

// stripedCounters are an attempt's counters, with a stripe for each of its threads, so that
// those do not queue for one lock. Two may share a stripe, which is only slower.
type stripedCounters []counterStripe

type counterStripe struct {
	mu     sync.Mutex
	counts progress.Counters
	_      [112]byte // neighbours stay out of its cache line
}

// stripeNumbers stand in for the processor's number, which Go does not tell: a
// pool gives back what the same processor put in.
var (
	stripeNumbers = sync.Pool{New: func() any { return new(lastStripe.Add(1)) }}
	lastStripe    atomic.Uint64
)

func (c stripedCounters) add(name progress.Name, amount int64) error {
	stripe := &c[0]
	if len(c) > 1 {
		number := stripeNumbers.Get().(*uint64)
		stripe = &c[*number%uint64(len(c))]
		stripeNumbers.Put(number)
	}
	stripe.mu.Lock()
	defer stripe.mu.Unlock()
	if stripe.counts == nil {
		stripe.counts = progress.Counters{}
	}
	return monitor.Count(stripe.counts, name, amount)
}

func (c stripedCounters) total() (total progress.Counters, err error) {
	total = progress.Counters{}
	for i := range c {
		c[i].mu.Lock()
		for name, amount := range c[i].counts {
			err = cmp.Or(err, monitor.Count(total, name, amount))
		}
		c[i].mu.Unlock()
	}
	return total, Permanent(err)
}
