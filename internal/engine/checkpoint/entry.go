package checkpoint

import (
	"context"
	"path"
	"slices"
	"strings"

	"example.com/tuskless/internal/engine/task"
	"example.com/tuskless/internal/fileio"
	"example.com/tuskless/storage"
)

const entrySuffix, planSuffix = ".done", ".plan"

// A Todo is a batch that has yet to run, and the key under which it will be recorded.
type Todo struct {
	task.Batch
	Key Key
}

// An Entry records an attempt that succeeded.
type Entry struct {
	task.Success
	// Sizes has the size of each of its files, by path, to notice one that was lost since.
	Sizes map[string]int64

	Name string // in the store
}

// Add records an attempt whose files are synced, and returns the entry's name.
func (s Store) Add(ctx context.Context, key Key, done task.Success) (string, error) {
	e := Entry{done, map[string]int64{}, string(key) + "-" + done.Finished.Attempt.ID() + entrySuffix}
	if out := done.Output; out.File != "" {
		e.Sizes[out.File] = out.Size
	}
	for _, folder := range done.Folders {
		for info, err := range storage.Walk(ctx, s.Storage, folder) {
			if err != nil {
				return "", err
			} else if info.Mode.IsRegular() {
				e.Sizes[info.Path] = info.Size
			}
		}
		if err := s.sync(ctx, fileio.Parent(folder)); err != nil {
			return "", err
		}
	}
	return e.Name, s.Put(ctx, e.Name, e)
}

// An Index finds the entries that a stage's folder held at one time.
type Index struct {
	store Store
	names []string // in order, so those of one key are neighbours
	asked int      // how many of them have a key that Find was given
}

// Index lists the folder.
func (s Store) Index(ctx context.Context) (*Index, error) {
	names, err := storage.Names(ctx, s.Storage, s.Folder)
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, entrySuffix) })
	slices.Sort(names)
	return &Index{store: s, names: names}, fileio.UnlessAbsent(err)
}

// Unasked returns the number of entries whose keys Find has not been given.
func (x *Index) Unasked() int { return len(x.names) - x.asked }

// Find returns an entry whose files all lie below home and have their sizes, or nil.
// Of twins it returns the same one each time.
func (x *Index) Find(ctx context.Context, key Key, home string) (*Entry, error) {
	first, _ := slices.BinarySearch(x.names, string(key))
	end, _ := slices.BinarySearch(x.names, string(key)+"~")
	x.asked += end - first
	for _, name := range x.names[first:end] {
		var e Entry
		found, err := x.store.Get(ctx, name, &e)
		if found {
			found, err = e.isIntact(ctx, x.store.Storage, home)
		}
		if found || err != nil {
			return &e, err
		}
	}
	return nil, nil
}

func (e *Entry) isIntact(ctx context.Context, fsys storage.FS, home string) (bool, error) {
	isAway := func(path string) bool { return !strings.HasPrefix(path, home+"/") } // as when it is reached by another link
	if slices.ContainsFunc(e.Folders, isAway) {
		return false, nil
	}
	for path, size := range e.Sizes {
		if info, err := fsys.Stat(ctx, path); err != nil || info.Size != size || isAway(path) {
			return false, fileio.UnlessAbsent(err)
		}
	}
	return true, nil
}

// Names returns the last element of the path of each thing that belongs to the entry.
func (e *Entry) Names() []string {
	names := []string{e.Name, path.Base(e.Output.File)}
	for _, folder := range e.Folders {
		names = append(names, path.Base(folder))
	}
	return names
}

// IsPlan reports whether a name in a stage's folder is that of a decision.
func IsPlan(name string) bool { return strings.HasSuffix(name, planSuffix) }
