package task

import (
	"errors"
	"io"
	"io/fs"

	"example.com/tuskless/internal/shuffle"
	"example.com/tuskless/internal/store/fileio"
)

// A markedError says whether another attempt is worth making.
type markedError struct {
	error
	transient bool
}

func (e markedError) Unwrap() error { return e.error }

// Transient marks an error that another attempt may not meet.
func Transient(err error) error { return mark(err, true) }

// Permanent marks an error that every attempt would meet.
func Permanent(err error) error { return mark(err, false) }

func mark(err error, transient bool) error {
	if err == nil {
		return nil
	}
	return markedError{err, transient}
}

// fromStorage marks a storage error as transient, unless a retry would meet it again.
func fromStorage(err error) error {
	if err == nil || err == io.EOF || fileio.IsFull(err) ||
		errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrPermission) {
		return err
	}
	return Transient(err)
}

// A spillError is a full disk under the spills, and not under the output.
type spillError struct{ error }

func (e spillError) Unwrap() error { return e.error }

func fromSpill(err error) error {
	if fileio.IsFull(err) {
		return spillError{err}
	}
	return fromStorage(err)
}

// A mapperError is one that a record may have caused.
type mapperError struct{ error }

func (e mapperError) Unwrap() error { return e.error }

// FromMapper marks the error of a mapper, unless it is nil, [Permanent] or a full disk.
func FromMapper(err error) error {
	if marked, ok := errors.AsType[markedError](err); err == nil || fileio.IsFull(err) || ok && !marked.transient {
		return err
	}
	return mapperError{err}
}

// MapperDied reports whether there is a failure, and a record may have caused it.
func MapperDied(failure *Failure) bool {
	if failure == nil {
		return false
	}
	_, died := errors.AsType[mapperError](failure.Err)
	return died
}

// An explained error needs no remedy added.
type explained interface {
	error
	Explained()
}

// An explainedError ends with its remedy.
type explainedError struct {
	error
	remedy string
}

func (e explainedError) Error() string { return e.error.Error() + ": " + e.remedy }
func (e explainedError) Explained()    {}
func (e explainedError) Unwrap() error { return e.error }

// Explain adds the remedy to errors that come from below the options.
func Explain(err error) error {
	if _, ok := errors.AsType[explained](err); ok {
		return err
	}
	if _, ok := errors.AsType[*shuffle.TooLargeError](err); ok {
		return explainedError{err, "raise --memory, or lower --threads"}
	}
	if !fileio.IsFull(err) {
		return err
	}
	if _, ok := errors.AsType[spillError](err); ok {
		return explainedError{err, "free some space, set TMPDIR to a folder on a larger disk, or raise --memory"}
	}
	if _, ok := errors.AsType[fileio.ScratchError](err); ok {
		return explainedError{err, "free some space, or set TMPDIR to a folder on a larger disk"}
	}
	return explainedError{err, "free some space, or put the output on a larger disk"}
}
