package engine

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"example.com/tuskless/internal/fileio"
	"example.com/tuskless/internal/shuffle"
	"example.com/tuskless/progress"
)

const defaultAttempts = 4

// A stage is the map or the reduce tasks of a job.
type stage struct {
	name  progress.Stage
	tasks int
	// batches are the runs of tasks that each succeed or fail as one.
	batches []batch
	// elastic lets an idle thread take over the end of another's batch.
	elastic bool
	// width is how many threads one attempt uses.
	width int
	// run does the tasks given, which follow one another.
	run func(a *Attempt, tasks iter.Seq[int]) (*outcome, error)
	// inputs are the map outputs that a reduce stage reads.
	inputs []*outcome
}

// A batch is the tasks from First up to End. Map tasks in one batch share their
// buffers and their output, so they combine better and leave fewer files.
type batch struct{ First, End int }

// An outcome is what a successful attempt leaves.
type outcome struct {
	Batch    batch
	Counters progress.Counters
	Folders  []string // of output files

	Attempt      progress.Attempt
	Split        string
	Began, Ended time.Time
	Heaviest     []progress.HeavyKey

	// Map output is in runs, or in a file if it must outlive the process.
	runs []*shuffle.Run
	File string
	Size int64
}

func sortOutcomes(outcomes []*outcome) {
	slices.SortFunc(outcomes, func(a, b *outcome) int { return cmp.Compare(a.Batch.First, b.Batch.First) })
}

// mayRetry reports whether a task that failed with err on this try, counted
// from 0, gets another.
func (r *runner) mayRetry(stage progress.Stage, try int, err error) bool {
	limit := r.policy(stage).MaxAttempts
	if try+1 >= cmp.Or(limit, defaultAttempts) {
		return false
	}
	if marked, ok := errors.AsType[markedError](err); ok {
		return marked.transient
	}
	return limit > 0
}

// succeeded makes an outcome count.
func (d *driver) succeeded(ctx context.Context, stage progress.Stage, done *outcome) error {
	if d.keep != nil {
		// Work that is done is worth keeping even as the job ends.
		if err := d.keep.add(context.WithoutCancel(ctx), stage, done); err != nil {
			return err
		}
	}
	d.monitor.tell(progress.Finished{
		Attempt: done.Attempt, Tasks: done.Batch.End - done.Batch.First, Split: done.Split,
		Began: done.Began, Ended: done.Ended, Counters: done.Counters, Heaviest: done.Heaviest,
	})
	launched, _ := taskCounters(stage)
	return d.monitor.add(stage, done, launched)
}

// giveUp ends a task for good. That ends the job, unless it may do without.
func (d *driver) giveUp(s *stage, failure *progress.Failure) error {
	// A full disk is not the task's fault.
	failure.Final = fileio.IsFull(failure.Err) || !d.monitor.omit(failure, s.tasks*d.policy(s.name).MaxFailedPercent/100)
	d.monitor.failed(failure)
	if failure.Final {
		return failure
	}
	return nil
}
