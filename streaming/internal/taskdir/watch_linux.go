package taskdir

import (
	"encoding/binary"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// A watcher tells what this machine has written in some folders, so that a check
// need not look at the rest again. Until it is started, it watches nothing.
type watcher struct {
	fd      int
	folders map[int32][]string // by watch descriptor
	watched map[string]bool
}

// start does nothing if the user has no inotify instance left.
func (w *watcher) start() {
	if w.folders != nil {
		return
	}
	if fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK); err == nil {
		*w = watcher{fd, map[int32][]string{}, map[string]bool{}}
	}
}

func (w *watcher) close() {
	if w.folders != nil {
		_ = unix.Close(w.fd)
	}
	*w = watcher{}
}

// add reports whether changes to the folder's entries are noted from now on.
func (w *watcher) add(folder string) bool {
	const (
		mostFolders = 2048 // the user's other programs need watches too
		changes     = unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_ATTRIB | unix.IN_CREATE | unix.IN_DELETE |
			unix.IN_MOVE | unix.IN_MOVE_SELF
	)
	if w.folders == nil || w.watched[folder] || len(w.watched) == mostFolders {
		return w.watched[folder]
	}
	descriptor, err := unix.InotifyAddWatch(w.fd, folder, changes)
	if err != nil {
		return false
	}
	w.folders[int32(descriptor)], w.watched[folder] = append(w.folders[int32(descriptor)], folder), true
	return true
}

// touched returns the paths that have changed since its last call, with all the
// folders above them. If it has lost track, it stops watching and returns false.
func (w *watcher) touched() (map[string]bool, bool) {
	const lostTrack = unix.IN_Q_OVERFLOW | unix.IN_IGNORED | unix.IN_MOVE_SELF
	paths := map[string]bool{}
	var buffer [4096]byte
	for w.folders != nil {
		n, err := unix.Read(w.fd, buffer[:])
		if err == unix.EAGAIN {
			break
		}
		for events := buffer[:max(n, 0)]; len(events) > 0 && err == nil; {
			var event unix.InotifyEvent
			start, _ := binary.Decode(events, binary.NativeEndian, &event)
			if event.Mask&lostTrack != 0 {
				err = unix.ESTALE
			}
			end := start + int(event.Len)
			for _, folder := range w.folders[event.Wd] {
				for path := filepath.Join(folder, unix.ByteSliceToString(events[start:end])); !paths[path]; path = filepath.Dir(path) {
					paths[path] = true
				}
			}
			events = events[end:]
		}
		if err != nil {
			w.close()
			return nil, false
		}
	}
	return paths, true
}
