package checkpoint

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"math"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"example.com/tuskless/internal/engine/task"
	"example.com/tuskless/internal/store/fileio"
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
	// Files are those under its folders, by their paths from the folders' parent.
	Files      map[string]File
	Subfolders []string
}

// A File is what tells that a file is still as it was.
type File struct {
	Size int64
	Sum  uint32 // CRC-32C, in a Lasting store
}

// Add records an attempt, and sets its Checkpoint. A Lasting store drops the attempt's
// empty folders, each of which would cost every later run several calls.
func (s Store) Add(ctx context.Context, key Key, done *task.Success) error {
	e := Entry{Files: map[string]File{}}
	var folders []string
	for _, folder := range done.Folders {
		before := len(e.Files) + len(e.Subfolders)
		err := s.addFiles(ctx, &e, folder)
		if err == nil && s.Lasting && len(e.Files)+len(e.Subfolders) == before {
			err = s.Storage.Remove(ctx, folder)
		} else if err == nil {
			folders, err = append(folders, folder), s.sync(ctx, fileio.Parent(folder))
		}
		if err != nil {
			return err
		}
	}
	done.Folders, done.Checkpoint = folders, string(key)+"-"+done.Finished.Attempt.ID()+entrySuffix
	e.Success = *done
	return s.Put(ctx, e.Checkpoint, e)
}

func (s Store) addFiles(ctx context.Context, e *Entry, folder string) error {
	for info, err := range storage.Walk(ctx, s.Storage, folder) {
		name, file := path.Base(folder)+strings.TrimPrefix(info.Path, folder), File{Size: info.Size}
		if err == nil && info.Mode.IsRegular() && s.Lasting {
			file.Sum, err = s.sum(ctx, info.Path)
		}
		switch {
		case err != nil:
			return err
		case info.Mode.IsRegular():
			e.Files[name] = file
		case info.Mode.IsDir():
			e.Subfolders = append(e.Subfolders, name)
		}
	}
	return nil
}

// CopyFolders copies the folders of the entry with that name from this store to another
// folder, and gives each file the name that rename returns for its path. It copies
// what the entry lists, so a file that has since been removed is an error.
func (s Store) CopyFolders(ctx context.Context, name, to string, rename func(file string) string) error {
	var e Entry
	if found, err := s.Get(ctx, name, &e); !found {
		return cmp.Or(err, fmt.Errorf("%s/%s: %w", s.Folder, name, fs.ErrNotExist))
	}
	for _, folder := range e.Folders {
		e.Subfolders = append(e.Subfolders, path.Base(folder))
	}
	for _, folder := range e.Subfolders {
		if err := s.Storage.Mkdir(ctx, to+"/"+folder, 0o777); err != nil {
			return err
		}
	}
	for _, file := range slices.Sorted(maps.Keys(e.Files)) {
		if err := fileio.Copy(ctx, s.Storage, s.Folder+"/"+file, s.Storage, to+"/"+rename(file)); err != nil {
			return err
		}
	}
	return nil
}

func (s Store) sum(ctx context.Context, path string) (uint32, error) {
	file, err := s.Storage.Open(ctx, path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	_, err = io.Copy(sum, io.NewSectionReader(file, 0, math.MaxInt64))
	return sum.Sum32(), err
}

// An Index finds the entries that a stage's folder held at one time. It is safe for concurrent use.
type Index struct {
	store Store
	names []string     // in order, so those of one key are neighbours
	asked atomic.Int64 // how many of them have a key that Find was given
}

// Index lists the folder.
func (s Store) Index(ctx context.Context) (*Index, error) {
	names, err := storage.Names(ctx, s.Storage, s.Folder)
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, entrySuffix) })
	slices.Sort(names)
	return &Index{store: s, names: names}, fileio.UnlessAbsent(err)
}

// Unasked returns the number of entries whose keys Find has not been given.
func (x *Index) Unasked() int { return len(x.names) - int(x.asked.Load()) }

// Find returns an entry whose folders are whole, or nil. They lie in home, wherever they
// were written. Of twins it returns the same one each time.
func (x *Index) Find(ctx context.Context, key Key, home string) (*Entry, error) {
	first, _ := slices.BinarySearch(x.names, string(key))
	end, _ := slices.BinarySearch(x.names, string(key)+"~")
	x.asked.Add(int64(end - first))
	for _, name := range x.names[first:end] {
		var e Entry
		whole, err := x.store.Get(ctx, name, &e)
		whole, e.Checkpoint = whole && e.Checkpoint == name, name // one copy of the name will do
		for i, folder := range e.Folders {
			e.Folders[i] = home + "/" + path.Base(folder)
			if whole && err == nil {
				_, err = x.store.Storage.Stat(ctx, e.Folders[i])
			}
		}
		for name, file := range e.Files {
			if whole && err == nil {
				whole, err = x.store.holds(ctx, home+"/"+name, file, x.store.Lasting)
			}
		}
		if e.Output.File != "" {
			e.Output.File = x.store.Folder + "/" + path.Base(e.Output.File)
		}
		if whole && err == nil || fileio.UnlessAbsent(err) != nil {
			return &e, err
		}
	}
	return nil, nil
}

// HasOutput reports whether an entry's sorted output is there. Its blocks have
// checksums, so all of it is read only if thorough is set.
func (s Store) HasOutput(ctx context.Context, e *Entry, thorough bool) (bool, error) {
	if e.Output.File == "" {
		return true, nil
	}
	return s.holds(ctx, e.Output.File, File{e.Output.Size, e.Output.Sum}, thorough)
}

func (s Store) holds(ctx context.Context, path string, want File, bySum bool) (bool, error) {
	info, err := s.Storage.Stat(ctx, path)
	if err != nil || info.Size != want.Size || !bySum {
		return err == nil && info.Size == want.Size, fileio.UnlessAbsent(err)
	}
	sum, err := s.sum(ctx, path)
	return err == nil && sum == want.Sum, fileio.UnlessAbsent(err)
}

// Remove removes an entry and those of its files that lie in the store.
func (s Store) Remove(ctx context.Context, e *Entry) (err error) {
	for _, name := range e.Names() {
		err = cmp.Or(err, s.Storage.Remove(ctx, s.Folder+"/"+name))
	}
	return err
}

// Names returns the last element of the path of each thing that belongs to the entry.
func (e *Entry) Names() []string {
	names := []string{path.Base(e.Checkpoint)}
	for _, each := range append([]string{e.Output.File}, e.Folders...) {
		if name := path.Base(each); !strings.HasPrefix(name, ".") && name != "/" {
			names = append(names, name)
		}
	}
	return names
}

// IsPlan reports whether a name in a stage's folder is that of a decision.
func IsPlan(name string) bool { return strings.HasSuffix(name, planSuffix) }
