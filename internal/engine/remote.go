package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"example.com/tuskless/progress"
)

const (
	pollEvery = 200 * time.Millisecond
	// mostFailedPolls lets the driver outlast a store that fails over.
	mostFailedPolls = 5
)

var errNoWord = errors.New("the engine reported no error")

// remote is the executor that has a launcher start workers.
type remote struct {
	*driver
	// These are of the launcher's calls that have not returned.
	launches sync.WaitGroup
	cancels  []context.CancelFunc
}

// A tally is the driver's view of a stage that workers run.
type tally struct {
	*remote
	stage    *stage
	ledger   ledger
	seen     map[string]bool // entries
	warned   map[string]bool
	open     map[int]int // the index of each batch that has not ended, by its first task
	heard    int         // entries of open batches
	outcomes []*outcome
}

// run lets the first of twins that the driver hears of win.
func (r *remote) run(ctx context.Context, s *stage) ([]*outcome, error) {
	if len(s.batches) == 0 {
		return nil, nil
	}
	t := &tally{remote: r, stage: s, ledger: r.ledger(s.name), seen: map[string]bool{}, warned: map[string]bool{}, open: map[int]int{}}
	for i, batch := range s.batches {
		t.open[batch.First] = i
	}
	if err := t.ledger.create(ctx); err != nil {
		return nil, err
	}
	if err := r.writeOrder(ctx, t.ledger.orderPath(), s); err != nil {
		return nil, err
	}
	for silent := 0; ; {
		ended, err := r.launch(ctx, s.name, slices.Sorted(maps.Values(t.open)))
		if err != nil {
			return nil, err
		}
		before := t.heard
		lost, err := t.follow(ctx, ended)
		if err != nil || len(t.open) == 0 {
			return t.outcomes, err
		}
		if t.heard == before {
			silent++
		}
		if err := t.mayLaunchAgain(ctx, silent, lost); err != nil {
			return nil, err
		}
	}
}

// mayLaunchAgain is asked after a launch that left batches open. That many have
// left no entry at all.
func (t *tally) mayLaunchAgain(ctx context.Context, silent int, lost error) error {
	first := slices.Min(slices.Collect(maps.Keys(t.open)))
	switch begun, err := t.ledger.anyBegun(ctx); {
	case err != nil:
		return err
	case !begun:
		return t.noneStarted(t.stage.name, lost)
	case silent >= cmp.Or(t.policy(t.stage.name).MaxAttempts, defaultAttempts):
		return fmt.Errorf("%s task %d left no result in %d launches; the engine may be killing it for its memory or its time.\n%w",
			t.stage.name, first, silent, cmp.Or(lost, errNoWord))
	}
	return nil
}

// follow takes in news until all batches have ended, or the launch has. lost is
// the launcher's own error.
func (t *tally) follow(ctx context.Context, ended <-chan error) (lost, err error) {
	for wait, failedPolls := pollEvery, 0; len(t.open) > 0; {
		select {
		case lost = <-ended:
			ended = nil
		case <-time.After(wait):
		case <-ctx.Done():
		}
		began := time.Now()
		entries, percents, err := t.ledger.news(ctx, t.seen)
		if err := cmp.Or(context.Cause(ctx), t.update(ctx, entries, percents)); err != nil {
			return nil, err
		}
		switch {
		case err == nil && ended == nil:
			return lost, nil
		case err == nil:
			wait, failedPolls = max(pollEvery, 4*time.Since(began)), 0 // a large stage is slow to list
		case failedPolls == mostFailedPolls:
			return nil, err
		default:
			wait, failedPolls = 2*wait, failedPolls+1
		}
	}
	return lost, nil
}

func (t *tally) update(ctx context.Context, entries []entry, percents map[int]int) error {
	for _, e := range entries {
		if _, open := t.open[e.First]; open {
			if err := t.settle(ctx, e); err != nil {
				return err
			}
		}
	}
	var underWay float64
	for first, i := range t.open {
		underWay += float64((t.stage.batches[i].End-first)*percents[first]) / 100
	}
	t.monitor.setRemote(t.stage.name, underWay)
	return nil
}

func (t *tally) settle(ctx context.Context, e entry) error {
	t.heard++
	t.monitor.setRemote(t.stage.name, 0) // or this batch would count twice for a moment
	for _, message := range e.Messages {
		t.monitor.tell(message)
	}
	for _, text := range e.Warnings {
		if !t.warned[text] {
			t.warned[text] = true
			t.monitor.tell(progress.Warning{Text: text})
		}
	}
	if e.Outcome != nil {
		delete(t.open, e.First)
		t.outcomes = append(t.outcomes, e.Outcome)
		return t.succeeded(ctx, t.stage.name, e.Outcome)
	}
	failure := e.Failure.Failure
	if failure.Err = e.Failure; e.Failure.Retry {
		t.monitor.failed(&failure)
		return nil
	}
	delete(t.open, e.First)
	return t.giveUp(t.stage, &failure)
}
