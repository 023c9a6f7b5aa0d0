package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/tuskless/internal/engine/checkpoint"
	"example.com/tuskless/internal/engine/monitor"
	"example.com/tuskless/internal/engine/remote"
	"example.com/tuskless/internal/engine/task"
	"example.com/tuskless/internal/fileio"
	"example.com/tuskless/internal/shuffle"
	"example.com/tuskless/internal/spool"
	"example.com/tuskless/output"
	"example.com/tuskless/progress"
	"example.com/tuskless/run"
)

// A job is one run of a program, in the process that drives it.
type job struct {
	*task.Runner
	program *Program
	params  any
	recipe  remote.Recipe
	pipes   *spool.FS
	cluster *remote.Executor // nil on one machine

	folder, workFolder string
	winners            []string // folders of files for the output
	reuse
}

var jobsStarted atomic.Int64

func newJob(program *Program, recipe remote.Recipe, params any, options run.Options) *job {
	pipes := spool.New(options.Storage, options.TempDir)
	return &job{program: program, recipe: recipe, params: params, pipes: pipes, Runner: &task.Runner{
		Options: options, Codecs: program.Codecs, InputStorage: pipes, Monitor: monitor.New(options.Watch),
		// This is the shape that programs which read Hadoop's log look for.
		JobID: fmt.Sprintf("job_%d_%04d", time.Now().UnixMicro(), jobsStarted.Add(1)%10_000),
	}}
}

func (j *job) run(ctx context.Context) (run.Result, error) {
	defer j.program.cleanUp()
	defer j.Close()
	defer j.pipes.Close()
	defer j.Monitor.Stop()
	err := j.planAndCommit(ctx)
	counters, omitted := j.Monitor.Totals()
	return run.Result{JobID: j.JobID, Output: j.folder, Counters: counters, Omitted: omitted}, task.Explain(err)
}

func (j *job) planAndCommit(ctx context.Context) (err error) {
	if err := j.check(); err != nil {
		return err
	}
	j.pipes.Before = func() error { return j.checkBeforePipes(ctx) }
	for _, s := range j.program.Stages {
		if err := j.plan(ctx, s); err != nil {
			return err
		}
	}
	if done, err := j.takeSnapshot(ctx); done || err != nil {
		return err
	}
	draft, err := j.newDraft(ctx, j.inputFiles())
	if err != nil {
		return err
	}
	j.workFolder = draft.WorkFolder()
	if err = j.runStages(ctx); err == nil {
		err = j.commit(ctx, draft)
	}
	if err != nil {
		j.leave(ctx, draft, err)
		return err
	}
	return j.recordStep(ctx)
}

// check refuses what is wrong whatever the input.
func (j *job) check() (err error) {
	if j.program.Output == "" {
		return errors.New("the job has no output folder")
	}
	if j.folder, err = j.Storage.Abs(j.program.Output); err != nil {
		return err
	}
	for _, name := range j.program.Ship {
		if _, err := os.Stat(name); err != nil {
			return fmt.Errorf("cannot ship %s: %w", name, errors.Unwrap(err))
		}
	}
	return j.CheckCodec()
}

// checkBeforePipes refuses what it can while input that comes only once is unread.
func (j *job) checkBeforePipes(ctx context.Context) error {
	if j.Launcher != nil {
		return errors.New("a cluster cannot read standard input or a pipe: save it in a file")
	}
	draft, err := j.newDraft(ctx, nil)
	if err != nil {
		return err
	}
	return draft.Abort(ctx) // nothing that was kept can serve for new input
}

func (j *job) newDraft(ctx context.Context, inputs []string) (output.Draft, error) {
	return cmp.Or(j.program.Committer, output.CommitterFor(j.Storage, j.folder)).Begin(ctx, output.Destination{
		Storage: j.Storage, Folder: j.folder, Settings: j.Output,
		Overwrite: j.Overwrite || IsStep(j.folder), Resume: j.Resume, Inputs: inputs,
	})
}

