package parquet

import (
	"errors"
	"fmt"
	"io"

	"example.com/tuskless/input"
)

var (
	errDamaged = errors.New("the file is damaged")
	errShort   = damaged("data ends too soon")
)

func damaged(text string, args ...any) error {
	return fmt.Errorf("%w: %s", errDamaged, fmt.Sprintf(text, args...))
}

func nameFile(in *input.Stream, err error) error {
	if err == nil || err == io.EOF {
		return err
	}
	return fmt.Errorf("%s: %w", in.Split.File.Path, err)
}

// A window reads a range of a file from start to end, a buffer at a time.
type window struct {
	file        io.ReaderAt
	offset, end int64
	held        []byte // the bytes from offset on that have been fetched
	buffer      []byte
}

// peek returns at least the next n bytes, or all that are left.
func (w *window) peek(n int) ([]byte, error) {
	left := w.end - w.offset
	if n = int(min(int64(n), left)); n <= len(w.held) {
		return w.held, nil
	}
	if n > len(w.buffer) {
		w.buffer = make([]byte, n)
	}
	filled := w.buffer[:min(int64(len(w.buffer)), left)]
	kept := copy(filled, w.held)
	w.held = filled
	return filled, readAt(w.file, filled[kept:], w.offset+int64(kept))
}

func (w *window) skip(n int64) {
	w.offset, w.held = w.offset+n, w.held[min(n, int64(len(w.held))):]
}

// holds reports whether peek can give n bytes with no larger buffer.
func (w *window) holds(n int) bool { return n <= max(len(w.held), len(w.buffer)) }

// copyTo fills p with the next bytes, which need not fit the window's buffer.
func (w *window) copyTo(p []byte) error {
	kept := copy(p, w.held)
	return readAt(w.file, p[kept:], w.offset+int64(kept))
}

func readAt(file io.ReaderAt, p []byte, offset int64) error {
	n, err := file.ReadAt(p, offset)
	if n == len(p) {
		return nil
	}
	if err == io.EOF {
		return errShort
	}
	return err
}
