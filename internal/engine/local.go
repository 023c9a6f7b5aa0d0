package engine

import (
	"context"
	"iter"
	"sync"

	"golang.org/x/sync/errgroup"
)

// local is the executor that runs tasks on this process's threads.
type local struct{ *driver }

func (local) begin(context.Context) error { return nil }
func (local) end(bool)                    {}

func (l local) run(ctx context.Context, s *stage) ([]*outcome, error) {
	var mu sync.Mutex
	var outcomes []*outcome
	queue := &queue{elastic: s.elastic, waiting: s.batches}
	threads, ctx := errgroup.WithContext(ctx)
	for range min(s.tasks, l.maxRunning(s.name)/s.width) {
		threads.Go(func() error {
			for claim := queue.take(); claim != nil; claim = queue.take() {
				done, err := l.runBatch(ctx, s, claim.First, queue.tasks(claim))
				if err != nil {
					return err
				}
				if done != nil {
					mu.Lock()
					outcomes = append(outcomes, done)
					mu.Unlock()
				}
			}
			return nil
		})
	}
	err := threads.Wait()
	return outcomes, err
}

// runBatch makes attempts until one succeeds. It returns no outcome and no
// error for a task that the job may do without.
func (l local) runBatch(ctx context.Context, s *stage, first int, tasks iter.Seq[int]) (*outcome, error) {
	for try := 0; ctx.Err() == nil; try++ {
		done, failure := l.attemptSkipping(ctx, s, l.attemptID(s.name, first, try), tasks)
		switch {
		case failure == nil:
			return done, l.succeeded(ctx, s.name, done)
		case ctx.Err() != nil:
		case l.mayRetry(s.name, try, failure.Err):
			l.monitor.failed(failure)
		default:
			l.blame(ctx, failure, l.plan.split)
			return nil, l.giveUp(s, failure)
		}
	}
	return nil, context.Cause(ctx)
}
