package task

import (
	"cmp"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"sync"
)

const (
	// tightGCPercent is how far Go's heap may grow past what is live, in place of 100.
	tightGCPercent = 25
	// Garbage matters to a budget up to smallBudget, if that has less than roomPerFile for each file.
	smallBudget, roomPerFile = 1 << 30, 4 << 10
)

// tightHeap counts the jobs that need the setting, which is the whole process's.
var tightHeap struct {
	sync.Mutex
	jobs, usualPercent int
}

// TightenHeap makes Go collect garbage sooner if the budget is small, since the heap
// would grow to twice the list of a great many files, or twice some large records. It lasts until
// the first call of relax, which may be called again.
func (r *Runner) TightenHeap() (relax func()) {
	if r.memory() > smallBudget {
		return func() {}
	}
	tightHeap.Lock()
	defer tightHeap.Unlock()
	if tightHeap.jobs++; tightHeap.jobs == 1 {
		if tightHeap.usualPercent = debug.SetGCPercent(tightGCPercent); tightHeap.usualPercent < tightGCPercent {
			debug.SetGCPercent(tightHeap.usualPercent) // the user's GOGC is lower, or off
		}
	}
	return sync.OnceFunc(func() {
		tightHeap.Lock()
		defer tightHeap.Unlock()
		if tightHeap.jobs--; tightHeap.jobs == 0 {
			debug.SetGCPercent(tightHeap.usualPercent)
		}
	})
}

// heapIsLimited is held by the one caller of LimitHeap whose limit is in force.
var heapIsLimited sync.Mutex

// LimitHeap is TightenHeap for planning, whose list of files may fill most of a small budget. Near
// that point Go also collects at once, and gives pages back. Call relax once.
func (r *Runner) LimitHeap() (relax func()) {
	loosen, limit := r.TightenHeap(), max(r.memory(), 64<<20)*3/4
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	// A program that holds that much of its own would do nothing but collect.
	if metrics.Read(live); live[0].Value.Uint64() > uint64(limit) || !heapIsLimited.TryLock() {
		return loosen
	}
	usual := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(limit, usual))
	return func() {
		debug.SetMemoryLimit(usual)
		heapIsLimited.Unlock()
		loosen()
	}
}

// IsCrowded reports whether a list of so many files takes a large part of the budget.
func (r *Runner) IsCrowded(files int) bool { return int64(files)*roomPerFile > max(r.memory(), 64<<20) }

// ReadsLargeRecords reports whether the few records that a stage decodes at a time may fill the heap's share.
func (p *Plan) ReadsLargeRecords() bool {
	const large = 64 << 10
	return slices.ContainsFunc(slices.Concat(p.Inputs...), func(out Output) bool { return out.Bytes > out.Records*large })
}

func (r *Runner) memory() int64 { return cmp.Or(r.Memory, machineMemory()/3) }
