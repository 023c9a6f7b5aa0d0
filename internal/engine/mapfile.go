package engine

import (
	"bufio"
	"cmp"
	"context"
	"fmt"

	"example.com/tuskless/internal/inorder"
	"example.com/tuskless/internal/shuffle"
	"example.com/tuskless/storage"
)

// saveMapOutput merges an attempt's runs into one file in the work folder.
func (a *Attempt) saveMapOutput(runs []*shuffle.Run) (*outcome, error) {
	fsys := a.runner.Storage
	path := a.runner.plan.WorkFolder + "/" + a.ID().ID() + ".shuffle"
	file, err := fsys.Create(a.ctx, path)
	if err != nil {
		return nil, fromStorage(err)
	}
	buffered := bufio.NewWriterSize(file, inorder.Step)
	size, err := a.lanes[0].WriteFile(attended{a.ctx, a}, buffered, runs)
	if err = cmp.Or(err, buffered.Flush(), file.Close()); err == nil {
		err = fsys.Sync(a.ctx, path)
	}
	if err != nil {
		_ = fsys.Remove(context.WithoutCancel(a.ctx), path) // or it goes with the work folder
		return nil, fromStorage(err)
	}
	return &outcome{File: path, Size: size}, nil
}

func (a *Attempt) openMapOutputs(maps []*outcome) []*shuffle.Run {
	runs := make([]*shuffle.Run, len(maps))
	for i, done := range maps {
		runs[i] = shuffle.OpenFile(mapFile{a, done.File}, done.Size, a.runner.plan.Reduces)
	}
	return runs
}

// A mapFile is open only during a read, so a reducer may merge any number.
type mapFile struct {
	attempt *Attempt
	path    string
}

func (f mapFile) ReadAt(p []byte, offset int64) (int, error) {
	f.attempt.Proceed()
	n, err := readAt(f.attempt.ctx, f.attempt.runner.Storage, f.path, p, offset)
	if n < len(p) {
		return n, fromStorage(fmt.Errorf("reading map output %s: %w", f.path, err))
	}
	return n, nil
}

func readAt(ctx context.Context, fsys storage.FS, path string, p []byte, offset int64) (int, error) {
	file, err := fsys.Open(ctx, path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.ReadAt(p, offset)
}
