package engine

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"example.com/tuskless/input"
	"example.com/tuskless/internal/shuffle"
	"example.com/tuskless/progress"
	"example.com/tuskless/storage"
)

// An Attempt is one try at a batch of tasks. User code sees one task at a time.
type Attempt struct {
	runner *runner
	lanes  []*shuffle.Lane
	began  time.Time
	ctx    context.Context
	cancel context.CancelCauseFunc

	// attention is all that loops check for each record. It is set when the
	// attempt has failed, and when the watchdog wants a sign of life.
	attention atomic.Bool
	// The current task has done this much of its expected work.
	done, expected atomic.Int64
	gauge          atomic.Uint64 // a reader's own word, if any, as float bits

	// These are set, if at all, before any user code runs.
	sieve        *Sieve
	isTrial      bool
	folderSuffix string

	mu       sync.Mutex
	id       progress.Attempt
	split    input.Split
	begun    int // tasks
	folder   string
	folders  []string
	counters progress.Counters
	heaviest []progress.HeavyKey
}

func (r *runner) newAttempt(ctx context.Context, id progress.Attempt, lanes []*shuffle.Lane) *Attempt {
	a := &Attempt{runner: r, lanes: lanes, began: time.Now(), id: id, counters: progress.Counters{}}
	a.ctx, a.cancel = context.WithCancelCause(ctx)
	context.AfterFunc(a.ctx, func() { a.attention.Store(true) })
	return a
}

// beginTask moves the attempt on to a task of its batch.
func (a *Attempt) beginTask(number int, split input.Split) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.id.Task.Number, a.split, a.folder = number, split, ""
	a.begun++
	a.done.Store(0)
	a.gauge.Store(0)
	a.expected.Store(split.Size())
}

// Context is cancelled when the attempt fails or ends.
func (a *Attempt) Context() context.Context { return a.ctx }

// Err returns the attempt's first failure.
func (a *Attempt) Err() error { return context.Cause(a.ctx) }

// Fail ends the attempt, unless err is nil.
func (a *Attempt) Fail(err error) {
	if err != nil {
		a.cancel(err)
		a.attention.Store(true)
	}
}

// Proceed reports whether a loop should go on. It is cheap enough for each record.
func (a *Attempt) Proceed() bool { return !a.attention.Load() || a.Attend() }

// Attend gives a sign of life, and reports whether the attempt is still wanted.
func (a *Attempt) Attend() bool {
	if a.ctx.Err() == nil {
		a.attention.Store(false)
	}
	if a.ctx.Err() == nil { // it may have failed meanwhile
		return true
	}
	a.attention.Store(true)
	return false
}

// watch fails the attempt if it gives no sign of life for the time given.
func (a *Attempt) watch(timeout time.Duration) {
	const checks = 8
	ticker := time.NewTicker(max(timeout/checks, time.Millisecond))
	defer ticker.Stop()
	for silent := 0; silent < checks; {
		select {
		case <-a.ctx.Done():
			return
		case <-ticker.C:
		}
		if silent++; !a.attention.Swap(true) {
			silent = 0
		}
	}
	err := Transient(fmt.Errorf("no progress for %v: raise mapreduce.task.timeout, or report a status", timeout))
	if a.ID().Task.Stage == progress.Map {
		err = FromMapper(err)
	}
	a.Fail(err)
}

// ID identifies the current task.
func (a *Attempt) ID() progress.Attempt {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.id
}

// Split returns the current map task's split.
func (a *Attempt) Split() input.Split {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.split
}

// Tasks returns the size of each stage.
func (a *Attempt) Tasks() (maps, reduces int) { return a.runner.plan.Maps, a.runner.plan.Reduces }

// Setting returns one of the user's settings.
func (a *Attempt) Setting(name string) string { return a.runner.Named[name] }

// Storage returns the job's storage.
func (a *Attempt) Storage() storage.FS { return a.runner.Storage }

// TempDir returns the folder for scratch files.
func (a *Attempt) TempDir() string { return cmp.Or(a.runner.TempDir, storage.TempFolder()) }

// InputEnv is what the current task's reader gets.
func (a *Attempt) InputEnv() input.Env {
	r := a.runner
	return input.Env{
		Storage: meteredFS{r.inputs, a}, Settings: r.Input, Named: r.Named,
		Codecs: r.job.Codecs, MaxRecord: r.budget.maxRecord,
		Count: func(group, name string, amount int64) { a.Count(progress.Name{Group: group, Counter: name}, amount) },
	}
}

// Tell passes an event to the job's watcher.
func (a *Attempt) Tell(event progress.Event) {
	a.Attend()
	if !a.isTrial {
		a.runner.monitor.tell(event)
	}
}

// Folder returns the current task's output folder, which it makes on first use.
func (a *Attempt) Folder() (string, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := a.Err(); err != nil || a.folder != "" {
		return a.folder, err
	}
	folder := a.runner.plan.WorkFolder + "/" + a.id.ID() + a.folderSuffix
	if err := a.runner.Storage.Mkdir(a.ctx, folder, 0o777); err != nil {
		return "", fromStorage(err)
	}
	a.folder, a.folders = folder, append(a.folders, folder)
	return folder, nil
}

// SetProgress takes a reader's word for how far the current task is.
func (a *Attempt) SetProgress(share float64) { a.gauge.Store(math.Float64bits(share)) }

// AddReduced notes that sorted records were taken, by a reducer or a combiner.
func (a *Attempt) AddReduced(records int64) {
	if a.id.Task.Stage == progress.Reduce { // which never changes, so threads share no lock
		a.done.Add(records)
	}
}

// tasksDone returns how many tasks the attempt has done, the current one in part.
func (a *Attempt) tasksDone() float64 {
	share := math.Float64frombits(a.gauge.Load())
	if share == 0 {
		share = float64(a.done.Load()) / float64(max(a.expected.Load(), 1))
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return max(0, float64(a.begun-1)+min(share, 1))
}

// attended is the attempt's context for the engine's own long loops, where each
// check for cancellation is a sign of life.
type attended struct {
	context.Context
	attempt *Attempt
}

func (c attended) Err() error {
	c.attempt.Proceed()
	return c.Context.Err()
}
