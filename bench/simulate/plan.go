package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"example.com/tuskless"
	"example.com/tuskless/cluster"
	"example.com/tuskless/jobs"
	"example.com/tuskless/progress"
	"example.com/tuskless/storage"
)

// plan runs a word count up to its first launch, and returns that launch's tasks.
func plan(ctx context.Context) (int, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	folder, err := os.MkdirTemp("", "simulate-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(folder)
	store, began, splits, tasks := &endlessInput{FS: storage.Local{}}, time.Now(), 0, 0
	launch := func(ctx context.Context, stage cluster.Stage) error {
		defer cancel()
		took, planSize := time.Since(began), int64(0)
		for info, err := range storage.Walk(ctx, store.FS, folder) {
			if err != nil {
				return err
			}
			planSize += info.Size
		}
		tasks = len(stage.Tasks)
		fmt.Printf("planned %d splits as %d tasks in %.1f s and %d MB, with %d reads of files' heads; the plan has %d MB, %d kB for each task\n",
			splits, tasks, took.Seconds(), peakMemory()/1e6, store.reads.Load(), planSize/1e6, planSize/int64(tasks)/1e3)
		return nil
	}
	_, err = jobs.WordCount(ctx, tuskless.Paths{Inputs: []string{inputFolder}, Output: folder + "/out"}, tuskless.Options{
		Storage: store, Reducers: reducers, Launcher: launcher(launch),
		Watch: func(event progress.Event) {
			if started, ok := event.(progress.Started); ok {
				splits = started.Stages[0].Tasks
			}
		},
	})
	if errors.Is(err, context.Canceled) && tasks > 0 {
		err = nil
	}
	return tasks, err
}

type launcher func(context.Context, cluster.Stage) error

func (l launcher) Launch(ctx context.Context, stage cluster.Stage) error { return l(ctx, stage) }

func peakMemory() int64 {
	var used syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used)
	if runtime.GOOS == "darwin" {
		return used.Maxrss
	}
	return used.Maxrss * 1024
}

const inputFolder = "/warehouse/events/year=2026"

// An endlessInput is a store with one more folder, of large files that are all line feeds.
type endlessInput struct {
	storage.FS
	reads atomic.Int64
}

func describe(path string) storage.Info {
	return storage.Info{Path: path, Size: fileSize, BlockSize: blockSize, ModTime: time.Unix(1.8e9, 0), ID: path[len(inputFolder):]}
}

func (s *endlessInput) Stat(ctx context.Context, path string) (storage.Info, error) {
	if path != inputFolder {
		return s.FS.Stat(ctx, path)
	}
	root, err := s.FS.Stat(ctx, "/")
	root.Path = path
	return root, err
}

func (s *endlessInput) List(ctx context.Context, folder string) ([]storage.Info, error) {
	if folder != inputFolder {
		return s.FS.List(ctx, folder)
	}
	all := make([]storage.Info, files)
	for i := range all {
		all[i] = describe(fmt.Sprintf("%s/part-%06d-4f1c9a52-7be0-4d1b-a3c2.txt", folder, i))
	}
	return all, nil
}

func (s *endlessInput) Open(ctx context.Context, path string) (storage.File, error) {
	if !strings.HasPrefix(path, inputFolder) {
		return s.FS.Open(ctx, path)
	}
	return blankFile{path, &s.reads}, nil
}

type blankFile struct {
	path  string
	reads *atomic.Int64
}

func (f blankFile) ReadAt(p []byte, _ int64) (int, error) {
	f.reads.Add(1)
	return copy(p, strings.Repeat("\n", len(p))), nil
}

func (f blankFile) Stat() (storage.Info, error) { return describe(f.path), nil }
func (blankFile) Close() error                  { return nil }
