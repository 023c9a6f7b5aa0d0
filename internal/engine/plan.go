package engine

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"runtime/debug"

	"example.com/tuskless/input"
	"example.com/tuskless/internal/engine/task"
	"example.com/tuskless/progress"
)

// manySplits is where the garbage of planning becomes a large part of a small budget.
const manySplits = 20_000

// plan decides a stage's tasks.
func (j *job) plan(ctx context.Context, s *Stage) (err error) {
	s.plan = task.Stage{Code: s.Code, Plan: task.Plan{ReadsFiles: len(s.Inputs) == 0, Partitions: s.Partitions}}
	p := &s.plan
	for _, in := range s.Inputs {
		p.Tasks, p.Reduces, p.Maps = in.Partitions, in.Partitions, p.Maps+in.plan.Tasks
	}
	if !p.ReadsFiles {
		return nil
	}
	if p.Splits, err = j.splits(ctx, s, j.splitSettings(s)); err != nil {
		return err
	}
	if p.Tasks, p.Maps, p.Reduces = len(p.Splits), len(p.Splits), s.Partitions; p.Tasks >= manySplits {
		debug.FreeOSMemory() // the lanes, which are outside Go's heap, need what the unpacked splits took
	}
	return j.Fit(p.Splits)
}

func (j *job) splits(ctx context.Context, s *Stage, settings input.Settings) (all task.SplitList, err error) {
	env := input.Env{Storage: j.pipes, Settings: settings, Named: j.Settings, Codecs: j.Codecs, Warn: j.Monitor.Warn}
	for i, source := range s.Sources {
		err = errors.Join(err, task.Guard(func() error {
			splits, err := source.Splits(ctx, env)
			all = all.Append(i, splits...)
			return err
		}))
	}
	return all, err
}

// splitSettings asks for enough splits to keep all threads busy to the end,
// where the user has not chosen and the output cannot show the difference.
func (j *job) splitSettings(s *Stage) input.Settings {
	settings := j.Input
	chosen := settings.MinSplit != 0 || settings.MaxSplit != 0 || settings.BlockSize != 0 || settings.Maps != 0
	if chosen || s.KeepSplits || s.Shuffle == nil || j.isDurable() || j.failsBySplit() {
		return settings
	}
	threads := max(1, cmp.Or(j.Threads, runtime.GOMAXPROCS(0)))
	settings.Maps, settings.MinSplit = max(4*threads, 32), 1<<20 // each split leaves a run to merge
	if s.Folds {
		settings.Maps = 32 * threads // neighbours share one table, so more cost nothing
	}
	return settings
}

func (j *job) inputFiles() (paths []string) {
	for _, s := range j.program.Stages {
		paths = append(paths, s.plan.Splits.Files()...)
	}
	return paths
}

func (j *job) started() progress.Started {
	started := progress.Started{JobID: j.JobID, Name: j.Name}
	for _, s := range j.program.Stages {
		started.Stages = append(started.Stages, j.describe(s))
	}
	if j.Launcher == nil {
		started.Threads = j.ThreadCount()
	}
	return started
}

func (j *job) describe(s *Stage) progress.StagePlan {
	plan := progress.StagePlan{
		Stage: s.Name, Tasks: s.plan.Tasks, Files: len(s.plan.Splits.Files()), Bytes: totalWeight(s.plan.Splits, task.Split.Size),
		WritesParts: s.Shuffle == nil, KeepsSplits: s.KeepSplits,
		SharesPartitions: s.Stateless && s.CreateStream != nil && j.Launcher == nil,
	}
	for _, in := range s.Inputs {
		plan.Inputs = append(plan.Inputs, in.Name)
		for _, done := range in.outcomes {
			plan.Bytes += done.Output.Bytes
		}
	}
	return plan
}
