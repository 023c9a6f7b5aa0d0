package taskdir

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
)

// Limits on what a directory gets copies of. They keep a job's start quick in a
// large folder.
const (
	maxCopiedFile    = 1 << 20
	maxCopiedBytes   = 4 << 20
	maxCopiedEntries = 128
)

// An entry says how one name in a task's directory is made from its source.
type entry struct {
	source  string
	kind    kind
	shipped bool
	shared  atomic.Bool // some directory has had a link to the source

	examined bool
	info     fs.FileInfo       // of what the source led to when it was examined, or nil
	target   string            // of an alias
	children map[string]*entry // of a folder
	owned    []string          // the children that may be other than links

	mentioned []string // the paths at or below the source that scripts spell out
}

type kind uint8

const (
	link    kind = iota // a symbolic link to the source, which all tasks share
	alias               // a symbolic link like the source, to a place in the task's directory
	folder              // a folder of the task's own
	copied              // a copy
	program             // a copy that is made executable
	cloned              // a clone if the file system can make one, and otherwise a link
)

// A survey chooses the kinds of entries, within the limits.
type survey struct {
	entries int
	bytes   int64
	folders []pendingFolder
}

type pendingFolder struct {
	*entry
	name string // from the top of its tree
}

// chooseKinds goes level by level, so that the limits favour what is near the top.
func chooseKinds(top *entry, callers []string) {
	var s survey
	for name, e := range top.children {
		if e.shipped {
			top.owned = append(top.owned, name)
		}
	}
	slices.Sort(top.owned)
	for _, name := range top.owned {
		if e := top.children[name]; worthCopying(e.source) {
			e.kind = program
		} else {
			s.examine(e, ".")
		}
	}
	s.entries = min(len(callers), maxCopiedEntries)
	for _, name := range callers[:s.entries] {
		if e := top.children[name]; !e.shipped {
			top.owned = append(top.owned, name)
			s.examine(e, name)
		}
	}
	for i := 0; i < len(s.folders); i++ {
		s.enter(s.folders[i])
	}
}

// examine chooses the kind of a file, and queues a folder. The name is the
// entry's path in the caller's directory, or in a shipped folder.
func (s *survey) examine(e *entry, name string) {
	e.examined = true
	stat := os.Lstat
	if e.shipped {
		stat = os.Stat
	}
	info, err := stat(e.source)
	if err != nil {
		return
	}
	switch e.info = info; {
	case info.Mode()&fs.ModeSymlink != 0:
		// A program may look for its files beside the real one, so a link stays a link.
		e.info, _ = os.Stat(e.source)
		if target, _ := os.Readlink(e.source); !filepath.IsAbs(target) && filepath.IsLocal(filepath.Join(filepath.Dir(name), target)) {
			e.kind, e.target = alias, target
		}
	case isOurs(name), filepath.Base(name) == ".git":
	case info.IsDir():
		s.folders = append(s.folders, pendingFolder{e, name})
	case !info.Mode().IsRegular():
	case info.Size() <= min(maxCopiedFile, maxCopiedBytes-s.bytes):
		e.kind, s.bytes = copied, s.bytes+info.Size()
	default:
		e.kind = cloned
	}
}

// enter gives tasks a folder of their own, if all its entries fit the limit.
func (s *survey) enter(f pendingFolder) {
	room := maxCopiedEntries - s.entries
	if room == 0 {
		return
	}
	names, err := firstEntries(f.source, room+1)
	if err != nil || len(names) > room {
		return
	}
	slices.Sort(names)
	f.kind, f.children, f.owned = folder, map[string]*entry{}, names
	s.entries += len(names)
	for _, name := range names {
		f.children[name] = &entry{source: filepath.Join(f.source, name)}
		s.examine(f.children[name], filepath.Join(f.name, name))
	}
}

// isOurs reports whether path names a job's work folder, or the tasks' directories.
func isOurs(path string) bool {
	name := filepath.Base(path)
	return strings.HasPrefix(name, ".tuskless-") || strings.HasPrefix(name, homePrefix)
}
