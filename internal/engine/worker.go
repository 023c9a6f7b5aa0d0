package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"
	"time"

	"example.com/tuskless/internal/fileio"
	"example.com/tuskless/internal/shuffle"
	"example.com/tuskless/progress"
	"example.com/tuskless/storage"
)

// WorkerFlag is the first argument of a process that a launcher started. The
// others are a ticket and the index of a batch in its order.
const WorkerFlag = "--tuskless-task"

const (
	// A worker tells how far it is after this long and this many percent more.
	advanceEvery, advanceBy = 2 * time.Second, 10
	// mostMessages is how many of an attempt's last lines reach the driver.
	mostMessages = 100
)

// A worker is a runner that makes one attempt.
type worker struct {
	*runner

	mu    sync.Mutex
	entry entry
}

// Work makes one attempt at one batch, and records how it ended. It returns an
// error if the cluster's engine should try again.
func Work(
	ctx context.Context, args []string,
	open func(settings map[string]string) (storage.FS, error), build func(Recipe, map[string]string) (*Job, error),
) error {
	if len(args) != 2 {
		return errors.New(WorkerFlag + " takes a ticket and a task number")
	}
	ticket, err := readTicket(args[0])
	index, indexErr := strconv.ParseUint(args[1], 10, 31)
	if err = cmp.Or(err, indexErr); err != nil {
		return fmt.Errorf("%s: %w", WorkerFlag, err)
	}
	fsys, err := open(ticket.Storage)
	if err != nil {
		return err
	}
	order, own, err := readOrder(ctx, fsys, ticket.Order, int(index))
	if err != nil {
		return err
	}
	job, err := build(order.Recipe, order.Settings.Named)
	if err != nil {
		return err
	}
	w := &worker{entry: entry{First: own.Batch.First}}
	w.runner = newRunner(job, Config{Settings: order.Settings, Storage: fsys, Watch: w.note}, true)
	defer w.close()
	w.plan = &order.Plan
	w.plan.firstSplit = own.Batch.First
	for _, split := range own.Splits {
		w.plan.splits = w.plan.splits.Append(split.Source, split.Split)
	}
	if err := w.divideMemory(); err != nil {
		return err
	}
	s := w.mapStage([]batch{own.Batch}, false)
	if order.Stage == progress.Reduce {
		s = w.reduceStage(order.Inputs)
	}
	return w.attemptOnce(ctx, s, own.Batch)
}

func (w *worker) attemptOnce(ctx context.Context, s *stage, own batch) error {
	ledger := w.ledger(s.name)
	try, failures, err := ledger.claim(ctx, own.First)
	if err != nil {
		return err
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	go w.tellProgress(running, s.name, own, try)

	queue := &queue{waiting: []batch{own}}
	done, failure := w.attemptSkipping(ctx, s, w.attemptID(s.name, own.First, try), queue.tasks(queue.take()))
	if failure == nil {
		return ledger.record(ctx, try, w.finish(done, nil))
	}
	if ctx.Err() != nil { // killed, which is no fault of the task's
		return context.Cause(ctx)
	}
	retry := w.mayRetry(s.name, failures, failure.Err)
	if !retry {
		w.blame(ctx, failure, w.plan.split)
	}
	remote := &remoteFailure{*failure, failure.Err.Error(), retry, fileio.IsFull(failure.Err), errors.Is(failure.Err, shuffle.ErrCorrupt)}
	remote.Failure.Err = nil
	if err := ledger.record(ctx, try, w.finish(nil, remote)); retry || err != nil {
		return errors.Join(failure, err)
	}
	return nil // the driver decides what becomes of the job
}

func (w *worker) tellProgress(ctx context.Context, stage progress.Stage, own batch, try int) {
	for told := 0; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(advanceEvery):
		}
		if percent := int(100 * w.monitor.shareOf(stage, own.End-own.First)); percent >= told+advanceBy {
			told = percent
			_ = w.ledger(stage).advance(ctx, own.First, try, percent) // it is only news
		}
	}
}

// note leaves all that tasks say in the cluster's own logs, and keeps the last for the driver.
func (w *worker) note(event progress.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch event := event.(type) {
	case progress.Message:
		fmt.Fprintln(os.Stderr, event.Text)
		w.entry.Messages = append(w.entry.Messages[max(0, len(w.entry.Messages)-mostMessages+1):], event)
	case progress.Warning:
		w.entry.Warnings = append(w.entry.Warnings[max(0, len(w.entry.Warnings)-mostMessages+1):], event.Text)
	}
}

func (w *worker) finish(done *outcome, failure *remoteFailure) entry {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.entry.Outcome, w.entry.Failure = done, failure
	return w.entry
}
