// Package fileio has the small steps that many users of [storage.FS] take.
package fileio

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"syscall"

	"example.com/tuskless/storage"
)

// Write makes a new file from content. Unlike [storage.WriteFile] it makes no folder.
func Write(ctx context.Context, fsys storage.FS, path string, content io.Reader) error {
	file, err := fsys.Create(ctx, path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return cmp.Or(err, file.Close())
}

// Copy makes a new file, and its missing parents, from all that another holds by now.
func Copy(ctx context.Context, source storage.FS, from string, target storage.FS, to string) error {
	file, err := source.Open(ctx, from)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := target.Mkdir(ctx, Parent(to), 0o777); err != nil {
		return err
	}
	return Write(ctx, target, to, io.NewSectionReader(file, 0, math.MaxInt64))
}

// UnlessAbsent returns err, unless it says that a file does not exist.
func UnlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// IsFull reports whether err says that a disk, a quota or a file is full.
func IsFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG)
}

// WithPath returns file, but with path in its Stat. It is for a store that wraps another.
func WithPath(file storage.File, path string) storage.File { return renamedFile{file, path} }

type renamedFile struct {
	storage.File
	path string
}

func (f renamedFile) Stat() (storage.Info, error) {
	info, err := f.File.Stat()
	info.Path = f.path
	return info, err
}
