package storage

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// Rename implements [FS].
func (Local) Rename(_ context.Context, from, to string) error {
	err := renameExclusive(from, to)
	if lacksRenameFlags(err) {
		err = renamePortably(from, to)
	}
	return pathError("rename", to, err)
}

// renamePortably never replaces a file or a folder that has entries. A hard
// link fails if its name is taken, and a folder can only replace an empty one,
// which would have to appear just after the check.
func renamePortably(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return errors.Unwrap(err)
	}
	if !info.IsDir() {
		switch err := unix.Linkat(unix.AT_FDCWD, from, unix.AT_FDCWD, to, 0); {
		case err == nil:
			return unix.Unlink(from)
		case errors.Is(err, fs.ErrExist):
			return err
		}
		// Some file systems have no hard links either.
	}
	if _, err := os.Lstat(to); err == nil {
		return unix.EEXIST
	}
	return unix.Rename(from, to)
}

func lacksRenameFlags(err error) bool {
	return errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported)
}

// Swap implements [Swapper].
func (Local) Swap(_ context.Context, a, b string) error {
	err := renameExchange(a, b)
	if lacksRenameFlags(err) {
		err = errors.ErrUnsupported
	}
	return pathError("swap", b, err)
}
