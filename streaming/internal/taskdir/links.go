package taskdir

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// maxSearched is how many names of one linked folder a check looks at.
	maxSearched = 10_000
	// restFactor is how many times its own duration must pass before a check that may be skipped.
	restFactor = 100

	pythonCache = "__pycache__"
)

// sharedLinks watches the files that the directories of a pool link to.
type sharedLinks struct {
	since       time.Time
	cannotClone atomic.Bool
	lost        sync.Map // entries that a task removed or replaced, and whose access time went with them

	mu      sync.Mutex
	covered time.Time // when the last check began
	due     time.Time
	err     error
}

// clone reports whether it could give path a file's content without copying it.
func (l *sharedLinks) clone(e *entry, path string) bool {
	if l.cannotClone.Load() {
		return false
	}
	if cloneFile(e.source, path, e.info.Mode().Perm()|0o400) != nil || keepTime(path, e.info.ModTime()) != nil {
		_ = os.Remove(path)
		l.cannotClone.Store(true)
		return false
	}
	return true
}

// lose counts the links at and below an entry as used.
func (l *sharedLinks) lose(e *entry) {
	if e.shared.Load() {
		l.lost.Store(e, true)
	}
	for _, child := range e.children {
		l.lose(child)
	}
}

func (l *sharedLinks) check(top *entry, dirs []*Dir, thorough bool) error {
	asked := time.Now()
	if thorough {
		l.mu.Lock()
	} else if !l.mu.TryLock() {
		return nil
	}
	defer l.mu.Unlock()
	if l.err != nil || l.covered.After(asked) || !thorough && asked.Before(l.due) {
		return l.err
	}
	l.covered = time.Now()
	if changed := l.findChange(top, ".", dirs); changed != "" {
		l.err = fmt.Errorf("%s changed during the job, and a task used its link: tasks share what is too large to copy "+
			"into their directories, so the results may be wrong; have the script write to a new name, or under $TMPDIR", changed)
	}
	l.due = time.Now().Add(restFactor * time.Since(l.covered))
	return l.err
}

// findChange returns the path of a changed file that a task may have reached by
// way of the entry, or "".
func (l *sharedLinks) findChange(e *entry, name string, dirs []*Dir) string {
	switch {
	case e.kind == folder:
		for childName, child := range e.children {
			if changed := l.findChange(child, name+"/"+childName, dirs); changed != "" {
				return changed
			}
		}
		return ""
	case !e.shared.Load(), isExempt(name):
		return ""
	}
	info, err := os.Stat(e.source)
	switch {
	case err != nil:
		if e.info != nil && l.used(e, name, dirs) {
			return e.source
		}
	case info.IsDir():
		if l.used(e, name, dirs) {
			return l.search(e.source)
		}
	case l.differs(e, info) && !isOurLog(info) && l.used(e, name, dirs):
		return e.source
	}
	return ""
}

// used reports whether any task has followed the entry's link.
func (l *sharedLinks) used(e *entry, name string, dirs []*Dir) bool {
	_, lost := l.lost.Load(e)
	return lost || slices.ContainsFunc(dirs, func(d *Dir) bool {
		var s unix.Stat_t
		return unix.Lstat(filepath.Join(d.Path, name), &s) == nil && s.Mode&unix.S_IFMT == unix.S_IFLNK &&
			s.Mtim.Sec == e.mark() && s.Atim.Sec != e.mark()
	})
}

// differs reports whether a linked file is other than it was at the start.
func (l *sharedLinks) differs(e *entry, now fs.FileInfo) bool {
	switch {
	case !now.Mode().IsRegular():
		return false
	case !e.examined:
		return l.isNew(now)
	}
	return e.info == nil || !os.SameFile(e.info, now) || e.info.Size() != now.Size() || !e.info.ModTime().Equal(now.ModTime())
}

// isNew goes by the time of the last change of status, which no program can set.
func (l *sharedLinks) isNew(info fs.FileInfo) bool { return changeTime(info).After(l.since) }

// search returns the path of a change in a linked folder, or "". It goes level
// by level, and prefers a file to the folder that holds it.
func (l *sharedLinks) search(top string) string {
	room := maxSearched
	for queue := []string{top}; len(queue) > 0; queue = queue[1:] {
		folder := queue[0]
		info, err := os.Stat(folder)
		altered := err == nil && l.isNew(info)
		names, _ := firstEntries(folder, room)
		for _, name := range names {
			path := filepath.Join(folder, name)
			switch info, err := os.Lstat(path); {
			case err != nil:
			case isExempt(name):
				altered = altered && !l.isNew(info) // its making may be what changed the folder
			case info.IsDir():
				queue = append(queue, path)
			case info.Mode().IsRegular() && l.isNew(info) && !isOurLog(info):
				return path
			}
		}
		if altered {
			return folder
		}
		if room -= len(names); room == 0 {
			break
		}
	}
	return ""
}

// isExempt reports whether a job is expected to write to path.
func isExempt(path string) bool { return isOurs(path) || filepath.Base(path) == pythonCache }

// isOurLog reports whether this process's standard output or error goes to the file.
func isOurLog(file fs.FileInfo) bool {
	return slices.ContainsFunc([]*os.File{os.Stdout, os.Stderr}, func(stream *os.File) bool {
		info, err := stream.Stat()
		return err == nil && os.SameFile(info, file)
	})
}
