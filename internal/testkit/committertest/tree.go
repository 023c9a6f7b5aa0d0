package committertest

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"example.com/tuskless/internal/store/outdir"
	"example.com/tuskless/storage"
)

// A Tree holds files' contents by their relative paths. It is nil for a folder that is absent.
type Tree map[string]string

// Equal tells an empty folder from an absent one.
func (a Tree) Equal(b Tree) bool { return (a == nil) == (b == nil) && maps.Equal(a, b) }

// ReadTree returns all that is under a folder.
func ReadTree(t *testing.T, fsys storage.FS, folder string) Tree {
	t.Helper()
	if _, err := fsys.Stat(t.Context(), folder); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	files := Tree{}
	for entry, err := range storage.Walk(t.Context(), fsys, folder) {
		must(t, err)
		if !entry.Mode.IsDir() {
			text, err := storage.ReadFile(t.Context(), fsys, entry.Path)
			must(t, err)
			files[strings.TrimPrefix(entry.Path[len(folder):], "/")] = string(text)
		}
	}
	return files
}

// WriteTree makes the folder, and writes and syncs its files.
func WriteTree(ctx context.Context, fsys storage.FS, folder string, files Tree) error {
	if err := fsys.Mkdir(ctx, folder, 0o777); err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(files))
	if i := slices.Index(names, outdir.SuccessName); i >= 0 { // last, as a job writes it
		names = append(slices.Delete(names, i, i+1), outdir.SuccessName)
	}
	for _, name := range names {
		if err := storage.WriteFile(ctx, fsys, folder+"/"+name, []byte(files[name])); err != nil {
			return err
		}
		if err := fsys.Sync(ctx, folder+"/"+name); err != nil {
			return err
		}
	}
	return nil
}

// WantTree checks all that is under a folder.
func WantTree(t *testing.T, fsys storage.FS, folder string, want Tree) {
	t.Helper()
	if got := ReadTree(t, fsys, folder); !got.Equal(want) {
		t.Errorf("%s holds %q, want %q", folder, got, want)
	}
}

// WantNames checks a folder's entries, the hidden ones too.
func WantNames(t *testing.T, fsys storage.FS, folder string, want ...string) {
	t.Helper()
	got, err := storage.Names(t.Context(), fsys, folder)
	must(t, err)
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("%s holds %q, want %q", folder, got, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
