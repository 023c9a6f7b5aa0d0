package inputtest

import (
	"context"
	"errors"
	"sync/atomic"

	"example.com/tuskless/storage"
)

var errInjected = errors.New("injected read failure")

// A store counts open files, and can make reads short or fail.
type store struct {
	storage.FS
	open atomic.Int64

	short, failing bool
	failFrom       int64 // the first offset that cannot be read
}

func (s *store) Open(ctx context.Context, path string) (storage.File, error) {
	opened, err := s.FS.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	s.open.Add(1)
	return &file{File: opened, store: s}, nil
}

type file struct {
	storage.File
	store  *store
	reads  atomic.Int64
	closed atomic.Bool
}

func (f *file) ReadAt(p []byte, offset int64) (int, error) {
	s, reads := f.store, f.reads.Add(1)
	// The first read is the look at the file's head, which tells its codec.
	if reads == 1 && offset == 0 {
		return f.File.ReadAt(p, offset)
	}
	if s.short {
		p = p[:min(len(p), int(1+reads%5))]
	}
	if s.failing && offset+int64(len(p)) > s.failFrom {
		n, _ := f.File.ReadAt(p[:max(s.failFrom-offset, 0)], offset)
		return n, errInjected
	}
	return f.File.ReadAt(p, offset)
}

func (f *file) Close() error {
	if !f.closed.Swap(true) {
		f.store.open.Add(-1)
	}
	return f.File.Close()
}
