package engine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"sync/atomic"

	"example.com/tuskless/input"
	"example.com/tuskless/internal/fileio"
	"example.com/tuskless/progress"
)

// A mapperError is one that a record may have caused.
type mapperError struct{ error }

func (e mapperError) Unwrap() error { return e.error }

// An inputBlameless error most likely has another cause than a record, so a
// search is not worth advising. One that is asked for is still made.
type inputBlameless interface {
	error
	InputBlameless()
}

// FromMapper marks the error of a mapper, unless it is nil, [Permanent] or a full disk.
func FromMapper(err error) error {
	if marked, ok := errors.AsType[markedError](err); err == nil || fileio.IsFull(err) || ok && !marked.transient {
		return err
	}
	return mapperError{err}
}

func mapperDied(failure *progress.Failure) bool {
	if failure == nil {
		return false
	}
	_, died := errors.AsType[mapperError](failure.Err)
	return died
}

// A Sieve stands between a reader and its mapper while bad records are sought
// or skipped.
type Sieve struct {
	window  window
	reached atomic.Int64
	// show gets the window's last record or, if it has no end, those left out.
	show func(at input.Position, text []byte) error
}

// Sieve returns nil if the mapper is to get all records.
func (a *Attempt) Sieve() *Sieve { return a.sieve }

// Ended reports whether no later record will pass.
func (s *Sieve) Ended() bool { return s.reached.Load() >= s.window.end }

// Passes is asked about each record in turn. It calls describe for a few.
func (s *Sieve) Passes(describe func() (input.Position, []byte)) (passes bool, err error) {
	record := s.reached.Add(1) - 1
	passes = s.window.holds(record)
	if record == s.window.end-1 || s.window.end == math.MaxInt64 && !passes {
		err = s.show(describe())
	}
	return passes, err
}

// A suspect is the last record of the latest trial.
type suspect struct {
	at   input.Position
	text []byte
}

func (r *runner) newSearch(ctx context.Context, id progress.Attempt, split Split, last *atomic.Pointer[suspect]) *search {
	return &search{try: func(w window) (int64, bool, error) {
		sieve := &Sieve{window: w, show: func(at input.Position, text []byte) error {
			last.Store(&suspect{at, bytes.Clone(text)})
			return nil
		}}
		failure := r.trial(ctx, id, split, func(a *Attempt) error {
			a.sieve = sieve
			return r.job.TryMapper(a, split, nil)
		})
		if ctx.Err() != nil {
			return 0, false, context.Cause(ctx)
		}
		if failure != nil && !mapperDied(failure) {
			return 0, false, failure.Err
		}
		return sieve.reached.Load(), failure != nil, nil
	}}
}

// blame adds the record that kills a mapper to its last failure, or the way to find it.
func (r *runner) blame(ctx context.Context, failure *progress.Failure, splitOf func(task int) Split) {
	switch {
	case !mapperDied(failure) || r.SkipBadRecords:
		return
	case !r.FindBadRecord:
		if _, known := errors.AsType[inputBlameless](failure.Err); !known {
			failure.Err = fmt.Errorf("%w\nto see the record that kills the mapper, run again with --find-bad-record", failure.Err)
		}
		return
	}
	r.monitor.tell(progress.Warning{Text: fmt.Sprintf("%s failed; looking for the bad record", failure.Attempt.Task)})
	var last atomic.Pointer[suspect]
	if err := r.newSearch(ctx, failure.Attempt, splitOf(failure.Attempt.Task.Number), &last).next(); err != nil {
		failure.Err = fmt.Errorf("%w\n%s", failure.Err, err.Error())
		return
	}
	bad := last.Load()
	failure.Err = fmt.Errorf("%w\nthe bad record is in %s: %.2000q", failure.Err, bad.at, bad.text)
}

// attemptSkipping is attempt and, if the job asks for it and the mapper dies, a
// search and another attempt without the bad records.
func (r *runner) attemptSkipping(ctx context.Context, s *stage, id progress.Attempt, tasks iter.Seq[int]) (*outcome, *progress.Failure) {
	done, failure := r.attempt(ctx, s, id, tasks)
	if !r.SkipBadRecords || !mapperDied(failure) || ctx.Err() != nil {
		return done, failure
	}
	first := *failure
	r.monitor.failed(&first)
	search := r.newSearch(ctx, id, r.plan.split(id.Task.Number), new(atomic.Pointer[suspect]))
	for mapperDied(failure) {
		if err := search.all(); err != nil {
			failure.Err = fmt.Errorf("nothing is skipped, since %w: %w", err, failure.Err) // the first mark counts
			break
		}
		skipping, bad := *s, search.bad
		skipping.run = func(a *Attempt, tasks iter.Seq[int]) (*outcome, error) { return a.runWithout(bad, s, tasks) }
		done, failure = r.attempt(ctx, &skipping, id, tasks)
	}
	return done, failure
}

// runWithout runs one map task, and saves its bad records in the job's output.
func (a *Attempt) runWithout(bad []int64, s *stage, tasks iter.Seq[int]) (*outcome, error) {
	var saved io.WriteCloser
	a.folderSuffix = a.runner.newFolderSuffix()
	a.sieve = &Sieve{window: window{end: math.MaxInt64, without: bad}, show: func(at input.Position, text []byte) (err error) {
		if saved == nil {
			a.Tell(progress.Warning{Text: fmt.Sprintf("skipping the bad records of a split (%d), the first in %s", len(bad), at)})
			if saved, err = a.createSkipLog(); err != nil {
				return err
			}
		}
		a.Count(progress.MapSkippedRecords, 1)
		_, err = saved.Write(append(text, '\n'))
		return fromStorage(err)
	}}
	done, err := s.run(a, tasks)
	if saved != nil {
		err = cmp.Or(err, fromStorage(saved.Close()))
	}
	return done, err
}

func (a *Attempt) createSkipLog() (io.WriteCloser, error) {
	folder, err := a.Folder()
	if err != nil {
		return nil, err
	}
	folder += "/_logs/skip"
	if err := a.Storage().Mkdir(a.ctx, folder, 0o777); err != nil {
		return nil, fromStorage(err)
	}
	file, err := a.Storage().Create(a.ctx, fmt.Sprintf("%s/part-m-%05d", folder, a.ID().Task.Number))
	return file, fromStorage(err)
}
