package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"example.com/tuskless/internal/engine/task"
	"example.com/tuskless/internal/store/outdir"
	"example.com/tuskless/run"
	"example.com/tuskless/storage"
)

// sampleName is the file that marks an output as made from a sample.
const sampleName = "_SAMPLE"

// sample returns the splits that hold the first Options.Sample records of each source.
func (j *job) sample(ctx context.Context, s *Stage, splits task.SplitList) (first task.SplitList, err error) {
	if j.Sample <= 0 {
		return splits, nil
	}
	j.Monitor.Warn(fmt.Sprintf("this is a sample: the input is read only up to record %d", j.Sample))
	read := make([]int64, len(s.Sources))
	for _, split := range splits.All() {
		count, left := s.Sources[split.Source].Count, j.Sample-read[split.Source]
		if count == nil || IsStep(split.File.Path) { // an earlier step has taken the sample
			first = first.With(split)
			continue
		} else if left == 0 {
			continue
		}
		err := task.Guard(func() error {
			records, err := count(ctx, j.InputEnv(), split.Split, left)
			if read[split.Source] += records; records == left {
				split.Limit = left
			}
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("%v: %w", split, err)
		}
		first = first.With(split)
	}
	return first, nil
}

func (j *job) markSample(ctx context.Context, folder string) error {
	if j.Sample <= 0 {
		return nil
	}
	return storage.WriteFile(ctx, j.Storage, folder+"/"+sampleName, fmt.Appendf(nil, "made from the input up to record %d\n", j.Sample))
}

// CheckSample refuses to let a sample replace an output that is not one.
func CheckSample(ctx context.Context, options run.Options, folder string) error {
	if options.Sample <= 0 || !options.Overwrite || IsStep(folder) {
		return nil
	}
	switch names, err := storage.Names(ctx, options.Storage, folder); {
	case errors.Is(err, fs.ErrNotExist), err == nil && (len(names) == 0 || slices.Contains(names, sampleName)):
		return nil
	case err != nil:
		return err
	}
	return outdir.Irreplaceable(folder, "a sample replaces only a sample")
}
