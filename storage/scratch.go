package storage

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// A Scratch is a private file with no name, which vanishes when it is closed
// or the process dies. One goroutine appends while any number read.
type Scratch interface {
	io.Writer
	io.ReaderAt
	io.Closer
}

// TempFolder returns the default folder for scratch files: TMPDIR if it is
// set, or else a folder on disk, since a spill to memory would free nothing.
func TempFolder() string {
	const onDisk = "/var/tmp"
	if os.Getenv("TMPDIR") == "" && isInMemory(os.TempDir()) && unix.Access(onDisk, unix.W_OK) == nil {
		return onDisk
	}
	return os.TempDir()
}

// NewScratch returns a scratch file: fsys's own if it is a [Scratcher], or else
// one in a folder of the local disk. Errors name the folder.
func NewScratch(fsys FS, folder string) (Scratch, error) {
	if scratcher, ok := fsys.(Scratcher); ok {
		return scratcher.NewScratch(folder)
	}
	// Where this works, no kill can come between making a name and removing it.
	if file, err := createUnnamed(cmp.Or(folder, os.TempDir())); err == nil {
		return localScratch{file, folder}, nil
	}
	file, err := os.CreateTemp(folder, ".tuskless-")
	if err != nil {
		return nil, scratchError("create", folder, err)
	}
	if err := os.Remove(file.Name()); err != nil {
		_ = file.Close()
		return nil, scratchError("create", folder, err)
	}
	return localScratch{file, folder}, nil
}

type localScratch struct {
	file   *os.File
	folder string
}

func (s localScratch) Write(p []byte) (int, error) {
	n, err := s.file.Write(p)
	return n, scratchError("write", s.folder, err)
}

func (s localScratch) ReadAt(p []byte, offset int64) (int, error) {
	n, err := s.file.ReadAt(p, offset)
	return n, scratchError("read", s.folder, err)
}

func (s localScratch) Close() error { return scratchError("close", s.folder, s.file.Close()) }

// scratchError puts the folder in place of a name that no longer exists.
func scratchError(op, folder string, err error) error {
	if err == nil || err == io.EOF {
		return err
	}
	if named, ok := errors.AsType[*fs.PathError](err); ok {
		err = named.Err
	}
	return pathError(op+" a scratch file in", folder, err)
}
