package engine

import (
	"context"
	"errors"
	"runtime/trace"
	"sync"

	"golang.org/x/sync/errgroup"

	"example.com/tuskless/internal/engine/badrecord"
	"example.com/tuskless/internal/engine/checkpoint"
	"example.com/tuskless/internal/engine/task"
	"example.com/tuskless/internal/inorder"
)

// runHere runs a stage's batches on this process's threads, and returns their outcomes in any order.
func (j *job) runHere(ctx context.Context, s *task.Stage, store checkpoint.Store, q *queue) ([]task.Outcome, error) {
	if s.ReadsLargeRecords() {
		defer j.TightenHeap()()
	}
	var mu sync.Mutex
	var outcomes []task.Outcome
	threads, ctx := errgroup.WithContext(ctx)
	width := j.Width(s)
	count, crew := j.MaxRunning(s)/width, j.NewCrew(s)
	if crew == nil {
		count = min(count, s.Tasks)
	}
	for range count {
		threads.Go(func() error {
			for claim := q.take(); claim != nil; claim = q.take() {
				try := task.Try{First: claim.First, Tasks: q.tasks(claim), Width: width}
				if q.elastic || claim.End == claim.First+1 { // or else threads may be idle before its last task
					try.Crew = crew
				}
				item := trace.StartRegion(ctx, inorder.ItemRegion)
				done, err := j.runBatch(ctx, s, try)
				item.End()
				if err == nil && done != nil {
					err = j.record(ctx, store, claim.Key, done)
					mu.Lock()
					outcomes = append(outcomes, done.Outcome)
					mu.Unlock()
				}
				if err != nil {
					return err
				}
			}
			crew.Join()
			return nil
		})
	}
	err := threads.Wait()
	return outcomes, err
}

// runBatch makes attempts until one succeeds. It returns nothing, and no error,
// for a task that the job may do without.
func (j *job) runBatch(ctx context.Context, s *task.Stage, try task.Try) (*task.Success, error) {
	for ; ctx.Err() == nil; try.Number++ {
		done, failure := j.Attempt(ctx, s, try)
		if try.Crew = nil; failure != nil && errors.Is(failure.Err, task.ErrNeedsWholeTask) {
			try.Rerun = true
			done, failure = j.Attempt(ctx, s, try)
		}
		if failure != nil {
			done, failure = badrecord.Skip(ctx, j.Runner, s, try, failure)
		}
		switch {
		case failure == nil:
			return &done, nil
		case ctx.Err() != nil:
		case j.MayRetry(s, try.Number, failure.Err):
			j.Monitor.Failed(&failure.Failure)
		default:
			badrecord.Blame(ctx, j.Runner, s, failure)
			return nil, j.GiveUp(s, &failure.Failure)
		}
	}
	return nil, context.Cause(ctx)
}

// record checkpoints an attempt, if the stage has a store, and adds its counters to the job's.
func (j *job) record(ctx context.Context, store checkpoint.Store, key checkpoint.Key, done *task.Success) error {
	if store.Folder != "" {
		j.hasKept.Store(true)
		// Finished work is recorded even if the job has been cancelled.
		if err := store.Add(context.WithoutCancel(ctx), key, done); err != nil {
			return err
		}
	}
	return j.Monitor.Finished(done.Finished)
}
