package tuskless

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"example.com/tuskless/internal/engine"
	"example.com/tuskless/internal/engine/remote"
	"example.com/tuskless/run"
	"example.com/tuskless/storage"
)

// Options say how to run a job. The zero value is the default. For the fields,
// see [run.Options], which jobs and pipelines share.
type Options = run.Options

// StageOptions are the options that map and reduce tasks each have. See [run.StageOptions].
type StageOptions = run.StageOptions

// A Result tells what a job did. See [run.Result].
type Result = run.Result

// A Definition is a job with a name, built from parameters of type P.
type Definition[P any] struct{ definition *engine.Definition[P] }

// Define names a job. To run on a cluster, a job must be defined when the
// program starts, under a name that no other has. Each worker builds the job again
// from the parameters, so [encoding/gob] must be able to carry all of them: no
// field that is set may be unexported.
func Define[P, K, V any](name string, build func(params P) (*Job[K, V], error)) *Definition[P] {
	return &Definition[P]{engine.Define(name, func(params P, options Options) (*engine.Program, error) {
		job, err := build(params)
		if err != nil {
			return nil, err
		}
		return job.program(options)
	})}
}

// Run runs the job to its end. If it returns an error there is no output. The
// error that ends a task is a [*example.com/tuskless/progress.Failure].
func (d *Definition[P]) Run(ctx context.Context, params P, options Options) (Result, error) {
	return d.definition.Run(ctx, params, options)
}

// ServeTask runs a task and exits, if an [Options.Launcher] started this
// process to do so. Otherwise it returns at once. It comes first in main, or in
// TestMain; package [example.com/tuskless/program] calls it for you.
func ServeTask() { Worker{}.ServeTask() }

// A Worker is how a process sets itself up for a task. Both fields may be nil.
type Worker struct {
	// Storage returns the job's storage, given the settings of the driver's
	// [storage.Mux] without their secrets. The default is a Mux with those.
	Storage func(settings map[string]string) (storage.FS, error)
	// Prepare gets [Options.Settings] before the job is built.
	Prepare func(settings map[string]string) error
}

// ServeTask is like the function of that name.
func (w Worker) ServeTask() {
	if len(os.Args) < 2 || os.Args[1] != remote.WorkerFlag {
		return
	}
	if err := w.serve(os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, "tuskless:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

func (w Worker) serve(args []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if w.Storage == nil {
		w.Storage = func(settings map[string]string) (storage.FS, error) { return storage.NewMux(settings), nil }
	}
	worker, err := remote.NewWorker(ctx, args, w.Storage)
	if err == nil && w.Prepare != nil {
		err = w.Prepare(worker.Options.Settings)
	}
	if err != nil {
		return err
	}
	return engine.Work(ctx, worker)
}
