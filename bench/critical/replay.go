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

func (p *pool) time(cores int) time.Duration {
	freeAt := make([]time.Duration, min(p.width, cores))
	coresEach := cores / len(freeAt) // for the pools that items start
	var turnEnd time.Duration
	for _, item := range p.items {
		core := &freeAt[slices.Index(freeAt, slices.Min(freeAt))]
		if *core += item.time(coresEach); item.turn > 0 {
			*core = max(*core, turnEnd+item.turn)
			turnEnd = *core
		}
	}
	return slices.Max(freeAt)
}
