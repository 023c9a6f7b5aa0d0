// Package spool makes files of input that can be read only once, standard input
// and named pipes, so that they can be cut and a task can be tried again.
package spool

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/tuskless/internal/store/fileio"
	"example.com/tuskless/storage"
)

const (
	stdinPath = "/dev/stdin"
	// blockSize is that of other local files.
	blockSize = 32 << 20
)

// An FS is a storage as input sees it. The name "-" is standard input, and a
// pipe that has been through Spool opens as its copy.
type FS struct {
	storage.FS
	// Before, if set, may refuse the job before any pipe is used up.
	Before func() error

	tempDir string
	copies  sync.Map // of *copied, by path
}

// New returns an FS that keeps its copies in scratch files under tempDir, or
// the default folder if that is empty.
func New(fsys storage.FS, tempDir string) *FS {
	return &FS{FS: fsys, tempDir: tempDir}
}

// Names returns a storage that knows the names that an FS does, but copies no pipe.
func Names(fsys storage.FS) storage.FS {
	names := &FS{FS: fsys}
	return struct {
		storage.FS
		storage.Router
	}{names, names}
}

// copyOf returns the copy of a pipe, or nil.
func (s *FS) copyOf(path string) *copied {
	if file, ok := s.copies.Load(path); ok {
		return file.(*copied)
	}
	return nil
}

// Abs implements [storage.FS].
func (s *FS) Abs(path string) (string, error) {
	if path == "-" {
		return stdinPath, nil
	}
	return s.FS.Abs(path)
}

// Route implements [storage.Router], for the optional interfaces of the stores below.
func (s *FS) Route(path string) (storage.FS, error) { return storage.For(s.FS, path), nil }

// Stat calls standard input a pipe even if it is a file, since another program
// may have read its start.
func (s *FS) Stat(ctx context.Context, path string) (storage.Info, error) {
	if path == stdinPath {
		return storage.Info{Path: path, Mode: fs.ModeNamedPipe}, nil
	}
	return s.FS.Stat(ctx, path)
}

// Open implements [storage.FS].
func (s *FS) Open(ctx context.Context, path string) (storage.File, error) {
	if file := s.copyOf(path); file != nil {
		return file, nil
	}
	return s.FS.Open(ctx, path)
}

// Spool reads each pipe among files to its end, and puts the description of the
// copy in its place. It reads them side by side, as one program may write them all.
func (s *FS) Spool(ctx context.Context, files []storage.Info) error {
	pipes := map[string]bool{}
	for _, file := range files {
		if isPipe(file) && s.copyOf(file.Path) == nil {
			pipes[file.Path] = true
		}
	}
	if len(pipes) > 0 && s.Before != nil {
		if err := s.Before(); err != nil {
			return err
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	for path := range pipes {
		group.Go(func() error { return s.copy(ctx, path) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i, file := range files {
		if isPipe(file) {
			files[i] = s.copyOf(file.Path).info
		}
	}
	return nil
}

func isPipe(file storage.Info) bool {
	return file.Mode&fs.ModeNamedPipe != 0 || file.Path == os.DevNull
}

func (s *FS) copy(ctx context.Context, path string) error {
	scratch, err := fileio.NewScratch(s.FS, s.tempDir)
	if err != nil {
		return err
	}
	var size int64
	// Nothing can interrupt the wait for a pipe's writer, so it is left behind.
	drained := make(chan error, 1)
	go func() { drained <- drain(scratch, path, &size) }()
	select {
	case err = <-drained:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil {
		_ = scratch.Close()
		return fmt.Errorf("copying %s to TMPDIR: %w", path, err)
	}
	s.copies.Store(path, &copied{scratch, storage.Info{Path: path, Size: size, ModTime: time.Now(), BlockSize: blockSize}})
	return nil
}

func drain(to io.Writer, path string, size *int64) (err error) {
	pipe := os.Stdin
	if path != stdinPath {
		if pipe, err = os.Open(path); err != nil {
			return err
		}
		defer pipe.Close()
	}
	*size, err = io.Copy(to, pipe)
	return err
}

// Close discards the copies.
func (s *FS) Close() (err error) {
	s.copies.Range(func(_, file any) bool {
		err = errors.Join(err, file.(*copied).Scratch.Close())
		return true
	})
	return err
}

// A copied pipe is one open file that all its readers share.
type copied struct {
	storage.Scratch
	info storage.Info
}

func (c *copied) Stat() (storage.Info, error) { return c.info, nil }
func (c *copied) Close() error                { return nil }
