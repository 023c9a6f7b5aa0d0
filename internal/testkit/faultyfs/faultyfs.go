// Package faultyfs injects faults into storage, to test the code that uses it.
package faultyfs

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"sync"
	"syscall"

	"example.com/tuskless/storage"
)

// A Fault is a way for storage to fail.
type Fault string

// The faults that an [FS] can inject.
const (
	// IOError fails one operation with EIO.
	IOError Fault = "I/O error"
	// DiskFull fails one operation with ENOSPC.
	DiskFull Fault = "disk full"
	// ShortWrite stores half of one write, which returns [io.ErrShortWrite].
	ShortWrite Fault = "short write"
	// Kill fails one operation and all later ones with [ErrCrashed].
	Kill Fault = "kill"
	// Crash is a Kill that also loses what was not synced.
	Crash Fault = "crash"
	// FlippedBit changes one bit of one write to a scratch file, in silence.
	FlippedBit Fault = "flipped bit"
)

// Faults returns every [Fault].
func Faults() []Fault { return []Fault{IOError, DiskFull, ShortWrite, Kill, Crash, FlippedBit} }

// ErrCrashed is the error of every operation from a [Kill] or [Crash] on.
var ErrCrashed = errors.New("the machine has crashed")

// An FS is a [storage.Memory], with the same optional interfaces, in which one
// operation meets a fault. A test tries n = 1, 2, … until the fault does not fire.
type FS struct {
	memory *storage.Memory
	fault  Fault
	n      int

	mu         sync.Mutex
	operations int
	candidates int // the operations that the fault could have hit
	unlocks    []func()
}

// New injects fault into the nth operation, counted from 1, that it can
// hit: a write for [ShortWrite], a scratch write for [FlippedBit], or else any
// call but Abs, those on open files included. With n = 0 nothing fails.
// What memory holds already is synced first.
func New(memory *storage.Memory, fault Fault, n int) *FS {
	ctx := context.Background()
	for entry, err := range storage.Walk(ctx, memory, "/") {
		if err == nil {
			_ = memory.Sync(ctx, entry.Path) // it fails only for a path that is gone
		}
	}
	_ = memory.Sync(ctx, "/")
	return &FS{memory: memory, fault: fault, n: n}
}

// Fired reports whether the fault has been injected.
func (f *FS) Fired() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.fired()
}

func (f *FS) fired() bool { return f.n > 0 && f.candidates >= f.n }

// Operations returns how many operations of any sort have been tried.
func (f *FS) Operations() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.operations
}

// Recover returns the file system as the next process finds it, with no faults
// and with this one's locks released. For a [Crash] it cuts the power, whether
// or not the fault has fired, which tests that finished work is durable.
func (f *FS) Recover() *storage.Memory {
	if f.fault == Crash {
		return f.memory.AfterPowerCut()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, unlock := range f.unlocks {
		unlock()
	}
	return f.memory
}

// count records an operation, and reports whether the fault hits it.
func (f *FS) count(candidate bool) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.operations++
	if !candidate {
		return false
	}
	f.candidates++
	return f.candidates == f.n || f.fired() && (f.fault == Kill || f.fault == Crash)
}

// try records an operation, and returns the error to fail it with, if any.
func (f *FS) try(op, path string) error {
	var err error
	switch f.fault {
	case IOError:
		err = syscall.EIO
	case DiskFull:
		err = syscall.ENOSPC
	case Kill, Crash:
		err = ErrCrashed
	}
	if f.count(err != nil) {
		return &fs.PathError{Op: op, Path: path, Err: err}
	}
	return nil
}

// Abs never fails by injection.
func (f *FS) Abs(path string) (string, error) { return f.memory.Abs(path) }

// Stat implements [storage.FS].
func (f *FS) Stat(ctx context.Context, path string) (storage.Info, error) {
	if err := f.try("stat", path); err != nil {
		return storage.Info{}, err
	}
	return f.memory.Stat(ctx, path)
}

// List implements [storage.FS].
func (f *FS) List(ctx context.Context, folder string) ([]storage.Info, error) {
	if err := f.try("list", folder); err != nil {
		return nil, err
	}
	return f.memory.List(ctx, folder)
}

// Open implements [storage.FS].
func (f *FS) Open(ctx context.Context, path string) (storage.File, error) {
	if err := f.try("open", path); err != nil {
		return nil, err
	}
	file, err := f.memory.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	return faultyFile{faulty: f, path: path, reader: file, closer: file, stat: file.Stat}, nil
}

// Create implements [storage.FS].
func (f *FS) Create(ctx context.Context, path string) (io.WriteCloser, error) {
	if err := f.try("create", path); err != nil {
		return nil, err
	}
	file, err := f.memory.Create(ctx, path)
	if err != nil {
		return nil, err
	}
	return faultyFile{faulty: f, path: path, writer: file, closer: file}, nil
}

// NewScratch implements [storage.Scratcher].
func (f *FS) NewScratch(folder string) (storage.Scratch, error) {
	if err := f.try("create a scratch file in", folder); err != nil {
		return nil, err
	}
	file, err := f.memory.NewScratch(folder)
	if err != nil {
		return nil, err
	}
	return faultyFile{faulty: f, path: folder, reader: file, writer: file, closer: file, scratch: true}, nil
}

// Mkdir implements [storage.FS].
func (f *FS) Mkdir(ctx context.Context, folder string, perm fs.FileMode) error {
	if err := f.try("mkdir", folder); err != nil {
		return err
	}
	return f.memory.Mkdir(ctx, folder, perm)
}

// Rename implements [storage.FS].
func (f *FS) Rename(ctx context.Context, from, to string) error {
	if err := f.try("rename", to); err != nil {
		return err
	}
	return f.memory.Rename(ctx, from, to)
}

// Swap implements [storage.Swapper].
func (f *FS) Swap(ctx context.Context, a, b string) error {
	if err := f.try("swap", b); err != nil {
		return err
	}
	return f.memory.Swap(ctx, a, b)
}

// Remove implements [storage.FS]. It takes one operation for each entry under
// path, so a fault can leave a folder half removed.
func (f *FS) Remove(ctx context.Context, path string) error {
	for entry, err := range storage.Walk(ctx, f.memory, path) {
		if err != nil {
			break // a file, or absent
		}
		if err := f.removeEntry(ctx, entry.Path); err != nil {
			return err
		}
	}
	return f.removeEntry(ctx, path)
}

func (f *FS) removeEntry(ctx context.Context, path string) error {
	if err := f.try("remove", path); err != nil {
		return err
	}
	return f.memory.Remove(ctx, path)
}

// Prune implements [storage.Pruner].
func (f *FS) Prune(ctx context.Context, folder string) error {
	if err := f.try("prune", folder); err != nil {
		return err
	}
	return f.memory.Prune(ctx, folder)
}

// Sync implements [storage.FS].
func (f *FS) Sync(ctx context.Context, path string) error {
	if err := f.try("sync", path); err != nil {
		return err
	}
	return f.memory.Sync(ctx, path)
}

// TryLock implements [storage.Locker].
func (f *FS) TryLock(ctx context.Context, folder string) (release func(), err error) {
	if err := f.try("lock", folder); err != nil {
		return nil, err
	}
	if release, err = f.memory.TryLock(ctx, folder); err != nil {
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.unlocks = append(f.unlocks, release)
	return release, nil
}
