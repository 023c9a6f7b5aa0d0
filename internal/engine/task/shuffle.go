package task

import (
	"bufio"
	"cmp"
	"context"
	"hash/crc32"
	"io"
	"iter"

	"example.com/tuskless/internal/inorder"
	"example.com/tuskless/internal/shuffle"
	"example.com/tuskless/progress"
)

// collect runs the stage's code, and sorts what it emits for a later stage.
func (a *Attempt) collect(inputs iter.Seq[Input]) (out Output, err error) {
	s := a.stage
	store, giveBack := a.runner.pool.borrowStore(s.Name)
	defer giveBack()
	collector := a.lanes[len(a.lanes)-1].Collect(s.Shuffle(a, s.Partitions, s.Cuts), store)
	defer func() {
		if out.runs == nil {
			collector.Discard()
		}
	}()
	if err := cmp.Or(s.Run(a, inputs, Target{Collector: collector}), a.Err()); err != nil {
		return out, err
	}
	runs, err := collector.Finish()
	if err != nil {
		return out, err
	}
	stats := collector.Stats()
	a.Count(progress.CombineInputRecords, stats.CombineInput)
	a.Count(progress.CombineOutputRecords, stats.CombineOutput)
	a.Count(progress.SpilledRecords, stats.SpilledRecords)
	a.Count(progress.MaterializedBytes, stats.Bytes)
	if out.runs = runs; s.Checkpoints != "" {
		out, err = a.save(runs)
	}
	out.Partitions, out.Records, out.Bytes, out.OmittedBytes = s.Partitions, stats.Records, stats.Bytes, stats.OmittedBytes
	return out, err
}

// save merges an attempt's runs into one file.
func (a *Attempt) save(runs []*shuffle.Run) (Output, error) {
	fsys, path := a.runner.Storage, a.stage.Checkpoints+"/"+a.ID().ID()+a.folderSuffix+".shuffle"
	file, err := fsys.Create(a.ctx, path)
	if err != nil {
		return Output{}, fromStorage(err)
	}
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	buffered := bufio.NewWriterSize(io.MultiWriter(sum, file), inorder.Step)
	size, err := a.lanes[0].WriteFile(attended{a.ctx, a}, buffered, runs)
	if err = cmp.Or(err, buffered.Flush(), file.Close()); err == nil && a.stage.Sync {
		err = fsys.Sync(a.ctx, path)
	}
	if err != nil {
		_ = fsys.Remove(context.WithoutCancel(a.ctx), path) // or it goes with the work folder
		return Output{}, fromStorage(err)
	}
	return Output{File: path, Size: size, Sum: sum.Sum32()}, nil
}