func (j *job) runStages(ctx context.Context) (err error) {
	if err := j.openCheckpoints(ctx); err != nil {
		return err
	}
	j.Monitor.Tell(j.started())
	if j.Launcher != nil {
		j.cluster = &remote.Executor{Runner: j.Runner, Recipe: j.recipe, WorkFolder: j.workFolder}
		defer func() { j.cluster.End(err == nil) }()
		if err := j.cluster.Ship(ctx, j.program.Ship); err != nil {
			return err
		}
	}
	for _, s := range j.program.Stages {
		if err := j.runStage(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

// runStage runs the tasks of a stage whose inputs are done.
func (j *job) runStage(ctx context.Context, s *Stage) error {
	s.plan.WorkFolder = j.workFolder
	for _, in := range s.Inputs {
		for _, done := range in.outcomes {
			s.plan.Inputs = append(s.plan.Inputs, done.Output)
		}
	}
	store, err := j.stageStore(ctx, s)
	if err != nil {
		return err
	}
	if err := j.chooseCuts(ctx, s, store); err != nil {
		return err
	}
	j.Monitor.Begin(progress.StageStarted{JobID: j.JobID, StagePlan: j.describe(s)})
	batches, elastic := j.batches(s)
	todo, err := j.recall(ctx, s, store, batches)
	if err != nil {
		return err
	}
	ran, err := j.execute(ctx, &s.plan, store, todo, elastic)
	if err != nil {
		return err
	}
	s.outcomes = append(s.outcomes, ran...)
	slices.SortFunc(s.outcomes, func(a, b task.Outcome) int { return a.Batch.First - b.Batch.First })
	for _, done := range s.outcomes {
		j.winners = append(j.winners, done.Folders...)
	}
	j.Monitor.Report()
	return nil
}

func (j *job) execute(ctx context.Context, s *task.Stage, store checkpoint.Store, todo []checkpoint.Todo, elastic bool) ([]task.Outcome, error) {
	if j.cluster == nil || len(todo) == 0 {
		return j.runHere(ctx, s, store, &queue{waiting: todo, elastic: elastic})
	}
	j.hasKept.Store(true) // workers may do more than the driver hears of
	return j.cluster.Run(ctx, s, store, todo)
}

func (j *job) commit(ctx context.Context, draft output.Draft) error {
	var freed sync.WaitGroup
	defer freed.Wait()
	freed.Go(j.Close)               // this takes a while, and so does the disk
	if j.program.Committer == nil { // a job's own may need what Cleanup frees
		freed.Go(j.program.cleanUp)
	}
	attached, err := j.attach(ctx)
	if err != nil {
		return err
	}
	unsynced := attached
	if !j.isDurable() {
		unsynced = slices.Concat(j.winners, attached)
	}
	if err := task.SyncFiles(ctx, j.Storage, unsynced); err != nil {
		return err
	}
	return draft.Commit(ctx, append(j.winners, attached...))
}

// attach copies the files of Options.Attach to a folder like an attempt's, if there are any.
func (j *job) attach(ctx context.Context) (folders []string, err error) {
	folder := fmt.Sprintf("%s/attempt_%s", j.workFolder, j.JobID)
	for name, from := range j.Attach {
		if err := fileio.Copy(ctx, j.Storage, from, j.Storage, folder+"/"+name); err != nil {
			return nil, err
		}
		folders = []string{folder}
	}
	return folders, nil
}

// leave ends the draft of a job that failed, and keeps what another run can use.
func (j *job) leave(ctx context.Context, draft output.Draft, failure error) {
	switch {
	case !j.Resume || !j.hasKept.Load() || errors.Is(failure, shuffle.ErrCorrupt):
		if err := draft.Abort(context.WithoutCancel(ctx)); err != nil {
			j.Monitor.Warn(fmt.Sprintf("the next run will clear the work folder: %v", err))
		}
	default:
		draft.Suspend()
		j.Monitor.Warn(fmt.Sprintf("finished tasks are kept in %s: run the same command again to reuse them", j.workFolder))
	}
}
