package taskdir

import (
	"io/fs"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func changeTime(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctimespec.Unix())
}

// cloneFile makes a file that shares the blocks of another until either is
// written. The system copies the permissions.
func cloneFile(from, to string, _ fs.FileMode) error { return unix.Clonefile(from, to, 0) }
