package engine

import (
	"bytes"
	"context"
	"errors"
	"iter"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"example.com/tuskless/input"
	"example.com/tuskless/internal/engine/badrecord"
	"example.com/tuskless/internal/engine/task"
)

const (
	// sampleMemory holds the sampled keys, which are cut short to fit.
	sampleMemory = 8 << 20
	// minSampleGap keeps the places apart, since each costs a read.
	minSampleGap = 256 << 10
)

// chooseCuts sets the cuts of a total order.
func (j *job) chooseCuts(ctx context.Context, s *Stage) error {
	if !s.TotalOrder || s.Partitions == 1 {
		return nil
	}
	// A mapper may emit other keys in another run, so the cuts are recorded for a resumed one.
	s.plan.Cuts = nil
	err := j.decide(ctx, s.Name.ID(), j.keyOf(s, j.stageKey(s), task.Batch{End: s.plan.Tasks}), &s.cuts, func() (err error) {
		s.cuts, err = j.sampleCuts(ctx, s)
		return err
	})
	if j.isCached(s) { // another file would change the cuts, so the reducers apply them
		s.plan.Partitions = 1
	} else {
		s.plan.Cuts = s.cuts
	}
	return err
}

// sampleCuts returns the cuts of a total order. They depend on the input and the
// number of reducers alone, so the part files do too.
func (j *job) sampleCuts(ctx context.Context, s *Stage) ([][]byte, error) {
	wanted := min(max(32*s.Partitions, 16<<10), 128<<10)
	places := min(max(4*s.Partitions, 128), 1024)
	settings := j.Input
	settings.Maps, settings.MinSplit, settings.MaxSplit, settings.BlockSize = places, minSampleGap, 0, 1<<62
	splits := s.plan.Splits
	if j.Sample == 0 {
		var err error
		if splits, err = j.splits(ctx, s, settings); err != nil {
			return nil, err
		}
	}
	var mu sync.Mutex
	var keys [][]byte
	trials, ctx := errgroup.WithContext(ctx)
	trials.SetLimit(j.MaxRunning(&s.plan))
	for split, quota := range spread(splits, places, wanted) {
		trials.Go(func() error {
			alone := &task.Stage{Code: s.Code, Plan: s.plan.Plan, Tasklist: task.Tasklist{Splits: task.SplitList(nil).With(split)}}
			alone.MayGuess = true // even after a wrong guess, so that the keys are the same
			taken, err := j.firstKeys(ctx, alone, quota, sampleMemory/wanted)
			mu.Lock()
			defer mu.Unlock()
			keys = append(keys, taken...)
			return err
		})
	}
	if err := trials.Wait(); err != nil {
		return nil, err
	}
	if len(keys) == 0 {
		return nil, nil
	}
	slices.SortFunc(keys, bytes.Compare)
	cuts := make([][]byte, s.Partitions-1)
	for i := range cuts {
		cuts[i] = keys[(i+1)*len(keys)/s.Partitions]
	}
	return cuts, nil
}

// spread yields the splits that hold evenly spaced places of the input, each
// with its share of the keys wanted.
func spread(splits task.SplitList, places, wanted int) iter.Seq2[task.Split, int] {
	return func(yield func(task.Split, int) bool) {
		var total, passed int64
		for _, split := range splits.All() {
			total += split.Size() + 1
		}
		placesBefore := func(offset int64) int { return int(float64(offset) / float64(total) * float64(places)) }
		for _, split := range splits.All() {
			before := placesBefore(passed)
			passed += split.Size() + 1
			if held := placesBefore(passed) - before; held > 0 && !yield(split, held*wanted/places) {
				return
			}
		}
	}
}

// firstKeys returns the first keys of a stage that has one split.
func (j *job) firstKeys(ctx context.Context, s *task.Stage, quota, keySize int) ([][]byte, error) {
	for try := 0; ; try++ {
		keys := make(chan []byte, quota) // a trial that is abandoned may go on adding
		failure := j.Trial(ctx, s, task.Try{Number: try}, nil, func(a *task.Attempt, key []byte) {
			if len(keys) == quota {
				a.Fail(task.ErrTrialOver)
			} else if a.Proceed() {
				keys <- bytes.Clone(key[:min(len(key), keySize)])
			}
		})
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case failure == nil:
			taken := make([][]byte, len(keys))
			for i := range taken {
				taken[i] = <-keys
			}
			return taken, nil
		case j.MayRetry(s, try, failure.Err):
		case errors.Is(failure.Err, input.ErrWrongCut) || j.Map.MaxFailedPercent > 0 || j.SkipBadRecords && task.MapperDied(failure):
			return nil, nil // the real task decides
		default:
			badrecord.Blame(ctx, j.Runner, s, failure)
			failure.Final = true
			j.Monitor.Failed(&failure.Failure)
			return nil, &failure.Failure
		}
	}
}
