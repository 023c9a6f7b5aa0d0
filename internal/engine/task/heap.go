package task

import (
	"cmp"
	"runtime/debug"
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

// IsCrowded reports whether a list of so many files takes a large part of the budget.
func (r *Runner) IsCrowded(files int) bool { return int64(files)*roomPerFile > max(r.memory(), 64<<20) }

// ReadsLargeRecords reports whether the few records that a stage decodes at a time may fill the heap's share.
func (p *Plan) ReadsLargeRecords() bool {
	const large = 64 << 10
	return slices.ContainsFunc(slices.Concat(p.Inputs...), func(out Output) bool { return out.Bytes > out.Records*large })
}

func (r *Runner) memory() int64 { return cmp.Or(r.Memory, machineMemory()/3) }
