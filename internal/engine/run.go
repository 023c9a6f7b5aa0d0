package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"example.com/tuskless/internal/shuffle"
	"example.com/tuskless/output"
	"example.com/tuskless/progress"
)

// A driver takes a job from its plan to its commit. An executor runs its tasks.
type driver struct {
	*runner
	executor executor
	keep     *keep // nil without Resume
}

// An executor is a place where tasks run: this process's threads, or a cluster.
type executor interface {
	// mapBatches decides which map tasks succeed or fail as one.
	mapBatches() (batches []batch, elastic bool)
	// begin comes once the work folder is there.
	begin(context.Context) error
	// run returns the outcomes of a stage's batches, in any order.
	run(context.Context, *stage) ([]*outcome, error)
	// end returns when no task can still be writing in the work folder.
	end(succeeded bool)
}

// Run runs a job from its plan to its commit.
func Run(ctx context.Context, job *Job, config Config) (Result, error) {
	d := &driver{runner: newRunner(job, config, config.Resume || config.Launcher != nil)}
	defer d.close()
	if d.executor = (local{d}); config.Launcher != nil {
		d.executor = &remote{driver: d}
	}
	result := Result{JobID: newJobID()}
	err := d.run(ctx, &result)
	result.Counters, result.Omitted = d.monitor.totals()
	return result, Explain(err)
}

func (d *driver) run(ctx context.Context, result *Result) (err error) {
	if d.job.Output == "" {
		return errors.New("the job has no output folder")
	}
	if result.Output, err = d.Storage.Abs(d.job.Output); err != nil {
		return err
	}
	d.inputs.Before = func() error { return d.checkBeforePipes(ctx, result.Output) }
	if err := Guard(func() error { return d.makePlan(ctx, result.JobID) }); err != nil {
		return err
	}
	var now fingerprint
	if d.Resume {
		if now, err = d.fingerprint(ctx, result.Output); err != nil {
			return err
		}
	}
	if d.isInnerStep(result.Output) {
		if done, err := d.redeem(ctx, result.Output, now); done || err != nil {
			return err
		}
	}
	draft, err := d.newDraft(ctx, result.Output, d.plan.inputFiles())
	if err != nil {
		return err
	}
	if err = d.fill(ctx, draft, result.Output, now); err != nil {
		d.leave(ctx, draft, err)
	}
	return err
}

// fill runs the tasks, and commits their output.
func (d *driver) fill(ctx context.Context, draft output.Draft, folder string, now fingerprint) (err error) {
	d.plan.WorkFolder = draft.WorkFolder()
	if d.Resume {
		if d.keep, err = d.openKeep(ctx, now); err != nil {
			return err
		}
	}
	winners, err := d.runStages(ctx)
	d.executor.end(err == nil)
	if err != nil {
		return err
	}
	var freed sync.WaitGroup
	defer freed.Wait()
	freed.Go(d.lanes.close)     // this takes a while, and so does the disk
	if d.job.Committer == nil { // a job's own may need what Cleanup frees
		freed.Go(d.cleanUp)
	}
	if !d.durable {
		if err := d.syncFolders(ctx, winners, func() {}); err != nil {
			return err
		}
	}
	// A task that was left out deserves another chance.
	if _, omitted := d.monitor.totals(); d.isInnerStep(folder) && len(omitted) == 0 {
		receipt, err := d.writeReceipt(ctx, now, winners, folder)
		if err != nil {
			return err
		}
		winners = append(winners, receipt)
	}
	return draft.Commit(ctx, winners)
}

// leave ends the draft of a job that failed, and keeps what another run can use.
func (d *driver) leave(ctx context.Context, draft output.Draft, failure error) {
	// Without a keep, the folder has not been looked at. Workers may have done more than the keep knows.
	if d.Resume && (d.keep == nil || d.keep.inUse.Load() || d.Launcher != nil) && !errors.Is(failure, shuffle.ErrCorrupt) {
		if draft.Suspend(); d.keep != nil {
			d.monitor.tell(progress.Warning{Text: fmt.Sprintf(
				"finished tasks are kept in %s: run the same command again to reuse them", d.plan.WorkFolder)})
		}
	} else if err := draft.Abort(context.WithoutCancel(ctx)); err != nil {
		d.monitor.tell(progress.Warning{Text: fmt.Sprintf("the next run will clear the work folder: %v", err)})
	}
}

// checkBeforePipes refuses what it can while input that comes only once is unread.
func (d *driver) checkBeforePipes(ctx context.Context, folder string) error {
	if d.Launcher != nil {
		return errors.New("a cluster cannot read standard input or a pipe: save it in a file")
	}
	draft, err := d.newDraft(ctx, folder, nil)
	if err != nil {
		return err
	}
	return draft.Abort(ctx) // nothing that was kept can serve for new input
}

func (d *driver) newDraft(ctx context.Context, folder string, inputs []string) (output.Draft, error) {
	return cmp.Or(d.job.Committer, output.CommitterFor(d.Storage, folder)).Begin(ctx, output.Destination{
		Storage: d.Storage, Folder: folder, Settings: d.Output,
		Overwrite: d.Overwrite || d.isInnerStep(folder), Resume: d.Resume, Inputs: inputs,
	})
}

// runStages returns the folders of the attempts that won.
func (d *driver) runStages(ctx context.Context) (winners []string, err error) {
	d.monitor.start(d.started())
	if err := d.chooseCuts(ctx); err != nil {
		return nil, err
	}
	if err := d.executor.begin(ctx); err != nil {
		return nil, err
	}
	maps, err := d.runStage(ctx, d.mapStage(d.executor.mapBatches()))
	if err != nil {
		return nil, err
	}
	reduces, err := d.runStage(ctx, d.reduceStage(maps))
	if err != nil {
		return nil, err
	}
	for _, done := range append(maps, reduces...) {
		winners = append(winners, done.Folders...)
	}
	return winners, nil
}

// runStage returns a stage's outcomes in task order.
func (d *driver) runStage(ctx context.Context, s *stage) ([]*outcome, error) {
	reused, err := d.reuse(s)
	if err != nil {
		return nil, err
	}
	outcomes, err := d.executor.run(ctx, s)
	if err != nil {
		return nil, err
	}
	outcomes = append(outcomes, reused...)
	sortOutcomes(outcomes)
	d.monitor.report()
	return outcomes, nil
}
