package engine

import (
	"iter"

	"example.com/tuskless/internal/shuffle"
	"example.com/tuskless/progress"
)

func (r *runner) mapStage(batches []batch, elastic bool) *stage {
	s := &stage{name: progress.Map, tasks: r.plan.Maps, batches: batches, elastic: elastic, width: 1, run: r.mapToShuffle}
	if r.plan.Reduces == 0 {
		s.run = r.mapToOutput
	}
	return s
}

// splitsOf begins each of tasks in turn, until the attempt fails.
func (a *Attempt) splitsOf(tasks iter.Seq[int]) iter.Seq[Split] {
	return func(yield func(Split) bool) {
		for task := range tasks {
			if !a.Attend() {
				return
			}
			split := a.runner.plan.split(task)
			a.beginTask(task, split.Split)
			if !yield(split) {
				return
			}
		}
	}
}

func (r *runner) mapToShuffle(a *Attempt, tasks iter.Seq[int]) (*outcome, error) {
	collector := a.lanes[0].Collect(r.job.Spec(a, r.plan.Reduces, r.plan.Cuts))
	var kept bool
	defer func() {
		if !kept {
			collector.Discard()
		}
	}()
	if err := r.job.MapToShuffle(a, a.splitsOf(tasks), collector); err != nil {
		return nil, err
	}
	runs, err := collector.Finish()
	if err != nil {
		return nil, err
	}
	a.countShuffle(collector.Stats())
	if r.durable {
		return a.saveMapOutput(runs)
	}
	kept = true
	return &outcome{runs: runs}, nil
}

func (a *Attempt) countShuffle(stats shuffle.Stats) {
	a.Count(progress.CombineInputRecords, stats.CombineInput)
	a.Count(progress.CombineOutputRecords, stats.CombineOutput)
	a.Count(progress.SpilledRecords, stats.SpilledRecords)
	a.Count(progress.MaterializedBytes, stats.Bytes)
}

func (r *runner) mapToOutput(a *Attempt, tasks iter.Seq[int]) (*outcome, error) {
	for split := range a.splitsOf(tasks) {
		a.Fail(a.writePart(func(to Target) error { return r.job.MapToOutput(a, split, to) }))
	}
	return new(outcome), a.Err()
}
