package engine

import (
	"context"
	"runtime"
	"runtime/metrics"
	"slices"
	"weak"

	"example.com/tuskless/internal/engine/task"
)

// A program that makes stages as it goes may use a stage's output again at any time,
// for as long as it holds the stage. So Go's collector tells when that is of no more use.

const (
	// A collection is worth its time after this much more is held, or this many stages.
	collectAfterBytes, collectAfterStages = 1 << 20, 16
)

// holdings are the outputs and values that the job keeps for its program.
type holdings struct {
	all        []holding
	valueBytes int64
	// These are what has been added since the last collection.
	newBytes  int64
	newStages int
}

type holding struct {
	isWanted func() bool
	free     func(context.Context)
}

// retire follows a stage's last task. A stage whose output is there needs its code
// and its inputs no more, which may leave those with no reader.
func (j *job) retire(ctx context.Context, s *Stage) {
	if s.state != available {
		return
	}
	name, outputs, cached := s.Name, s.outputs, j.isCached(s)
	s.Code, s.Sources, s.Inputs = task.Code{Name: name}, nil, nil
	s.plan = task.Stage{Plan: task.Plan{Tasks: s.plan.Tasks, Partitions: s.plan.Partitions}}
	stage := weak.Make(s)
	j.held.all = append(j.held.all, holding{func() bool { return stage.Value() != nil }, func(ctx context.Context) {
		j.Free(name)
		for _, out := range outputs {
			if out.File != "" && !cached {
				_ = j.Storage.Remove(ctx, out.File) // or it goes with the work folder
			}
		}
	}})
	_, bytes := task.Totals(outputs)
	j.held.newBytes, j.held.newStages = j.held.newBytes+bytes, j.held.newStages+1
	if j.held.newBytes >= max(collectAfterBytes, scannedHeap()/4) || j.held.newStages >= collectAfterStages {
		j.collect(ctx)
	}
}

// scannedHeap is what a collection's time depends on.
func scannedHeap() int64 {
	sample := []metrics.Sample{{Name: "/gc/scan/heap:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// collect frees what the program no longer holds.
func (j *job) collect(ctx context.Context) {
	runtime.GC()
	j.held.newBytes, j.held.newStages = 0, 0
	j.held.all = slices.DeleteFunc(j.held.all, func(h holding) bool {
		wanted := h.isWanted()
		if !wanted {
			h.free(ctx)
		}
		return !wanted
	})
}

// hasRoom reports whether a value of that size fits beside those that the program holds.
func (j *job) hasRoom(ctx context.Context, bytes int64) bool {
	if j.held.valueBytes > 0 && j.held.valueBytes+bytes > j.valueLimit() {
		j.collect(ctx)
	}
	return j.held.valueBytes+bytes <= j.valueLimit()
}

// hold counts a value against the memory until it is released, or the program
// lets go of it. Then it calls drop.
func (j *job) hold(v *Value, bytes int64, drop func(context.Context)) {
	j.held.valueBytes += bytes
	j.Hold(bytes)
	release := func() {
		j.held.valueBytes -= bytes
		j.Hold(-bytes)
		bytes = 0
	}
	value := weak.Make(v)
	v.release, j.held.all = release, append(j.held.all, holding{func() bool { return value.Value() != nil }, func(ctx context.Context) {
		release()
		drop(ctx)
	}})
}
