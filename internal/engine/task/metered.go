package task

import (
	"context"
	"fmt"
	"io"
	"sync/atomic"

	"example.com/tuskless/internal/inorder"
	"example.com/tuskless/progress"
	"example.com/tuskless/storage"
)

// A meteredFS is the storage as formats see it: it counts an attempt's bytes,
// and marks errors as the storage's.
type meteredFS struct {
	storage.FS
	attempt *Attempt
}

func (m meteredFS) Open(ctx context.Context, path string) (storage.File, error) {
	file, err := m.FS.Open(ctx, path)
	if err != nil {
		return nil, fromStorage(err)
	}
	return &meteredFile{File: file, attempt: m.attempt}, nil
}

func (m meteredFS) Create(ctx context.Context, path string) (io.WriteCloser, error) {
	file, err := m.FS.Create(ctx, path)
	if err != nil {
		return nil, fromStorage(err)
	}
	if placer, ok := file.(inorder.Placer); ok {
		return meteredPlacer{meteredWriter{file, m.attempt}, placer}, nil
	}
	return meteredWriter{file, m.attempt}, nil
}

type meteredFile struct {
	storage.File
	attempt *Attempt
	// head is the size of the first read at offset 0. Formats look there before
	// they start, and the bytes count once.
	head atomic.Int64
}

func (f *meteredFile) ReadAt(p []byte, offset int64) (int, error) {
	if !f.attempt.Proceed() { // ends a reader's long search for its first record
		return 0, f.attempt.Err()
	}
	n, err := f.File.ReadAt(p, offset)
	fresh := max(0, offset+int64(n)-max(offset, f.head.Load()))
	if offset == 0 {
		f.head.CompareAndSwap(0, int64(n))
	}
	f.attempt.done.Add(fresh)
	f.attempt.Count(progress.BytesRead, fresh)
	return n, fromStorage(err)
}

func (f *meteredFile) Stat() (storage.Info, error) {
	info, err := f.File.Stat()
	return info, fromStorage(err)
}

type meteredWriter struct {
	file    io.WriteCloser
	attempt *Attempt
}

func (w meteredWriter) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	w.attempt.Count(progress.BytesWritten, int64(n))
	return n, fromStorage(err)
}

func (w meteredWriter) Close() error { return fromStorage(w.file.Close()) }

type meteredPlacer struct {
	meteredWriter
	inorder.Placer
}

func (w meteredPlacer) Place(p []byte) func() error {
	fill := w.Placer.Place(p)
	return func() error {
		w.attempt.Count(progress.BytesWritten, int64(len(p)))
		return fromStorage(fill())
	}
}

// OutputStorage is what the current task's writer gets.
func (a *Attempt) OutputStorage() storage.FS { return meteredFS{a.runner.Storage, a} }

// CreateLog makes the current task's file in a folder of the job's output.
func (a *Attempt) CreateLog(name string) (io.WriteCloser, error) {
	folder, err := a.partFolder(name)
	if err != nil {
		return nil, err
	}
	return a.OutputStorage().Create(a.ctx, fmt.Sprintf("%s/part-%s-%05d", folder, a.stage.Name.ID(), a.stage.FirstPart+a.task))
}
