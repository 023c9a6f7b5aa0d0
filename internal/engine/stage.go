package engine

import (
	"context"
	"errors"
	"maps"
	"slices"

	"example.com/tuskless/internal/engine/checkpoint"
	"example.com/tuskless/internal/engine/task"
	"example.com/tuskless/progress"
)

// graph is what a job knows of the stages that it has finished.
type graph struct {
	winners map[progress.Stage]winners
	parts   map[string]int // written so far, by subfolder
	// fetched is a digest of all that Drive has been given, which its later stages may have captured.
	fetched checkpoint.Key
	held    holdings
}

// winners are a stage's folders of files for the job's output.
type winners struct {
	folders []string
	synced  bool
}

// A stageRun is how far the job is with a stage.
type stageRun struct {
	state   state
	fetched checkpoint.Key // the job's, when it came to the stage
	cuts    [][]byte
	outputs []task.Output     // in the order of their tasks
	reused  progress.Counters // what the totals hold of earlier runs
}

type state int

const (
	untouched state = iota
	// recalled means that an earlier run finished the stage, and has freed its output.
	recalled
	available
)

var errInputsNeeded = errors.New("the stage needs output that has been freed")

// finish runs what is left to do of a stage and those before it. Unless its output
// is needed, it is enough that an earlier run has finished it.
func (j *job) finish(ctx context.Context, s *Stage, needed bool) error {
	if s.state == available || s.state == recalled && !needed {
		return nil
	} else if s.state == untouched {
		s.fetched = j.fetched
	}
	err := errInputsNeeded
	for inputsNeeded := false; errors.Is(err, errInputsNeeded); inputsNeeded = true {
		if err := j.finishAll(ctx, s.upstream, inputsNeeded); err != nil {
			return err
		}
		err = j.runStage(ctx, s, needed)
	}
	if err == nil && j.program.Drive != nil {
		j.retire(ctx, s)
	}
	return err
}

func (j *job) finishAll(ctx context.Context, stages func(func(*Stage) bool), needed bool) error {
	for s := range stages {
		if err := j.finish(ctx, s, needed); err != nil {
			return err
		}
	}
	return nil
}

// inputsAreAvailable returns errInputsNeeded if they are not.
func inputsAreAvailable(stages func(func(*Stage) bool)) error {
	for in := range stages {
		if in.state != available {
			return errInputsNeeded
		}
	}
	return nil
}

// runStage plans a stage, takes what earlier runs did of it, and runs the rest.
func (j *job) runStage(ctx context.Context, s *Stage, needed bool) error {
	store, err := j.plan(ctx, s)
	if err != nil {
		return err
	}
	batches, elastic := j.batches(s)
	earlier, err := j.recall(ctx, s, store, batches, needed)
	if err != nil {
		return err
	}
	if len(earlier.todo) > 0 {
		if err := inputsAreAvailable(s.upstream); err != nil {
			return err
		}
	}
	j.Monitor.Begin(progress.StageStarted{
		JobID: j.JobID, StagePlan: j.describe(s), ReusedTasks: earlier.total.Tasks, ReusedCounters: maps.Clone(earlier.total.Counters),
	})
	if err := j.adopt(ctx, s, store, earlier); err != nil {
		return err
	}
	ran, err := j.execute(ctx, s, store, earlier.todo, elastic)
	if err != nil {
		return err
	}
	if s.state = available; earlier.freed {
		s.state = recalled
	}
	outcomes := slices.Concat(earlier.outcomes, ran)
	slices.SortFunc(outcomes, func(a, b task.Outcome) int { return a.Batch.First - b.Batch.First })
	j.Monitor.Report()
	return j.accept(ctx, s, outcomes)
}

func (j *job) execute(ctx context.Context, s *Stage, store checkpoint.Store, todo []checkpoint.Todo, elastic bool) ([]task.Outcome, error) {
	if j.cluster == nil || len(todo) == 0 {
		return j.runHere(ctx, &s.plan, store, &queue{waiting: todo, elastic: elastic})
	}
	j.hasKept.Store(true) // workers may do more than the driver hears of
	return j.cluster.Run(ctx, &s.plan, store, j.workers(s, todo))
}

// accept makes the outcomes of all a stage's tasks its result.
func (j *job) accept(ctx context.Context, s *Stage, outcomes []task.Outcome) (err error) {
	won := winners{synced: s.plan.Sync}
	s.outputs = nil
	for _, done := range outcomes {
		s.outputs, won.folders = append(s.outputs, done.Outputs()...), append(won.folders, done.Folders...)
	}
	if j.isCached(s) {
		won.synced = false
		won.folders, err = j.copyFromCache(ctx, s, outcomes)
	}
	if delete(j.winners, s.Name); len(won.folders) > 0 {
		j.winners[s.Name] = won
	}
	if s.Shuffle == nil {
		j.parts[s.Subfolder] += s.plan.Tasks
	}
	return err
}

func outputsOf(stages []*Stage) (outputs []task.Output) {
	for _, s := range stages {
		outputs = append(outputs, s.outputs...)
	}
	return outputs
}
