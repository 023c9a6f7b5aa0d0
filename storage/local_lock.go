package storage

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// TryLock implements [Locker]. Its error matches [errors.ErrUnsupported] on a
// file system that cannot lock folders, as some network file systems cannot.
func (Local) TryLock(_ context.Context, folder string) (release func(), err error) {
	dir, err := openFile(folder, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	if err := lockFolder(dir); err != nil {
		_ = dir.Close()
		return nil, pathError("lock", folder, err)
	}
	return func() {
		// A child between fork and exec shares the lock, so closing is not enough.
		_ = unix.Flock(int(dir.Fd()), unix.LOCK_UN)
		_ = dir.Close()
	}, nil
}

func lockFolder(dir *os.File) error {
	switch err := unix.Flock(int(dir.Fd()), unix.LOCK_EX|unix.LOCK_NB); {
	case errors.Is(err, unix.EWOULDBLOCK):
		return ErrLocked
	case errors.Is(err, unix.ENOLCK), errors.Is(err, unix.EBADF):
		return errors.ErrUnsupported
	case err != nil:
		return err
	}
	// The lock's last holder may have removed the folder since it was opened.
	locked, err := dir.Stat()
	if err != nil {
		return errors.Unwrap(err)
	}
	if named, err := os.Stat(dir.Name()); err != nil || !os.SameFile(locked, named) {
		return fs.ErrNotExist
	}
	return nil
}
