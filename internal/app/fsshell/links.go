package fsshell

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"

	"example.com/tuskless/internal/store/linked"
	"example.com/tuskless/storage"
)

// isOnDisk reports whether a store is the local disk, under either of its names.
func isOnDisk(store storage.FS) bool {
	switch store.(type) {
	case storage.Local, *linked.Store:
		return true
	}
	return false
}

// withDeadLinks is an FS whose Stat, like its List, describes a link that leads nowhere.
type withDeadLinks struct{ storage.FS }

func (w withDeadLinks) Route(abs string) (storage.FS, error) { return storage.For(w.FS, abs), nil }

func (w withDeadLinks) Stat(ctx context.Context, abs string) (storage.Info, error) {
	info, statErr := w.FS.Stat(ctx, abs)
	store := storage.For(w.FS, abs)
	if statErr == nil || !isOnDisk(store) {
		return info, statErr
	}
	// Only a link is worth listing its folder for.
	parent := join(abs, "..")
	folder, err := store.(storage.Resolver).Resolve(ctx, parent)
	if err != nil {
		return info, statErr
	}
	if _, err := os.Readlink(path.Join(folder, path.Base(abs))); err != nil {
		return info, statErr
	}
	entries, _ := store.List(ctx, parent)
	if i := slices.IndexFunc(entries, func(entry storage.Info) bool { return entry.Path == abs }); i >= 0 {
		return entries[i], nil
	}
	return info, statErr
}

func (it item) isDeadLink() bool { return it.Mode&fs.ModeSymlink != 0 }

var errSameFile = errors.New("is both the source and the target")

func (c *call) isSame(a, b item) bool {
	return c.resolved(a) == c.resolved(b) || a.ID != "" && a.ID == b.ID
}

// resolved returns the item's path without links, as far as it exists.
func (c *call) resolved(it item) string {
	if resolver, ok := it.fsys.(storage.Resolver); ok {
		if whole, err := resolver.Resolve(c.ctx, it.Path); err == nil {
			return whole
		}
		if folder, err := resolver.Resolve(c.ctx, join(it.Path, "..")); err == nil {
			return join(folder, it.base())
		}
	}
	return it.Path
}
