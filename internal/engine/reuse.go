package engine

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"example.com/tuskless/internal/depends"
	"example.com/tuskless/internal/engine/checkpoint"
	"example.com/tuskless/internal/engine/task"
	"example.com/tuskless/internal/fileio"
	"example.com/tuskless/progress"
)

const (
	// checkpointFolder lies in the work folder. Every release looks there for the fingerprint.
	checkpointFolder = "kept"
	// StepsFolder names a folder whose outputs only lead to a later job's.
	StepsFolder = ".tuskless-steps"
)

// reuse is what a job knows of earlier runs.
type reuse struct {
	snapshot depends.Snapshot
	digest   string // of the snapshot, and so a part of every key
	// checkpoints has no Folder unless results must outlive the process that made them.
	checkpoints checkpoint.Store
	hasKept     atomic.Bool
	stepKey     checkpoint.Key
}

// IsStep reports whether an output is that of a chain's inner step. Such an output is
// the job's to replace, and with Resume it is kept if nothing has changed.
func IsStep(folder string) bool { return strings.Contains(folder, "/"+StepsFolder+"/") }

func (j *job) isDurable() bool { return j.Resume || j.Launcher != nil }

// takeSnapshot notes what the result depends on besides the input. Threads and memory
// cannot change it. done tells that the job is a step whose output is still good.
func (j *job) takeSnapshot(ctx context.Context) (done bool, err error) {
	if !j.Resume {
		return false, nil
	}
	j.snapshot, err = depends.Take(ctx, depends.Job{
		Values: map[string]any{
			"the job":                     j.recipe.Definition,
			"how the input is read":       j.Input,
			"the output's format":         j.Output,
			"the number of reducers":      j.Reducers,
			"the skipping of bad records": j.SkipBadRecords,
		},
		Params: j.params, Settings: j.Settings,
		Paths: slices.Concat(j.program.Ship, j.Depends), Storage: j.Storage,
		Inputs: j.inputFiles(), Own: []string{j.folder}, Warn: j.Monitor.Warn,
	})
	if err != nil || !IsStep(j.folder) {
		return false, err
	}
	return j.recallStep(ctx)
}

func (j *job) compare(ctx context.Context, store checkpoint.Store) error {
	digest, change, err := store.Compare(ctx, j.snapshot)
	if j.digest = digest; change == "" || err != nil {
		return err
	}
	j.Monitor.Warn("nothing of the earlier run is reused: " + change)
	return store.Clear(ctx)
}

// openCheckpoints takes over the work folder, and clears what only an earlier run could use.
func (j *job) openCheckpoints(ctx context.Context) error {
	if j.isDurable() {
		j.checkpoints = checkpoint.Store{Storage: j.Storage, Folder: j.workFolder + "/" + checkpointFolder, Durable: j.Resume}
	}
	if !j.Resume {
		return nil
	}
	j.hasKept.Store(true) // until it is known to be empty
	var earlier bool
	err := j.sweepWork(ctx, func(name string) bool {
		earlier = earlier || name == checkpointFolder
		return name == checkpointFolder || strings.HasPrefix(name, "attempt_")
	})
	if err == nil {
		j.hasKept.Store(earlier)
		err = j.compare(ctx, j.checkpoints)
	}
	if err != nil {
		return err
	}
	return j.Storage.Sync(ctx, j.workFolder)
}

func (j *job) sweepWork(ctx context.Context, keep func(name string) bool) error {
	work := checkpoint.Store{Storage: j.Storage, Folder: j.workFolder}
	return work.Sweep(ctx, func(name string) bool { return strings.HasPrefix(name, ".") || keep(name) }) // hidden names are the committer's
}

// stageStore returns where a stage's checkpoints go. It has no Folder if they go nowhere.
func (j *job) stageStore(ctx context.Context, s *Stage) (store checkpoint.Store, err error) {
	if j.checkpoints.Folder != "" {
		store, err = j.checkpoints.Stage(ctx, s.Name.ID())
		s.plan.Checkpoints = store.Folder
	}
	return store, err
}

