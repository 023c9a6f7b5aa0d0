package engine

import (
	"context"
	"errors"
	"iter"
	"time"

	"example.com/tuskless/progress"
)

// gracePeriod is how long a cancelled attempt has to return. Go cannot stop a
// goroutine, so after that it is abandoned.
const gracePeriod = time.Second

// attempt makes one try at a batch.
func (r *runner) attempt(ctx context.Context, s *stage, id progress.Attempt, tasks iter.Seq[int]) (*outcome, *progress.Failure) {
	a := r.newAttempt(ctx, id, r.lanes.borrow(s.width))
	defer a.cancel(nil)
	defer r.monitor.track(a)()
	if r.Timeout > 0 {
		go a.watch(r.Timeout)
	}

	var done *outcome
	returned := make(chan struct{})
	go func() {
		defer close(returned)
		defer r.lanes.giveBack(a.lanes)
		a.do(func() (err error) {
			if done, err = s.run(a, tasks); err != nil || !r.durable {
				return err
			}
			return r.syncFolders(a.ctx, a.folders, func() { a.Attend() })
		})
	}()
	select {
	case <-returned:
	case <-a.ctx.Done():
		select {
		case <-returned:
		case <-time.After(gracePeriod):
		}
	}

	if err := a.Err(); err != nil {
		return nil, a.abandon(err)
	}
	done.Batch, done.Counters, done.Folders = batch{id.Task.Number, id.Task.Number + a.begun}, a.counters, a.folders
	done.Attempt, done.Began, done.Ended, done.Heaviest = id, a.began, time.Now(), a.heaviest
	if s.name == progress.Map {
		done.Split = r.plan.split(id.Task.Number).String()
	}
	return done, nil
}

// do fails the attempt unless work returns nil.
func (a *Attempt) do(work func() error) {
	err := errors.New("the task's goroutine was ended by runtime.Goexit")
	defer func() { a.Fail(err) }()
	err = Guard(work)
}

// abandon frees the space that a failed attempt took.
func (a *Attempt) abandon(err error) *progress.Failure {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, folder := range a.folders {
		_ = a.runner.Storage.Remove(context.WithoutCancel(a.ctx), folder) // or it goes with the work folder
	}
	failure := &progress.Failure{Attempt: a.id, Err: Explain(err), Began: a.began, Ended: time.Now()}
	if a.split.File.Path != "" {
		failure.Split = a.split.String()
	}
	return failure
}
