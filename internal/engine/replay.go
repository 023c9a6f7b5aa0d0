package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"example.com/tuskless/input"
	"example.com/tuskless/internal/engine/checkpoint"
	"example.com/tuskless/internal/engine/remote"
	"example.com/tuskless/internal/shuffle"
)

var errNoStage = errors.New("a job must be built the same way in every process")

// A replay is the [Driver] of a worker. It skips the actions that the job's driver has
// finished, and in the next one runs the worker's tasks.
type replay struct {
	ctx     context.Context
	worker  *remote.Worker
	program *Program
	actions int
	ended   chan error
}

// drive runs the program on a goroutine that ends with the worker's tasks.
func (r *replay) drive() error {
	r.ended = make(chan error, 1)
	go func() { r.ended <- errors.Join(r.program.Drive(r), r.work(nil)) }()
	return <-r.ended
}

// work runs the worker's tasks, if their stage is one of stages or comes before them.
func (r *replay) work(stages []*Stage) error {
	seen := map[*Stage]bool{}
	for stages = slices.Clone(stages); len(stages) > 0; stages = stages[1:] {
		if s := stages[0]; s.Name == r.worker.Stage {
			return r.worker.Run(r.ctx, s.Code, r.program.Codecs, r.program.Drive != nil)
		} else if !seen[s] {
			seen[s], stages = true, slices.AppendSeq(stages, s.upstream)
		}
	}
	return fmt.Errorf("the worker has not come to %s: %w", r.worker.Stage, errNoStage)
}

func (r *replay) act(stages ...*Stage) {
	if r.actions++; r.actions > r.worker.Actions {
		r.ended <- r.work(stages)
		runtime.Goexit()
	}
}

func (r *replay) Run(s *Stage) error {
	r.act(s)
	return nil
}

func (r *replay) Fetch(stages []*Stage, purpose string, _ int64) (*Value, error) {
	r.act(stages...)
	return r.Inspect(purpose, nil)
}

func (r *replay) Fits(stages []*Stage, purpose string, _ int64) (bool, error) {
	answer, err := r.Fetch(stages, purpose, 0)
	return err == nil && answer.Records == 1, err
}

func (r *replay) Cut(*Source) error { return nil }

// Inspect returns the next of the values that the driver has sent.
func (r *replay) Inspect(purpose string, _ func(context.Context, input.Env) ([]byte, error)) (*Value, error) {
	if len(r.worker.Values) == 0 {
		return nil, fmt.Errorf("the driver has not come to %s: %w", purpose, errNoStage)
	}
	sent := r.worker.Values[0]
	r.worker.Values = r.worker.Values[1:]
	return &Value{Records: sent.Records, replayed: true, load: func() ([]byte, error) {
		if sent.Name == "" {
			return sent.Data, nil
		}
		var whole remote.Value
		found, err := checkpoint.Store{Storage: r.worker.Options.Storage, Folder: sent.Folder}.Get(r.ctx, sent.Name, &whole)
		if err == nil && !found {
			err = fmt.Errorf("%s/%s is missing or damaged: %w", sent.Folder, sent.Name, shuffle.ErrCorrupt)
		}
		return whole.Data, err
	}}, nil
}
