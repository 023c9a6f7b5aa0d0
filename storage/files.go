package storage

import (
	"context"
	"errors"
	"io"
	"iter"
	"path"
	"slices"
	"syscall"
)

// ReadFile returns all the bytes of a file.
func ReadFile(ctx context.Context, fsys FS, path string) ([]byte, error) {
	file, err := fsys.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Mode.IsDir() { // its size may be zero
		return nil, pathError("read", path, syscall.EISDIR)
	}
	return io.ReadAll(io.NewSectionReader(file, 0, info.Size))
}

// WriteFile makes a new file and its missing parents. Like [FS.Create], it
// fails if the file exists, and does not sync.
func WriteFile(ctx context.Context, fsys FS, name string, data []byte) error {
	folder, _ := path.Split(name)
	if folder != "" {
		if err := fsys.Mkdir(ctx, folder, 0o777); err != nil {
			return err
		}
	}
	file, err := fsys.Create(ctx, name)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// Names returns the names of a folder's entries, in any order.
func Names(ctx context.Context, fsys FS, folder string) ([]string, error) {
	if namer, ok := For(fsys, folder).(Namer); ok {
		return namer.Names(ctx, folder)
	}
	entries, err := fsys.List(ctx, folder)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = path.Base(entry.Path)
	}
	return names, err
}

// Walk yields the files and folders below folder in name order, each folder
// after what it holds. It follows links, and ends at the first error.
func Walk(ctx context.Context, fsys FS, folder string) iter.Seq2[Info, error] {
	return func(yield func(Info, error) bool) {
		var walk func(folder string, above []string) bool
		walk = func(folder string, above []string) bool {
			entries, err := fsys.List(ctx, folder)
			if err != nil {
				yield(Info{}, err)
				return false
			}
			for _, entry := range entries {
				if entry.Mode.IsDir() {
					if entry.ID != "" && slices.Contains(above, entry.ID) {
						yield(Info{}, pathError("walk", entry.Path, syscall.ELOOP))
						return false
					}
					if !walk(entry.Path, append(above, entry.ID)) {
						return false
					}
				}
				if !yield(entry, nil) {
					return false
				}
			}
			return true
		}
		walk(folder, nil)
	}
}
