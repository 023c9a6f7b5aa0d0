package engine

import (
	"context"

	"example.com/tuskless/input"
	"example.com/tuskless/internal/engine/remote"
	"example.com/tuskless/run"
)

// Preview lets a driver look at the input before it runs the jobs that write to
// folder. Jobs that run under the returned context read the same copies of standard
// input and pipes, until release is called. options.Storage must be set.
func Preview(ctx context.Context, folder string, options run.Options) (_ context.Context, env input.Env, release func()) {
	j := newJob(&Program{Output: folder}, remote.Recipe{}, nil, options)
	j.pipes.Borrow(ctx)
	j.pipes.Before = func() error {
		if err := j.check(ctx); err != nil {
			return err
		}
		return j.checkBeforePipes(ctx)
	}
	return j.pipes.Lend(ctx), j.InputEnv(), func() {
		j.Monitor.Stop()
		_ = j.pipes.Close() // they are scratch files
	}
}