// keyOf returns the key of some of a stage's tasks: a digest of all that they read.
func (j *job) keyOf(s *Stage, stageKey checkpoint.Key, batch task.Batch) checkpoint.Key {
	hash := sha256.New()
	for number := range batch.All {
		if s.plan.ReadsFiles {
			s.plan.Split(number).Identify(hash)
		}
	}
	return checkpoint.KeyOf(stageKey, batch, hash.Sum(nil))
}

// stageKey stands for what all of a stage's tasks share. A task that is redone may not
// repeat itself, so the inputs count by their checksums.
func (j *job) stageKey(s *Stage) checkpoint.Key {
	hash := sha256.New()
	for _, in := range s.plan.Inputs {
		fmt.Fprintln(hash, in.Size, in.Sum)
	}
	return checkpoint.KeyOf(j.digest, s.Name, s.plan.Partitions, s.plan.Cuts, hash.Sum(nil))
}

// recall gives a stage the outcomes that earlier runs left, removes the rest of
// what they left, and returns the batches that remain.
func (j *job) recall(ctx context.Context, s *Stage, store checkpoint.Store, batches []task.Batch) ([]checkpoint.Todo, error) {
	todo := make([]checkpoint.Todo, 0, len(batches))
	if !j.Resume {
		for _, batch := range batches {
			todo = append(todo, checkpoint.Todo{Batch: batch})
		}
		return todo, nil
	}
	index, err := store.Index(ctx)
	if err != nil {
		return nil, err
	}
	inUse, stageKey := map[string]bool{}, j.stageKey(s)
	for _, batch := range batches {
		key := j.keyOf(s, stageKey, batch)
		entry, err := index.Find(ctx, key, j.workFolder)
		if err == nil && entry != nil {
			err = j.Monitor.Reused(entry.Finished)
		}
		if err != nil {
			return nil, err
		} else if entry == nil {
			todo = append(todo, checkpoint.Todo{Batch: batch, Key: key})
			continue
		}
		s.outcomes = append(s.outcomes, entry.Outcome)
		for _, name := range entry.Names() {
			inUse[name] = true
		}
	}
	if index.Unasked() > 0 && s.plan.ReadsFiles {
		j.Monitor.Warn("some finished tasks are redone: the input has changed")
	}
	if err := store.Sweep(ctx, func(name string) bool { return inUse[name] || checkpoint.IsPlan(name) }); err != nil {
		return nil, err
	}
	return todo, j.sweepWork(ctx, func(name string) bool { return inUse[name] || !strings.Contains(name, "_"+s.Name.ID()+"_") })
}

// stepStore lies beside a step's output, and has one entry for all of it.
func (j *job) stepStore() checkpoint.Store {
	return checkpoint.Store{Storage: j.Storage, Folder: j.folder + ".checkpoint", Durable: true}
}

// recallStep reports whether the output is this very job's, and then takes over its counters.
func (j *job) recallStep(ctx context.Context) (bool, error) {
	store := j.stepStore()
	if err := j.compare(ctx, store); err != nil {
		return false, err
	}
	j.stepKey = checkpoint.KeyOf(j.digest)
	for _, s := range j.program.Stages {
		j.stepKey = j.keyOf(s, j.stepKey, task.Batch{End: s.plan.Tasks})
	}
	index, err := store.Index(ctx)
	if err != nil {
		return false, err
	}
	switch entry, err := index.Find(ctx, j.stepKey, fileio.Parent(j.folder)); {
	case err != nil:
		return false, err
	case entry != nil:
		return true, j.Monitor.Reused(entry.Finished)
	}
	return false, store.Clear(ctx)
}

// recordStep follows the commit. A step that left tasks out deserves another chance.
func (j *job) recordStep(ctx context.Context) error {
	counters, omitted := j.Monitor.Totals()
	if j.stepKey == "" || len(omitted) > 0 {
		return nil
	}
	done := task.Success{Outcome: task.Outcome{Folders: []string{j.folder}}, Finished: progress.Finished{Counters: counters}}
	for _, s := range j.program.Stages {
		done.Finished.Tasks += s.plan.Tasks
	}
	maps.DeleteFunc(counters, func(name progress.Name, _ int64) bool {
		return name.Group == progress.JobGroup || name == progress.ReusedTasks
	})
	_, err := j.stepStore().Add(ctx, j.stepKey, done)
	return err
}
