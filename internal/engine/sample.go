package engine

import (
	"bytes"
	"context"
	"iter"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"example.com/tuskless/progress"
)

const (
	// sampleMemory holds the sampled keys, which are cut short to fit.
	sampleMemory = 8 << 20
	// minSampleGap keeps the places apart, since each costs a read.
	minSampleGap = 256 << 10
)

// chooseCuts sets the plan's cuts, unless they came with map output that was kept.
func (d *driver) chooseCuts(ctx context.Context) (err error) {
	if d.keep != nil && d.keep.inUse.Load() {
		return nil
	}
	if d.job.TotalOrder && d.plan.Reduces > 1 {
		d.plan.Cuts, err = d.sample(ctx)
	}
	if err == nil && d.keep != nil {
		err = d.keep.storeValue(ctx, d.keep.cutsPath(), d.plan.Cuts)
	}
	return err
}

// sample returns the cuts of a total order. They depend on the input and the
// number of reducers alone, so the part files do too.
func (d *driver) sample(ctx context.Context) ([][]byte, error) {
	wanted := min(max(32*d.plan.Reduces, 16<<10), 128<<10)
	places := min(max(4*d.plan.Reduces, 128), 1024)
	settings := d.Input
	settings.Maps, settings.MinSplit, settings.MaxSplit, settings.BlockSize = places, minSampleGap, 0, 1<<62
	splits, err := d.job.Splits(ctx, d.planningEnv(settings))
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	var keys [][]byte
	trials, ctx := errgroup.WithContext(ctx)
	trials.SetLimit(d.maxRunning(progress.Map))
	for split, quota := range spread(splits, places, wanted) {
		trials.Go(func() error {
			taken, err := d.sampleSplit(ctx, split, quota, sampleMemory/wanted)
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
	cuts := make([][]byte, d.plan.Reduces-1)
	for i := range cuts {
		cuts[i] = keys[(i+1)*len(keys)/d.plan.Reduces]
	}
	return cuts, nil
}

// spread yields the splits that hold evenly spaced places of the input, each
// with its share of the keys wanted.
func spread(splits SplitList, places, wanted int) iter.Seq2[Split, int] {
	return func(yield func(Split, int) bool) {
		var total, passed int64
		for _, split := range splits.all() {
			total += split.Size() + 1
		}
		placesBefore := func(offset int64) int { return int(float64(offset) / float64(total) * float64(places)) }
		for _, split := range splits.all() {
			before := placesBefore(passed)
			passed += split.Size() + 1
			if held := placesBefore(passed) - before; held > 0 && !yield(split, held*wanted/places) {
				return
			}
		}
	}
}

// sampleSplit returns a split's first keys.
func (d *driver) sampleSplit(ctx context.Context, split Split, quota, keySize int) ([][]byte, error) {
	for try := 0; ; try++ {
		sampled := make(chan [][]byte, 1)
		failure := d.trial(ctx, d.attemptID(progress.Map, 0, try), split, func(a *Attempt) error {
			var keys [][]byte
			defer func() { sampled <- keys }()
			return d.job.TryMapper(a, split, func(key []byte) {
				if len(keys) == quota {
					a.Fail(errTrialOver)
				} else if a.Proceed() {
					keys = append(keys, bytes.Clone(key[:min(len(key), keySize)]))
				}
			})
		})
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case failure == nil:
			select {
			case keys := <-sampled:
				return keys, nil
			case <-ctx.Done():
			}
		case d.mayRetry(progress.Map, try, failure.Err):
		case d.Map.MaxFailedPercent > 0 || d.SkipBadRecords && mapperDied(failure):
			return nil, nil // the real task decides
		default:
			d.blame(ctx, failure, func(int) Split { return split })
			failure.Final = true
			d.monitor.failed(failure)
			return nil, failure
		}
	}
}
