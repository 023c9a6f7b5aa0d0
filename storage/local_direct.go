package storage

import (
	"cmp"
	"errors"
	"os"
	"sync"
	"syscall"
)

const (
	// A file's first directFrom bytes go through the page cache, where its reader finds them.
	directFrom = 32 << 20
	// directAlign suits any disk, for the places and sizes of direct writes.
	directAlign = 4 << 10
)

// A directWriter writes straight to the disk. That takes no fresh pages, and no copy
// under the file's lock, which only one thread at a time could make. Meanwhile it has the disk
// empty its own cache, which leaves the last sync little to wait for.
type directWriter struct {
	file    *os.File
	syncing sync.Mutex
	syncErr error // which the system tells only once
}

// newDirectWriter returns nil if the file is better written through the cache.
func newDirectWriter(file *os.File) *directWriter {
	if !suitsDirect(file) || setDirect(file, true) != nil {
		return nil
	}
	return &directWriter{file: file}
}

// writeAt may be called side by side. Go aligns an array of 32 KiB or more as a disk needs it.
func (w *directWriter) writeAt(blocks []byte, offset int64) error {
	_, err := w.file.WriteAt(blocks, offset)
	if errors.Is(err, syscall.EINVAL) && setDirect(w.file, false) == nil { // they are not aligned for this disk
		_, err = w.file.WriteAt(blocks, offset)
	}
	if w.syncing.TryLock() {
		go func() {
			defer w.syncing.Unlock()
			w.syncErr = cmp.Or(w.syncErr, w.file.Sync())
		}()
	}
	return err
}

// end makes the file an ordinary one again.
func (w *directWriter) end() error {
	w.syncing.Lock() // for good
	return cmp.Or(w.syncErr, setDirect(w.file, false))
}
