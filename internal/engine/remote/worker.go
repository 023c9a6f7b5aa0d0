package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"
	"time"

	"example.com/tuskless/codec"
	"example.com/tuskless/input"
	"example.com/tuskless/internal/engine/badrecord"
	"example.com/tuskless/internal/engine/checkpoint"
	"example.com/tuskless/internal/engine/monitor"
	"example.com/tuskless/internal/engine/task"
	"example.com/tuskless/internal/shuffle"
	"example.com/tuskless/internal/store/fileio"
	"example.com/tuskless/progress"
	"example.com/tuskless/storage"
)

// WorkerFlag is the first argument of a process that a launcher started. The
// others are the mailbox's address and the index of a batch in its order.
const WorkerFlag = "--tuskless-task"

const (
	// A worker tells how far it is after this long and this many percent more.
	advanceEvery, advanceBy = 2 * time.Second, 0.1
	// mostMessages is how many of an attempt's last lines reach the driver.
	mostMessages = 100
)

// A Worker makes one attempt at each of its batches.
type Worker struct {
	Order
	own     []assignment
	mailbox mailbox

	mu     sync.Mutex
	report report
	share  float64
}

// NewWorker reads the order that the arguments after [WorkerFlag] point to.
func NewWorker(ctx context.Context, args []string, open func(settings map[string]string) (storage.FS, error)) (*Worker, error) {
	if len(args) != 2 {
		return nil, errors.New(WorkerFlag + " takes an address and a task number")
	}
	address, err := decodeAddress(args[0])
	index, indexErr := strconv.ParseUint(args[1], 10, 31)
	if err = cmp.Or(err, indexErr); err != nil {
		return nil, fmt.Errorf("%s: %w", WorkerFlag, err)
	}
	fsys, err := open(address.Storage)
	if err != nil {
		return nil, err
	}
	w := &Worker{mailbox: newMailbox(fsys, address.Mailbox)}
	w.Order, w.own, err = readOrder(ctx, fsys, w.mailbox.orderPath(), int(index))
	w.Options.Storage = fsys
	return w, err
}

// Run makes the attempt with the code of the order's stage, and reports how it
// ended. It returns an error if the cluster's engine should try again.
func (w *Worker) Run(ctx context.Context, code task.Code, codecs codec.Set, chained bool) error {
	r := &task.Runner{
		Options: w.Options, JobID: w.JobID, Codecs: codecs, Shipped: w.Shipped, Chained: chained,
		InputStorage: w.Options.Storage, Monitor: monitor.New(w.note),
	}
	defer r.Close()
	defer r.Monitor.Stop()
	for _, own := range w.own {
		s := &task.Stage{Code: code, Plan: w.Plan, Tasklist: task.Tasklist{First: own.First, Spans: own.Spans, Numbers: own.Numbers}}
		for _, split := range own.Splits {
			s.Splits = s.Splits.With(split)
		}
		if err := r.Fit(s.Splits, s.WriterMemory); err != nil {
			return err
		}
		if err := w.attempt(ctx, r, s, own.Todo); err != nil {
			return err
		}
	}
	return nil
}

func (w *Worker) attempt(ctx context.Context, r *task.Runner, s *task.Stage, todo checkpoint.Todo) error {
	number, failures, err := w.mailbox.claim(ctx, todo.First)
	if errors.Is(err, errEnded) {
		return nil
	} else if err != nil {
		return err
	}
	r.Monitor.Begin(progress.StageStarted{StagePlan: progress.StagePlan{Tasks: todo.End - todo.First}})
	running, stop := context.WithCancel(ctx)
	defer stop()
	go w.tellProgress(running, todo.First, number)

	try := task.Try{First: todo.First, Tasks: todo.All, Number: number, Width: r.WidthAlone(s)}
	done, failed := r.Attempt(ctx, s, try)
	if failed != nil {
		done, failed = badrecord.Skip(ctx, r, s, try, failed)
	}
	if failed == nil {
		store := checkpoint.Store{Storage: r.Storage, Folder: s.Checkpoints, Durable: w.Durable, Lasting: w.Lasting}
		if err := store.Add(context.WithoutCancel(ctx), todo.Key, &done); err != nil {
			return err
		}
		return w.send(ctx, try, done.Checkpoint, nil)
	}
	if ctx.Err() != nil { // killed, which is no fault of the task's
		return context.Cause(ctx)
	}
	retry := r.MayRetry(s, failures, failed.Err)
	if !retry {
		badrecord.Blame(ctx, r, s, failed)
	}
	sent := &failure{
		Failure: failed.Failure, Text: failed.Err.Error(), Retry: retry, Full: fileio.IsFull(failed.Err),
		Corrupt: errors.Is(failed.Err, shuffle.ErrCorrupt), WrongCut: errors.Is(failed.Err, input.ErrWrongCut),
	}
	sent.Failure.Err = nil
	if err := w.send(ctx, try, "", sent); retry || err != nil {
		return errors.Join(failed, err)
	}
	return nil // the driver decides what becomes of the job
}

func (w *Worker) tellProgress(ctx context.Context, first, try int) {
	for told := 0.0; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(advanceEvery):
		}
		w.mu.Lock()
		share := w.share
		w.mu.Unlock()
		if share >= told+advanceBy {
			told = share
			_ = w.mailbox.advance(ctx, first, try, int(100*share)) // the job can do without it
		}
	}
}

// note leaves all that tasks say in the cluster's own logs, and keeps the last for the driver.
func (w *Worker) note(event progress.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch r := &w.report; event := event.(type) {
	case progress.Advanced:
		w.share = event.Share
	case progress.Message:
		fmt.Fprintln(os.Stderr, event.Text)
		r.Messages = append(r.Messages[max(0, len(r.Messages)-mostMessages+1):], event)
	case progress.Warning:
		r.Warnings = append(r.Warnings[max(0, len(r.Warnings)-mostMessages+1):], event.Text)
	}
}

func (w *Worker) send(ctx context.Context, try task.Try, checkpoint string, failed *failure) error {
	w.mu.Lock()
	sent := w.report
	w.report, w.share = report{}, 0
	w.mu.Unlock()
	sent.First, sent.Checkpoint, sent.Failure = try.First, checkpoint, failed
	return w.mailbox.Put(ctx, reportName(try.First, try.Number), sent)
}
