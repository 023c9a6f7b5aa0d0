package main

import (
	"slices"
	"time"
)

// A work is what one goroutine does, or one item that it takes from a queue.
type work struct {
	own   time.Duration // CPU time
	turn  time.Duration // the part of own that must follow that of the item before
	pools []*pool
}

// A pool is the goroutines that one go statement starts, until all have ended.
type pool struct {
	name         string
	items        []*work
	alive, width int // goroutines now, and at most
}

func (w *work) total() time.Duration {
	sum := w.own
	for _, p := range w.pools {
		sum += p.total()
	}
	return sum
}

func (p *pool) total() (sum time.Duration) {
	for _, item := range p.items {
		sum += item.total()
	}
	return sum
}

// time returns how long the work takes on that many cores.
func (w *work) time(cores int) time.Duration {
	elapsed := w.own
	for _, p := range w.pools {
		elapsed += p.time(cores)
	}
	return elapsed
}

// time starts each item once a goroutine and a core are free. While it waits for its turn, it holds only the goroutine.
func (p *pool) time(cores int) time.Duration {
	goroutinesFree, coresFree := make([]time.Duration, p.width), make([]time.Duration, min(p.width, cores))
	coresEach := cores / len(coresFree) // for the pools that items start
	var turnEnd time.Duration
	for _, item := range p.items {
		goroutine, core := earliest(goroutinesFree), earliest(coresFree)
		*core = max(*core, *goroutine) + item.time(coresEach)
		if *goroutine = *core; item.turn > 0 {
			turnEnd = max(*core, turnEnd+item.turn)
			*goroutine = turnEnd
		}
	}
	return slices.Max(goroutinesFree)
}

func earliest(times []time.Duration) *time.Duration {
	return &times[slices.Index(times, slices.Min(times))]
}
