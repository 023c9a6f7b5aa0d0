package storage

import (
	"os"
	"path/filepath"
	"sync/atomic"
)

// A flusher has a disk empty its own cache while files are written. A virtual disk
// may else hold most of an output, and the job's last sync would wait for all of it.
type flusher struct{ busy atomic.Bool }

const flushEvery = 16 << 20 // bytes of a file

var diskCache flusher

// flush syncs the file's folder, since a sync of the file would take any error from that last one.
func (f *flusher) flush(file string) {
	if !f.busy.CompareAndSwap(false, true) {
		return
	}
	go func() {
		defer f.busy.Store(false)
		if folder, err := os.Open(filepath.Dir(file)); err == nil {
			_, _ = folder.Sync(), folder.Close()
		}
	}()
}
