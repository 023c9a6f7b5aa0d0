package fileio

import (
	"cmp"

	"example.com/tuskless/storage"
)

// A ScratchError is a full disk under a scratch file. Its remedy is another
// TMPDIR, and not another place for the output.
type ScratchError struct{ error }

func (e ScratchError) Unwrap() error { return e.error }

// NewScratch is [storage.NewScratch] in [storage.TempFolder] if folder is empty,
// with a [ScratchError] for a full disk.
func NewScratch(fsys storage.FS, folder string) (storage.Scratch, error) {
	return NewMarkedScratch(fsys, folder, fromScratch)
}

// NewMarkedScratch is [NewScratch] for a caller that classifies errors itself. mark also gets nil and io.EOF.
func NewMarkedScratch(fsys storage.FS, folder string, mark func(error) error) (storage.Scratch, error) {
	file, err := storage.NewScratch(fsys, cmp.Or(folder, storage.TempFolder()))
	if err != nil {
		return nil, mark(err)
	}
	return scratch{file, mark}, nil
}

type scratch struct {
	storage.Scratch
	mark func(error) error
}

func (s scratch) Write(p []byte) (int, error) {
	n, err := s.Scratch.Write(p)
	return n, s.mark(err)
}

func (s scratch) ReadAt(p []byte, offset int64) (int, error) {
	n, err := s.Scratch.ReadAt(p, offset)
	return n, s.mark(err)
}

func fromScratch(err error) error {
	if IsFull(err) {
		return ScratchError{err}
	}
	return err
}
