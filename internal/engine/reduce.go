package engine

import (
	"iter"

	"example.com/tuskless/input"
	"example.com/tuskless/internal/shuffle"
	"example.com/tuskless/progress"
)

func (r *runner) reduceStage(maps []*outcome) *stage {
	s := &stage{name: progress.Reduce, tasks: r.plan.Reduces, batches: oneEach(r.plan.Reduces), width: 1, inputs: maps}
	if r.job.Stateless && r.job.CreateStream != nil && s.tasks < 2*r.budget.threads {
		// So few partitions would leave threads idle: all work on each in turn.
		s.width = r.maxRunning(progress.Reduce)
	}
	var runs []*shuffle.Run
	for _, done := range maps {
		runs = append(runs, done.runs...)
	}
	s.run = func(a *Attempt, tasks iter.Seq[int]) (*outcome, error) {
		for partition := range tasks {
			a.beginTask(partition, input.Split{})
			sources := runs
			if r.durable {
				sources = a.openMapOutputs(maps)
			}
			if err := r.reduce(a, sources, partition); err != nil {
				return nil, err
			}
		}
		return new(outcome), nil
	}
	return s
}

func (r *runner) reduce(a *Attempt, runs []*shuffle.Run, partition int) error {
	lane := a.lanes[0]
	runs, err := a.narrow(runs, partition)
	if err != nil {
		return err
	}
	records, size, err := shuffle.Size(runs, partition)
	if err != nil {
		return err
	}
	a.expected.Store(records)
	a.Count(progress.ReduceShuffleBytes, size)
	ranges, room := []shuffle.Range{{}}, int64(r.budget.outputBuffer/2)
	if len(a.lanes) > 1 {
		if ranges, err = lane.Ranges(runs, partition, r.rangeSize(size, len(a.lanes)), room*3/4); err != nil {
			return err
		}
	}
	reduceRange := func(lane *shuffle.Lane, keys shuffle.Range, to Target) error {
		sorted, err := lane.Merge(runs, partition, keys)
		if err != nil {
			return err
		}
		return r.job.Reduce(a, sorted, to)
	}
	return a.writePart(func(to Target) error {
		// Many runs make ranges large, and threads whose pieces do not fit take turns.
		typical := size / int64(len(ranges))
		if len(ranges) == 1 || typical > 2*room {
			return reduceRange(lane, shuffle.Range{}, to)
		}
		return a.writePieces(to, len(ranges), int(min(max(typical*3/2, usualPiece), room)), func(lane *shuffle.Lane, i int, to Target) error {
			return reduceRange(lane, ranges[i], to)
		})
	})
}

const usualPiece = 8 << 20

// rangeSize is small enough for a range's output to wait in its buffer, and for
// all threads to end at about the same time.
func (r *runner) rangeSize(partitionSize int64, threads int) int64 {
	const worthAThread = 256 << 10
	return min(int64(r.budget.outputBuffer)/4, usualPiece/2, max(partitionSize/int64(16*threads), worthAThread))
}

// narrow merges runs until they are few enough to be read at once.
func (a *Attempt) narrow(runs []*shuffle.Run, partition int) ([]*shuffle.Run, error) {
	return a.lanes[0].Narrow(attended{a.ctx, a}, runs, partition)
}
