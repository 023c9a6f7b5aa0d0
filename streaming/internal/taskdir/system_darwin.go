package taskdir

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

// cloneFile makes a file that shares the blocks of another until either is
// written. The system copies the permissions.
func cloneFile(from, to string, _ fs.FileMode) error { return unix.Clonefile(from, to, 0) }
