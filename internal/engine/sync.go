package engine

import (
	"context"

	"golang.org/x/sync/errgroup"

	"example.com/tuskless/storage"
)

// syncsAtOnce lets a file system commit many files in one go.
const syncsAtOnce = 16

// syncFolders makes the files under attempts' folders safe, and calls alive as it goes.
func (r *runner) syncFolders(ctx context.Context, folders []string, alive func()) error {
	syncs, ctx := errgroup.WithContext(ctx)
	syncs.SetLimit(syncsAtOnce)
	sync := func(path string) {
		alive()
		syncs.Go(func() error { return r.Storage.Sync(ctx, path) })
	}
	durable := r.durable // or else the commit syncs the folders that count
	for _, folder := range folders {
		for info, err := range storage.Walk(ctx, r.Storage, folder) {
			if err != nil {
				syncs.Go(func() error { return err })
				return fromStorage(syncs.Wait())
			}
			if info.Mode.IsRegular() || durable && info.Mode.IsDir() {
				sync(info.Path)
			}
		}
		if durable {
			sync(folder)
		}
	}
	return fromStorage(syncs.Wait())
}
