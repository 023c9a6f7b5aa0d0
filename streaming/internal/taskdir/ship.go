package taskdir

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"

	"example.com/tuskless/storage"
)

// A File is shipped to every task.
type File struct {
	Path    string // absolute
	Name    string // in the task's directory
	Remote  bool   // it is in the job's storage, and not on the local disk
	Archive bool   // it is unpacked; see [IsArchive]
}

// The ways in which shipping fails.
var (
	ErrFetch   = errors.New("cannot fetch")
	ErrArchive = errors.New("cannot unpack")
)

// localize returns where tasks find the file, having fetched or unpacked it in
// a new folder under root if need be.
func (f File) localize(task Task, root string) (string, error) {
	fsys := task.Storage()
	if !f.Remote {
		own := f.Path
		fsys, f.Path = task.Shipped(own)
		f.Remote = f.Path != own
	}
	if !f.Remote && !f.Archive {
		return f.Path, nil
	}
	folder, err := os.MkdirTemp(root, "shipped-")
	if err != nil {
		return "", err
	}
	local := f.Path
	if f.Remote {
		local = filepath.Join(folder, path.Base(f.Path))
		if err := fetch(task, fsys, f.Path, local); err != nil {
			return "", fmt.Errorf("%w %s: %w", ErrFetch, f.Path, err)
		}
	}
	if !f.Archive {
		return local, nil
	}
	unpacked := filepath.Join(folder, "unpacked")
	if err := unpack(task, local, unpacked); err != nil {
		return "", fmt.Errorf("%w %s: %w", ErrArchive, f.Path, err)
	}
	return unpacked, nil
}

// fetch copies a file or a folder to the local disk.
func fetch(ctx context.Context, fsys storage.FS, from, to string) error {
	info, err := fsys.Stat(ctx, from)
	if err != nil {
		return err
	}
	if !info.Mode.IsDir() {
		return fetchFile(ctx, fsys, from, to)
	}
	names, err := storage.Names(ctx, fsys, from)
	if err != nil {
		return err
	}
	if err := os.Mkdir(to, 0o700); err != nil {
		return err
	}
	for _, name := range names {
		if !filepath.IsLocal(name) { // as a key in an object store may be
			return fmt.Errorf("%s holds the name %q", from, name)
		}
		if err := fetch(ctx, fsys, from+"/"+name, filepath.Join(to, name)); err != nil {
			return err
		}
	}
	return nil
}

func fetchFile(ctx context.Context, fsys storage.FS, from, to string) error {
	file, err := fsys.Open(ctx, from)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat() // the name may have passed to another file
	if err != nil {
		return err
	}
	content := &io.LimitedReader{R: io.NewSectionReader(file, 0, info.Size), N: info.Size}
	if err := writeProgram(os.OpenFile, to, 0o500, cancellable{ctx, content}); err != nil || content.N == 0 {
		return err
	}
	return fmt.Errorf("%s was cut short while it was read", from)
}
